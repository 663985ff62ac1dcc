import math

import numpy as np
import pytest

import veduta as vd
from veduta.shaders import Vec3, dot

TABLE = [1, 2, 3]


def branches(f, u):
    if f.u > 0.5:  # here
        return f.color
    return f.normal


def misspells(f, u):
    return f.colour  # here


def lacks_a_uniform(f, u):
    return f.color * u.level  # here


def misuses_dot(f, u):
    return dot(f.u, f.normal)  # here


def miscounts(f, u):
    return Vec3(f.u, f.v)  # here


def calls_numpy(f, u):
    return np.sin(f.u)  # here


def calls_math(f, u):
    return math.sin(f.u)  # here


def prints(f, u):
    print(f.u)  # here
    return f.color


def uses_a_list(f, u):
    return f.color * TABLE[0]  # here


def makes_a_list(f, u):
    parts = [f.u, f.v]  # here
    return parts[0]


def forgets_a_name(f, u):
    return brightness  # here  # noqa: F821


def edits_a_vector(f, u):
    f.color.x = 1  # here
    return f.color


def compares_vectors(f, u):
    return f.color == f.normal  # here


def returns_nothing(f, u):  # here
    f.alpha = 1


def returns_a_tuple(f, u):  # here
    return f.u, f.v, 0


def inner(x):
    return x.w  # here


def fails_in_a_helper(f, u):
    return inner(f.color)


def recurses(f, u):  # here
    return recurses(f, u)


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (branches, "use where(condition, a, b)"),
        (misspells, "fragment has no `colour`; it has position"),
        (lacks_a_uniform, "uniforms has no `level`"),
        (misuses_dot, "`dot` cannot take (Float, Vec3)"),
        (miscounts, "`Vec3` cannot take (Float, Float)"),
        (calls_numpy, "`sin` cannot be used here"),
        (calls_math, "veduta.shaders"),
        (prints, "`print` cannot be used here"),
        (uses_a_list, "a list cannot be used here"),
        (makes_a_list, "list"),
        (forgets_a_name, "'brightness' is not defined"),
        (edits_a_vector, "cannot be changed in place"),
        (compares_vectors, "`==` cannot take (Vec3, Vec3)"),
        (returns_nothing, "must return a Vec3"),
        (returns_a_tuple, "must return a Vec3"),
        (fails_in_a_helper, "a Vec3 has no `w`"),
        (recurses, "cannot call itself"),
    ],
)
def test_a_mistake_gets_a_short_message_that_shows_its_line(function, says):
    with pytest.raises(vd.SceneError) as caught:
        vd.Shader(function)
    first, line = str(caught.value).splitlines()
    assert says in first and first.startswith(f"{__file__}, line ") and len(first) < len(__file__) + 200
    assert "# here" in line


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"fragment": "red"}, "fragment must be a function"),
        ({"vertex": lambda v: None}, "vertex must be a function of two"),
        ({"uniforms": {"a b": 1}}, "uniforms must have names"),
        ({"uniforms": {"lambda": 1}}, "uniforms must have names"),
        ({"attributes": np.ones(3)}, "attributes must be a mapping"),
        ({"uniforms": {"a": (1, 2)}}, r"uniforms\['a'\] must be finite, and a number"),
        ({"uniforms": {"a": math.nan}}, "must be finite"),
        ({"attributes": {"normal": Vec3}}, "has that already"),
        ({"attributes": {"weight": 3}}, "must be the type float or Vec3"),
        ({"varyings": {"height": float}}, "no vertex function assigns it"),
    ],
)
def test_bad_arguments_are_named(arguments, says):
    with pytest.raises(vd.SceneError, match=says):
        vd.Shader(**arguments)


def test_a_uniform_keeps_its_name_and_kind():
    uniforms = vd.Shader(uniforms={"time": 0}).uniforms
    with pytest.raises(vd.SceneError, match="no 'tiem'; this shader was made with time"):
        uniforms["tiem"] = 1
    with pytest.raises(vd.SceneError, match="must be a number"):
        uniforms["time"] = (1, 2, 3)
    assert dict(uniforms) == {"time": 0}


@pytest.mark.parametrize(("attributes", "says"), [({}, "lacks"), ({"weight": [1, 2]}, r"must have shape \(3,\)")])
def test_a_missing_or_misshapen_attribute_is_named(attributes, says):
    mesh = vd.Mesh(np.eye(3), [(0, 1, 2)], attributes=attributes, material=vd.Shader(attributes={"weight": float}))
    with pytest.raises(vd.SceneError, match=says):
        vd.render(mesh)
