"""The step of a release build that puts compiled kernels into the wheel. The checkout is left as it was."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEVELS = ("x86-64-v3", "x86-64-v4", "aarch64")


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux":
            raise RuntimeError("a release wheel carries kernels for Linux, and must be built there")
        self._kernels = TemporaryDirectory()
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(self._compile, LEVELS))
        build_data["force_include"][self._kernels.name] = "veduta/simd/shipped"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._kernels.cleanup()

    def _compile(self, level: str) -> None:
        root = Path(self.root)
        paths = [str(root / "src"), *filter(None, [os.environ.get("PYTHONPATH")])]  # pip's build tools are on it
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "VEDUTA_CHECK_BOUNDS": "0"}
        command = [sys.executable, "-B", str(root / "tools" / "compile_kernels.py"), level, self._kernels.name]
        subprocess.run(command, env=environment, check=True)
