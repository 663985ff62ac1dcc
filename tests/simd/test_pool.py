import multiprocessing
import os
import threading

import pytest

import veduta as vd
from veduta.simd import pool
from veduta.simd.target import instruction_set


def test_jobs_run_at_once_and_threads_are_reused():
    barrier, seen = threading.Barrier(4, timeout=30), []
    pool.side_by_side(lambda index: seen.append((index, barrier.wait())), 4)
    assert sorted(index for index, _ in seen) == [0, 1, 2, 3]
    before = threading.active_count()
    pool.side_by_side(lambda _: barrier.wait(), 4)
    assert threading.active_count() == before


@pytest.mark.parametrize("culprit", [0, 1])
def test_an_error_reaches_the_caller_once_the_other_jobs_are_done(culprit):
    done = []

    def work(index):
        if index == culprit:
            raise KeyError(index)
        threading.Event().wait(0.02 * index)
        done.append(index)

    with pytest.raises(KeyError):
        pool.side_by_side(work, 3)
    assert len(done) == 2


@pytest.mark.parametrize("count", [0, 1, 50])
def test_for_each_takes_every_item_once(count):
    seen = []
    pool.for_each(seen.append, range(count), 3)
    assert sorted(seen) == list(range(count))


def test_the_default_number_of_threads(monkeypatch):
    monkeypatch.delenv("VEDUTA_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    for quota, expected in ((99, 6), (3, 3)):
        monkeypatch.setattr(pool, "_container_quota", lambda quota=quota: quota)
        assert pool.thread_count(None) == expected
    monkeypatch.setattr(multiprocessing, "parent_process", object)
    assert pool.thread_count(None) == 1
    monkeypatch.setenv("VEDUTA_THREADS", "5")
    assert (pool.thread_count(None), pool.thread_count(2)) == (5, 2)


@pytest.mark.parametrize("setting", ["0", "-1", "many", "99999"])
def test_bad_settings_are_named(monkeypatch, setting):
    monkeypatch.setenv("VEDUTA_THREADS", setting)
    monkeypatch.setenv("VEDUTA_ISA", setting)
    with pytest.raises(vd.SceneError, match="VEDUTA_THREADS"):
        pool.thread_count(None)
    with pytest.raises(vd.VedutaError, match="VEDUTA_ISA"):
        instruction_set.__wrapped__()
