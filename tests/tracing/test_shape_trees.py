import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import bundles, check_against_brute_force, lumpy_ball, radiance
from tests.rigs import FRONT, card, output, scene_of, soup
from veduta.tracing import shape_trees

RAYS = bundles(np.random.default_rng(0), 40)


def answers(scene, **options):
    hits = vd.cast(scene, *RAYS, **options)
    return [rows.tobytes() for name, rows in vars(hits).items() if name != "nodes"]


@pytest.fixture
def work(monkeypatch):
    """Lists each time that a mesh's tree is built or fitted."""
    done = []
    for name in ("build_tree", "_fitted"):
        function = getattr(shape_trees, name)

        def noting(*arguments, name=name, function=function):
            done.append(name)
            return function(*arguments)

        monkeypatch.setattr(shape_trees, name, noting)
    return done


@pytest.mark.parametrize("stretch", [1, 1.3, 1e-3, 300])
def test_a_deformed_mesh_is_refitted_and_equals_a_fresh_one(work, stretch):
    vertices, faces = lumpy_ball(np.random.default_rng(1))
    scene = scene_of(mesh := vd.Mesh(vertices, faces))
    before = answers(scene)
    mesh.vertices = (vertices + 0.1 * np.sin(3 * vertices[:, ::-1])) * stretch
    after = answers(scene)
    assert work == ["build_tree", "_fitted", "_fitted"]
    assert before != after == answers(vd.Mesh(mesh.vertices, faces))


def test_a_scrambled_mesh_gets_a_new_tree(work):
    random = np.random.default_rng(2)
    corners = random.uniform(-1, 1, (2000, 1, 3)) + random.normal(size=(2000, 3, 3)) * 0.05
    scene = scene_of(mesh := soup(corners.reshape(-1, 3)))
    answers(scene)
    mesh.vertices = random.permutation(corners).reshape(-1, 3)
    assert answers(scene) and work.count("build_tree") == 2
    assert answers(scene) == answers(soup(mesh.vertices))


@pytest.mark.filterwarnings("ignore:.*NaN or infinite vertices")
def test_vertices_may_break_collapse_and_mend():
    vertices, faces = lumpy_ball(np.random.default_rng(3))
    scene, is_odd = scene_of(mesh := vd.Mesh(vertices, faces)), np.arange(len(vertices))[:, None] % 9 == 0
    for each in (vertices, np.where(is_odd, np.nan, vertices), vertices, vertices * 0, vertices, vertices * np.nan):
        mesh.vertices = each
        assert answers(scene) == answers(vd.Mesh(each, faces))


def test_moving_adding_and_repainting_nodes_builds_no_mesh_s_tree(work):
    mesh = vd.Mesh(*lumpy_ball(np.random.default_rng(4), 12))
    scene = scene_of(mesh, mesh)
    answers(scene)
    scene.children[0].position, scene.children[1].scale = (1, 0, 0), (0.5, -1, 0.3)
    check_against_brute_force("packets", scene, *RAYS)
    scene.add(mesh, position=(0, 1, 0), material=vd.Lambert("red"))
    check_against_brute_force("packets", scene, *RAYS)
    vd.render(scene, size=(8, 8), engine="ray")
    assert work == ["build_tree", "_fitted"]


def test_rasterizing_builds_no_tree(work):
    vd.render(vd.torus(), size=(8, 8))
    vd.render(vd.torus(), size=(8, 8), outputs="depth", shadows=True)
    assert work == []


def test_a_tree_built_on_any_number_of_threads_gives_the_same_bytes():
    vertices, faces = lumpy_ball(np.random.default_rng(5), 260, lumps=0.01)
    assert len(faces) > 50_000
    assert answers(vd.Mesh(vertices, faces), threads=1) == answers(vd.Mesh(vertices, faces), threads=5)


def test_triangles_of_ever_smaller_size_do_not_outgrow_the_stack():
    sizes = np.repeat(0.9 ** np.arange(600), 3)[:, None]
    scene = scene_of(soup(np.tile([(1, 0, 0), (0, 1, 0), (0, 0, 1)], (600, 1)) * sizes))
    hits = vd.cast(scene, np.full((16, 3), 2.0), (-1, -1, -1))
    assert (hits.face_id == 0).all() and vd.cast(scene, (-1, -1, -1), (1, 1, 1)).distance == pytest.approx(3**0.5)


@pytest.mark.parametrize("faces", [[(0, 1, 2)], [(0, 1, 2), (0, 2, 3)], [(0, 1, 2), (2, 1, 0), (1, 2, 0)]], ids=str)
def test_a_million_coincident_triangles_cost_little_more_than_one(faces):
    few, many = (vd.Mesh(card().vertices, np.tile(faces, (count, 1))) for count in (1, 1_000_000 // len(faces)))
    assert vd.cast(many, (0.5, -0.5, 1), (0, 0, -1)).face_id == 0
    assert len(shape_trees._trees[many][1].order) < 1000
    assert answers(many) == answers(few)
    np.testing.assert_array_equal(radiance(many, FRONT, engine="ray"), radiance(few, FRONT, engine="ray"))


def test_a_copy_of_a_see_through_triangle_is_a_layer_of_its_own():
    filler = np.random.default_rng(6).uniform(3, 4, (300, 3))
    corners = np.concatenate([np.tile([(-2, -2, 0), (5, -2, 0), (-2, 5, 0)], (3, 1)), filler])
    colors = np.array([(1, 0, 0, 0), (0, 1, 0, 0.4), (0, 0, 1, 0.6), *np.ones((100, 4))])
    mesh = soup(corners, face_colors=colors, material=vd.Unlit())
    np.testing.assert_array_equal(output("color", mesh, engine="ray"), output("color", mesh))
    assert vd.cast(mesh, (0, 0, 1), (0, 0, -1)).face_id == 2


def test_a_mesh_with_a_few_repeated_faces_is_still_refitted(work):
    vertices, faces = lumpy_ball(np.random.default_rng(7))
    mesh = vd.Mesh(vertices, np.concatenate([faces, faces[-5:]]))
    answers(mesh)
    mesh.vertices = vertices * 1.1
    assert answers(mesh) and work.count("build_tree") == 1


def skew_rod(material=None):
    """Its mesh, already turned, and the matrix that turned it."""
    rod, turn = vd.cylinder(0.1, 2, segments=400), vd.transform.rotate(vd.axis_angle((1, 0, 1), 55))
    return vd.Mesh(vd.transform.apply(turn, rod.vertices), rod.faces, material=material), turn


def test_slivers_are_cut_and_rays_from_within_still_all_find_their_faces(monkeypatch):
    pieces, cut = [], shape_trees.cut_slivers
    monkeypatch.setattr(shape_trees, "cut_slivers", lambda *arguments: pieces.append(cut(*arguments)) or pieces[-1])
    mesh, _ = skew_rod()
    edges = mesh.vertices[mesh.faces[:, :2]]
    on_edges = edges[:, 0] + (edges[:, 1] - edges[:, 0]) * np.linspace(0, 1, 25)[:, None, None]
    directions = np.concatenate([on_edges.reshape(-1, 3), np.random.default_rng(0).normal(size=(20_000, 3))])
    found = vd.cast(mesh, (0, 0, 0), directions)
    assert len(pieces[0]) > 4 * len(mesh.faces) and found.hit.all()
    monkeypatch.setattr(shape_trees, "cut_slivers", lambda shape, scale, items: items)
    np.testing.assert_array_equal(found.face_id, vd.cast(skew_rod()[0], (0, 0, 0), directions).face_id)


def test_a_translucent_sliver_dims_light_once():
    scene = vd.Scene(ambient=0)
    scene.add(vd.plane(9), material=vd.Lambert(), position=(0, -2, 0))
    scene.add(skew_rod(vd.Unlit(opacity=0.5))[0])
    scene.add(vd.DirectionalLight((0, -1, 0)))
    camera = vd.Camera.orthographic((0, -1.5, 0), (0, -2, 0), (0, 0, -1), height=2, near=0.1)
    light = vd.render(scene, camera, size=(64, 64), samples=1, shadows=True, outputs="radiance").radiance
    assert np.unique(light.round(3)).tolist() == [0.25, 1]
