"""How much of the light from all round a lobe sends to the eye, tabulated by angle and roughness (Karis 2013).

The table is a small texture. A microfacet lobe returns red x its head-on reflectance + green x its grazing one, and
fuzz returns blue x `MOST_FUZZ`.
"""

from functools import cache

import numpy as np

from veduta.packing.texels import Atlas, Level, bilinear, encode_texel, fetch_square
from veduta.shading.microfacets import SMOOTHEST, fuzz, grazing_share, smith, visibility, visible_facet
from veduta.shading.sampling import GOLDEN_TURN
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Int, Vec3, lane_index, maximum, sqrt
from veduta.simd.memory import store
from veduta.simd.series import sincos
from veduta.simd.vectors import clamp, dot, normalize, reflect

MOST_FUZZ = 4.0
LEAST_COSINE = 0.01  # toward the eye; it also stands in where a smooth normal leans away
_SIDE = 32
_SAMPLES = 610


@cache
def albedo_table() -> Atlas:
    table = Atlas(texels=np.zeros((_SIDE + 1) * (_SIDE + 1), np.int32), stride=_SIDE + 1)
    _tabulate.run(table)
    return table


@inline
def look_up_albedos(table: Atlas, n_v: Float, roughness: Float) -> Vec3:
    """The table's edges are its first and last texels, so it is read half a texel in."""
    last, half = Int(_SIDE - 1), 0.5 / (_SIDE - 1)
    u, v = sqrt(clamp(n_v, 0.0, 1.0)) - half, clamp(roughness, 0.0, 1.0) - half
    return bilinear(fetch_square(table, Level(Int(0), last, last), u + 1e-6, v + 1e-6))


@kernel
def _tabulate(table: Atlas) -> None:
    for row in range(_SIDE):
        for column in range(0, _SIDE, WIDTH):
            root, total = Float(column + lane_index()) / (_SIDE - 1), Vec3(0.0)
            for index in range(_SAMPLES):
                n_v, roughness = maximum(root * root, LEAST_COSINE), Float(row / (_SIDE - 1))
                total += _estimate(n_v, roughness, Float(index * GOLDEN_TURN), Float((index + 0.5) / _SAMPLES))
            store(table.texels, row * table.stride + column, encode_texel(clamp(total / _SAMPLES, 0.0, 1.0)))


@inline
def _estimate(n_v: Float, roughness: Float, first: Float, second: Float) -> Vec3:
    normal, to_eye = Vec3(0.0, 0.0, 1.0), Vec3(sqrt(1.0 - n_v * n_v), 0.0, n_v)

    # Reflect off a visible facet. What survives is what the light's side does not mask.
    alpha = maximum(roughness * roughness, SMOOTHEST)
    half = visible_facet(normal, to_eye, alpha, first, second)
    n_l = maximum(reflect(-to_eye, half).z, 0.0)
    kept = 2.0 * visibility(n_v, n_l, alpha) * n_l * (n_v + smith(n_v, alpha))
    grazing = grazing_share(dot(to_eye, half))

    # Fuzz is broad, so its directions are spread evenly.
    sine, cosine = sincos(first)
    to_light = Vec3(cosine, sine, 0.0) * sqrt(1.0 - second * second) + normal * second
    fuzzy = 2.0 * second * fuzz(normalize(to_light + to_eye).z, n_v, second, roughness)
    return Vec3(kept * (1.0 - grazing), kept * grazing, fuzzy / MOST_FUZZ)
