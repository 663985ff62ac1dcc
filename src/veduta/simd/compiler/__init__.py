"""Turns kernels into object code. It imports Numba, so it is loaded only when the cache has no answer."""
