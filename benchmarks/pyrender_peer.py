"""The real pyrender 0.1.45, drawing with Mesa's llvmpipe in a process of its own.

It pins the very old PyOpenGL 3.1.0, so a current one takes a second step. Install both, beside Mesa's EGL:

    apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglu1-mesa
    pip install pyrender==0.1.45
    pip install --no-deps --upgrade pyopengl

Call `import_pyrender()` in the constructor of a class, and make that class with `start_pyrender`.
"""

import os
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.mesa import mesa_environment
from benchmarks.remote import Remote
from benchmarks.settings import Settings
from veduta.simd.cache import cache_folder


def start_pyrender(settings: Settings, class_path: str, *arguments: Any, vector_width: int = 256) -> Remote:
    """Make a "module:Class" in a new process whose OpenGL is llvmpipe."""
    # Each new renderer compiles its shaders again, so pyrender gets the cache that its users have: one for each width.
    cache = {
        "MESA_SHADER_CACHE_DISABLE": "false",
        "MESA_SHADER_CACHE_DIR": str(cache_folder() / f"mesa-{vector_width}"),
    }
    return Remote(mesa_environment(settings, vector_width) | cache, class_path, *arguments)


def import_pyrender() -> Any:
    """The `pyrender` module, made to run without a display and on NumPy 2. This changes the process for good."""
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    np.infty = np.inf
    return import_module("pyrender")
