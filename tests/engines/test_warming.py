import gc
import pkgutil
from contextlib import suppress
from importlib import import_module

import veduta as vd
from tests.rigs import printed_by, start_python
from veduta.engines.warming import all_kernels
from veduta.simd.kernels import Kernel

EVERY_ENGINE = """
import sys
import veduta as vd
from tests.rigs import ALL_OUTPUTS, busy_scene
scene = busy_scene()
scene.add(vd.torus(), material=vd.PBR(emissive="red"))
scene.environment = vd.Environment([[[0.5, 0.5, 1.0]] * 2], background=True)
for engine in ("raster", "ray", "path"):
    vd.render(scene, size=(16, 16), engine=engine, samples=1, outputs=ALL_OUTPUTS, ground="shadow")
print("numba" in sys.modules)
"""


def test_every_kernel_of_every_module_is_found():
    for module in pkgutil.walk_packages(vd.__path__, "veduta."):
        with suppress(vd.VedutaError):  # the module needs an extra
            if not module.name.endswith("__main__"):
                import_module(module.name)
    alive = {value.name for value in gc.get_objects() if type(value) is Kernel}
    around_users_code = ("veduta.programs.stages.",)
    ours = {name for name in alive if name.startswith("veduta.") and not name.startswith(around_users_code)}
    assert {kernel.name for kernel in all_kernels()} == ours


def test_after_warmup_no_engine_compiles():
    printed_by(start_python("-m", "veduta", "warmup"))
    assert printed_by(start_python("-c", EVERY_ENGINE)) == "False"


def test_warmup_fails_if_it_can_keep_nothing(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    process = start_python("-m", "veduta", "warmup", VEDUTA_CACHE_DIR=tmp_path / "cache", VEDUTA_CHECK_BOUNDS=1)
    assert "VEDUTA_CACHE_DIR" in process.communicate()[1] and process.returncode == 1
