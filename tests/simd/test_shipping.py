"""Kernels that come with a wheel, tried on a copy of the package with one small kernel added."""

import shutil
import sys
from pathlib import Path

import pytest

import veduta
from tests.rigs import printed_by, start_python

FILES = {
    "steps.py": "from veduta.simd.kernels import inline\nSTEP = 1\n@inline\ndef bump(x): return x + STEP\n",
    "sums.py": "from veduta.simd.kernels import kernel\nfrom veduta.steps import bump\n"
    "@kernel\ndef add_up(x: int) -> int: return bump(x)\n",
}
SHIP = """
import sys
from veduta.simd import cache, target
from veduta.sums import add_up
if sys.argv[1:]: target.cross_compile_for(sys.argv[1])
from veduta.simd.compiler.objects import compile_object
cache.ship(add_up.symbol, compile_object(add_up), cache.SHIPPED)
"""
RUN = "import sys; from veduta.sums import add_up; print(add_up.run(41), 'numba' in sys.modules)"


def run_in(root, *arguments, **variables):
    places = {"PYTHONPATH": root, "VEDUTA_CACHE_DIR": root / "cache", "PYTHONDONTWRITEBYTECODE": 1}
    return printed_by(start_python("-c", *arguments, **{**places, "VEDUTA_CHECK_BOUNDS": 0, **variables}))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    shutil.copytree(Path(veduta.__file__).parent, root / "veduta", ignore=shutil.ignore_patterns("shipped", "*.pyc"))
    for name, text in FILES.items():
        (root / "veduta" / name).write_text(text)
    run_in(root, SHIP)
    return root


@pytest.fixture
def installed(built, tmp_path):
    return shutil.copytree(built, tmp_path / "installed")


@pytest.mark.parametrize(
    "difference",
    [
        "",
        "import llvmlite.binding; llvmlite.__version__ = '99'",
        "from veduta.steps import bump; f = bump.function; f.__code__ = (lambda x: x + STEP + 0).__code__",
    ],
    ids=["nothing", "libraries", "bytecode"],
)
def test_a_shipped_kernel_needs_no_compiler_and_no_cache(installed, difference):
    assert run_in(installed, f"{difference}\n{RUN}") == "42 False"
    assert not (installed / "cache").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "answer"),
    [
        ("sums.py", "return bump(x)", "return bump(x) * 2", 84),
        ("steps.py", "x + STEP", "x - STEP", 40),
        ("simd/compiler/objects.py", "speed_level=2", "speed_level=1", 42),
    ],
)
def test_after_an_edit_it_is_compiled_again(installed, file, old, new, answer):
    path = installed / "veduta" / file
    path.write_text(path.read_text().replace(old, new))
    assert run_in(installed, RUN) == f"{answer} True"


def test_it_is_compiled_again_for_a_constant_set_while_running(installed):
    assert run_in(installed, f"import veduta.steps; veduta.steps.STEP = 5; {RUN}") == "46 True"


def test_it_is_compiled_again_to_check_bounds(installed):
    assert run_in(installed, RUN, VEDUTA_CHECK_BOUNDS=1) == "42 True"


@pytest.mark.skipif(sys.platform != "linux", reason="wheels carry kernels for Linux alone")
@pytest.mark.parametrize(("level", "elf_machine"), [("aarch64", 183), ("x86-64-v4", 62)])
def test_any_machine_compiles_for_any_other(installed, level, elf_machine):
    shipped = installed / "veduta/simd/shipped"
    shutil.rmtree(shipped)
    run_in(installed, SHIP, level)
    (entry,) = shipped.glob(f"linux-{level}-*/*.o")
    header = entry.read_bytes().partition(b"\x7fELF")[2]
    assert int.from_bytes(header[14:16], "little") == elf_machine
