"""How a new process is made to draw with llvmpipe."""

from concurrent.futures import BrokenExecutor
from functools import cache

from benchmarks.models import load_model
from benchmarks.raster.cases import CASES, Case
from benchmarks.remote import Remote
from benchmarks.settings import Settings

VECTOR_WIDTHS = (256, 512)  # neither is always the quicker, so both are timed


def mesa_environment(settings: Settings, vector_width: int) -> dict[str, str]:
    """The variables that select llvmpipe, from the conda prefix or else the system."""
    variables = settings.library_environment() | {
        "EGL_PLATFORM": "surfaceless",
        "GALLIUM_DRIVER": "llvmpipe",
        "LP_NUM_THREADS": str(settings.threads),
        "LP_NATIVE_VECTOR_WIDTH": str(vector_width),
        "MESA_SHADER_CACHE_DISABLE": "true",  # it would hand one width the shaders compiled for the other
    }
    if settings.prefix:
        vendor = settings.prefix / "share/glvnd/egl_vendor.d/50_mesa.json"
        variables["__EGL_VENDOR_LIBRARY_FILENAMES"] = str(vendor)
    return variables


def start_llvmpipe(case: Case, settings: Settings, vector_width: int) -> Remote:
    """llvmpipe's side of a case, in its own process."""
    environment = mesa_environment(settings, vector_width)
    return Remote(environment, "benchmarks.raster.llvmpipe:Llvmpipe", case, load_model(case.model))


@cache
def usable_widths(settings: Settings) -> list[int]:
    """The vector widths to time. Mesa 26.2 can crash while compiling for 512 bits, so each is tried on the box."""
    widths, box = [], CASES["raster-box-256-x1"]
    for width in VECTOR_WIDTHS if settings.peers else ():
        try:
            with start_llvmpipe(box, settings, width) as llvmpipe:
                llvmpipe.picture(box.views()[0])
            widths.append(width)
        except BrokenExecutor:
            print(f"llvmpipe crashes here with {width}-bit vectors, so that width is left out.")
    if settings.peers and not widths:
        raise SystemExit("llvmpipe does not run; set VEDUTA_MESA to a conda prefix that holds it, or use --no-peers")
    return widths
