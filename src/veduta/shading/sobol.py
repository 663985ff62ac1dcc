"""Well-spread random numbers for paths: pairs from Sobol's sequence, Owen-scrambled by hashing (Burley 2020).

The first 2, 4, 8 ... pairs with one key each cover the unit square evenly. Pairs with different keys are independent.
"""

from veduta.shading.sampling import scramble
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, reversed_bits


@inline
def _shuffled(x: Int, key: Int) -> Int:
    """A hash in which each bit depends only on those below it (Laine and Karras 2011, with Vegdahl's constants)."""
    x ^= x * 0x3D20ADEA
    x = (x + key) * (key >> 16 | 1)
    x ^= x * 0x05526C56
    return x ^ x * 0x53A22864


@inline
def _fraction(reversed_digits: Int) -> Float:
    return Float(reversed_bits(reversed_digits) >> 8 & 0xFFFFFF) * 2.0**-24


@inline
def sobol_pair(index: Int, key: Int) -> tuple[Float, Float]:
    """Two numbers from 0 up to 1."""
    key = scramble(key)
    # Sobol's first number has the index's bits as its digits, and his second those times Pascal's triangle.
    first = second = reversed_bits(_shuffled(reversed_bits(index), key))
    second ^= second >> 1 & 0x55555555
    second ^= second >> 2 & 0x33333333
    second ^= second >> 4 & 0x0F0F0F0F
    second ^= second >> 8 & 0x00FF00FF
    second ^= second >> 16 & 0x0000FFFF
    key = scramble(key)
    return _fraction(_shuffled(first, key)), _fraction(_shuffled(second, scramble(key)))
