"""With shadows and mirrors off, rays see what the rasterizer sees, except where an edge decides."""

import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import FAR_AWAY, SCALES, as_mesh
from tests.rigs import ALL_OUTPUTS, FRONT, busy_scene, card, centers, output, scene_of, soup

EYE, TARGET = (1.1, 0.8, 2.6), (0.03, 0.02, 0)
PERSPECTIVE = vd.Camera.look_at(EYE, TARGET, fov=55)
SLANTED = PERSPECTIVE.matrices((4, 3))[1] + np.outer((0, 0, 1, 0), (0.004, 0.003, 0, 0))
CAMERAS = {
    "perspective": PERSPECTIVE,
    "near and far": vd.Camera.look_at(EYE, TARGET, fov=55, near=2.5, far=3.3),
    "inside": vd.Camera.look_at((0.1, 0.1, 0.2), (0, 0, -1), fov=120),
    "orthographic": vd.Camera.orthographic(EYE, TARGET, height=2.7),
    "orthographic near and far": vd.Camera.orthographic(EYE, TARGET, height=2.7, near=2.5, far=3.3),
    "orthographic inside": vd.Camera.orthographic((0.1, 0.1, 0.2), (0, 0, -1), height=2.7),
    "negative near": vd.Camera.orthographic((0.1, 0.1, 0.2), (0, 0, -1), height=2.7, near=-0.4),
    "all behind": vd.Camera.orthographic((0, 0, -9), (0.2, 0.1, -19), height=2.7, near=-1e6, far=-1),
    "slanted planes": vd.Camera.from_matrices(PERSPECTIVE.matrices((4, 3))[0], SLANTED),
    "mirrored": vd.Camera.from_matrices(np.diag([-1, 1, 1, 1]) @ PERSPECTIVE.matrices((4, 3))[0], SLANTED),
}


def without_spheres(scene):
    first = scene.children[0]
    scene.add(as_mesh(first.thing), material=first.material)
    first.remove()
    return scene


def check_engines_agree(scene, camera, size=(84, 63), scale=1.0, offset=0.0, **options):
    raster, ray = (
        vd.render(scene, camera, size=size, engine=engine, outputs=ALL_OUTPUTS, shadows=False, bounces=0, **options)
        for engine in ("raster", "ray")
    )
    same = (raster.object_id == ray.object_id) & (raster.face_id == ray.face_id)
    assert same.mean() > 0.99 and (ray.object_id > 0).mean() > 0.05
    for name in ALL_OUTPUTS[2:]:
        slack = 2e-3 * (scale if name in ("depth", "distance", "position") else 1) + np.max(abs(offset)) * 2e-7
        np.testing.assert_allclose(getattr(ray, name)[same], getattr(raster, name)[same], 0, slack, err_msg=name)
    assert (abs(raster.color.astype(int) - ray.color).max(axis=-1) > 1).mean() < 0.03
    assert (abs(raster.radiance - ray.radiance).max(axis=-1) > 0.01).mean() < 0.03


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("camera", CAMERAS)
def test_a_busy_scene_looks_the_same_through_any_camera(camera, samples):
    check_engines_agree(without_spheres(busy_scene()), CAMERAS[camera], samples=samples)


@pytest.mark.parametrize(("scale", "offset"), [*[(scale, 0.0) for scale in SCALES], (1, FAR_AWAY)], ids=str)
@pytest.mark.parametrize("orthographic", [False, True])
def test_it_looks_the_same_at_any_scale_and_place(scale, offset, orthographic):
    scene, (eye, target) = without_spheres(busy_scene()), np.array([EYE, TARGET]) * scale + offset
    scene.scale, scene.position = scale, np.zeros(3) + offset
    camera = vd.Camera.orthographic(eye, target, height=3 * scale) if orthographic else vd.Camera.look_at(eye, target)
    check_engines_agree(scene, camera, scale=scale, offset=offset)


@pytest.mark.parametrize("camera", ["perspective", "negative near", "mirrored"])
@pytest.mark.parametrize("cull", ["back", "front", "both"])
@pytest.mark.parametrize("front", ["ccw", "cw"])
def test_culling_agrees(camera, cull, front):
    scene = scene_of(card(z=-1))
    for x, mirror, opacity in ((-0.8, 1, 1), (0, -1, 1), (0.8, -1, 0.7)):
        material = vd.Lambert(cull=cull, front=front, opacity=opacity)
        scene.add(vd.box(0.6), material=material, position=(x, 0, -0.4), scale=(mirror, 1, 1))
    check_engines_agree(scene, CAMERAS[camera])


@pytest.mark.parametrize("cull", ["back", "front"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_an_exact_sphere_is_culled_and_textured_like_its_mesh(cull, mirror):
    scene, names = vd.Scene(), ("depth", "normal", "uv")
    scene.add(vd.sphere(segments=200), material=vd.Lambert(cull=cull), scale=(mirror, 0.8, 1), rotation=(1, 2, 3, 4))
    raster, ray = (
        vd.render(scene, PERSPECTIVE, size=(40, 30), engine=each, outputs=names) for each in ("raster", "ray")
    )
    for name in names:
        assert (abs(getattr(raster, name) - getattr(ray, name)) > 0.02).mean() < 0.01, name


@pytest.mark.parametrize("segments", [3, 5, 64])
def test_an_exact_sphere_is_round_whatever_its_segments(segments):
    frame = vd.render(vd.sphere(segments=segments), FRONT, size=(32, 32), engine="ray", outputs=("depth", "face_id"))
    x, y = centers(32)
    inside = x * x + y * y < 1
    np.testing.assert_allclose(frame.depth, np.where(inside, 5 - np.sqrt(abs(1 - x * x - y * y)), 0), atol=1e-4)
    np.testing.assert_array_equal(frame.face_id, inside - 1)


@pytest.mark.parametrize("camera", ["perspective", "orthographic", "negative near"])
@pytest.mark.parametrize("count", [15, 16, 17, 70])
@pytest.mark.parametrize("spacing", [0, 0.01])
def test_many_blended_layers_agree(camera, count, spacing):
    random, scene = np.random.default_rng(count), scene_of(card(vd.Unlit("red"), z=-count // 2 * spacing))
    for index in random.permutation(count):
        scene.add(card(vd.Unlit(random.random(3), opacity=0.06), z=(index - count + 3) * spacing / 2))
    scene.add(vd.Lines([(-1, -1, -0.02), (1, 0.8, 0.02)], width=5, material=vd.Unlit("blue", opacity=0.4)))
    check_engines_agree(scene, CAMERAS[camera], size=(40, 30))


@pytest.mark.parametrize("camera", ["perspective", "orthographic"])
def test_lines_on_a_floor_and_wireframes_agree(camera):
    scene = scene_of(vd.plane(3), vd.grid(3, 6), vd.Points([(0.2, 0, 0.3), (0, -1, 0)], size=5))
    scene.add(vd.box(0.7), material=vd.Lambert(wireframe=True), position=(-0.6, 0.4, 0))
    scene.add(vd.sphere(0.4, segments=8), material=vd.Lambert(wireframe="red"), position=(0.6, 0.4, 0))
    check_engines_agree(scene, CAMERAS[camera])


@pytest.mark.parametrize("model", ["bench/DamagedHelmet.glb", "bench/stanford-bunny.obj"])
def test_real_models_agree(assets, model):
    scene = vd.load(assets / model).normalized()
    raster, ray = (
        vd.render(scene, size=(120, 90), engine=engine, shadows=False, bounces=0, outputs=("color", "depth"))
        for engine in ("raster", "ray")
    )
    assert (abs(raster.depth - ray.depth) > 1e-3).mean() < 0.002
    assert (abs(raster.color.astype(int) - ray.color).max(axis=-1) > 2).mean() < 0.01


@pytest.mark.parametrize("scene", [vd.Scene(background="red"), scene_of(card(z=9), background="red")])
def test_an_empty_frame_is_the_background(scene):
    with pytest.warns(UserWarning, match="shows nothing"):
        color = output("color", scene, engine="ray", ground="shadow", ambient_occlusion=True)
    assert (color == (255, 0, 0, 255)).all()


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_ray_exactly_on_a_seam_or_a_corner_is_blended_once(mirror):
    scene, steps = vd.Scene(background="white"), np.arange(-9, 10, 2) / 8  # every corner is at a pixel's centre
    cells = [card().vertices[card().faces] / 8 + (x + 1 / 8, y + 1 / 8, 0) for x in steps for y in steps]
    scene.add(soup(np.reshape(cells, (-1, 3))), material=vd.Unlit("black", opacity=0.5), scale=(mirror, 1, 1))
    for size in (8, 16, 24):
        np.testing.assert_allclose(output("radiance", scene, size=(size, size), engine="ray", samples=1), 0.5)
