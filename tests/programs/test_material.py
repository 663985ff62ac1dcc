import math
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import veduta as vd
from veduta import shaders
from veduta.shaders import Vec3, discard, dot, maximum, normalize, sample, sample_alpha, sin, transform, where
from veduta.simd import loader

SIZE = (16, 16)
FRONT = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=2)
X, Y = np.meshgrid((np.arange(16) + 0.5) / 8 - 1, 1 - (np.arange(16) + 0.5) / 8)
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
engines = pytest.mark.parametrize("engine", ["raster", "ray"])


def card(material, **fields):
    uv = CORNERS[:, :2] * (0.5, -0.5) + 0.5
    return vd.Mesh(CORNERS, [(0, 1, 2), (0, 2, 3)], uv=uv, material=material, **fields)


def radiance(thing, **options):
    return vd.render(thing, FRONT, size=SIZE, samples=1, outputs="radiance", **options).radiance


def blinn_phong(f, uniforms):
    total = f.color * f.ambient
    for light in f.lights:
        cosine = dot(f.normal, light.direction)
        highlight = maximum(dot(f.normal, normalize(light.direction + f.to_eye)), 0.0) ** uniforms.shininess
        total += where(cosine > 0, f.color * light.color * cosine + uniforms.specular * light.specular * highlight, 0)
    return total


@engines
def test_a_shader_can_equal_the_built_in_material_shadows_and_all(engine):
    pictures = []
    own = vd.Shader(blinn_phong, uniforms={"shininess": 20, "specular": "gray"}, color="tomato")
    for material in (own, vd.Phong("tomato", shininess=20, specular="gray")):
        scene = vd.Scene(ambient=0.1)
        scene.add(vd.sphere(), material=material)
        scene.add(vd.plane(6), position=(0, -1, 0), material=material)
        scene.add(vd.PointLight(intensity=9), position=(2, 3, 1))
        scene.add(vd.DirectionalLight((1, -1, 0), color="skyblue"))
        pictures.append(vd.render(scene, size=(64, 48), engine=engine, shadows=True).color.astype(int))
    assert abs(pictures[0] - pictures[1]).max() <= 1


def test_a_fragment_knows_where_it_is():
    shown = radiance(card(vd.Shader(lambda f, _: Vec3(f.position.x + 1, f.v, f.normal.z))))
    np.testing.assert_allclose(shown, np.dstack([X + 1, (1 - Y) / 2, np.ones_like(X)]), atol=1e-5)


def test_changing_a_uniform_shows_at_once_and_compiles_nothing():
    material = vd.Shader(lambda f, u: u.tint * u.level, uniforms={"tint": (1, 0.5, 0), "level": 1})
    scene = vd.Scene()
    scene.add(card(material))
    assert radiance(scene)[0, 0].tolist() == [1, 0.5, 0]
    loaded = len(loader._addresses)
    material.uniforms["level"] = 0.25
    assert radiance(scene)[0, 0].tolist() == [0.25, 0.125, 0]
    assert len(loader._addresses) == loaded


def carry(v, uniforms):
    v.doubled = 2 * v.weight
    v.place = transform(uniforms.matrix, v.position)


def show_carried(f, uniforms):
    return Vec3(f.weight + f.doubled, f.place.x, f.tint.z)


def carrying(**options):
    return vd.Shader(
        show_carried,
        carry,
        uniforms={"matrix": vd.transform.translate((3, 0, 0))},
        attributes={"weight": float, "tint": Vec3},
        varyings={"doubled": float, "place": Vec3},
        **options,
    )


ATTRIBUTES = {"weight": CORNERS[:, 1] + 1, "tint": CORNERS[:, [2, 2, 0]] + 1}


@engines
def test_attributes_and_varyings_are_interpolated(engine):
    shown = radiance(card(carrying(), attributes=ATTRIBUTES), engine=engine)
    np.testing.assert_allclose(shown, np.dstack([3 * (Y + 1), X + 3, X + 1]), atol=1e-5)


def test_a_flat_face_takes_its_varyings_from_its_last_vertex():
    shown = radiance(card(carrying(shading="flat"), attributes=ATTRIBUTES))
    assert (shown[-1, -1].tolist(), shown[0, 0].tolist()) == ([6, 4, 2], [6, 2, 0])


def test_a_shader_survives_pickling():
    mesh = card(carrying(), attributes=ATTRIBUTES)
    assert np.array_equal(radiance(pickle.loads(pickle.dumps(mesh))), radiance(mesh))


def push(v, uniforms):
    v.position += v.normal * uniforms.distance


@engines
def test_moved_vertices_reach_bounds_depth_and_rays(engine):
    material, scene = vd.Shader(vertex=push, uniforms={"distance": 0}), vd.Scene()
    mesh = scene.add(card(material)).thing
    for distance in (1.0, -20.0):
        material.uniforms["distance"] = distance
        depth = vd.render(scene, FRONT, size=SIZE, outputs="depth", engine=engine).depth
        assert depth == pytest.approx(5 - distance, rel=1e-5)
        assert scene.bounds[:, 2] == pytest.approx(distance)
        assert vd.cast(scene, (0.3, 0.2, 5), (0, 0, -1)).distance == pytest.approx(5 - distance)
    assert np.array_equal(mesh.vertices, CORNERS)


def test_one_mesh_can_be_drawn_with_and_without_a_vertex_shader():
    ball, scene = vd.sphere(0.25), vd.Scene()
    scene.add(ball, position=(-1, 0, 0))
    scene.add(ball, position=(1, 0, 0), material=vd.Shader(vertex=push, uniforms={"distance": 0.25}))
    distances = vd.cast(scene, [(-1, 0, 5), (1, 0, 5)], (0, 0, -1)).distance
    assert distances == pytest.approx([4.75, 4.5], abs=1e-4)


def holed(f, uniforms):
    discard(f, f.position.x > 0)
    return 1


@engines
def test_discarded_fragments_are_in_no_output_and_cast_no_shadow(engine):
    scene = vd.Scene(ambient=0)
    scene.add(card(vd.Shader(holed)), id=1)
    scene.add(card(vd.Lambert()), position=(0, 0, -1), id=2)
    scene.add(vd.DirectionalLight((0, 0, -1)))
    frame = vd.render(scene, FRONT, size=SIZE, engine=engine, shadows=True, outputs=("color", "object_id"))
    assert np.array_equal(frame.object_id, np.where(X > 0, 2, 1))
    assert (frame.color == 255).all()
    assert vd.cast(scene, [(-0.5, 0, 5), (0.5, 0, 5)], (0, 0, -1)).object_id.tolist() == [1, 2]


def test_a_fragment_can_set_its_alpha():
    def fading(f, uniforms):
        f.alpha = f.u
        return Vec3(1, 0, 0)

    color = vd.render(card(vd.Shader(fading)), FRONT, size=SIZE, samples=1).color
    assert np.array_equal(color[..., 3], np.rint((X + 1) / 2 * 255))


def test_textures_are_read_sharply_or_over_a_width():
    checks = np.indices((64, 64)).sum(axis=0) % 2
    texture = vd.Texture(np.dstack([checks] * 3 + [np.full_like(checks, 0.5, float)]).astype(float))

    def look(f, u):
        blurred = sample(u.image, f.u, f.v, f.uv_width)
        return Vec3(sample(u.image, 1.5 / 64, 0.5 / 64).x, blurred.x, sample_alpha(u.image, f.u, f.v))

    shown = radiance(card(vd.Shader(look, uniforms={"image": texture})))
    np.testing.assert_allclose(shown, np.broadcast_to((1, 0.5, 0.5), shown.shape), atol=2e-3)


def wobble(x, amount=0.5):
    return amount * sin(x * math.pi)


def test_ordinary_python_works():
    offset = np.float32(4)

    def ordinary(f, uniforms):
        total = 0
        for step in range(3, 0, -1):
            total += step * f.position.x**2
        if uniforms.flag > 0.5:
            total = total + offset
        return Vec3(total, wobble(f.position.x) + 1, max(f.position.x % 0.5, shaders.fract(f.position.y)))

    shown = radiance(card(vd.Shader(ordinary, uniforms={"flag": True})))
    expected = np.dstack([6 * X**2 + 4, 0.5 * np.sin(np.pi * X) + 1, np.maximum(X % 0.5, Y % 1)])
    np.testing.assert_allclose(shown, expected, atol=1e-5)


@pytest.mark.parametrize(("n", "expected"), [(2, [5, 1, 0]), (-2, [12, 0, 0]), (0, [9, 0, 0]), (-1, [16, 0, 0])])
def test_whole_numbers_divide_as_in_python_and_no_index_or_divisor_crashes(n, expected):
    def careless(f, u):
        n = int(u.n)
        return Vec3(-7 // n + 9, -7 % n, f.lights[n * 10**9].color.x) if n else Vec3(1 // n + 9, 0, 0)

    scene = vd.Scene(ambient=0)
    scene.add(card(vd.Shader(careless, uniforms={"n": n})))
    assert radiance(scene)[0, 0].tolist() == expected


def test_shaders_without_a_source_file_never_share_stale_code():
    """As in a notebook, where a cell is edited and run again."""
    for level, factor in [(0.25, 1), (0.5, 1), (0.5, 3)]:
        cell = {"__name__": "__main__", "LEVEL": level}
        exec(f"def helper(): return LEVEL * {factor}\ndef shade(f, u): return helper()", cell)
        assert radiance(card(vd.Shader(cell["shade"])))[0, 0, 0] == level * factor


def test_a_colour_that_is_not_a_number_comes_out_black():
    assert not radiance(card(vd.Shader(lambda f, _: shaders.sqrt(f.position - 9)))).any()


@pytest.mark.parametrize("name", ["toon_shading", "procedural_texture", "waving_flag"])
def test_the_examples_draw_pictures(name, tmp_path, monkeypatch):
    from PIL import Image

    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
    pictures = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("*.png"))]
    assert pictures and all(len(np.unique(picture)) > 20 for picture in pictures)
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
