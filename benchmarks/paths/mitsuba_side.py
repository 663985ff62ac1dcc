"""Mitsuba 3's side, in its quickest CPU variant. It needs LLVM 19: set DRJIT_LIBLLVM_PATH if that is not found."""

from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from PIL import Image

from benchmarks.paths.side import read_scene, serve


def _bitmap(pixels: Any, is_color: bool = False) -> dict[str, Any]:
    return {"type": "bitmap", "bitmap": mi.Bitmap(np.ascontiguousarray(pixels)), "raw": not is_color}


def _bsdf(folder: Path, fields: dict[str, Any]) -> dict[str, Any]:
    color = {"type": "rgb", "value": fields["color"]}
    if "emission" in fields:
        return {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": color}}
    images = {
        role: np.array(Image.open(folder / fields[role]).convert("RGBA"))
        for role in ("base", "surface", "normal")
        if role in fields
    }
    bsdf = {"type": "principled", "base_color": color, "metallic": fields["metallic"], "roughness": fields["roughness"]}
    if "base" in images:
        bsdf["base_color"] = _bitmap(images["base"][..., :3], is_color=True)
    if "surface" in images:
        for name, channel in (("roughness", 1), ("metallic", 2)):
            bsdf[name] = _bitmap(images["surface"][..., channel] * np.float32(fields[name] / 255))
    if "normal" in images:
        flipped = images["normal"][..., :3] ^ np.uint8([0, 255, 0])  # its second axis runs along V
        bsdf = {"type": "normalmap", "normalmap": _bitmap(flipped), "bsdf": bsdf}
    bsdf = {"type": "twosided", "bsdf": bsdf}
    if fields["cutout"]:
        return {"type": "mask", "opacity": _bitmap(np.float32(images["base"][..., 3] >= 128)), "bsdf": bsdf}
    return bsdf


def _mesh(path: Path, bsdf: Any, emission: list[float]) -> Any:
    arrays, properties = np.load(path), mi.Properties()
    properties["bsdf"] = bsdf
    if any(emission):
        properties["emitter"] = mi.load_dict({"type": "area", "radiance": {"type": "rgb", "value": emission}})
    counts = len(arrays["vertices"]), len(arrays["faces"])
    mesh = mi.Mesh(path.stem, *counts, properties, "normals" in arrays, "uv" in arrays)
    values = mi.traverse(mesh)
    values["vertex_positions"], values["faces"] = arrays["vertices"].ravel(), arrays["faces"].astype("u4").ravel()
    values.update()
    for ours, theirs in (("normals", "vertex_normals"), ("uv", "vertex_texcoords")):
        if ours in arrays:
            values[theirs] = arrays[ours].ravel()
    values.update()
    return mesh


def main() -> None:
    folder, described, threads = read_scene()
    mi.set_variant("llvm_ad_rgb")
    dr.set_thread_count(threads)
    bsdfs = [mi.load_dict(_bsdf(folder, each)) for each in described["materials"]]
    things: dict[str, Any] = {"type": "scene", "integrator": {"type": "path", "max_depth": described["bounces"] + 2}}
    for number, part in enumerate(described["parts"]):
        emission = described["materials"][part["material"]].get("emission", ())
        things[f"part{number}"] = _mesh(folder / part["mesh"], bsdfs[part["material"]], emission)
    if described["sky"]:
        sky = np.load(folder / "sky.npy")
        things["sky"] = {"type": "envmap", "bitmap": mi.Bitmap(np.roll(sky, -sky.shape[1] // 4, axis=1))}
    elif described["ambient"]:
        things["sky"] = {"type": "constant", "radiance": described["ambient"]}
    scene, sensors = mi.load_dict(things), {}

    def render(samples: int, seed: int, sampler: str) -> Any:
        if sampler not in sensors:
            film = {
                "type": "hdrfilm",
                "width": described["size"],
                "height": described["size"],
                "rfilter": {"type": "box"},
            }
            pose = mi.ScalarTransform4f().look_at(described["eye"], described["target"], (0, 1, 0))
            sensor = {"fov": described["fov"], "to_world": pose, "film": film, "sampler": {"type": sampler}}
            sensors[sampler] = mi.load_dict({"type": "perspective", **sensor})
        image = np.array(mi.render(scene, sensor=sensors[sampler], spp=samples, seed=seed))
        return lambda: image

    serve(render)


if __name__ == "__main__":
    main()
