"""Build a scene from an OBJ file's statements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.nodes import add_parts
from veduta.formats.obj.corners import ABSENT, Corners
from veduta.formats.obj.mtl import Library
from veduta.formats.obj.smoothing import FLAT, group_normals
from veduta.formats.obj.statements import Statements, read_statements
from veduta.formats.polygons import Indices, segments, triangulate
from veduta.formats.source import Source
from veduta.formats.text import Rows, as_name
from veduta.formats.vertices import compact, narrowed, rows_by_key, rows_of, share_corners, top_left_uv, unit_colors
from veduta.scene.geometry import Geometry, Lines, Mesh, Points
from veduta.scene.graph import Scene
from veduta.scene.materials import Material

_UNSAID = -1  # the smoothing group before any `s` statement
_Part = tuple[int, int, Geometry]  # an object's number, a group's number, and something in them


def read(source: Source) -> Scene:
    """A node for each object and group, holding a mesh for each material that it uses."""
    statements = read_statements(source)
    model = _Model(statements, Library(source, statements.libraries))
    objects: dict[int, dict[int, list[Geometry]]] = {}
    for number, group, geometry in model.parts():
        objects.setdefault(number, {}).setdefault(group, []).append(geometry)
    if not objects:
        raise source.error(f"line {statements.vertices.lines[-1]}", "no face or line has enough corners to be drawn")

    scene = Scene()
    object_names, group_names = statements.objects.values, statements.groups.values
    for number, groups in objects.items():
        parent = add_parts(scene, groups.pop(0, []), name=as_name(object_names[number])) if number else scene
        for group, parts in groups.items():
            add_parts(parent, parts, name=as_name(group_names[group]) or None)
    return scene


class _Model:
    """Makes geometry from the tables that the whole file shares."""

    def __init__(self, statements: Statements, library: Library) -> None:
        self._statements = statements
        self._library = library
        self._material_names = statements.materials.values
        self._positions = narrowed(statements.vertices.columns(0, 3))
        self._colors = _vertex_colors(statements.vertices)

    def parts(self) -> Iterator[_Part]:
        """Meshes, lines and points. A file with none of those is a point cloud."""
        faces, polylines, points = self._statements.faces, self._statements.polylines, self._statements.points
        if not (len(faces.lines) or len(polylines.lines) or len(points.lines)):
            yield 0, 0, Points(self._positions, colors=self._colors)
        yield from self._meshes(faces)
        ends = polylines.position[segments(polylines.sizes)]
        for (number, group, material), rows in self._runs(polylines, np.maximum(polylines.sizes - 1, 0)):
            used, pairs = compact(ends[rows])
            yield number, group, Lines(self._positions[used], pairs, **self._stroke_options(material, used))
        for (number, group, material), rows in self._runs(points, points.sizes):
            used = points.position[rows]
            yield number, group, Points(self._positions[used], **self._stroke_options(material, used))

    def _stroke_options(self, material: int, used: Indices) -> dict[str, Any]:
        name = self._material_names[material]
        return {"colors": rows_of(self._colors, used), "material": self._library.for_strokes(name)}

    def _runs(self, elements: Corners, counts: Indices, *more: NDArray[Any]) -> list[tuple[list[int], Indices | slice]]:
        """Sort the `counts` pieces of each element by object, group, material and `more` keys."""
        settings = self._statements.objects, self._statements.groups, self._statements.materials
        return rows_by_key([*(np.repeat(setting.at(elements.lines), counts) for setting in settings), *more])

    def _meshes(self, faces: Corners) -> Iterator[_Part]:
        order, counts = triangulate(self._positions, faces.position, faces.sizes), np.maximum(faces.sizes - 2, 0)
        triangles = faces.position[order].reshape(-1, 3)
        uv_rows, normal_rows = (
            np.broadcast_to(np.int32(ABSENT), triangles.shape) if column is None else column[order].reshape(-1, 3)
            for column in (faces.uv, faces.normal)
        )
        smoothing = np.repeat(self._smoothing_groups(faces), counts)
        normals, normal_rows = self._normals(triangles, normal_rows, smoothing)
        has_uv, has_normals = _whole_rows(uv_rows != ABSENT), _whole_rows(normal_rows != ABSENT)

        runs = self._runs(faces, counts, has_uv, has_normals, ~has_normals & (smoothing == FLAT))
        for (number, group, material, with_uv, with_normals, is_flat), rows in runs:
            paint = self._library.material(self._material_names[material], has_uv=bool(with_uv))
            tables: dict[str, tuple[NDArray[Any], Indices]] = {}
            if with_uv:
                tables["uv"] = self._statements.uv, uv_rows[rows].ravel()
            if with_normals:
                tables["normals"] = normals, normal_rows[rows].ravel()
            # The only mesh of a file keeps every vertex, so that they can be looked up by their numbers.
            used, corners = (np.arange(len(self._positions)), triangles) if len(runs) == 1 else compact(triangles[rows])
            options = {"crease_angle": 0} if is_flat else {}
            yield number, group, self._mesh(used, corners.ravel(), tables, paint, options)

    def _smoothing_groups(self, faces: Corners) -> Indices:
        smoothing = self._statements.smoothing
        numbers = [FLAT if value.lower() in (b"off", b"0") else number for number, value in enumerate(smoothing.values)]
        return np.array([_UNSAID, *numbers[1:]], np.int32)[smoothing.at(faces.lines)]

    def _normals(self, triangles: Indices, rows: Indices, smoothing: Indices) -> tuple[NDArray[Any], Indices]:
        """The file's normals and each corner's row in them, with those that smoothing groups call for added."""
        normals = self._statements.normals
        usable = np.isfinite(normals).all(axis=1) & normals.any(axis=1)
        if not usable.all():
            rows = np.where(usable[rows], rows, ABSENT)
        lacking = ~_whole_rows(rows != ABSENT) & (smoothing != _UNSAID)
        if not lacking.any() or (lacking.all() and (smoothing == FLAT).all()):  # flat throughout needs no normals
            return normals, rows
        computed, computed_rows = group_normals(self._positions, triangles[lacking], smoothing[lacking])
        rows = rows.copy()
        rows[lacking] = computed_rows + len(normals)
        return np.concatenate([normals, computed]), rows

    def _mesh(
        self,
        used: Indices,
        corners: Indices,
        tables: dict[str, tuple[NDArray[Any], Indices]],
        material: Material | None,
        options: dict[str, Any],
    ) -> Mesh:
        """OBJ indexes each attribute on its own, and a mesh indexes them together."""
        corners, originals, attributes = share_corners(corners, len(used), tables)
        used, options = used[originals], options | attributes
        if "uv" in options:
            options["uv"] = top_left_uv(options["uv"])
        # Scanners write a texture and vertex colours as alternatives; multiplied, they would be too dark.
        if material is None or material.texture is None:
            options["colors"] = rows_of(self._colors, used)
        return Mesh(self._positions.take(used, axis=0), corners.reshape(-1, 3), material=material, **options)


def _vertex_colors(vertices: Rows) -> NDArray[Any] | None:
    colored = vertices.counts >= 6
    if not colored.any():
        return None
    channels = unit_colors(vertices.columns(3, 7 if (vertices.counts[colored] == 7).all() else 6)[colored])
    colors = np.ones((len(colored), channels.shape[1]), np.float32)
    colors[colored] = channels
    return colors


def _whole_rows(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    whole: NDArray[np.bool_] = flags[:, 0] & flags[:, 1] & flags[:, 2]  # ten times as fast as all(axis=1)
    return whole
