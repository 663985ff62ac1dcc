import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import veduta as vd
from tests.viewer.visiting import until
from veduta.viewer.playback import Playback
from veduta.viewer.styling import Restyler


@pytest.fixture
def fox(assets):
    return vd.load(assets / "gltf/Fox/Fox.glb")


def pose(scene):
    return np.array([node.world_from_local for node in scene.walk()])


def posed(scene, seconds, name):
    twin = vd.Scene()
    twin.add(scene).animate(seconds, name)
    return pose(twin)[1:]


def playback_of(scene):
    playback = Playback(scene)
    playback.refresh()
    return playback


def test_a_clip_waits_to_be_played_and_then_loops(fox):
    before, playback, walk = pose(fox), playback_of(fox), fox.animations[1]
    playback.advance(0.5)
    assert np.array_equal(pose(fox), before)
    playback.choose(1)
    playback.play(True)
    playback.advance(walk.duration + 0.25)
    assert pose(fox) == approx(posed(fox, 0.25, "Walk"))


def test_clips_that_drive_different_nodes_are_offered_together(assets):
    scene = vd.load(next((assets / "gltf/InterpolationTest").rglob("*.gl[tb]*")))
    assert playback_of(scene).describe()["clips"] == ["All together", *(clip.name for clip in scene.animations)]


def test_playing_ends_when_the_model_is_removed(scene, fox):
    node, playback = scene.add(fox), playback_of(scene)
    playback.play(True)
    node.remove()
    playback.refresh()
    playback.choose(1)
    playback.play(True)
    assert playback.describe() == {"clips": [], "clip": None, "duration": 0, "seconds": 0, "playing": False}


@pytest.mark.parametrize("style", [{"cull": True}, {"cull": False, "ink": "black"}])
def test_a_restyled_scene_has_the_pose_of_its_skin(fox, style):
    fox.animate(0.3, "Run")
    assert Restyler(fox).styled(**style).bounds == approx(fox.bounds)


def test_the_timeline(fox, closing, new_tab):
    tab = new_tab()
    tab.goto(closing(vd.Viewer(fox)).url)
    tab.get_by_label("Animation").select_option("Run")
    tab.get_by_label("Play").click()
    until(lambda: float(tab.get_by_label("Time").input_value()) > 0.1)
    tab.get_by_label("Pause").click()
    tab.wait_for_selector("canvas[data-moving=false]")
    tab.locator("canvas").click()
    tab.keyboard.press(" ")
    expect(tab.get_by_label("Pause")).to_be_visible()
    tab.get_by_label("Time").fill("0.5")
    expect(tab.get_by_label("Play")).to_be_visible()
    assert pose(fox) == approx(posed(fox, 0.5, "Run"))
