import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.rigs import card, output
from veduta.packing import textures


def row_of_cards(count):
    scene = vd.Scene()
    for index in range(count):
        file = io.BytesIO()
        Image.new("RGB", (4, 4), (index, 100, 200)).save(file, "PNG")
        scene.add(card(vd.Unlit(texture=file.getvalue(), alpha_mode="opaque")), position=(3 * index, 0, 0))
    return scene


def seen(scene, index, **options):
    camera = vd.Camera.orthographic((3 * index, 0, 5), (3 * index, 0, 0), height=1)
    return np.unique(output("color", scene, camera, **options).reshape(-1, 4), axis=0).tolist()


@pytest.fixture
def decoded(monkeypatch):
    calls, decode = [], textures.decode_picture
    monkeypatch.setattr(textures, "decode_picture", lambda *arguments: calls.append(1) or decode(*arguments))
    return calls


def test_of_many_textures_only_those_in_sight_are_decoded_and_once(decoded):
    scene = row_of_cards(20)
    output("depth", scene)
    assert not decoded
    for count, index in [(1, 7), (1, 7), (2, 19)]:
        assert seen(scene, index) == [[index, 100, 200, 255]] and len(decoded) == count
    assert seen(scene, 3, engine="ray") == [[3, 100, 200, 255]] and len(decoded) == 20


def test_threads_that_miss_the_same_textures_all_get_them():
    scene = row_of_cards(12)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: seen(scene, job // 4), range(48)))
    assert found == [[[job // 4, 100, 200, 255]] for job in range(48)]
