"""The same programs on the real pyrender, which draws with Mesa in another process, and on the drop-in."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import veduta.pyrender as drop_in
from benchmarks.pyrender_peer import start_pyrender
from benchmarks.raster.suite import psnr
from benchmarks.settings import Settings
from tests.pyrender.programs import PROGRAMS, describe

WRONG_DEPTH_IN_PYRENDER = {"camera orthographic", "camera_subclass_and_a_reused_pose"}
THIN_LINES = {name for name in PROGRAMS if name.startswith(("marks", "wireframe")) and "back" not in name}


@pytest.fixture(scope="module")
def real():
    absent = pytest.fail if os.environ.get("VEDUTA_REQUIRE_ALL_TESTS") else pytest.skip
    if find_spec("pyrender") is None:
        absent("pyrender is not installed: see benchmarks/pyrender_peer.py")
    prefix = os.environ.get("VEDUTA_MESA")
    settings = Settings(peers=True, prefix=prefix and Path(prefix), threads=1, frames=1, pictures=None)
    with start_pyrender(settings, "tests.pyrender.programs:Real") as peer:
        if reason := peer.why_unusable():
            absent(f"pyrender cannot draw with Mesa here ({reason}): see benchmarks/pyrender_peer.py")
        yield peer


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_draws_the_same(name, real, monkeypatch):
    monkeypatch.delenv("PYOPENGL_PLATFORM", raising=False)
    theirs, ours = real.run(name), PROGRAMS[name](drop_in)
    assert type(ours) is type(theirs)
    if isinstance(theirs, tuple):
        (their_color, theirs), (our_color, ours) = theirs, ours
        assert (our_color.shape, our_color.dtype) == (their_color.shape, their_color.dtype)
        worst = min(map(psnr, our_color.T, their_color.T))
        assert worst >= (38 if name in THIN_LINES or "nearest" in name or "shadows" in name else 45)

    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    if name in THIN_LINES:  # a line's depth is level across it, so it depends on where its ends are put
        both = (ours > 0) & (theirs > 0)
        assert both.sum() > 0.99 * (theirs > 0).sum()
        assert np.median(abs(ours - theirs)[both]) < 0.01
    elif name in WRONG_DEPTH_IN_PYRENDER:
        assert np.array_equal(ours > 0, theirs > 0)
    else:
        assert theirs.any()
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


def test_every_class_takes_the_same_arguments_and_every_constant_is_the_same(real):
    theirs, ours = real.interface(), describe(drop_in)
    assert {name: ours.get(name) for name in theirs} == theirs
