import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.documents import GROUPS_3MF, model_3mf, package
from tests.formats.samples import SQUARE, corners, geometries, load_with_warning, only, png, refusal

RED, GREEN = (1, 0, 0, 1), (0, 1, 0, 1)


def painted(first, second="", attributes=""):
    return package(model_3mf(GROUPS_3MF, (first, second), attributes))


def test_items_and_components_place_instances_from_other_parts():
    turned = '<component p:path="/3D/other.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/>'
    build = '<item objectid="2"/><item objectid="2" transform="2 0 0 0 2 0 0 0 2 10 0 0"/>'
    main = model_3mf(f'<object id="2"><components>{turned}</components></object>', build=build)
    scene = vd.load(package(main, {"3D/other.model": model_3mf()}))
    first, second = geometries(scene)
    assert first is second
    assert_array_equal(first.vertices, SQUARE)
    assert_array_equal(scene.bounds, [[-1, 0, 5], [10, 2, 10]])
    assert scene.up == "+z"


@pytest.mark.parametrize(
    ("properties", "color"),
    [
        ('p1="1"', (0, 0, 1, 128 / 255)),
        ('pid="3" p1="0"', GREEN),
        ('pid="3" p1="1"', (0, 0, 0, 1)),
        ('pid="6" p1="0"', (0.7354, 0, 0.7354, 0.751)),
        ('pid="7" p1="0"', RED),
        ('pid="7" p1="1"', GREEN),
    ],
)
def test_a_triangle_overrides_its_objects_colour(properties, color):
    assert_allclose(only(painted(properties, "", 'pid="2" pindex="0"')).face_colors, [color, RED], atol=1e-3)


def test_colours_at_corners():
    mesh = only(painted('pid="3" p1="0" p2="1" p3="0"', 'pid="2" p1="0"'))
    assert_array_equal(mesh.colors[mesh.faces], [[GREEN, (0, 0, 0, 1), GREEN], [RED] * 3])


def test_a_texture_gets_a_mesh_of_its_own():
    plain, mapped = geometries(vd.load(painted('pid="5" p1="0" p2="1" p3="1"')))
    assert plain.material is None
    assert_array_equal(corners(mapped), [SQUARE[:3]])
    assert_array_equal(mapped.uv[mapped.faces], [[[0, 1], [1, 0.75], [1, 0.75]]])
    assert (mapped.material.texture.image, mapped.material.texture.wrap) == (png(), ("mirror", "clamp"))


def test_a_texture_that_multiplies_a_colour():
    mesh = only(painted('pid="8" p1="0"', 'pid="5" p1="0"'))
    assert_array_equal(mesh.colors[mesh.faces[:, 0]], [RED, np.ones(4)])


def test_a_missing_texture():
    model = model_3mf(GROUPS_3MF.replace("a.png", "gone.png"), ('pid="5" p1="0"', ""))
    scene, message = load_with_warning(package(model))
    assert "gone.png" in message
    assert len(geometries(scene)[0].faces) == 2


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (model_3mf().replace('v3="3"', 'v3="4"'), "part.model, line 8: a triangle uses a vertex"),
        (model_3mf().replace(' z="0"', "", 1), "line 5: an entry of <vertices> lacks"),
        (model_3mf(GROUPS_3MF, ('pid="2" p1="2"', "")), "a property that its group does not have"),
        (model_3mf(build='<item objectid="9"/>'), "no object with the id 9"),
        (model_3mf().replace("</mesh>", '</mesh><components><component objectid="1"/></components>'), "itself"),
        (model_3mf(build=""), "no meshes"),
    ],
)
def test_faults(model, cause):
    assert cause in refusal(package(model))
