from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.formats.gltf.rigs import add_clip, add_variants
from tests.formats.samples import Gltf

RENDER = "render moving.glb --size 8 --eye 0.5,0.5,9 --target 0.5,0.5,0 --fov 2"


@pytest.fixture(autouse=True)
def moving(veduta):
    model = add_variants(Gltf())
    model.json["nodes"][0]["translation"] = [0, 0, 1]
    add_clip(model, 0, "translation", [0, 2], [[0, 0, 0], [0, 0, 4]], name="come")
    add_clip(model, 0, "translation", [0, 1], [[0, 0, -1], [0, 0, -3]], name="go")
    Path("moving.glb").write_bytes(model.glb())


@pytest.mark.parametrize(
    ("options", "depth"), [("", 8), ("--time 1", 7), ("--animation go --time 0", 10), ("--animation go --time 0.5", 11)]
)
def test_time_and_animation(veduta, options, depth):
    assert veduta(f"{RENDER} -o depth.npy --outputs depth {options}").exit_code == 0
    assert np.load("depth.npy") == pytest.approx(depth)


def test_variant(veduta):
    assert veduta(f"{RENDER} -o red.png --variant red").exit_code == 0
    assert Image.open("red.png").getpixel((4, 4)) == (255, 0, 0, 255)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("moving.glb --animation run --time 0", "one of 'come', 'go', not 'run'"),
        ("moving.glb --variant blue", "one of 'red', 'plain', 'also red', not 'blue'"),
        ("square.obj --time 1", "square.obj has no animation"),
        ("square.obj --variant red", "the model has none"),
    ],
)
def test_what_the_model_lacks_is_refused(veduta, line, cause):
    result = veduta(f"render {line} -o out.png")
    assert (result.exit_code, Path("out.png").exists()) == (1, False)
    assert cause in result.stderr


def test_info_lists_animations_and_variants(veduta):
    assert "animations come (2 s) go (1 s) variants red plain also red" in " ".join(
        veduta("info moving.glb").stdout.split()
    )
