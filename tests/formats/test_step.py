import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import veduta as vd
from tests.formats.documents import STEP
from tests.formats.samples import geometries, load_with_warning, refusal
from veduta.formats import step

INCHES = STEP.replace(
    b"( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) );",
    b"( CONVERSION_BASED_UNIT('INCH',#200) LENGTH_UNIT() NAMED_UNIT(#202) );",
).replace(
    b"#114 =",
    b"#200 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#201);\n"
    b"#201 = ( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) );\n"
    b"#202 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);\n#114 =",
)


@pytest.mark.parametrize("data", [STEP, INCHES, STEP.replace(b".MILLI.", b"$")], ids=["mm", "inch", "m"])
def test_an_assembly_keeps_its_numbers_names_and_colours(data, capfd):
    scene = vd.load(data)
    assert_allclose(scene.bounds, [[6, 16, 6], [74, 24, 31.4]], atol=0.02)
    pin = scene.find("pin")
    assert_allclose(pin.position, (10, 20, 6), rtol=1e-6)
    assert_allclose(np.hypot(*pin.thing.vertices.T[:2]), 4, rtol=1e-5)
    assert_allclose(pin.thing.material.color, (1, 0.5, 0, 1), atol=1e-3)
    assert (scene.up, capfd.readouterr().out) == ("+z", "")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_names_that_are_not_ascii(encoding):
    assert len(geometries(vd.load(STEP.replace(b"'pin'", "'Stift ø8 #999'".encode(encoding))))) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"#45 =", b"#450 =", "line 59: #45 is used but not defined"),
        (b"#45 =", b"#45 = (", "Open CASCADE cannot read"),
        (b"#45 =", b"#300 = DOCUMENT_FILE('pin.stp','',$,#1,'',$);#45 =", "refers to other files"),
    ],
)
def test_faults(old, new, cause):
    assert cause in refusal(STEP.replace(old, new))


@pytest.mark.parametrize("surface", [b"PLANE('',#77", b"CYLINDRICAL_SURFACE('',#68"])
def test_a_lost_face_is_reported(surface):
    assert "gaps" in load_with_warning(STEP.replace(surface, surface[:-2] + b"45"))[1]


def test_a_conversion_that_takes_too_long(monkeypatch):
    monkeypatch.setattr(step, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(step, "_SECONDS_PER_BYTE", 0)
    assert "did not finish" in refusal(STEP)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    assert 'pip install "veduta[step]"' in refusal(STEP)
