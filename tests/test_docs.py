"""The manual is true: its code runs, its links lead somewhere, and it leaves no public name or option out."""

import inspect
import re
import runpy
import shlex
import tomllib
from pathlib import Path

import click
import pytest
from PIL import Image

import veduta as vd
from veduta.cli.app import main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
COMMANDS = main.list_commands(click.Context(main))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.finditer(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(words):
    """Every spelling of each option that the command at the start of these words takes."""
    command, context = main, click.Context(main)
    for word in words:
        if isinstance(command, click.Group) and not word.startswith("-"):
            command = command.get_command(context, word)
            assert command, f"there is no command {word}"
    options = [each for each in command.get_params(context) if isinstance(each, click.Option)]
    return {name for option in options for name in (*option.opts, *option.secondary_opts)}


@each_page
def test_python_blocks_run(page, tmp_path, monkeypatch):
    """They run in order, sharing their names, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        padding = "\n" * block.string.count("\n", 0, block.start(1))  # so that a traceback has the page's own line
        exec(compile(padding + block[1], page, "exec"), names)


@each_page
def test_commands_use_options_that_exist(page):
    for block in blocks(page, "sh"):
        for line in re.findall(r"(?:^| )veduta ([^|>\n]*)", block[1].replace("\\\n", ""), re.MULTILINE):
            words = shlex.split(line, comments=True)
            assert {word for word in words if re.match(r"--?[a-z]", word)} <= options_of(words), line


@each_page
def test_links_lead_to_files_and_headings(page):
    broken = [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}


def test_the_manual_leads_to_every_example():
    assert set((ROOT / "examples").glob("*.py")) <= {path for page in PAGES for path, _ in links(page)}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_described(command):
    text = read(DOCS / "command-line.md") + (read(DOCS / "batches.md") if command == "batch" else "")
    assert f"## veduta {command}" in text
    assert options_of([command]) - {"--help", "-h", "--browser"} <= set(re.findall(r"--?[a-z][a-z-]*", text))


def test_every_public_name_and_argument_of_render_is_listed():
    listed = set(re.findall(r"`(\w+)`", read(DOCS / "api.md")))
    assert {*vd.__all__, *inspect.signature(vd.render).parameters} <= listed


@pytest.mark.parametrize("name", vd.__all__)
def test_public_names_and_their_members_have_docstrings(name):
    thing = getattr(vd, name)
    assert thing.__doc__
    members = inspect.getmembers(thing, lambda member: inspect.isroutine(member) or isinstance(member, property))
    if inspect.isclass(thing):
        assert [key for key, member in members if key[0] != "_" and not inspect.getdoc(member)] == []


def test_the_architecture_lists_the_layers_in_their_order():
    [contract] = [
        each
        for each in tomllib.loads(read(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"]
        if each["type"] == "layers" and each["containers"] == ["veduta"]
    ]
    cells = re.findall(r"^\| (`.*?) \|", read(DOCS / "architecture.md").split("\n## ")[0], re.MULTILINE)
    layers = [name for layer in reversed(contract["layers"]) for name in re.findall(r"\w+", layer)]
    assert re.findall(r"\w+", " ".join(cells)) == layers


def test_the_gallery_script_makes_the_pictures_that_are_shown(tmp_path, monkeypatch):
    render = vd.render
    monkeypatch.setattr(vd, "render", lambda *scene, **options: render(*scene, **options | {"size": (40, 20)}))
    monkeypatch.setattr("sys.argv", ["gallery.py"])
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / "gallery.py"), run_name="__main__")

    shown = sorted((DOCS / "pictures").iterdir())
    assert sum(path.stat().st_size for path in shown) < 600_000
    assert [path.name for path in shown] == sorted(path.name for path in tmp_path.iterdir())
    for path in tmp_path.iterdir():
        with Image.open(path) as picture:
            assert len(picture.getcolors(10_000)) > 100
