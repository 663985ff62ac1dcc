import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.formats.documents import ARM

HEAD_ON = "render square.obj --size 32x24 --eye 0,0,5"


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_the_default_picture_is_the_api_s(veduta):
    result = veduta("render square.obj -o out.png")
    assert (result.exit_code, result.output) == (0, "")
    np.testing.assert_array_equal(Image.open("out.png"), vd.render(vd.load("square.obj")).color)


def test_options_mean_what_they_do_in_the_api(veduta):
    options = "--size 40 --samples 1 --exposure 0.5 --tone-map neutral --background navy --up +z --threads 1"
    veduta(f"render square.obj -o out.png {options} --azimuth -20 --elevation 50 --fov 30")
    scene = vd.load("square.obj")
    scene.background, scene.up = "navy", "+z"
    camera = vd.Camera.framing(scene, azimuth=-20, elevation=50, fov=30)
    frame = vd.render(scene, camera, size=(40, 40), samples=1, exposure=0.5, tone_map="neutral")
    np.testing.assert_array_equal(Image.open("out.png"), frame.color)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("--shadows", {"shadows": True}),
        ("--engine ray --bounces 0", {"engine": "ray", "bounces": 0}),
        ("--ground shadow", {"ground": "shadow"}),
        ("--ambient-occlusion --seed 5", {"ambient_occlusion": True, "seed": 5}),
        ("--engine ray --no-shadows --ground shadow", {"engine": "ray", "shadows": False, "ground": "shadow"}),
    ],
)
def test_ray_options_mean_what_they_do_in_the_api(veduta, line, options):
    shelves = "".join(
        f"v {-r} {y} {-r}\nv 0 {y} {r}\nv {r} {y} {-r}\nf -3 -2 -1\n" for r, y in ((1, 0), (2, 1), (1, 1.3))
    )
    Path("shelves.obj").write_text(shelves)
    veduta(f"render shelves.obj -o out.png --size 40 {line}")
    plain, expected = (vd.render(vd.load("shelves.obj"), size=(40, 40), **each).color for each in ({}, options))
    np.testing.assert_array_equal(Image.open("out.png"), expected)
    assert (plain != expected).any()


@pytest.mark.parametrize("line", ["--engine gpu", "--bounces 33", "--bounces -1", "--seed -1", "--ground grass"])
def test_a_wrong_ray_option_is_named_and_writes_nothing(veduta, line):
    result = veduta(f"{HEAD_ON} -o out.png {line}")
    assert result.exit_code and line.split()[0][2:] in result.stderr and not Path("out.png").exists()


def test_several_outputs_go_side_by_side(veduta):
    result = veduta(f"{HEAD_ON} -o out.png --outputs color,depth,normal")
    assert result.stdout.split() == ["out.png", "out_depth.npy", "out_normal.png"]
    assert np.load("out_depth.npy")[12, 16] == pytest.approx(5)
    assert Image.open("out_normal.png").getpixel((16, 12)) == pytest.approx((128, 128, 255), abs=1)


@pytest.mark.parametrize("suffix", ["jpg", "tiff", "npy"])
def test_scaled_depth_is_a_png_beside_any_format(veduta, suffix):
    result = veduta(f"{HEAD_ON} -o out.{suffix} --outputs color,depth --depth-scale 0.001")
    assert result.stdout.split() == [f"out.{suffix}", "out_depth.png"]
    assert np.unique(Image.open("out_depth.png")).tolist() == [0, 5000]


def test_depth_in_millimetres(veduta):
    veduta(f"{HEAD_ON} -o out.png --outputs depth --depth-scale 0.001")
    assert np.unique(Image.open("out.png")).tolist() == [0, 5000]


def test_one_npz_holds_everything(veduta):
    veduta(f"{HEAD_ON} -o out.npz --outputs color,face_id")
    with np.load("out.npz") as arrays:
        assert list(arrays) == ["color", "face_id"]


def test_depth_that_does_not_fit_leaves_no_files(veduta):
    before = folder()
    assert "16-bit PNG" in veduta(f"{HEAD_ON} -o out.png --outputs color,depth --depth-scale 1e-9").stderr
    assert folder() == before


def test_a_missing_texture_is_a_one_line_warning(veduta):
    Path("square.png").unlink()
    result = veduta(f"{HEAD_ON} -o out.png")
    assert (result.exit_code, result.stderr.count("\n")) == (0, 1)
    assert result.stderr.startswith("Warning: ")


def test_the_model_is_never_overwritten(veduta):
    os.link("square.obj", "out.png")
    assert "is the model itself" in veduta("render square.obj -o out.png").stderr
    assert Path("out.png").read_text().startswith("mtllib")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.obj -o out.png", "absent.obj"),
        ("absent.obj -o square.png", "absent.obj"),
        ("square.obj -o square.obj", "cannot write the format '.obj'"),
        ("square.obj -o square.png", "one of the model's textures"),
        ("square.obj -o absent/out.png", "folder does not exist"),
        ("square.obj -o out.png --size 800by600", "800x600"),
        ("square.obj -o out.png --size 99999", "size"),
        ("square.obj -o out.png --engine opengl", "engine"),
        ("square.obj -o out.png --samples 3", "samples"),
        ("square.obj -o out.png --outputs colour", "no output named"),
        ("square.obj -o out.png --outputs depth", "--depth-scale"),
        ("square.obj -o out.png --outputs color,uv --depth-scale 1", "is for depth and distance"),
        ("square.obj -o out.jpg --outputs depth,normal --quality 50", "no output is written as one"),
        ("square.obj -o . --format png --outputs color,depth", "This is a folder"),
        ("square.obj -o out.png --joints elbow=1,2", "not a pose"),
        ("square.obj -o out.png --joints 1,2", "square.obj has no joints"),
        ("absent.obj -o out.png --ambient -1", "--ambient"),
        ("square.obj -o out.png --background reddish", "--background"),
        ("square.obj -o out.png --eye 1,2", "not a point"),
        ("square.obj -o out.png --eye 1,2,3 --azimuth 0", "either"),
        ("square.obj -o out.png --target 1,2,3", "--target needs --eye"),
        ("square.obj -o out.png --camera 0", "it has none"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(veduta, arguments, message):
    before = folder()
    result = veduta(f"render {arguments}")
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert folder() == before


@pytest.mark.parametrize("pose", ["grip=2,turn=-90", "-90,2"])
def test_joints(veduta, pose):
    Path("arm.urdf").write_bytes(ARM)
    veduta(f"render arm.urdf -o out.png --size 40 --joints {pose}")
    scene = vd.load(ARM)
    scene.set_joints(degrees=[-90, 2])
    np.testing.assert_array_equal(Image.open("out.png"), vd.render(scene, size=(40, 40)).color)


@pytest.mark.parametrize("command", ["render", "turntable --frames 1"])
def test_ambient_replaces_the_studio_lights(veduta, command):
    assert veduta(f"{command} square.obj -o out.png --size 32 --ambient 0.5").exit_code == 0
    with Image.open("out.png") as picture:
        assert picture.getpixel((picture.width // 2, picture.height // 2)) == (188, 0, 0, 255)
