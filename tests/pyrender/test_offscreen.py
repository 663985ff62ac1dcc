"""What is known in advance, and so needs no real pyrender: above all, where the drop-in differs on purpose."""

import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

import veduta as vd
import veduta.pyrender as p
from tests.pyrender.programs import at, ball, draw, floor, matte, ring, studio

Flags = p.RenderFlags
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)


def card(material=None, **fields):
    uv, faces = CORNERS[:, :2] / 2 + 0.5, [(0, 1, 2), (0, 2, 3)]
    return p.Mesh([p.Primitive(CORNERS, texcoord_0=uv, indices=faces, material=material, **fields)])


def facing(*meshes, camera=None, **fields):
    scene = p.Scene(**{"ambient_light": 1.0, "bg_color": [0.0] * 4} | fields)
    scene.add(camera or p.OrthographicCamera(1, 1), pose=at(0, 0, 5))
    return scene, *(scene.add(mesh, pose=at(0, 0, -step)) for step, mesh in enumerate(meshes))


def small(scene, flags=Flags.RGBA, labels=None):
    return draw(p, scene, flags, labels, size=(8, 8))


def test_a_vertex_colour_is_linear_and_comes_back_through_a_gamma_of_2_2():
    color, depth = small(facing(card(color_0=[200, 200, 200]))[0])
    assert (color == [228, 228, 228, 255]).all()
    np.testing.assert_allclose(depth, 5)  # pyrender's orthographic depth is wrong


@pytest.mark.parametrize(("platform", "sample"), [("egl", (0.375, 0.875)), ("osmesa", (0.5, 0.5))])
def test_depth_is_taken_where_the_chosen_platform_takes_it(platform, sample, monkeypatch):
    monkeypatch.setenv("PYOPENGL_PLATFORM", platform)
    scene, node = facing(card())
    scene.set_pose(node, np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.25, 1, 0], [0, 0, 0, 1]]))
    x, y = (np.arange(8) + sample[0]) / 4 - 1, 1 - (np.arange(8)[:, None] + sample[1]) / 4
    np.testing.assert_allclose(small(scene, Flags.DEPTH_ONLY), 5 - 0.5 * x - 0.25 * y, atol=1e-5)


def test_a_view_that_starts_behind_the_eye_measures_depth_from_its_start():
    class Affine(p.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.diag([1.0, 1.0, -1.0, 1.0])

    scene, node = facing(card(), camera=Affine(zfar=None))
    scene.set_pose(node, at(0, 0, 5.25))
    np.testing.assert_allclose(small(scene, Flags.DEPTH_ONLY), 0.75)


def test_depth_is_fine_far_away_with_a_long_lens():
    scene, node = facing(card(), camera=p.IntrinsicsCamera(37500, 37500, 4, 4, zfar=1e12))
    scene.set_pose(node, at(0, 0, -75.001))
    np.testing.assert_allclose(small(scene, Flags.DEPTH_ONLY), 80.001, atol=1e-4)


def test_a_mask_has_holes_in_colour_depth_and_labels():
    texels = np.uint8([[(255, 0, 0, 100), (255, 0, 0, 200)]]).repeat(4, axis=1)
    masked = card(matte(p, baseColorFactor=1.0, baseColorTexture=texels, alphaMode="MASK"))
    scene, near, far = facing(masked, card(matte(p, baseColorFactor=(0.0, 0.0, 1.0))))
    color, depth = small(scene)
    assert color[4, [1, 6]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]]
    assert depth[4, [1, 6]].tolist() == [6, 5]
    assert small(scene, Flags.SEG, {near: 1, far: 2})[0][4, [1, 6], 0].tolist() == [2, 1]


def test_labels_never_mix():
    scene = studio(p)
    labels = {scene.add(p.Mesh.from_trimesh(ring())): 100, scene.add(floor(p)): (1, 2, 250)}
    color, _ = draw(p, scene, Flags.SEG, labels)
    assert np.unique(color.reshape(-1, 3), axis=0).tolist() == [[0, 0, 0], [1, 2, 250], [100, 100, 100]]


def test_a_mirroring_pose_leaves_a_mesh_the_right_way_out():
    scene, _ = facing(card())
    scene.add(card(), pose=at(0, 0, 1) @ np.diag([-1, 1, 1, 1]))
    np.testing.assert_allclose(small(scene, Flags.DEPTH_ONLY), 4)


def test_flags_that_pyrender_ignores_or_refuses_work():
    scene = studio(p, p.Mesh.from_trimesh(ball(), matte(p), wireframe=True), floor(p), lit=False, ambient_light=None)
    scene.add(p.PointLight(intensity=30), pose=at(0, 3, 0))
    solid, _ = draw(p, scene, Flags.ALL_SOLID)
    assert (solid[65:75, 115:125, 0] > 100).all()
    shadowed, _ = draw(p, scene, Flags.ALL_SOLID | Flags.SHADOWS_ALL)
    assert ((solid[..., 0] > 100) & (shadowed[..., 0] == 0)).sum() > 500
    for flag in (Flags.VERTEX_NORMALS, Flags.FACE_NORMALS):
        red, _, blue = draw(p, scene, Flags.ALL_SOLID | flag)[0].T
        assert ((blue > 180) & (red < 80)).sum() > 100


def test_one_renderer_follows_every_edit():
    mesh, renderer = card(matte(p, baseColorFactor=1.0)), p.OffscreenRenderer(8, 8)
    (scene, node), (primitive,) = facing(mesh), mesh.primitives

    def seen():
        color, depth = renderer.render(scene)
        return [*color[0, 0].tolist(), depth[0, 0]]

    assert seen() == [255, 255, 255, 5]
    primitive.material.baseColorFactor[0] = 0
    node.translation = (0, 0, 1)
    assert seen() == [0, 255, 255, 4]
    primitive.positions = CORNERS + np.array([0, 0, 1])
    primitive.material.baseColorTexture = [[(0, 0, 255)]]
    assert seen() == [0, 0, 255, 3]
    primitive.material.baseColorTexture.source = [[(0, 255, 0)]]
    assert seen() == [0, 255, 0, 3]
    mesh.is_visible, renderer.viewport_width = False, 5
    assert seen() == [0, 0, 0, 0]  # and no warning: programs do render what is out of view
    assert renderer.render(scene, Flags.DEPTH_ONLY).shape == (8, 5)


def test_a_renderer_keeps_nothing_of_meshes_that_are_gone():
    renderer, meshes = p.OffscreenRenderer(8, 8), []
    for _ in range(3):
        mesh = card(matte(p, baseColorTexture=np.ones((4, 4))))
        renderer.render(facing(mesh)[0])
        meshes.append(weakref.ref(mesh.primitives[0].material.baseColorTexture))
    del mesh
    gc.collect()
    assert [each() for each in meshes] == [None] * 3
    assert len(renderer._materials._made) == 1  # the last frame's


def test_threads_and_a_pickled_copy_give_the_same_bytes():
    scene, renderer = studio(p, p.Mesh.from_trimesh(ring()), floor(p)), p.OffscreenRenderer(60, 40)
    expected, _ = renderer.render(scene)
    jobs = [(renderer, scene)] * 8 + [pickle.loads(pickle.dumps((renderer, scene)))]
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(color, expected) for color, _ in pool.map(lambda job: job[0].render(job[1]), jobs))


def test_broken_vertices_are_reported_once():
    mesh = card()
    mesh.primitives[0].positions[1] = np.nan
    with pytest.warns(vd.VedutaWarning, match="NaN") as caught:
        small(facing(mesh)[0])
    assert len(caught) == 1


def colored_faces():
    return trimesh.Trimesh(CORNERS, [(0, 1, 2)], face_colors=[(255, 0, 0)])


def labelled(label):
    scene, node = facing(card())
    return small(scene, Flags.SEG, {node: label})


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: small(p.Scene()), ValueError, "no camera"),
        (lambda: p.OffscreenRenderer(0, 10), ValueError, "viewport_width"),
        (lambda: p.PerspectiveCamera(1, znear=2, zfar=1), ValueError, "beyond znear"),
        (lambda: p.SpotLight(outerConeAngle=30), ValueError, "radians"),
        (lambda: p.MetallicRoughnessMaterial(alphaMode="blend"), ValueError, "'BLEND'"),
        (lambda: p.Scene(bg_color="white"), ValueError, "bg_color"),
        (lambda: p.Scene().add(ring()), TypeError, "not a Trimesh"),
        (lambda: p.Scene().add(card(), pose=at(1, 2, 3).T), ValueError, "transpose"),
        (lambda: p.Mesh.from_trimesh(trimesh.Scene()), TypeError, "not a Scene"),
        (lambda: p.Mesh.from_trimesh(colored_faces()), ValueError, "smooth=False"),
        (lambda: p.Mesh.from_points(CORNERS, colors=np.ones((3, 3))), ValueError, "each of the 4 positions"),
        (lambda: small(facing(p.Mesh([p.Primitive(CORNERS, indices=[0, 1, 9])]))[0]), ValueError, "4 vertices"),
        (lambda: small(facing(p.Mesh([p.Primitive(CORNERS, indices=[-1], mode=0)]))[0]), ValueError, "from 0 to 3"),
        (lambda: labelled(256), ValueError, "0 to 255"),
    ],
)
def test_a_mistake_is_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_install_serves_other_libraries_and_their_submodules():
    code = """
import sys, veduta.pyrender
veduta.pyrender.install()
veduta.pyrender.install()
import pyrender, pyrender.camera
from pyrender.constants import RenderFlags, DEFAULT_Z_NEAR
from pyrender.material import MetallicRoughnessMaterial
assert pyrender is veduta.pyrender and RenderFlags is pyrender.RenderFlags
assert pyrender.camera.DEFAULT_Z_NEAR == DEFAULT_Z_NEAR == 0.05
assert not {"OpenGL", "pyglet", "trimesh", "numba"} & set(sys.modules)
veduta.pyrender.install("os")
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "VedutaError: os is imported already" in errors


@pytest.mark.parametrize("first", [0, 127, 252])
def test_the_four_nearest_lights_are_found_among_hundreds(first):
    def picture(rows):
        scene = p.Scene()
        scene.add(p.Mesh.from_trimesh(trimesh.creation.box()))
        scene.add(p.PerspectiveCamera(1.0), pose=vd.transform.translate((0, 0, 3)))
        for row in rows:
            is_near = first <= row < first + 4
            light = p.PointLight(color=(1.0, 0, 0) if is_near else (0, 1.0, 0), intensity=2 if is_near else 99)
            scene.add(light, pose=vd.transform.translate((row % 4 / 4, 0, 2 if is_near else 5)))
        return p.OffscreenRenderer(16, 16).render(scene)[0]

    np.testing.assert_array_equal(picture(range(256)), picture(range(first, first + 4)))
    with pytest.raises(vd.SceneError, match="300 lights, but a shader can read 256"):
        picture(range(299, -1, -1))
