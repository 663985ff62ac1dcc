"""No ray meets the surface that it leaves, at any scale or place."""

import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import FAR_AWAY, SCALES, as_mesh, each_engine, from_above, radiance
from tests.rigs import scene_of, soup, unit

PLACES = [*[(scale, 0 * FAR_AWAY) for scale in SCALES], (1.0, FAR_AWAY / 1e4), (1.0, FAR_AWAY)]
each_place = pytest.mark.parametrize(("scale", "offset"), PLACES, ids=[*map(str, SCALES), "near", "far"])
SHAPES = {"sphere": vd.sphere, "mesh": lambda: as_mesh(vd.sphere(segments=20)), "box": vd.box}
each_shape = pytest.mark.parametrize("shape", SHAPES)
TURN = vd.euler((20, 50, 70), "xyz")


def staged(scale, offset, distance=1, **options):
    """A scene, a node to put things in, and a camera on it."""
    scene = vd.Scene(**options)
    eye = np.array([1, 2, 3]) * scale * distance + offset
    return scene, scene.add(position=offset, scale=scale), vd.Camera.look_at(eye, offset, fov=40 / distance)


@each_engine
@each_place
@each_shape
@pytest.mark.parametrize("light", [vd.DirectionalLight((-1, -0.3, -0.2)), vd.PointLight(falloff=False)], ids=repr)
def test_a_convex_shape_casts_no_shadow_on_itself(engine, scale, offset, shape, light):
    scene, stage, camera = staged(scale, offset, ambient=0.1)
    stage.add(SHAPES[shape](), rotation=TURN, scale=(1, 0.7, -1.1), material=vd.Lambert(shading="smooth"))
    stage.add(light, position=(3, 1, 2))
    expected = radiance(scene, camera, engine=engine, shadows=False)
    # Only where a smooth normal sees a lamp that is well below its face may the mesh get in the way.
    np.testing.assert_allclose(radiance(scene, camera, engine=engine, shadows=True), expected, atol=0.04)
    assert expected.max() > 0.5


@each_engine
@each_place
@pytest.mark.parametrize("distance", [1, 1000])
def test_a_flat_mesh_is_open_to_grazing_light_and_to_the_sky(engine, scale, offset, distance):
    scene, stage, camera = staged(scale, offset, distance, ambient=0.5)
    tilted = stage.add(rotation=vd.euler((20, 50, -10), "xyz"))
    cells = [vd.plane().vertices[vd.plane().faces] + (x - 2, 0, z - 2) for x, z in np.ndindex(5, 5)]
    tilted.add(soup(np.reshape(cells, (-1, 3))), material=vd.Lambert())
    tilted.add(vd.DirectionalLight((1, -0.01, 0.3), intensity=50))
    expected = radiance(scene, camera, engine=engine, shadows=False)
    found = radiance(scene, camera, engine=engine, shadows=True, ambient_occlusion=True)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@each_engine
def test_random_triangles_of_any_size_and_place_do_not_shade_themselves(engine):
    random = np.random.default_rng(0)
    for _ in range(60):
        size = 10 ** random.uniform(-8, 8)
        corners = random.normal(size=(3, 3)) * size * 10 ** random.uniform(-1.5, 0, 3)
        corners += random.normal(size=3) * size * 10 ** random.uniform(0, 3)
        middle, normal = corners.mean(axis=0), unit(np.cross(*(corners[1:] - corners[0])))
        camera = vd.Camera.look_at(middle + (normal + random.normal(size=3) * 0.3) * size, middle, fov=20)
        scene = scene_of(soup(corners, material=vd.Lambert()), ambient=1)
        found = radiance(scene, camera, (15, 15), engine=engine, ambient_occlusion=100 * size)
        assert found[7, 7, 0] == 1 and set(np.unique(found)) <= {0, 1}


@each_place
@each_shape
def test_a_convex_mirror_shows_only_the_background(scale, offset, shape):
    scene, stage, camera = staged(scale, offset, ambient=0, background="white")
    stage.add(SHAPES[shape](), rotation=TURN, material=vd.Phong("black", mirror=vd.linear(0.5, 0.5, 0.5)))
    found = radiance(scene, camera, engine="ray")
    assert set(np.unique(found.round(4))) == {0.5, 1}


@each_place
@each_shape
def test_glass_that_bends_nothing_takes_two_bounces_to_cross(scale, offset, shape):
    scene, stage, camera = staged(scale, offset, ambient=0, background="white")
    glass = vd.Phong(vd.linear(0.5, 0.5, 0.5), transmission=1, ior=1)
    stage.add(SHAPES[shape](), rotation=TURN, material=glass)
    found = radiance(scene, camera, engine="ray", bounces=2)
    assert set(np.unique(found.round(3))) == {0.25, 1}


@each_engine
@each_place
def test_a_scaled_or_moved_scene_keeps_its_shadows(engine, scale, offset):
    pictures = []
    for scene, stage, camera in (staged(1, np.zeros(3)), staged(scale, offset)):
        stage.add(vd.plane(4), position=(0, -0.5, 0), material=vd.Phong(mirror="gray"))
        stage.add(vd.sphere(0.5), position=(0.6, 0, 0), material=vd.Phong(transmission=0.8))
        stage.add(vd.torus(0.5, 0.1), rotation=TURN)
        stage.add(vd.PointLight(falloff=False), position=(-1, 3, 1))
        pictures.append(radiance(scene, camera, (48, 48), engine=engine, shadows=True))
    assert (abs(pictures[0] - pictures[1]) > 0.01).mean() < 0.002


@each_engine
@pytest.mark.parametrize("side", [10, 1e3, 1e5, 1e7])
def test_a_huge_floor_has_no_acne_and_keeps_a_small_thing_s_shadow(engine, side):
    scene = vd.Scene()
    scene.add(vd.plane(side), material=vd.Lambert())
    scene.add(vd.plane(1), position=(0.5, 0.5, 0))
    scene.add(vd.DirectionalLight((-1, -1, 0)))
    expected = np.full((32, 32), 0.5**0.5)
    expected[8:24, 8:24] = 0
    np.testing.assert_allclose(radiance(scene, from_above(2), engine=engine, shadows=True)[..., 0], expected, atol=1e-5)


@each_engine
@pytest.mark.parametrize("side", [1e2, 1e4, 1e6])
def test_a_huge_tilted_floor_has_no_acne_out_to_the_horizon(engine, side):
    scene = vd.Scene(ambient=0.2)
    scene.add(vd.plane(side), material=vd.Lambert(), rotation=vd.euler((3, 30, 4), "xyz"))
    scene.add(vd.DirectionalLight((-1, -0.3, 0)))
    camera = vd.Camera.look_at((0, 1.5, 3), (0, 0.5, 0), near=0.1)
    found = radiance(scene, camera, engine=engine, shadows=True, ambient_occlusion=1.0)
    np.testing.assert_allclose(found, radiance(scene, camera, engine=engine, shadows=False), atol=1e-5)
