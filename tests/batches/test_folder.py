"""What a second run does again, and what it leaves alone."""

import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.batches.rigs import names, pictures, poses, read_json, statuses, write_box
from veduta.batches.folder import Folder

pytestmark = pytest.mark.filterwarnings("ignore:.* models failed")


def test_only_what_changed_is_done_again(batch):
    assert str(batch("models", "out")) == "3 rendered, 0 up to date, 0 failed"
    Path("models/a.obj").touch()
    assert str(batch("models", "out")) == "0 rendered, 3 up to date, 0 failed"

    before = Path("models/b.obj").stat()
    write_box("models/b.obj", 4)
    os.utime("models/b.obj", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Path("models/b.obj").stat().st_size == before.st_size
    assert names(batch("models", "out").rendered) == ["b"]

    Path("out/a/001.png").unlink()
    Path("out/c/000.png").write_bytes(b"")  # as after a power cut
    assert names(batch("models", "out").rendered) == ["a", "c"]
    batch("models", "fresh")
    assert pictures("out") == pictures("fresh")


def test_a_texture_that_turns_up_changes_or_goes(batch):
    write_box("models/a.obj", head="mtllib parts/a.mtl\nusemtl paint")
    Path("models/parts").mkdir()
    Path("models/parts/a.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
    assert "cannot find 'paint.png'" in batch("models", "out").rendered[0].warnings[0]
    for channel, color in enumerate(["red", "lime"]):
        Image.new("RGB", (2, 2), color).save("models/parts/paint.png")
        assert names(batch("models", "out").rendered) == ["a"]
        assert np.array(Image.open("out/a/000.png"))[12, 16, :3].argmax() == channel
        assert batch("models", "out").rendered == []
    Path("models/parts/paint.png").unlink()
    assert names(batch("models", "out").rendered) == ["a"]


def test_a_buffer_that_changes(batch):
    triangle = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "t.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    Path("t.gltf").write_text(json.dumps(triangle))
    for side in (1, 2):
        (side * np.eye(3, dtype="<f4")).tofile("t.bin")
        batch("t.gltf", "out")
        assert read_json("out/t/transforms.json")["veduta"]["bounds"][1] == [side] * 3


def test_other_options_replace_the_files_and_equal_ones_do_not(batch):
    batch("models/a.obj", "out", views=3, outputs=("color", "depth"), exposure=2)
    same = {"views": "ring:3", "outputs": ["color", "depth"], "exposure": np.float32(2), "engine": "raster", "fov": 35}
    assert batch("models/a.obj", "out", threads=2, **same).rendered == []
    Path("out/a/notes.txt").write_text("mine")
    batch("models/a.obj", "out", views=1)
    assert sorted(pictures("out")) == ["a/000.png", "a/notes.txt", "a/transforms.json"]
    assert [options["views"]["views"] for options in read_json("out/manifest.json")["options"].values()] == [1]


def test_a_changed_panorama_or_file_of_poses_counts_as_an_option(batch):
    runs = []
    for color, distance in [("red", 5), ("red", 5), ("blue", 5), ("blue", 6)]:
        Image.new("RGB", (8, 4), color).save("sky.png")
        np.save("poses.npy", np.c_[np.eye(3), (0, 0, distance)])
        runs.append(len(batch("models/a.obj", "out", views="poses.npy", environment="sky.png").rendered))
    assert runs == [1, 0, 1, 1]


def test_models_and_pictures_may_be_moved(batch):
    batch("models", "out")
    Path("models").rename("elsewhere")
    shutil.copytree("out", "copy")
    assert names(batch("elsewhere", "copy").kept) == ["a", "b", "c"]


def test_a_run_on_other_models_adds_to_the_folder(batch):
    batch("models/a.obj", "out")
    batch("models/b.obj", "out", views=1)
    assert statuses() == {"a": "done", "b": "done"}
    assert names(batch("models/a.obj", "out").kept) == ["a"]


def test_a_model_that_breaks_keeps_its_files_until_it_is_mended(batch):
    batch("models", "out")
    before = pictures("out")
    Path("models/a.obj").write_text("")
    assert names(batch("models", "out", views=2).failed) == ["a"]
    assert pictures("out") == before
    write_box("models/a.obj", 7)
    assert names(batch("models", "out").rendered) == ["a"]


@pytest.mark.parametrize("path", ["out/a", "out/a/001.png", "out/a/transforms.json/inside"])
def test_a_strangers_file_costs_one_model_and_is_not_touched(batch, path):
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text("mine")
    done = batch("models", "out")
    assert (names(done.failed), names(done.rendered)) == (["a"], ["b", "c"])
    assert "move it away" in done.failed[0].error
    assert Path(path).read_text() == "mine"
    assert not Path("out/a/000.png").exists()


def test_a_picture_that_was_edited_is_no_longer_the_batchs_own(batch):
    batch("models/a.obj", "out")
    Path("out/a/001.png").write_text("retouched")
    assert "edited since" in batch("models/a.obj", "out", views=3).failed[0].error
    assert names(batch("models/a.obj", "out", views=1).rendered) == ["a"]
    assert Path("out/a/001.png").read_text() == "retouched"


def test_a_link_is_not_written_through(batch):
    Path("out/a").mkdir(parents=True)
    Path("out/a/000.png").symlink_to("../../absent.png")
    assert names(batch("models/a.obj", "out").failed) == ["a"]
    assert Path("out/a/000.png").is_symlink()
    assert not Path("absent.png").exists()


@pytest.mark.parametrize("path", ["out", "out/index.html", "out/manifest.json"])
def test_a_folder_that_is_something_else_is_refused(batch, path):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text('{"name": "my web app"}')
    with pytest.raises(vd.VedutaError, match="folder"):
        batch("models", "out")
    assert Path(path).read_text() == '{"name": "my web app"}'


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"version": 1', '"version": 2', "upgrade Veduta"), ('"000.png"', '"../../models/a.obj"', "not inside the batch")],
)
def test_a_manifest_that_cannot_be_trusted_is_left_as_it_is(batch, old, new, cause):
    batch("models", "out")
    text = Path("out/manifest.json").read_text().replace(old, new)
    Path("out/manifest.json").write_text(text)
    with pytest.raises(vd.VedutaError, match=cause):
        batch("models", "out")
    assert Path("out/manifest.json").read_text() == text


@pytest.mark.parametrize("tidily", [True, False])
def test_a_run_may_stop_before_any_change_to_the_folder(batch, monkeypatch, tidily):
    """Untidily, as when it is killed or the disk stays full: no manifest is written, and the journal ends mid-line."""
    batch("models/a.obj", "fresh", views=1, exposure=3)

    def stopping(change):
        def counted(*arguments, **options):
            if next(changes) >= last:
                raise OSError(errno.ENOSPC, "No space left on device")
            return change(*arguments, **options)

        return counted

    for last in count():
        out, changes = f"out{last}", count()
        batch("models/a.obj", out)
        with monkeypatch.context() as patch:
            for owner, change in [(Path, "rename"), (Folder, "note"), *([] if tidily else [(Path, "unlink")])]:
                patch.setattr(owner, change, stopping(getattr(owner, change)))
            if not tidily:
                patch.setattr(Folder, "close", lambda folder: None)
            try:
                batch("models/a.obj", out, exposure=2)
                break
            except OSError:
                pass
        if Path(out, "a/transforms.json").exists():
            assert len(list(Path(out, "a").iterdir())) == 3
        with Path(out, ".veduta-batch/journal.jsonl").open("a") as journal:
            journal.write('{"name": "a", "sou')
        batch("models/a.obj", out, views=1, exposure=3)
        assert pictures(out) == pictures("fresh")
    assert last >= 6


def test_a_batch_stored_in_format_1_is_still_up_to_date(batch):
    """Users keep such folders. Never write this one again: a new format gets a folder beside it."""
    shutil.copytree(Path(__file__).with_name("format-1"), "stored")
    options = {"views": "random:2", "normalize": True, "outputs": ("color", "depth"), "depth_scale": 0.001}
    options |= {"radius": (2, 3), "background": "navy", "samples": 16}
    assert names(batch("stored/models", "stored/out", **options).kept) == ["wedge"]

    batch("stored/models", "new", **options)
    assert poses("new/wedge") == pytest.approx(poses("stored/out/wedge"))
    batch("stored/models", "from-poses", views="stored/out/wedge/transforms.json", normalize=True)
    assert poses("from-poses/wedge") == pytest.approx(poses("stored/out/wedge"))
    batch("stored/models", "stored/out", views=1)
    assert sorted(pictures("stored/out")) == ["wedge/000.png", "wedge/transforms.json"]
