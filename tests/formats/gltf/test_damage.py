"""However a moving model is damaged, it gives a one-line error, or loads and can be posed."""

import warnings
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import veduta as vd
from tests.formats.gltf.rigs import add_clip, add_targets, add_variants, packed, skinned, turn
from tests.formats.samples import refusal
from tests.formats.test_damage import JSON_VALUES, slots

FLOATS = st.sampled_from([np.nan, np.inf, 0, -1, 3e38, 1e-44])


def rigged():
    model = packed(add_variants(add_targets(skinned())))
    model.json["meshes"][0]["weights"] = [0.5, 1]
    add_clip(model, 0, "weights", [0, 1], [0, 0, 1, 1], name="grow")
    add_clip(model, 1, "rotation", [0, 1], [turn(degrees) for degrees in range(6)], "CUBICSPLINE")
    add_clip(model, 2, "scale", [0, 1], [[1, 1, 1], [1, 2, 3]], "STEP")
    model.add("scenes", {"nodes": [0]})
    return model


def check(model):
    with warnings.catch_warnings(action="ignore", category=vd.VedutaWarning):
        try:
            scene = vd.load(model.glb())
        except vd.ModelError as error:
            assert str(error).isprintable()
            return
    for seconds in (0, 0.5, 1):
        scene.animate(seconds)
        scene.variant = next(iter(scene.variants), None)
        with suppress(vd.SceneError):  # it is too large for floating point
            assert scene.bounds is None or np.isfinite(scene.bounds).all()


def test_every_truncation_is_refused():
    data = rigged().glb()
    assert len(vd.load(data).animations) == 3
    for length in range(0, len(data), 7):
        refusal(data[:length], format="glb")


@settings(max_examples=500)
@given(position=st.integers(0, 9999), value=JSON_VALUES)
def test_changed_json(position, value):
    model = rigged()
    choices = list(slots(model.json))
    owner, key = choices[position % len(choices)]
    owner[key] = value
    check(model)


@settings(max_examples=200)
@given(edits=st.dictionaries(st.integers(0, 9999), FLOATS, min_size=1, max_size=3))
def test_changed_numbers(edits):
    model = rigged()
    numbers = np.frombuffer(model.binary, "f4").copy()
    for position, value in edits.items():
        numbers[position % len(numbers)] = value
    model.binary = numbers.tobytes()
    check(model)
