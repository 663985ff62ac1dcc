"""A whole scene for kernels.

Kernels see the world at a working scale (see `units`). Positions that must be exact stay in float64 until a pivot,
usually the eye, has been subtracted; so a scene far from the origin draws as cleanly as one on it.
"""

from enum import IntEnum
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError
from veduta.packing.caching import Derived
from veduta.packing.demand import SceneTextures
from veduta.packing.lights import MOST_SHADER_LIGHTS, Lamp, pack_lights
from veduta.packing.materials import TRAITS, Finish, pack_material
from veduta.packing.shapes import TRIANGLES, Shape, pack_shape
from veduta.packing.skies import Sky
from veduta.packing.texels import Atlas
from veduta.packing.units import FARTHEST, working_scale
from veduta.scene.flattening import FlatScene
from veduta.scene.graph import Scene
from veduta.scene.layout import Layout
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Double4, Float4, maximum
from veduta.simd.memory import Array, Double, Int32, Uniform3, part_of
from veduta.simd.records import Record
from veduta.simd.vectors import dot4, row_times_matrix

_WIDEST_MARK = 4096.0  # pixels; with this a mark stays inside the rasterizer's guard band
# The attributes of a `PackedShape` that are spread over its instances.
_SHAPE_FACTS = np.dtype(
    [
        ("kind", np.uint8),
        ("has_colors", bool),
        ("has_alpha", bool),
        ("has_joints", bool),
        ("mark_width", float),
        ("radius", float),
    ]
)
_facts_of = attrgetter(*_SHAPE_FACTS.names or ())


class Detail(IntEnum):
    """How much of a scene a job needs. Each has all of the one before."""

    OUTLINES = 0  # with the textures that make holes
    NORMALS = 1
    COLORS = 2


class Instance(Record):
    """One shape in one place."""

    rows: Annotated[Array[Double4], 4]  # world_from_shape
    origin: Double4  # its last column
    axes: Annotated[Array[Float4], 3]  # its other columns
    normal_axes: Annotated[Array[Float4], 3]  # the columns of the matrix that carries normals
    shape: Shape
    finish: Finish
    shape_number: int
    scale: float  # the mean length of `axes`
    stretch: float  # the mean length in scene units of 1 in the mesh's own
    radius: float  # in the shape's coordinates, if it is a sphere that rays can meet exactly
    mirrored: bool
    see_through: bool  # blended or cut out


class World(Record):
    """What shading needs for one frame."""

    pivot: Double4
    instances: Array[Instance]
    object_ids: Array[Int32]  # by instance
    mark_widths: Array[float]  # by instance: the pixels across its lines or points, or 0 for a surface
    overlap_widths: Array[float]  # the same for see-through lines whose pieces overlap; empty if there are none
    veils: Array[Float4]  # by instance, if the frame has shadow rays and any is `EVEN`: see `veil_table`
    lamps: Array[Lamp]
    ambient: Uniform3
    sky: Sky
    albedos: Atlas  # the table that `PBR` needs
    unit: float  # the length of one working unit in the scene's own
    exact_spheres: bool
    is_precise: bool  # whether positions matter: to lamps, to rays that leave surfaces, or to the user


class Contents:
    """What a scene is made of, which outlasts the moving of its nodes."""

    def __init__(self, layout: Layout, linear_light: bool, detail: Detail, threads: int) -> None:
        with_color = detail == Detail.COLORS
        self.textures = SceneTextures(layout.materials, linear_light, with_color, threads)
        self.materials = [pack_material(material, linear_light, with_color) for material in layout.materials]
        self.traits = traits = np.array([each.traits for each in self.materials], TRAITS).take(layout.material_index)
        with_normals = detail >= Detail.NORMALS or bool(traits["has_program"].any())  # a shader may make holes by them
        self.shapes = [pack_shape(geometry, linear_light, with_normals) for geometry in layout.geometries]

        # Spread the facts about shapes and materials over the instances.
        shapes = np.array(list(map(_facts_of, self.shapes)), _SHAPE_FACTS).take(layout.geometry_index)
        self.has_pbr, self.has_glass = bool(traits["physical"].any()), bool(traits["transmission"].any())
        self._records = [shape.record for shape in self.shapes]  # a shape may get a new one
        self.shape_numbers = layout.geometry_index
        self.shape_addresses = np.array([each.address for each in self._records], np.uint64)[self.shape_numbers]
        self.object_ids, self.radii = layout.object_ids, shapes["radius"] * ~traits["shows_faces"]
        self.see_through = (traits["has_alpha"] | shapes["has_alpha"]) & traits["heeds_alpha"]
        is_mesh = shapes["kind"] == TRIANGLES
        widths = np.where(is_mesh, traits["wire_width"], shapes["mark_width"])
        self.mark_widths = np.minimum(widths, _WIDEST_MARK).astype(np.float32)
        self.has_see_through, self.has_marks = bool(self.see_through.any()), bool(self.mark_widths.any())
        overlaps = self.see_through & (self.mark_widths > 0) & (is_mesh | shapes["has_joints"])
        self.overlap_widths = self.mark_widths * overlaps if overlaps.any() else None
        self.has_blending = self.has_see_through and bool((self.see_through > traits["cutout"]).any())
        self.is_varied = shapes["has_colors"] | traits["has_layers"] | traits["has_lit_layers"] | traits["has_program"]
        self.local_from_shape = np.array([shape.local_from_packed for shape in self.shapes])  # by shape


class PackedScene:
    """One state of a scene, ready for any engine and any camera."""

    def __init__(self, scene: Scene, flat: FlatScene, contents: Contents) -> None:
        self.contents = contents
        low, high = np.zeros((2, 3)) if flat.loose_bounds is None else flat.loose_bounds
        self.scale = working_scale(float((high / 2 - low / 2).max()))
        if self.scale < working_scale(FARTHEST):
            raise SceneError(f"scene is over {FARTHEST:g} across; look for a stray vertex, or scale it down")
        if float(max(-low.min(), high.max())) * self.scale > 1e300:
            raise SceneError("scene is too far from the origin for its size; look for a stray position")
        self.bounds = np.array([low, high]) * self.scale
        self.lighting = pack_lights(scene, flat, self.scale)
        if len(self.lighting.lamps) > MOST_SHADER_LIGHTS and contents.traits["reads_lights"].any():
            raise SceneError(f"scene has {len(self.lighting.lamps)} lights, but a shader can read {MOST_SHADER_LIGHTS}")
        self.instances = _instances(flat.world_from_local, self.scale, contents)
        if contents.has_glass:
            self.instances["stretch"] = np.cbrt(abs(np.linalg.det(flat.world_from_local)))

    def world(self, pivot: NDArray[np.float64], **fields: Any) -> World:
        """The record for kernels that measure from `pivot`, a point at the working scale."""
        return World(
            pivot=[*pivot.tolist(), 0.0],
            instances=self.instances,
            object_ids=self.contents.object_ids,
            mark_widths=self.contents.mark_widths,
            overlap_widths=self.contents.overlap_widths,
            ambient=self.lighting.ambient,
            unit=min(1 / self.scale, 1e38),
            **fields,
        ).keep(self.contents)


class _Placing(Record):
    world_from_local: Array[Double4]  # four rows for each instance
    local_from_shape: Array[Double4]  # and for each shape
    shape_numbers: Array[Int32]
    scale: Double


def _instances(world_from_local: NDArray[np.float64], scale: float, contents: Contents) -> NDArray[Any]:
    instances, volumes = Instance.table(len(world_from_local)), np.empty(len(world_from_local))
    placing = _Placing(
        world_from_local=world_from_local,
        local_from_shape=contents.local_from_shape,
        shape_numbers=contents.shape_numbers,
        scale=scale,
    )
    _place.run(placing, instances, volumes)
    instances["scale"], instances["radius"] = np.cbrt(volumes), contents.radii * (volumes != 0)
    instances["shape"], instances["finish"] = contents.shape_addresses, contents.traits["address"]
    instances["see_through"] = contents.see_through
    return instances


@kernel
def _place(placing: _Placing, instances: Array[Instance], volumes: Array[Double]) -> None:
    for number in range(len(instances)):
        instance = instances[number]
        instance.shape_number = placing.shape_numbers[number]
        rows, local_from_shape = instance.rows, part_of(placing.local_from_shape, 4 * instance.shape_number, 4)
        for row in range(3):
            rows[row] = row_times_matrix(placing.world_from_local[4 * number + row], local_from_shape) * placing.scale
        rows[3] = Double4(0.0, 0.0, 0.0, 1.0)
        x, y = Double4(rows[0].x, rows[1].x, rows[2].x, 0.0), Double4(rows[0].y, rows[1].y, rows[2].y, 0.0)
        z = Double4(rows[0].z, rows[1].z, rows[2].z, 0.0)
        instance.origin = Double4(rows[0].w, rows[1].w, rows[2].w, 1.0)
        instance.axes[0], instance.axes[1], instance.axes[2] = Float4(x), Float4(y), Float4(z)

        # Normals are carried by the cofactor matrix, which exists even where a scale of zero flattens the shape.
        yz, zx, xy = _cross(y, z), _cross(z, x), _cross(x, y)
        most, normal_axes = maximum(abs(yz), maximum(abs(zx), abs(xy))), instance.normal_axes
        largest = maximum(most.x, maximum(most.y, most.z))
        if largest > 0.0:
            normal_axes[0], normal_axes[1] = Float4(yz / largest), Float4(zx / largest)
            normal_axes[2] = Float4(xy / largest)
        volume = dot4(x, yz)
        instance.mirrored, volumes[number] = volume < 0.0, abs(volume)


@inline
def _cross(a: Double4, b: Double4) -> Double4:
    return Double4(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, 0.0)


# A scene is kept in each detail, so that alternating between two rebuilds nothing.
_contents = {detail: Derived[Contents]() for detail in Detail}
_scenes = {detail: Derived[PackedScene]() for detail in Detail}


def pack_scene(scene: Scene, flat: FlatScene, detail: Detail, threads: int) -> PackedScene:
    """The packed form of `flat`, a state of `scene`. Only what has changed since the last one is done again."""
    if detail < Detail.COLORS and flat in _scenes[Detail.COLORS]:
        detail = Detail.COLORS

    def build() -> PackedScene:
        contents = _contents[detail].get(
            flat.layout, flat.contents_revision, lambda: Contents(flat.layout, scene.linear_light, detail, threads)
        )
        with np.errstate(over="ignore", invalid="ignore"):  # kernels drop what is not finite
            return PackedScene(scene, flat, contents)

    return _scenes[detail].get(flat, None, build)
