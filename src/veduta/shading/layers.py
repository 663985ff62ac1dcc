"""Lays a material's textures on a surface."""

from typing import NamedTuple

from veduta.packing.layers import COLOR, NUMBER, SLOTS, Layer
from veduta.packing.world import Instance
from veduta.shading.barycentrics import Weights, change_of, interpolate, step_across, step_down
from veduta.shading.fetching import fetch_corners, fetch_face
from veduta.shading.hits import Hits, Surface
from veduta.shading.textures import FOR_COLOR, FOR_SHAPE, Lookup, sample_texture
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, maximum, sqrt, where
from veduta.simd.memory import Array, as_floats, local, part_of
from veduta.simd.vectors import cross, dot, normalize, transform_direction

_ALPHA = SLOTS["alpha"]


class Chart(NamedTuple):
    """Texture coordinates, and how they change from the face's first corner to its second and third."""

    u: Float
    u_b: Float
    u_c: Float
    v: Float
    v_b: Float
    v_c: Float


@kernel
def apply_layers(instance: Instance, hits: Hits, lanes: int, surface: Surface, layers: Array[Layer]) -> None:
    """Multiply each layer into its field of `surface`."""
    at, floats = local(Lookup), as_floats(surface)
    at.lanes = lanes
    for index in range(len(layers)):
        layer = layers[index]
        slot, chart = layer.slot, _moved(layer.uv_matrix, _chart(instance, hits, lanes, surface, layer.uv_set))
        if not layer.repeats:
            _aim(at, chart, surface)
            at.thinnest = FOR_COLOR if layer.kind == COLOR or slot == _ALPHA else FOR_SHAPE
            sample_texture(layer.atlas, at)
        if layer.kind == NUMBER:
            floats[slot] *= layer.bias + dot(at.color, layer.weights)
            continue
        if layer.kind == COLOR:
            value = Vec3(floats[slot], floats[slot + 1], floats[slot + 2]) * at.color
        else:
            value = _bent(instance, hits, lanes, surface, chart, (at.color * 2.0 - 1.0) * layer.weights)
        floats[slot], floats[slot + 1], floats[slot + 2] = value.x, value.y, value.z


@inline
def _own_chart(surface: Surface) -> Chart:
    return Chart(surface.u, surface.u_b, surface.u_c, surface.v, surface.v_b, surface.v_c)


@inline
def _chart(instance: Instance, hits: Hits, lanes: int, surface: Surface, uv_set: int) -> Chart:
    """A mesh that lacks the set gives its first."""
    shape, count = instance.shape, len(instance.shape.positions)
    if uv_set == 0 or uv_set * count > len(shape.extra_uv):
        return _own_chart(surface)
    corners = fetch_corners(part_of(shape.extra_uv, (uv_set - 1) * count, count), fetch_face(shape, hits, lanes))
    ab, ac = corners.b.xyz - corners.a.xyz, corners.c.xyz - corners.a.xyz
    uv = corners.a.xyz + change_of(Weights(surface.weight_b, surface.weight_c), ab, ac)
    return Chart(uv.x, ab.x, ac.x, uv.y, ab.y, ac.y)


@inline
def _moved(matrix: Array[float], chart: Chart) -> Chart:
    u, v = Vec3(chart.u, chart.u_b, chart.u_c), Vec3(chart.v, chart.v_b, chart.v_c)
    new_u, new_v = u * matrix[0] + v * matrix[1], u * matrix[3] + v * matrix[4]
    return Chart(new_u.x + matrix[2], new_u.y, new_u.z, new_v.x + matrix[5], new_v.y, new_v.z)


@inline
def _aim(at: Lookup, chart: Chart, surface: Surface) -> None:
    across, down, at.u, at.v = step_across(surface), step_down(surface), chart.u, chart.v
    at.u_across, at.v_across = change_of(across, chart.u_b, chart.u_c), change_of(across, chart.v_b, chart.v_c)
    at.u_down, at.v_down = change_of(down, chart.u_b, chart.u_c), change_of(down, chart.v_b, chart.v_c)


@inline
def uv_width(surface: Surface) -> Float:
    """How much of the UV square one pixel covers."""
    at = local(Lookup)
    _aim(at, _own_chart(surface), surface)
    across = at.u_across * at.u_across + at.v_across * at.v_across
    return sqrt(maximum(across, at.u_down * at.u_down + at.v_down * at.v_down))


@inline
def _bent(instance: Instance, hits: Hits, lanes: int, surface: Surface, chart: Chart, texel: Vec3) -> Vec3:
    """A normal texture's x runs along U, and its y against V. From behind, the whole frame is reversed."""
    shape, normal, side = instance.shape, surface.normal, Float(surface.is_front) * 2.0 - 1.0
    if len(shape.tangents):
        corners = fetch_corners(shape.tangents, fetch_face(shape, hits, lanes))
        weights = Weights(surface.weight_b, surface.weight_c)
        along = transform_direction(instance.axes, interpolate(weights, corners.a.xyz, corners.b.xyz, corners.c.xyz))
        handed = where((corners.a.w < 0.0) ^ instance.mirrored, -side, side)
    else:
        turn = where(chart.u_b * chart.v_c < chart.u_c * chart.v_b, Float(-1.0), 1.0)
        along = (surface.edge_b * chart.v_c - surface.edge_c * chart.v_b) * turn
        upward = (surface.edge_b * chart.u_c - surface.edge_c * chart.u_b) * turn
        handed = where(dot(cross(normal, along), upward) < 0.0, Float(-1.0), 1.0)
    tangent = normalize(along - normal * dot(normal, along))
    bent = (tangent * texel.x + cross(normal, tangent) * (handed * texel.y)) * side + normal * texel.z
    return where(dot(bent, bent) > 1e-12, normalize(bent), normal)
