"""Other executors, among them a real Dask cluster on loopback."""

import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from click.testing import CliRunner
from distributed import LocalCluster

import veduta as vd
from tests.batches.rigs import has_ended, names, pictures, reaching, wait_for
from veduta.batches import dispatch
from veduta.batches.crews import draw_elsewhere
from veduta.batches.tasks import Task
from veduta.cli.app import main


@pytest.mark.usefixtures("mishaps")
def test_a_cluster_that_loses_a_worker_gives_the_same_files(batch, tmp_path):
    Path("models/b.obj.mishap").write_text("hang")
    Path("models/c.obj.mishap").write_text("die")
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=tmp_path, **quiet) as cluster,
        ThreadPoolExecutor(1) as thread,
    ):
        line = f"batch models -o out --views 2 --size 32x24 --scheduler {cluster.scheduler_address}"
        running = thread.submit(CliRunner().invoke, main, line, catch_exceptions=False)
        try:
            drawing, dask_worker = reaching("models/b.obj")
            assert dask_worker.pid in [nanny.pid for nanny in cluster.workers.values()]
            dask_worker.kill()
            wait_for(lambda: has_ended(drawing))
        finally:
            Path("models/b.obj.mishap").unlink()
        assert running.result().stdout.startswith("2 rendered, 0 up to date, 1 failed")

        Path("models/c.obj.mishap").unlink()
        with cluster.get_client() as client:
            assert names(batch("models", "out", executor=client.get_executor()).rendered) == ["c"]
    batch("models", "local", executor=None)
    assert pictures("out") == pictures("local")


@pytest.mark.usefixtures("mishaps")
def test_a_pool_that_breaks_stops_the_run(batch):
    Path("models/b.obj.mishap").write_text("hang")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool, ThreadPoolExecutor(1) as thread:
        running = thread.submit(batch, "models", "out", executor=pool)
        reaching("models/b.obj")[1].kill()
        with pytest.raises(vd.VedutaError, match="the executor has stopped"):
            running.result()
    Path("models/b.obj.mishap").unlink()
    assert names(batch("models", "out").rendered) == ["b", "c"]


def test_a_scheduler_that_is_not_there(batch, monkeypatch):
    monkeypatch.setattr(dispatch, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(vd.VedutaError, match="cannot reach a Dask scheduler"):
            batch("models", "out", executor=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert not Path("out").exists()


def test_a_worker_that_cannot_see_the_folder_says_so(tmp_path):
    with pytest.raises(vd.VedutaError, match="every machine needs it at that path"):
        draw_elsewhere(Task("a", Path("models/a.obj"), b"", tmp_path / "out/private/drafts", 1, None))
