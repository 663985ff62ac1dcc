import pytest

import veduta as vd
from veduta.scene import layout


def test_a_scene_with_too_many_nodes_is_neither_drawn_nor_copied(monkeypatch):
    monkeypatch.setattr(layout, "MOST_NODES", 5)
    scene = vd.Scene()
    for _ in range(2):
        scene.add().add(vd.box())
    assert scene.bounds is not None
    extra = scene.add()
    for use in (vd.render, vd.Scene().add):
        with pytest.raises(vd.SceneError, match="over 5 nodes"):
            use(scene)
    extra.remove()
    assert scene.bounds is not None
