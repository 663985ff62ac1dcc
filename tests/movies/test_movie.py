import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import veduta as vd


def spin(frames=3, **options):
    return vd.turntable(vd.box((2, 1, 0.5)), frames=frames, size=(24, 16), **options)


def test_a_folder_holds_frames_sheet_and_page(tmp_path):
    movie, folder = spin(), tmp_path / "new" / "<b>$title"
    movie.save(folder)
    page = (folder / "index.html").read_text()
    assert re.findall(r'src="(.*?)"', page) == ["frame00.png", "frame01.png", "frame02.png"]
    assert "<title>&lt;b&gt;$title</title>" in page
    assert np.array_equal(np.array(Image.open(folder / "frame02.png")), movie[2].color)
    assert np.array_equal(np.array(Image.open(folder / "spin.png")), movie.sheet())


def test_a_sheet_goes_row_by_row_and_averages():
    movie = spin()
    sheet = movie.sheet(columns=2, shrink=1)
    assert np.array_equal(sheet[16:, :24], movie[2].color)
    assert not sheet[16:, 24:].any()
    alpha = movie[0].color[..., 3].reshape(4, 4, 6, 4).mean(axis=(1, 3))
    assert movie.sheet(shrink=4)[:4, :6, 3] == pytest.approx(alpha, abs=1)


def test_a_png_is_the_sheet(tmp_path):
    spin().save(tmp_path / "a.png")
    assert np.array_equal(np.array(Image.open(tmp_path / "a.png")), spin().sheet())


def test_somebody_elses_page_is_kept(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(vd.SceneError, match="would be lost"):
        spin().save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_frames_of_a_longer_movie_are_pointed_out(tmp_path):
    spin(3).save(tmp_path)
    with pytest.warns(vd.VedutaWarning, match=r"frame02\.png"):
        spin(2).save(tmp_path)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("a.avi", {}, "cannot write"), ("a", {"engine": "gpu"}, "engine"), ("a", {"outputs": "depth"}, "color")],
)
def test_a_refusal_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(vd.SceneError, match=message):
        spin(**options).save(tmp_path / name)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("terminal", "progress"), [(True, True), (True, False), (False, True)])
def test_the_bar_shows_only_in_a_terminal(tmp_path, capsys, monkeypatch, terminal, progress):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    spin().save(tmp_path / "a.gif", progress=progress)
    shown = capsys.readouterr().err
    assert "3/3" in shown if terminal and progress else shown == ""


def test_an_empty_name_is_not_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(vd.SceneError, match="path must be"):
        spin().save("")
    assert not any(tmp_path.iterdir())


def test_the_sheet_of_very_wide_frames_shrinks_to_fit():
    assert vd.turntable(vd.box(), frames=8, size=(12_000, 6)).sheet().shape == (2 * 2, 4 * 4000, 4)


def test_saving_leaves_multiprocessing_for_the_user_to_set_up(tmp_path):
    script = "import multiprocessing, veduta as vd; vd.turntable(vd.box(), size=(8, 8)).save('a.gif');"
    script += "print(multiprocessing.get_start_method(allow_none=True))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "None\n"
