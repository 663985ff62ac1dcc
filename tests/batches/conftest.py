import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import veduta as vd
from tests.batches.rigs import SIZE, write_box


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Compile before anything waits for a worker."""
    vd.render(vd.box(), size=(8, 8), outputs=("color", "depth"))


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    """The working folder has models/a.obj, b.obj and c.obj, which are boxes of different heights."""
    monkeypatch.chdir(tmp_path)
    for height, name in enumerate("abc", 1):
        write_box(f"models/{name}.obj", height)


@pytest.fixture
def batch():
    """`vd.batch`, small, and on an executor, whose workers are quick to borrow because they outlast a batch."""
    with ThreadPoolExecutor(1) as executor:
        yield partial(vd.batch, size=SIZE, views=2, executor=executor)


@pytest.fixture
def mishaps(tmp_path, monkeypatch):
    """New workers obey the files that mishaps.py describes."""
    folder = tmp_path / "site"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("mishaps.py"), folder / "sitecustomize.py")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
