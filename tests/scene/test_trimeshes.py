from io import BytesIO

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.path.creation import circle, rectangle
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


@pytest.mark.parametrize("flat", [False, True])
def test_arcs_are_traced_and_keep_their_colours(flat):
    path = circle(2) + rectangle([(3, 0), (4, 1)])
    path = path if flat else path.to_3D()
    path.colors = [(255, 0, 0, 255), (0, 0, 255, 255)]
    lines = converted(path)
    lengths = np.linalg.norm(np.diff(lines.vertices[lines.segments], axis=1), axis=2).ravel()
    is_red = lines.colors[lines.segments[:, 0], 0] == 1
    assert (lengths[is_red].sum(), lengths[~is_red].sum()) == pytest.approx((4 * np.pi, 4), rel=0.01)


def test_paths_with_nothing_to_draw():
    label = trimesh.path.Path3D([trimesh.path.entities.Text(0, "label")], np.eye(3), process=False)
    assert converted(trimesh.path.Path3D()).bounds is converted(label).bounds is None


def test_voxels_in_a_scene_are_refused():
    with pytest.raises(vd.SceneError, match="each part of a trimesh scene"):
        converted(trimesh.Scene([trimesh.creation.box().voxelized(0.5)]))
