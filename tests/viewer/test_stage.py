"""What the page's own switches do."""

import cProfile
import pstats

import numpy as np
import pytest
from pytest import approx

import veduta as vd
from tests.viewer.visiting import CAMERA, CLEAR, RED, middle
from veduta.engines.rendering import ENGINES
from veduta.viewer.outline import MOST_ROWS, Outline
from veduta.viewer.painting import Painter
from veduta.viewer.quality import GOOD
from veduta.viewer.styling import Restyler

SIZE = (80, 60)


@pytest.mark.parametrize(("display", "output"), [("depth", "depth"), ("normals", "normal"), ("ids", "object_id")])
def test_data_is_shown_as_its_preview(viewer, visit, display, output):
    page = visit(viewer)
    page.send("display", value=display)
    assert np.array_equal(page.saved(), vd.render(viewer.scene, CAMERA, size=SIZE, outputs=output).preview(output))


def test_switches_set_the_options_and_options_the_switches(viewer, visit):
    page = visit(viewer)
    assert page.next("settings")["engines"] == list(ENGINES)
    page.send("engine", value="ray")
    page.send("switch", name="ground", value=True)
    assert page.next("settings", lambda settings: settings["ground"])["shadows"]
    assert dict(viewer.options) == {"engine": "ray", "ground": "shadow"}
    viewer.options["shadows"] = False
    assert page.next("settings", lambda settings: not settings["shadows"])["engine"] == "ray"


def test_wireframe_and_culling_leave_the_materials_alone(viewer, visit):
    page, material = visit(viewer), viewer.scene.find("cube").material
    revision, solid = material.revision, page.saved()[..., 3] > 0
    page.send("display", value="wireframe")
    assert 0 < (page.saved()[..., 3] > 0).sum() < solid.sum() * 0.7
    page.send("display", value="color")
    viewer.camera = vd.Camera.look_at((0, 0, 0), (0, 0, -1))  # inside the cube
    assert middle(page.saved()) == RED
    page.send("switch", name="cull", value=True)
    assert middle(page.saved()) == CLEAR
    assert (material.revision, material.cull, material.wireframe) == (revision, "none", False)


@pytest.mark.parametrize(("background", "ink"), [("white", [43, 48, 58, 255]), ("black", [213, 217, 224, 255])])
def test_a_wireframe_stands_out_from_the_background(viewer, visit, background, ink):
    viewer.scene.background, viewer.options["samples"] = background, 1
    page = visit(viewer)
    page.send("display", value="wireframe")
    assert ink in page.saved().reshape(-1, 4).tolist()


def test_a_wireframe_takes_flattened_and_mirrored_nodes(scene):
    scene.add(vd.box(), scale=(0, 0, 0))
    scene.add(vd.axes(), scale=(-3, 1, 0), position=(0, 1, 0))
    assert Restyler(scene).styled(cull=True, ink="black").bounds == approx(scene.bounds)


def shift(v, uniforms):
    v.position = v.position + uniforms.offset


@pytest.mark.parametrize("message", [{"kind": "display", "value": "wireframe"}, {"kind": "switch", "name": "cull"}])
def test_a_restyled_scene_follows_its_vertex_shaders(viewer, visit, message):
    shader = viewer.scene.find("cube").material = vd.Shader(vertex=shift, uniforms={"offset": (1, 0, 0)})
    page = visit(viewer)
    page.send(**{"value": True} | message)
    assert page.saved()[..., 3].nonzero()[1].min() > 40
    shader.uniforms["offset"] = (-1, 0, 0)
    assert page.saved()[..., 3].nonzero()[1].max() < 40


def distorted(coefficients, fisheye):
    intrinsics, pose = [[70, 0, 20], [0, 75, 45], [0, 0, 1]], vd.transform.translate((0.5, -0.4, 2.2))
    return vd.Camera.from_opencv(intrinsics, pose, size=SIZE, distortion=coefficients, fisheye=fisheye)


@pytest.mark.parametrize(
    "camera",
    [
        CAMERA,
        vd.Camera.orthographic((1, 2, 3), (0, 0, 0), height=3),
        distorted((-0.3, 0.1, 0.01, 0.02), fisheye=False),
        distorted((0.1, 0, 0, 0), fisheye=True),
    ],
)
def test_a_pick_agrees_with_the_whole_frame(scene, camera):
    scene.add(vd.torus(), position=(0.4, 0, 0.3))
    frame = vd.render(scene, camera, size=SIZE, outputs=("object_id", "face_id", "position"))
    painter = Painter(scene, SIZE)
    for x, y in [(2, 2), (33, 22), (45, 37), (52, 30)]:
        hit = painter.pick(camera, (x + 0.5) / 80, (y + 0.5) / 60)
        node = frame.nodes.get(frame.object_id[y, x])
        assert hit == (node and (node, frame.face_id[y, x], approx(frame.position[y, x], abs=1e-4)))


def test_a_pick_tells_apart_nodes_that_share_an_id(scene):
    scene.find("cube").id = 7
    nearer = scene.add(id=7).add(vd.box(), position=(0, 0, 1))
    assert Painter(scene, SIZE).pick(CAMERA, 0.5, 0.5).node is nearer


def test_a_huge_window_gets_no_more_than_4k(scene):
    painter = Painter(scene, None)
    painter.fit(16000, 9000, "#ffffff")
    assert painter.size(CAMERA) == (3840, 2160)


def test_warnings_go_to_the_page(viewer, visit):
    viewer.scene.find("cube").visible = False
    assert "shows nothing" in visit(viewer).next("warnings")["warnings"][0]


def test_nodes_keep_their_numbers_while_the_tree_changes(scene):
    outline, last = Outline(scene), scene.add().add(vd.PointLight())
    rows = outline.describe()["rows"]
    assert [(row["depth"], row["kind"]) for row in rows] == [(0, "Mesh"), (0, "Group"), (1, "PointLight")]
    scene.find("cube").remove()
    for _ in range(MOST_ROWS):
        scene.add()
    listed = outline.describe()
    assert (len(listed["rows"]), listed["more"]) == (MOST_ROWS, True)
    assert (outline.find(rows[0]["node"]), outline.find(rows[1]["node"])) == (None, last.parent)


def test_a_large_group_crowds_out_neither_its_neighbours_nor_a_picked_node():
    scene = vd.Scene()
    crowd, other = scene.add(name="crowd"), scene.add(name="other")
    for _ in range(MOST_ROWS):
        crowd.add()
    outline, picked = Outline(scene), other.add(name="shelf").add(name="picked")
    rows = outline.describe()["rows"]
    assert [(row["name"], row["unlisted"]) for row in rows if row["name"]] == [("crowd", 2), ("other", 1)]
    number = outline.reveal(picked)
    rows = outline.describe()["rows"]
    assert [(row["name"], row["depth"]) for row in rows[-3:]] == [("other", 0), ("shelf", 1), ("picked", 2)]
    assert rows[-1]["node"] == number and outline.find(number) is picked


@pytest.mark.parametrize(("display", "cull"), [("color", False), ("color", True), ("wireframe", False), ("ids", True)])
def test_a_frame_takes_no_python_work_for_nodes_that_stay(display, cull):
    def work(count):
        scene, box, profile = vd.Scene(), vd.box(), cProfile.Profile()
        nodes, painter = [scene.add(box) for _ in range(count)], Painter(scene, (8, 8))
        painter.display, painter.cull = display, cull
        painter.paint(CAMERA, {}, GOOD, moving=True)
        nodes[0].position = (0, 0, 1)
        profile.runcall(painter.paint, CAMERA, {}, GOOD, moving=True)
        assert painter.pick(CAMERA, 0.5, 0.5).node is nodes[0]
        return pstats.Stats(profile).total_calls

    assert work(500) < work(5) + 200


def test_the_path_engine_refines_at_rest_and_gives_way(viewer, visit):
    page = visit(viewer)
    viewer.options.update(engine="path", samples=10**7)
    assert page.next("frame", lambda frame: frame.get("samples", 0) >= 32)["moving"] is False
    with viewer.paused():  # this would never return if it had to wait for all those samples
        viewer.options.update(engine="raster", aperture=0.1)
    page.next("settings", lambda settings: settings["engine"] == "raster")
    assert np.array_equal(page.saved(), vd.render(viewer.scene, CAMERA, size=SIZE, samples=16).color)
