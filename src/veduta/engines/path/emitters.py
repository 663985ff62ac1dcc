"""The glowing triangles of a scene, as a table to choose from in proportion to their light."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.packing.caching import Derived
from veduta.packing.world import PackedScene, World
from veduta.shading.hits import Hits, Surface, next_run, set_no_footprint
from veduta.shading.sampling import GOLDEN_TURN, in_triangle
from veduta.shading.surfaces import find_surface, paint_surface
from veduta.simd.kernels import kernel
from veduta.simd.lanes import ALL_LANES, WIDTH, Double4, Float, Float4, Int, Vec3, floor, lane_index, mask_of, where
from veduta.simd.memory import Array, Int32, lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import cross, normalize

DARK, UNLISTED = -1, -2  # an instance that gives no light, and one whose light must be met by chance
_MOST_LISTED = 1 << 24  # numbers up to this are exact as floats
_MOSTLY_LIT = 0.1  # of what it would emit without a texture


class Emitters(Record):
    center: Double4  # where corners are measured from
    corners: Array[Float4]  # by triangle: its first corner, and its instance
    sides_b: Array[Float4]  # from there to the second, and its face
    sides_c: Array[Float4]  # to the third, and 1 or -1 if it shines only along or against their cross product
    glows: Array[Float4]  # its mean light, and the density of choosing a point of it, by area
    running: Array[float]  # the chance of choosing a triangle before each, up to a power of two, and a last 1
    firsts: Array[Int32]  # by instance: the row of its face 0, or DARK or UNLISTED
    is_varied: bool  # whether any triangle's light differs from point to point


class PackedEmitters(NamedTuple):
    record: Emitters
    any_glows: bool
    is_lighting: bool = False  # rather than decoration: a few glowing details in textures


_emitters = Derived[PackedEmitters]()


def scene_emitters(scene: PackedScene) -> PackedEmitters:
    return _emitters.get(scene, None, lambda: _list_emitters(scene))


def _list_emitters(scene: PackedScene) -> PackedEmitters:
    contents, center = scene.contents, scene.bounds.mean(axis=0)
    traits, is_surface = contents.traits, contents.mark_widths == 0
    emits = (traits["glow"] > 0) & ~traits["has_program"]  # a shader gives only what it returns
    firsts = np.where(is_surface & (emits | ~traits["lit"] | traits["has_program"]), UNLISTED, DARK).astype(np.int32)
    rows, count = [], 0
    for number in np.flatnonzero(is_surface & emits).tolist():
        shape = contents.shapes[contents.shape_numbers[number]]
        if number < _MOST_LISTED and count + len(shape.faces) <= _MOST_LISTED:
            rows.append(_triangles(scene, number, center))
            firsts[number], count = count, count + len(shape.faces)
    if not count:
        return _unlisted(firsts)

    corners, sides_b, sides_c = np.ascontiguousarray(np.concatenate(rows, axis=1))
    glows = np.zeros((count, 4), np.float32)
    emitters = Emitters(corners=corners, sides_b=sides_b, sides_c=sides_c, glows=glows, firsts=firsts)
    _measure_glows.run(scene.world(center), emitters)
    areas = np.linalg.norm(np.cross(sides_b[:, :3].astype(float), sides_c[:, :3]), axis=1) / 2
    powers = np.nan_to_num(areas * glows[:, :3].sum(axis=1), posinf=0) * (abs(sides_c[:, 3]) <= 1)
    if not powers.any():
        return _unlisted(firsts)

    running = np.ones((1 << (count - 1).bit_length()) + 1, np.float32)
    running[:count] = (powers.cumsum() - powers) / powers.sum()
    glows[:, 3] = np.diff(running[: count + 1]) / np.maximum(areas, 1e-30)
    instances = corners[:, 3].astype(int)
    lit_areas = np.bincount(instances, areas * glows[:, :3].max(axis=1) / traits["glow"][instances])
    is_varied = bool((traits["has_lit_layers"] | contents.see_through)[firsts >= 0].any())
    emitters.set(center=[*center, 0.0], running=running, is_varied=is_varied)
    return PackedEmitters(emitters, True, bool((lit_areas > _MOSTLY_LIT * np.bincount(instances, areas)).any()))


def _unlisted(firsts: NDArray[np.int32]) -> PackedEmitters:
    """No triangle to choose from: whatever glows is met by chance."""
    glows = firsts != DARK
    return PackedEmitters(Emitters(firsts=np.where(glows, UNLISTED, DARK).astype(np.int32)), bool(glows.any()))


def _triangles(scene: PackedScene, number: int, center: NDArray[np.float64]) -> NDArray[Any]:
    """Rows of `corners`, `sides_b` and `sides_c`."""
    instance, traits = scene.instances[number], scene.contents.traits[number]
    shape = scene.contents.shapes[instance["shape_number"]]
    points = shape.positions[:, :3] @ instance["rows"][:3, :3].T + (instance["rows"][:3, 3] - center)
    a, b, c = points[shape.faces[:, :3].T]
    front = -1 if instance["mirrored"] != traits["clockwise"] else 1
    culls = int(traits["cull_back"]), int(traits["cull_front"])
    rows = np.empty((3, len(a), 4), np.float32)
    rows[..., :3] = a, b - a, c - a
    rows[0, :, 3], rows[1, :, 3] = number, np.arange(len(a))
    rows[2, :, 3] = 2 if all(culls) else front * (culls[0] - culls[1])
    return rows


@kernel
def _measure_glows(world: World, emitters: Emitters) -> None:
    """Look at sixteen points on each triangle."""
    hits, light = local(Hits), local(Vec3, 1)
    turn = Float(lane_index()) * GOLDEN_TURN
    b, c = in_triangle((Float(lane_index()) + 0.5) / WIDTH, turn - floor(turn))
    for row in range(len(emitters.glows)):
        corner, side_b, side_c = emitters.corners[row], emitters.sides_b[row], emitters.sides_c[row]
        hits.origin = Vec3(corner) + Vec3(side_b) * b + Vec3(side_c) * c
        hits.direction = normalize(cross(Vec3(side_b), Vec3(side_c)))
        hits.instance, hits.face = Int(int(corner.w)), Int(int(side_b.w))
        find_glow(world, hits, ALL_LANES, light)
        total = Float4(0.0)
        for index in range(WIDTH):
            total += lane(light[0], index)
        emitters.glows[row] = total * (1.0 / WIDTH)


@kernel
def find_glow(world: World, hits: Hits, lanes: int, light: Array[Vec3]) -> None:
    """Set `light[0]` to what those hits emit."""
    surface = local(Surface)
    set_no_footprint(hits)
    light[0] = Vec3(0.0)
    while lanes:
        number, run = next_run(hits, lanes)
        find_surface(world, world.instances[number], hits, run, surface)
        paint_surface(world.instances[number], hits, run, surface)
        light[0] = where(mask_of(run), surface.emission * surface.alpha, light[0])
        lanes &= ~run
