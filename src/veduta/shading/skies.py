"""The light that an environment sends from each direction."""

from math import pi

from veduta.packing.blurring import WIDTHS
from veduta.packing.radiance import read_radiance
from veduta.packing.skies import Odds, Sky
from veduta.packing.texels import Level
from veduta.shading.sampling import choose
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, maximum, minimum, sqrt
from veduta.simd.memory import Array, gather, local
from veduta.simd.records import Record
from veduta.simd.series import atan2, sincos
from veduta.simd.vectors import clamp, dot, mix, transform_direction

_LAST_LEVEL = len(WIDTHS)


class _Glance(Record):
    direction: Vec3
    roughness: Float
    light: Vec3


@inline
def sky_light(sky: Sky, direction: Vec3, roughness: Float) -> Vec3:
    """As a surface of this roughness reflects it: 0 gives the panorama itself, and 1 what a matte surface returns."""
    glance = local(_Glance)
    glance.direction, glance.roughness = direction, roughness
    _read_sky(sky, glance)
    return glance.light


@inline
def sky_uv(sky: Sky, direction: Vec3) -> tuple[Float, Float]:
    turned = transform_direction(sky.axes, direction)
    u = 0.5 + atan2(turned.z, turned.x) * (0.5 / pi)
    v = atan2(sqrt(turned.x * turned.x + turned.z * turned.z), turned.y) * (1.0 / pi)
    return clamp(u, 0.0, 1.0), clamp(v, 0.0, 1.0)


@kernel
def _read_sky(sky: Sky, glance: _Glance) -> None:
    u, v = sky_uv(sky, glance.direction)
    detail = clamp(glance.roughness, 0.0, 1.0) * _LAST_LEVEL
    level = Int(detail)
    share = detail - Float(level)
    light = read_radiance(sky.atlas, _level(sky, level), u, v)
    if bits(share > 0.0):
        light = mix(light, read_radiance(sky.atlas, _level(sky, minimum(level + 1, _LAST_LEVEL)), u, v), share)
    glance.light = light * sky.tint


@inline
def _level(sky: Sky, number: Int) -> Level:
    start, width, height, _ = gather(sky.levels, number)
    return Level(start, width, height)


@inline
def toward_bright_sky(sky: Sky, first: Float, second: Float) -> tuple[Vec3, Float]:
    """A direction, as often as its light, from two numbers between 0 and 1; and its density over the sphere."""
    odds = sky.odds
    row, within_row, row_chance = choose(odds.rows, Int(0), odds.height, first)
    column, within_cell, cell_chance = choose(odds.cells, row * (odds.width + 1), odds.width, second)
    sine, cosine = sincos((Float(row) + within_row) * (0.5 / odds.height))
    z, x = sincos((Float(column) + within_cell) / odds.width - 0.5)
    turned = Vec3(x * sine, cosine, z * sine)
    direction = Vec3(dot(Vec3(sky.axes[0]), turned), dot(Vec3(sky.axes[1]), turned), dot(Vec3(sky.axes[2]), turned))
    return direction, _density(odds, row_chance * cell_chance, sine)


@inline
def sky_density(sky: Sky, direction: Vec3) -> Float:
    """The density with which `toward_bright_sky` gives a direction."""
    odds, (u, v) = sky.odds, sky_uv(sky, direction)
    row = minimum(Int(v * odds.height), odds.height - 1)
    cell = row * (odds.width + 1) + minimum(Int(u * odds.width), odds.width - 1)
    sine, _ = sincos(0.5 * v)
    return _density(odds, _chance(odds.rows, row) * _chance(odds.cells, cell), sine)


@inline
def _chance(running: Array[float], index: Int) -> Float:
    return gather(running, index + 1) - gather(running, index)


@inline
def _density(odds: Odds, chance: Float, sine: Float) -> Float:
    return chance * (odds.width * odds.height / (2.0 * pi * pi)) / maximum(sine, 1e-9)
