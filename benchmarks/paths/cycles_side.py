"""Blender Cycles' side. `bpy` pins an old NumPy, so it runs in an interpreter of its own: see VEDUTA_BLENDER."""

from math import radians
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from benchmarks.paths.side import read_scene, serve


def _z_up(points: Any) -> Any:
    return np.asarray(points, "f4")[..., [0, 2, 1]] * np.float32([1, -1, 1])


class _Nodes:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add(self, kind: str, inputs: dict[Any, Any], **settings: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node.outputs

    def image(self, path: Path, space: str) -> Any:
        image = bpy.data.images.load(str(path))
        image.colorspace_settings.name, image.alpha_mode = space, "CHANNEL_PACKED"
        return self.add("TexImage", {}, image=image)


def _material(folder: Path, fields: dict[str, Any]) -> Any:
    material, color = bpy.data.materials.new("material"), (*fields["color"], 1)
    material.node_tree.nodes.clear()
    nodes = _Nodes(material.node_tree)
    if "emission" in fields:
        shader = nodes.add("BsdfDiffuse", {"Color": color})[0]
        if any(fields["emission"]):
            material.cycles.emission_sampling = "FRONT"
            front = nodes.add("Math", {0: 1, 1: nodes.add("NewGeometry", {})["Backfacing"]}, operation="SUBTRACT")[0]
            glow = nodes.add("Emission", {"Color": (*fields["emission"], 1), "Strength": front})[0]
            shader = nodes.add("AddShader", {0: shader, 1: glow})[0]
    else:
        inputs = {"Base Color": color, "Metallic": fields["metallic"], "Roughness": fields["roughness"]}
        if "base" in fields:
            base = nodes.image(folder / fields["base"], "sRGB")
            inputs["Base Color"] = base["Color"]
            if fields["cutout"]:
                inputs["Alpha"] = nodes.add("Math", {0: base["Alpha"], 1: 0.5}, operation="GREATER_THAN")[0]
        if "surface" in fields:
            parts = nodes.add("SeparateColor", {0: nodes.image(folder / fields["surface"], "Non-Color")["Color"]})
            for name, channel in (("Roughness", 1), ("Metallic", 2)):
                inputs[name] = nodes.add("Math", {0: parts[channel], 1: inputs[name]}, operation="MULTIPLY")[0]
        if "normal" in fields:
            inputs["Normal"] = nodes.add(
                "NormalMap", {"Color": nodes.image(folder / fields["normal"], "Non-Color")[0]}
            )[0]
        shader = nodes.add("BsdfPrincipled", inputs)[0]
    nodes.add("OutputMaterial", {"Surface": shader})
    return material


def _add_mesh(path: Path, material: Any) -> None:
    arrays, mesh = np.load(path), bpy.data.meshes.new("mesh")
    mesh.from_pydata(_z_up(arrays["vertices"]), [], arrays["faces"], shade_flat="normals" not in arrays)
    if "uv" in arrays:
        mesh.uv_layers.new().data.foreach_set("uv", (arrays["uv"][arrays["faces"]] * (1, -1) + (0, 1)).ravel())
    if "normals" in arrays:
        mesh.normals_split_custom_set_from_vertices(_z_up(arrays["normals"]))
    mesh.materials.append(material)
    bpy.context.collection.objects.link(bpy.data.objects.new("part", mesh))


def _set_world(folder: Path, described: dict[str, Any]) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.node_tree.nodes.clear()
    nodes, inputs = _Nodes(world.node_tree), {"Color": (1, 1, 1, 1), "Strength": described["ambient"]}
    if described["sky"]:
        sky = np.load(folder / "sky.npy")
        image = bpy.data.images.new("sky", sky.shape[1], len(sky), float_buffer=True)
        image.pixels.foreach_set(np.dstack([sky, np.ones_like(sky[..., 0])])[::-1].ravel())
        inputs = {"Color": nodes.add("TexEnvironment", {}, image=image)[0], "Strength": 1}
    nodes.add("OutputWorld", {"Surface": nodes.add("Background", inputs)[0]})


def _set_camera(described: dict[str, Any]) -> None:
    camera = bpy.context.scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    bpy.context.collection.objects.link(camera)
    camera.data.angle, camera.data.clip_start, camera.location = (
        radians(described["fov"]),
        0.01,
        _z_up(described["eye"]),
    )
    ahead = Vector(_z_up(described["target"]) - _z_up(described["eye"]))
    camera.rotation_euler = ahead.to_track_quat("-Z", "Y").to_euler()


def main() -> None:
    folder, described, threads = read_scene()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    materials = [_material(folder, each) for each in described["materials"]]
    for part in described["parts"]:
        _add_mesh(folder / part["mesh"], materials[part["material"]])
    _set_world(folder, described)
    _set_camera(described)

    output, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    output.engine, output.use_persistent_data, output.threads_mode, output.threads = "CYCLES", True, "FIXED", threads
    output.resolution_x = output.resolution_y = described["size"]
    output.image_settings.file_format = "OPEN_EXR"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = described["bounces"]
    cycles.transparent_max_bounces, cycles.pixel_filter_type, cycles.filter_width = 64, "BOX", 1

    def fetch() -> Any:
        bpy.data.images["Render Result"].save_render(str(folder / "cycles.exr"))
        image = bpy.data.images.load(str(folder / "cycles.exr"))
        return np.reshape(image.pixels[:], (described["size"], described["size"], 4))[::-1, :, :3]

    def render(samples: int, seed: int, sampler: str) -> Any:
        cycles.samples, cycles.seed, cycles.use_light_tree = samples, seed, sampler == "light tree"
        bpy.context.scene.update_tag()  # or persistent data would keep the old settings
        bpy.ops.render.render()
        return fetch

    serve(render)


if __name__ == "__main__":
    main()
