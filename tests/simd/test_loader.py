import sys

import pytest

from tests.rigs import printed_by, start_python

FAR_APART = """
import mmap
import numpy as np
from veduta.simd.kernels import kernel
from veduta.simd.lanes import Float
from veduta.simd.memory import Array

@kernel
def scale(x: Array[Float]) -> None:
    x[0] = x[0] * 1.5

@kernel
def clear_and_scale(x: Array[Float]) -> None:
    for index in range(1, len(x)):
        x[index] = Float(0.0)
    x[0] = x[0] + 0.25
    scale(x)

scale.load()
sizes = [1 << 30] * 5 + [1 << bits for bits in range(26, 11, -1) for _ in range(200)]
gaps_filled = [mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE, prot=0) for size in sizes]  # addresses, but no memory
x = np.ones((3, 16), np.float32)
clear_and_scale.run(x)
print(*x[:, 0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reserves addresses in Linux's way")
def test_a_kernel_calls_one_that_was_loaded_gigabytes_away():
    assert printed_by(start_python("-c", FAR_APART)) == "1.875 0.0 0.0"
