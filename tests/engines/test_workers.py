"""Threads, worker processes and pickles give the serial run's bytes."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from hashlib import sha256
from threading import Barrier

import numpy as np
import pytest

import veduta as vd
from tests.formats.gltf.rigs import add_clip, skinned, turn
from tests.rigs import ALL_OUTPUTS, busy_scene, printed_by, start_python
from veduta.shaders import Vec3, sin

LOOK = vd.Camera.look_at((0.6, 0.4, 3), (0, 0.3, 0), fov=60)
FISHEYE = vd.Camera.from_opencv(*LOOK.to_opencv((96, 72)), size=(96, 72), fisheye=True)
JOBS = [(LOOK, "raster"), (LOOK, "ray"), (FISHEYE, "raster"), (None, "raster")]


def ripple(vertex, uniforms):
    vertex.position += Vec3(0, 0.1, 0) * sin(uniforms.rate * vertex.position.x)


def rich_scene():
    random, model, scene = np.random.default_rng(0), skinned(), busy_scene()
    add_clip(model, 1, "rotation", [0, 1], [turn(0), turn(90)])
    scene.environment = vd.Environment(random.random((16, 32, 3)), background=True)
    scene.add(vd.load(model.glb()), position=(-1.5, 0, 0.6))
    scene.add(vd.sphere(0.3), position=(0.6, 0.8, 1), material=vd.PBR(texture=random.random((9, 9, 3)), metallic=1))
    scene.add(vd.torus(), scale=0.4, position=(0, -0.6, 1), material=vd.Shader(vertex=ripple, uniforms={"rate": 5.0}))
    scene.animate(0.3)
    return scene


def digest(scene, job):
    camera, engine = job
    frame = vd.render(scene, camera, size=(96, 72), engine=engine, outputs=ALL_OUTPUTS)
    return sha256(b"".join(getattr(frame, name).tobytes() for name in ALL_OUTPUTS)).hexdigest()


@pytest.fixture(scope="module")
def serial():
    return [digest(rich_scene(), job) for job in JOBS]


def test_four_threads_share_a_scene_that_was_never_drawn(serial):
    scene, start = rich_scene(), Barrier(4)

    def work(first):
        start.wait()
        return {index: digest(scene, JOBS[index]) for index in np.roll(range(4), first)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [dict(enumerate(serial))] * 4


@pytest.mark.parametrize("drawn_before", [False, True])
def test_a_pickled_scene_draws_and_animates_alike(serial, drawn_before):
    scene = rich_scene()
    if drawn_before:
        digest(scene, JOBS[1])
    copy, jobs = pickle.loads(pickle.dumps((scene, JOBS)))
    assert [digest(copy, job) for job in jobs] == serial
    for each in (scene, copy):
        each.animate(0.8)
    assert digest(copy, JOBS[0]) == digest(scene, JOBS[0]) != serial[0]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_worker_processes_of_a_parent_that_has_rendered(serial, method):
    scene = rich_scene()
    digest(scene, JOBS[1])
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(digest, [scene] * 4, JOBS, timeout=120)) == serial


def test_eight_processes_start_at_once_on_an_empty_kernel_cache(tmp_path):
    program = "import veduta as vd; print(vd.render(vd.box(), size=(16, 16)).color.tobytes().hex())"
    processes = [start_python("-c", program, VEDUTA_CACHE_DIR=tmp_path) for _ in range(8)]
    assert list(map(printed_by, processes)) == [vd.render(vd.box(), size=(16, 16)).color.tobytes().hex()] * 8
