from io import BytesIO

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

import veduta as vd

UV = [(0, 0), (1, 0), (0, 0.75)]
IMAGE = Image.new("RGB", (4, 2), "red")


def triangle(**options):
    return trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], process=False, **options)


def converted(thing):
    return vd.Scene().add(thing).thing


def test_a_bare_mesh_gets_no_invented_colours_or_normals():
    mesh = converted(trimesh.creation.box())
    assert (mesh.colors, mesh.face_colors, mesh.normals, mesh.material) == (None,) * 4
    assert type(mesh.vertices) is np.ndarray


def test_colours_and_normals():
    assert converted(triangle(vertex_colors=(255, 0, 0))).colors.tolist() == [[1, 0, 0, 1]] * 3
    assert converted(triangle(face_colors=(0, 0, 255))).face_colors.tolist() == [[0, 0, 1, 1]]
    assert converted(triangle(vertex_normals=np.eye(3))).normals.tolist() == np.eye(3).tolist()


def test_a_texture_is_upright_and_undimmed():
    mesh = converted(triangle(visual=TextureVisuals(uv=UV, image=IMAGE)))
    assert mesh.uv.tolist() == [[0, 1], [1, 1], [0, 0.25]]
    assert (mesh.material.texture.size, mesh.material.color) == ((4, 2), (1, 1, 1, 1))


def test_points_and_paths():
    assert converted(trimesh.PointCloud(np.eye(3))).colors is None
    assert converted(trimesh.PointCloud(np.eye(3), colors=[(255, 0, 0)] * 3)).colors[0].tolist() == [1, 0, 0, 1]
    assert len(converted(trimesh.load_path(np.eye(3))).segments) == 2


def test_a_gltf_scene_keeps_its_instances_and_materials():
    material = PBRMaterial(baseColorFactor=(128, 128, 128, 255), baseColorTexture=IMAGE, metallicFactor=0.25)
    source = trimesh.Scene()
    source.add_geometry(triangle(visual=TextureVisuals(uv=UV, material=material)), geom_name="t", node_name="first")
    source.graph.update("second", matrix=vd.transform.translate((5, 0, 0)), geometry="t")
    scene = vd.Scene()
    scene.add(trimesh.load(BytesIO(source.export(file_type="glb")), "glb"))
    layout = scene.flatten().layout
    (pbr,) = layout.materials
    assert (len(layout.nodes), len(layout.geometries), scene.find("second").position[0]) == (2, 1, 5)
    assert (pbr.metallic, pbr.texture.size, pbr.color.r) == (0.25, (4, 2), pytest.approx(188 / 255, abs=0.002))
    assert scene.bounds.tolist() == [[0, 0, 0], [6, 1, 0]]


def test_the_maps_of_a_pbr_material():
    maps = dict.fromkeys(("metallicRoughnessTexture", "normalTexture", "occlusionTexture"), IMAGE)
    pbr = converted(triangle(visual=TextureVisuals(uv=UV, material=PBRMaterial(**maps)))).material
    textures = pbr.metallic_texture, pbr.roughness_texture, pbr.occlusion_texture, pbr.normal_texture
    assert [texture.channel for texture in textures] == ["b", "g", "r", None]
    assert len({texture.original for texture in textures}) == 1
