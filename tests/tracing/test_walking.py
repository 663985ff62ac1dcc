"""The trees give what brute force gives, and no ray leaks through a closed mesh."""

import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import FAR_AWAY, SCALES, ask, bundles, check_against_brute_force, each_path, lumpy_ball
from tests.rigs import card, scene_of, soup, unit

each_precision = pytest.mark.parametrize("dtype", [np.float32, np.float64])
SHEAR = np.array([(1, 0.8, 0, 0.1), (0, 1, -0.6, 0), (0.3, 0, 1, 0), (0, 0, 0, 1)])
TURN = vd.euler((20, 50, 70), "xyz")
PLACEMENTS = {
    "plain": {},
    "rotated": {"rotation": TURN, "position": (0.2, 0, -0.1)},
    "mirrored": {"rotation": TURN, "scale": (-1, 2, 0.5)},
    "sheared": {"matrix": SHEAR},
    "flattened": {"rotation": TURN, "scale": (1, 0, 1)},
    "nearly flat": {"scale": (1, 1, 1e-9)},
}


def confetti(random, count, size=0.15):
    return soup((random.uniform(-1, 1, (count, 1, 3)) + random.normal(size=(count, 3, 3)) * size).reshape(-1, 3))


@each_path
@each_precision
@pytest.mark.parametrize("placement", PLACEMENTS)
def test_one_placed_mesh_equals_brute_force(path, dtype, placement):
    random, scene = np.random.default_rng(1), vd.Scene()
    scene.add(confetti(random, 400), **PLACEMENTS[placement])
    check_against_brute_force(path, scene, *(each.astype(dtype) for each in bundles(random, 30)))


@each_path
@pytest.mark.parametrize("count", [1, 2, 15, 16, 17, 33, 257])
def test_leaves_and_nodes_of_any_fill_equal_brute_force(path, count):
    random = np.random.default_rng(count)
    scene = scene_of(soup(np.tile(np.eye(3) * 2 - 0.7, (count, 1)) + random.normal(size=(3 * count, 3)) * 0.7))
    check_against_brute_force(path, scene, *bundles(random, 30))


def crowd(random):
    scene, meshes = vd.Scene(), [confetti(random, count, 0.4) for count in (1, 9, 40)]
    for index in range(60):
        group = scene.add(position=random.uniform(-1, 1, 3), rotation=unit(random.normal(size=4)), scale=0.3)
        group.add(meshes[index % 3], **list(PLACEMENTS.values())[index % 4])
    return scene


@each_path
@each_precision
@pytest.mark.parametrize("scale", SCALES)
def test_instances_equal_brute_force_at_any_scale(path, dtype, scale):
    random = np.random.default_rng(2)
    scene, (origins, directions) = crowd(random), bundles(random, 20)
    scene.scale = scale
    check_against_brute_force(path, scene, (origins * scale).astype(dtype), (directions * scale).astype(dtype), scale)


@each_path
def test_overlapping_large_meshes_equal_brute_force(path):
    random, scene = np.random.default_rng(3), vd.Scene()
    for placement in ("plain", "rotated", "plain", "sheared"):
        scene.add(confetti(random, 1500, 0.05), **PLACEMENTS[placement])
    check_against_brute_force(path, scene, *bundles(random, 12))


def test_rays_that_go_separate_ways_equal_brute_force():
    random = np.random.default_rng(4)
    check_against_brute_force("packets", crowd(random), random.normal(size=(999, 3)), random.normal(size=(999, 3)))


@each_path
@pytest.mark.parametrize("moved", ["vertices", "node"])
def test_far_from_the_origin_equals_brute_force(path, moved):
    random, scene = np.random.default_rng(5), vd.Scene()
    for _ in range(2):
        vertices = confetti(random, 200).vertices
        scene.add(soup(vertices + FAR_AWAY * (moved == "vertices")), position=FAR_AWAY * (moved == "node"))
    origins, directions = bundles(random, 20)
    check_against_brute_force(path, scene, origins + FAR_AWAY, directions)


@each_path
def test_slivers_equal_brute_force(path):
    random = np.random.default_rng(6)
    corners = random.uniform(-1, 1, (1500, 3, 3))
    corners[:, 2] = corners[:, 1] + unit(random.normal(size=(1500, 3))) * 0.002
    check_against_brute_force(path, scene_of(soup(corners.reshape(-1, 3))), *bundles(random, 20), margin=0.02)


@each_path
@pytest.mark.parametrize("direction", [*np.eye(3), *-np.eye(3), (1, 1, 0), (0, -1, 1), (-0.0, 1e-30, 1)], ids=str)
def test_rays_along_the_axes_equal_brute_force(path, direction):
    random = np.random.default_rng(7)
    origins = bundles(random, 20)[0] * 0.4 - np.multiply(direction, 2)
    check_against_brute_force(path, crowd(random), origins, np.tile(direction, (len(origins), 1)).astype(float))


@each_path
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("sign", [1, -1])
def test_rays_in_the_sides_of_boxes_meet_a_grid_of_flat_tiles(path, axis, sign):
    scene, tile = vd.Scene(), card()
    tile = vd.Mesh(np.roll(tile.vertices, axis, axis=1), tile.faces)
    for x, y in np.ndindex(6, 6):
        scene.add(tile, position=np.roll((2 * x, 2 * y, 0), axis))
    origins = np.roll([(x - 1, y - 1, 3 * sign) for x, y in np.ndindex(13, 13)], axis, axis=1)
    hits = ask(vd.cast, path, scene, origins, np.roll((0, 0, -sign), axis))
    np.testing.assert_allclose(hits.distance, 3, rtol=1e-6)


@each_path
@each_precision
@pytest.mark.parametrize("offset", [0 * FAR_AWAY, FAR_AWAY / 1e4, FAR_AWAY], ids=["origin", "near", "far"])
@pytest.mark.parametrize("placement", ["plain", "mirrored", "sheared"])
@pytest.mark.parametrize("material", [vd.Lambert(), vd.Phong(transmission=1)], ids=["opaque", "glass"])
def test_no_ray_leaks_out_of_a_closed_mesh(path, dtype, offset, placement, material):
    random, scene = np.random.default_rng(8), vd.Scene()
    vertices, faces = lumpy_ball(random, 40)
    node = scene.add(position=offset, material=material).add(
        vd.Mesh(vertices.astype(dtype), faces), **PLACEMENTS[placement]
    )
    if placement != "plain":  # with company, there is a top tree to get through too
        scene.add(card(), position=offset + 5)
    shares = random.random((len(faces), 1))
    on_edges = vertices[faces[:, 0]] * shares + vertices[faces[:, 1]] * (1 - shares)
    targets = np.concatenate([vertices, on_edges, random.normal(size=(500, 3))])
    targets = vd.transform.apply(node.world_from_local, targets)[:, None]
    origins = vd.transform.apply(node.world_from_local, random.uniform(-0.03, 0.03, (16, 3))).astype(dtype)
    origins = origins if path == "packets" else origins[:2]
    for question in (vd.occluded, vd.cast):
        found = ask(question, path, scene, origins, (targets - origins).astype(dtype))
        assert getattr(found, "hit", found).all()


@each_path
def test_no_ray_leaks_through_a_fan_of_slivers(path):
    angles = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    rim, steps = np.column_stack([np.cos(angles), np.sin(angles), 0.3 * np.cos(angles)]), np.arange(len(angles))
    fan = vd.Mesh([*rim, (0, 0, 0)], np.column_stack([steps, np.roll(steps, 1), steps * 0 + len(rim)]))
    targets, eye = rim[::40] * np.geomspace(1e-9, 0.9, 500)[:, None], np.array([0.3, 0.2, 4])
    hits = ask(vd.cast, path, fan, eye, targets - eye)
    np.testing.assert_allclose(hits.position, targets, atol=1e-4)


@each_path
def test_ties_go_to_a_front_face_and_then_the_lowest_instance_and_face(path):
    triangle = np.array([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)])
    mixed = soup(np.concatenate([triangle[::-1]] * 20 + [triangle] * 20))
    origins = np.column_stack([np.random.default_rng(9).uniform(-0.1, 0.1, (32, 2)), np.ones(32)])
    hits = ask(vd.cast, path, scene_of(soup(triangle[::-1]), *[mixed] * 20), origins, np.array([0.1, 0, -1]))
    assert (hits.object_id == 2).all() and (hits.face_id == 20).all()


@each_path
@pytest.mark.parametrize("placement", ["plain", "rotated", "mirrored", "sheared"])
def test_spheres_are_exact(path, placement):
    random, scene = np.random.default_rng(10), vd.Scene()
    node = scene.add(vd.sphere(0.8, segments=5), **PLACEMENTS[placement])
    scene.add(card(), position=(0, 0, 1e3), scale=1e-3)
    origins, directions = bundles(random, 60)
    hits, back = ask(vd.cast, path, scene, origins, directions), np.linalg.inv(node.world_from_local)

    start, step = vd.transform.apply(back, origins), unit(directions) @ back[:3, :3].T
    a, b, c = (step * step).sum(axis=1), (start * step).sum(axis=1), (start * start).sum(axis=1) - 0.64
    room = b * b - a * c
    distance = (-b + np.sqrt(abs(room)) * np.where(c < 0, 1, -1)) / a
    is_clear, is_hit = abs(room) > 1e-3, (room > 0) & (distance > 0)
    np.testing.assert_array_equal(hits.hit[is_clear], is_hit[is_clear])
    rays = is_clear & is_hit
    np.testing.assert_allclose(hits.distance[rays], distance[rays], atol=1e-4)
    np.testing.assert_array_equal(hits.face_id[rays], c[rays] < 0)
    normals = unit((start + step * distance[:, None]) @ back[:3, :3]) * np.sign(c)[:, None]
    np.testing.assert_allclose(hits.normal[rays], normals[rays], atol=1e-3)


@each_path
@pytest.mark.parametrize("length", [1e3, 1e7, 1e9])
def test_a_long_thin_instance_keeps_its_thickness(path, length):
    scene = vd.Scene()
    scene.add(vd.box(), scale=(length, 1, 1))
    origins = np.column_stack([np.zeros(16), np.linspace(0.425, 0.575, 16), np.full(16, 3)])
    hits = ask(vd.cast, path, scene, origins, np.array([0, 0, -1]))
    np.testing.assert_allclose(hits.distance, [2.5] * 8 + [np.inf] * 8, rtol=1e-5)


@pytest.mark.parametrize("scale", [0, (1, 0, 0), (0, 0, 1)], ids=str)
def test_an_instance_without_area_hides_nothing(scale):
    scene = scene_of(card(z=-2))
    scene.add(vd.box(), scale=scale)
    scene.add(vd.sphere(), scale=scale)
    assert (vd.cast(scene, np.random.default_rng(11).uniform(0.1, 1, (50, 3)), (0, 0, -1)).object_id == 1).all()
