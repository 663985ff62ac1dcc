"""Bad models, and real processes that hang, die or run out of room."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import veduta as vd
from tests.batches.rigs import SIZE, has_ended, names, pictures, reaching, statuses, wait_for

COMMAND = [sys.executable, "-m", "veduta", "batch", "models", "-o", "out", "--views", "2", "--size", "32x24"]


@contextmanager
def run_that_hangs_at_b():
    Path("models/b.obj.mishap").write_text("hang")
    with subprocess.Popen([*COMMAND, "--workers", "1"], stderr=subprocess.PIPE, text=True) as run:
        try:
            worker, _ = reaching("models/b.obj")
            journal = Path("out/.veduta-batch/journal.jsonl")
            wait_for(lambda: journal.exists() and '"done"' in journal.read_text())
            yield run, worker
        finally:
            run.kill()
            Path("models/b.obj.mishap").unlink(missing_ok=True)


def test_bad_models_cost_only_themselves(batch):
    Path("junk.glb").write_text("junk")
    Path("empty.gltf").write_text('{"asset": {"version": "2.0"}}')
    os.mkfifo("pipe.stl")
    Path("huge.obj").write_text("v 0 0 0\nv 900 0 0\nv 0 900 0\nf 1 2 3")
    inputs = ["junk.glb", "absent.obj", "empty.gltf", "pipe.stl", "huge.obj", "models"]
    with pytest.warns(vd.VedutaWarning, match="5 of 8 models failed, such as 'junk'"):
        done = batch(inputs, "out", outputs="depth", depth_scale=0.001)
    assert names(done.rendered) == ["a", "b", "c"]
    for result, cause in zip(done.failed, ["JSON", "No such", "nothing", "plain file", "16-bit"], strict=True):
        assert cause in result.error
    assert {path.split("/")[0] for path in pictures("out")} == {"a", "b", "c"}


@pytest.mark.usefixtures("mishaps")
def test_a_death_and_a_time_out_cost_one_model_each():
    for name, mishap in zip("abc", ["die", "hang", "chatter"], strict=True):
        Path(f"models/{name}.obj.mishap").write_text(mishap)
    before = set(psutil.Process().children())
    with pytest.warns(vd.VedutaWarning):
        done = vd.batch("models", "out", size=SIZE, workers=1, timeout=2)
    assert statuses() == {"a": "failed", "b": "failed", "c": "done"}
    assert "died (Killed)" in done.failed[0].error
    assert "time-out of 2 s" in done.failed[1].error
    assert set(psutil.Process().children()) <= before


@pytest.mark.usefixtures("mishaps")
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_is_finished_by_the_next(batch, blow):
    with run_that_hangs_at_b() as (run, worker):
        run.send_signal(blow)
        wait_for(lambda: has_ended(worker))
        if blow == signal.SIGINT:
            assert (run.wait(), run.stderr.read()) == (130, "Stopped. The same command finishes the rest.\n")
            assert statuses() == {"a": "done", "b": "pending", "c": "pending"}
    done = batch("models", "out")
    assert (names(done.kept), names(done.rendered)) == (["a"], ["b", "c"])
    batch("models", "fresh")
    assert pictures("out") == pictures("fresh")


@pytest.mark.usefixtures("mishaps")
def test_a_second_run_on_the_same_folder_is_turned_away(batch):
    with run_that_hangs_at_b() as (run, _):
        with pytest.raises(vd.VedutaError, match="another batch is writing"):
            batch("models", "out", views=1)
        Path("models/b.obj.mishap").unlink()
        assert run.wait() == 0
    assert names(batch("models", "out").kept) == ["a", "b", "c"]


def test_a_disk_that_takes_no_more_stops_the_run(batch):
    batch("models", "out")
    before = pictures("out")
    run = subprocess.run(
        [*COMMAND, "--outputs", "position"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),  # less than one such output
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "File too large; once that is mended" in run.stderr
    assert pictures("out") == before
    assert names(batch("models", "out", outputs="position").rendered) == ["a", "b", "c"]


def test_a_script_needs_no_main_guard():
    Path("script.py").write_text("import veduta as vd\nprint(vd.batch('models', 'out', size=(8, 8)))")
    run = subprocess.run([sys.executable, "-W", "error", "script.py"], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("3 rendered, 0 up to date, 0 failed\n", "")
