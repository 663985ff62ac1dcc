import numpy as np
import pytest

import veduta as vd
from tests.rigs import QUAD_FACES, at_pixels, pixel_camera
from veduta.engines import silhouettes

K, SIZE = np.array([[70.0, 0, 50], [0, 70, 40], [0, 0, 1]]), (100, 80)


def rectangle(left, top, right, bottom, depth):
    return vd.Mesh(at_pixels([(left, top), (right, top), (right, bottom), (left, bottom)], depth), QUAD_FACES)


def test_counts_and_boxes_of_rectangles():
    scene = vd.Scene()
    front = scene.add(rectangle(0, 0, 6, 20, 1))
    scene.add(rectangle(-4, 2, 10, 7, 2), id=9)  # 14 x 5, of which 4 columns are off the picture and 6 are covered
    scene.add(rectangle(1, 1, 3, 3, 3))
    scene.add(rectangle(22, 0, 30, 2, 1))  # half of it is beyond the margin
    scene.add(rectangle(0, 0, 9, 9, -1))
    scene.add(rectangle(0, 0, 20, 20, 0.5)).visible = False
    found = vd.masks(scene, pixel_camera(20), margin=(6, 0))
    facts = {id: (m.full_box, m.full_count, m.visible_box, m.visible_count) for id, m in found.items()}
    assert facts == {
        1: ((0, 0, 6, 20), 120, (0, 0, 6, 20), 120),
        2: ((1, 1, 2, 2), 4, None, 0),
        3: ((22, 0, 4, 2), 8, None, 0),
        4: (None, 0, None, 0),
        9: ((-4, 2, 14, 5), 70, (6, 2, 4, 5), 20),
    }
    assert [mask.visible_fraction for mask in found.values()] == [1, 0, 0, 0, 20 / 70]
    assert found[1].node is front
    assert vd.masks(scene, pixel_camera(20))[9].full_count == found[9].full.sum() == 50


@pytest.mark.parametrize("lens", [{}, {"distortion": (-0.2, 0.02, 0.003, 0)}, {"fisheye": True}])
def test_masks_equal_renders_of_each_object_alone(lens):
    random, scene = np.random.default_rng(1), vd.Scene()
    cutout = vd.Lambert(texture=random.random((4, 4, 4)), alpha_mode="cutout")
    things = [vd.torus(), vd.box(1.5), vd.sphere(material=cutout), vd.axes(), vd.Points([(0, 0, 0)], size=9)]
    for index in range(30):
        turn, place = vd.euler(random.uniform(0, 360, 3), "xyz"), random.uniform((-6, -5, -1), (6, 5, 9))
        scene.add(things[index % 5], rotation=turn, position=place, id=1 + index % 25)
    camera = vd.Camera.from_opencv(K, size=SIZE, near=0.1, **lens)
    wide = vd.Camera.from_opencv(K + np.array([[0, 0, 30], [0, 0, 30], [0, 0, 0]]), size=(160, 140), near=0.1, **lens)
    found, ids = vd.masks(scene, camera, margin=30), vd.render(scene, camera, outputs="object_id").object_id
    assert sum(0 < mask.visible_fraction < 1 for mask in found.values()) > 5
    for id, mask in found.items():
        for node in scene.children:
            node.visible = node.id == id
        with vd.errors.collect_warnings():
            alone, whole = (vd.render(scene, each, outputs="object_id").object_id > 0 for each in (camera, wide))
        assert (mask.visible == (ids == id)).all()
        assert (mask.full == alone).all()
        assert abs(mask.full_count - whole.sum()) <= 2


def test_objects_apart_share_one_pass(monkeypatch):
    scene, ball, passes, shoot = vd.Scene(), vd.sphere(0.2), [], silhouettes.Shooting
    for index in range(400):
        scene.add(ball, position=(index % 20, index // 20, 0))
    monkeypatch.setattr(silhouettes, "Shooting", lambda *arguments: passes.append(1) or shoot(*arguments))
    found = vd.masks(scene, vd.Camera.orthographic((9.5, 9.5, 5), (9.5, 9.5, 0), height=20), size=(600, 600))
    assert [mask.visible_fraction for mask in found.values()] == [1] * 400
    assert len(passes) == 2


def test_an_empty_scene_has_no_masks():
    assert vd.masks(vd.Scene(), margin=3) == {}


@pytest.mark.parametrize("margin", [-1, 0.5, 9000, (1, 2, 3), None])
def test_a_bad_margin_is_refused(margin):
    with pytest.raises(vd.SceneError, match="margin"):
        vd.masks(vd.box(), margin=margin)
