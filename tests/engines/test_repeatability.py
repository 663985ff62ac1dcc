import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import veduta as vd
from tests.rigs import ALL_OUTPUTS, busy_scene, card, printed_by, start_python
from veduta.engines import rendering
from veduta.simd.target import instruction_set, supported_levels

CAMERA = vd.Camera.look_at((0.6, 0.4, 2.2), (0, 0, 0), fov=60)


def picture(scene, **options):
    frame = vd.render(scene, CAMERA, size=(203, 150), **{"outputs": ALL_OUTPUTS, **options})
    return {name: hash(getattr(frame, name).tobytes()) for name in options.get("outputs", ALL_OUTPUTS)}


def shiny_scene(lamp_radius=0):
    scene = busy_scene()
    scene.add(vd.sphere(0.3), position=(-0.6, 0.3, 0.7), material=vd.Phong(mirror="gray", transmission=0.9))
    scene.add(vd.PointLight(radius=lamp_radius, intensity=5, ambient="gray"), position=(1, 2, 2))
    return scene


@pytest.mark.parametrize(
    ("make_scene", "options"),
    [
        *[(busy_scene, {"samples": samples}) for samples in (1, 4, 16)],
        *[(shiny_scene, {"engine": each, "ground": "shadow", "ambient_occlusion": True}) for each in ("raster", "ray")],
    ],
)
def test_runs_threads_and_tile_sizes_give_the_same_bytes(make_scene, options, monkeypatch):
    expected, shoot = picture(make_scene(), threads=1, **options), rendering.Shooting
    for threads, side in ((1, 64), (2, 64), (7, 32), (3, 20), (2, 4)):

        def in_tiles(flat, scene, camera, settings, side=side):
            return shoot(flat, scene, camera, settings._replace(tile_side=side))

        monkeypatch.setattr(rendering, "Shooting", in_tiles)
        assert picture(make_scene(), threads=threads, **options) == expected


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_soft_shadows_give_the_same_bytes_on_any_thread_count(engine):
    one, many = (picture(shiny_scene(0.3), engine=engine, ground="shadow", threads=threads) for threads in (1, 7))
    assert one == many


def test_an_output_depends_neither_on_the_others_nor_data_on_samples():
    scene = busy_scene()
    expected = picture(scene)
    for name in ALL_OUTPUTS:
        assert picture(scene, outputs=(name,)) == {name: expected[name]}
    for samples in (1, 16):
        assert list(picture(scene, samples=samples).values())[2:] == list(expected.values())[2:]


@pytest.mark.parametrize("samples", [1, 4, 16])
def test_outputs_are_independent_where_triangles_of_a_few_pixels_fight_for_depth(samples):
    scene = vd.Scene()
    for color, segments in (("red", 120), ("blue", 70)):
        ball = vd.sphere(segments=segments)
        scene.add(vd.Mesh(ball.vertices * (1, 1, 0), ball.faces), material=vd.Unlit(color=color))
    render = partial(vd.render, scene, vd.Camera.look_at((1, 1, 3), (0, 0, 0)), size=(128, 128), samples=samples)
    together = render(outputs=("color", "depth", "object_id"))
    for name in ("color", "depth", "object_id"):
        np.testing.assert_array_equal(getattr(render(outputs=name), name), getattr(together, name))


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_an_edited_scene_equals_a_fresh_one(engine):
    edits = [
        lambda scene: scene.children[0].translate((0.2, 0, 0)),
        lambda scene: setattr(scene.children[1].thing.material, "color", "gold"),
        lambda scene: setattr(scene.children[1].thing.material, "opacity", 0.5),
        lambda scene: setattr(scene.children[0].material, "texture", [[0.2, 0.9]]),
        lambda scene: setattr(scene.children[3].thing, "vertices", scene.children[3].thing.vertices * 1.2),
        lambda scene: setattr(scene.children[4], "visible", False),
        lambda scene: setattr(scene.children[5].thing, "width", 5),
        lambda scene: scene.add(vd.PointLight(), position=(1, 1, 2)),
        lambda scene: setattr(scene.children[-1].thing, "intensity", 3),
        lambda scene: setattr(scene, "linear_light", False),
        lambda scene: setattr(scene, "ambient", 0.3),
        lambda scene: scene.children[2].remove(),
        lambda scene: scene.add(card(z=0.2)),
    ]
    edited = busy_scene()
    for count, edit in enumerate(edits, 1):
        before, fresh = picture(edited, engine=engine), busy_scene()
        edit(edited)
        for each in edits[:count]:
            each(fresh)
        assert before != picture(edited, engine=engine) == picture(fresh, engine=engine), count


def test_several_threads_render_at_once():
    expected, shared = picture(busy_scene()), busy_scene()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda scene: picture(scene, threads=2), [shared, busy_scene()] * 4)) == [expected] * 8


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_renders_on_threads_of_its_own():
    scene, context = busy_scene(), multiprocessing.get_context("fork")
    expected, results = picture(scene, threads=3), context.Queue()
    context.Process(target=lambda: results.put(picture(scene, threads=3)), daemon=True).start()
    assert results.get(timeout=60) == expected


def test_lower_instruction_sets_give_nearly_the_same_picture(tmp_path):
    scene = "vd.sphere(material=vd.Phong(texture=np.random.default_rng(0).random((9, 9, 3))))"
    program = f"import sys, numpy as np, veduta as vd; np.save(sys.argv[1], vd.render({scene}, size=(96, 96)).color)"
    levels = supported_levels()
    for process in [start_python("-c", program, tmp_path / level, VEDUTA_ISA=level) for level in levels]:
        printed_by(process)
    expected = np.load(tmp_path / f"{instruction_set()}.npy").astype(int)
    for level in levels:
        assert (abs(np.load(tmp_path / f"{level}.npy") - expected) > 1).mean() < 0.001, level
