import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import veduta as vd
from tests.batches.rigs import names, write_box
from veduta.batches.inputs import find_models
from veduta.batches.manifest import Result
from veduta.batches.names import name_models


def named(inputs, *files):
    for file in files:
        write_box(file)
    return list(name_models(find_models(inputs), {}))


def test_a_folder_gives_the_models_below_it():
    Path("models/notes.txt").touch()
    Path("models/loop").symlink_to(".")
    assert named("models", "models/sub/D.OBJ", "models/._a.obj", "models/.git/e.obj") == ["a", "b", "c", "sub/D"]


def test_a_pattern_names_models_from_its_first_wildcard():
    assert named("set/**/m.*", "set/1/x/m.obj", "set/2/m.obj", "set/2/m.mtl") == ["1/x/m", "2/m"]
    assert named(Path.cwd() / "set/[2]") == ["2/m"]


def test_a_file_with_brackets_is_not_a_pattern():
    assert named("part[1].obj", "part[1].obj", "part1.obj") == ["part[1]"]


def test_a_model_that_is_named_twice_counts_once():
    assert named(iter(["models/b.obj", Path("models"), "models/../models/*.obj"])) == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["x/1/m.obj", "x/2/m.obj", "x/2/n.obj"], ["1/m", "2/m", "n"]),
        (["m.obj", "m.stl", "m-stl.obj"], ["m", "m-2", "m-stl"]),
        (["M.obj", "m.obj"], ["M", "m-obj"]),
        (["index.html.obj", ".veduta-batch.obj", "...obj"], ["index_html", "_veduta-batch", "_."]),
    ],
)
def test_names_do_not_collide(files, expected):
    assert named(files, *files) == expected


parts = st.sampled_from(["m", "M", "m-2", "m-obj", "é", "e\u0301"])


@given(st.lists(st.tuples(st.lists(parts, min_size=1, max_size=3), st.sampled_from([".obj", ".stl"])), max_size=12))
def test_every_model_gets_its_own_name_whatever_the_order(files):
    models = {Path("/absent", "/".join(path) + suffix): Path(path[-1] + suffix) for path, suffix in files}
    found = name_models(models, {})
    assert len({name.casefold().replace("e\u0301", "é") for name in found}) == len(models)
    assert name_models(dict(reversed(models.items())), {}) == found


def test_a_later_namesake_leaves_the_first_alone_even_if_that_is_gone(batch):
    batch("models/a.obj", "out")
    before = Path("out/a/000.png").read_bytes()
    Path("models/a.obj").unlink()
    write_box("more/a.obj", 5)
    assert names(batch("more", "out").rendered) == ["more/a"]
    assert Path("out/a/000.png").read_bytes() == before


def test_namesakes_that_were_moved_before_their_turn_keep_their_own_names():
    wanted = ["m", "1/m", "2/1/m", "2/m"]
    for name in wanted:
        write_box(f"new/{name}.obj")
    earlier = {name: Result(name, f"/absent/{name}.obj") for name in wanted}
    assert name_models(find_models("new"), earlier) == {name: Path(f"new/{name}.obj").resolve() for name in wanted}


def test_a_name_that_is_not_utf8(batch):
    write_box(os.fsdecode(b"odd/caf\xe9.obj"))
    batch("odd", "out", views="random:1")
    assert names(batch("odd", "out", views="random:1").kept) == [os.fsdecode(b"caf\xe9")]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [("*.glb", "no model in"), ("modles", "no file or folder 'modles'"), ([], "no model"), ([3], "inputs"), ("", "in")],
)
def test_inputs_that_lead_nowhere_are_refused(inputs, cause):
    with pytest.raises(vd.SceneError, match=cause):
        find_models(inputs)
