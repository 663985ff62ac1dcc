import pytest

from veduta.formats.references import References


@pytest.fixture
def project(tmp_path):
    for name in ("model/a.obj", "model/maps/Near.png", "Textures/beside.png", "private/secret.png", "top.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("maps/Near.png", "model/maps/Near.png"),
        (".\\MAPS\\near.PNG", "model/maps/Near.png"),
        ("D:\\old\\maps\\Near.png", "model/maps/Near.png"),
        ("../textures/beside.png", "Textures/beside.png"),
        ("/home/artist/beside.png", "Textures/beside.png"),
    ],
)
def test_files_that_may_be_read(project, reference, expected):
    assert References(project / "model/a.obj", None).find(reference).samefile(project / expected)


def test_other_folders_need_root(project):
    (project / "model/link.png").symlink_to(project / "private/secret.png")
    for reference in ("../top.png", "../private/secret.png", str(project / "private/secret.png"), "link.png"):
        assert References(project / "model/a.obj", None).find(reference) is None
        assert References(project / "model/a.obj", project).find(reference) is not None


def test_without_a_path_or_root_nothing_is_read(project, monkeypatch):
    monkeypatch.chdir(project)
    assert References(None, None).find("top.png") is None
    assert References(None, None).find(str(project / "top.png")) is None


@pytest.mark.parametrize("reference", ["", ".", "maps", "a\0b", "x" * 5000, "\ud800"])
def test_what_is_no_file_is_not_found(project, reference):
    assert References(project / "model/a.obj", None).find(reference) is None
