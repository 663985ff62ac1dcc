"""Build a scene from a PLY file's tables."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.ply.header import read_header
from veduta.formats.ply.tables import Table, read_tables
from veduta.formats.polygons import Indices, strip_triangles, triangulate
from veduta.formats.source import TOO_FEW_CORNERS, Source
from veduta.formats.vertices import (
    compact,
    narrowed,
    rows_by_key,
    rows_of,
    split_seams,
    top_left_uv,
    unit_colors,
    usable_normals,
)
from veduta.scene.arrays import Unshared
from veduta.scene.geometry import Geometry, Lines, Mesh, Points
from veduta.scene.graph import Scene
from veduta.scene.materials import Lambert
from veduta.scene.textures import Texture

_COLOR_NAMES = (
    "red green blue alpha", "red green blue", "r g b a", "r g b",
    "diffuse_red diffuse_green diffuse_blue diffuse_alpha", "diffuse_red diffuse_green diffuse_blue",
)  # fmt: skip
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_CONSTANT_HARMONIC = 0.28209479  # 1 / (2 sqrt(pi)), the weight of a Gaussian splat's base colour


class _Triangles(NamedTuple):
    corners: Indices  # three vertices for each triangle, end to end
    uv: NDArray[Any] | None = None  # for each corner
    colors: NDArray[Any] | None = None  # for each triangle
    texture_numbers: NDArray[Any] | None = None


def read(source: Source) -> Scene:
    """A mesh if the file has faces, lines if it has edges, and otherwise points."""
    header = read_header(source)
    tables = read_tables(source, header)
    vertices = tables.get("vertex", Table({}, {}))
    positions = vertices.columns("x y z")
    if positions is None:
        raise source.error("header", "the file holds no vertices with the properties x, y and z")
    positions, colors = narrowed(positions), _vertex_colors(source, vertices)

    parts: list[Geometry] = []
    triangles = _triangles(source, tables, positions)
    if len(triangles.corners):
        has_uv = triangles.uv is not None or vertices.columns(*_UV_NAMES) is not None
        textures = [source.texture(source.find(name), name) for name in header.texture_files if has_uv]
        parts += _meshes(positions, colors, vertices, triangles, textures)
    if "edge" in tables and (edges := tables["edge"].columns("vertex1 vertex2", "v1 v2")) is not None:
        edges = _checked(source, "edge", edges.ravel(), len(positions))
        parts.append(_lines(positions, colors, edges, _colors(tables["edge"])))

    scene = Scene()
    for part in parts or [Points(positions, colors=colors)]:
        scene.add(part)
    return scene


def _colors(table: Table) -> NDArray[Any] | None:
    channels = table.columns(*_COLOR_NAMES)
    return None if channels is None else unit_colors(channels)


def _vertex_colors(source: Source, vertices: Table) -> NDArray[Any] | None:
    harmonics = vertices.columns("f_dc_0 f_dc_1 f_dc_2")
    if harmonics is None:
        return _colors(vertices)
    source.omit("the shapes of Gaussian splats")
    return unit_colors(np.clip(0.5 + _CONSTANT_HARMONIC * harmonics, 0, 1))


def _checked(source: Source, element: str, indices: NDArray[Any], vertex_count: int) -> Indices:
    if len(indices) and not 0 <= indices.min() <= indices.max() < vertex_count:
        wrong = indices[~((indices >= 0) & (indices < vertex_count))][0]
        raise source.error(f"element {element!r}", f"vertex {wrong} is used, but they go from 0 to {vertex_count - 1}")
    return indices.astype(np.int32, copy=False)


def _index_list(source: Source, element: str, table: Table) -> tuple[NDArray[Any], Indices]:
    for name in ("vertex_indices", "vertex_index"):
        if name in table.lengths:
            return table.values[name], table.lengths[name]
    raise source.error(f"element {element!r}", "there is no list named vertex_indices or vertex_index")


def _triangles(source: Source, tables: dict[str, Table], positions: NDArray[Any]) -> _Triangles:
    if "face" in tables:
        return _face_triangles(source, tables["face"], positions)
    if "tristrips" not in tables:
        return _Triangles(np.empty(0, np.int32))
    indices, lengths = _index_list(source, "tristrips", tables["tristrips"])
    indices = np.insert(indices.astype(np.int64), np.cumsum(lengths), -1)  # -1 ends a strip, as a row's end does
    sizes = np.diff(np.flatnonzero(indices == -1), prepend=-1) - 1
    corners = _checked(source, "tristrips", indices[indices != -1], len(positions))
    return _Triangles(corners[strip_triangles(sizes).ravel()])


def _face_triangles(source: Source, faces: Table, positions: NDArray[Any]) -> _Triangles:
    indices, sizes = _index_list(source, "face", faces)
    corners = _checked(source, "face", indices, len(positions))
    if sizes.min() < 3:
        source.note(TOO_FEW_CORNERS)
    order = triangulate(positions, corners, sizes)

    uv = None
    if "texcoord" in faces.lengths and len(faces.values["texcoord"]):
        mapped = faces.lengths["texcoord"] > 0
        if (faces.lengths["texcoord"] != 2 * sizes * mapped).any():
            raise source.error("element 'face'", "a texcoord list does not have two numbers for each corner")
        uv = np.zeros((len(corners), 2), np.float32)
        uv[np.repeat(mapped, sizes)] = faces.values["texcoord"].reshape(-1, 2)
    colors, numbers = (
        None if column is None else np.repeat(column, np.maximum(sizes - 2, 0), axis=0)
        for column in (_colors(faces), faces.columns("texnumber"))
    )
    return _Triangles(corners[order], rows_of(uv, order), colors, numbers)


def _meshes(
    positions: NDArray[Any],
    colors: NDArray[Any] | None,
    vertices: Table,
    triangles: _Triangles,
    textures: list[Texture | None],
) -> list[Mesh]:
    """One mesh, or one for each texture."""
    corners, face_colors = triangles.corners, triangles.colors
    # Colours would multiply, but in these files they are alternatives, of which some are only defaults.
    if any(textures):
        colors = face_colors = None
    elif colors is not None and face_colors is not None:
        colors, face_colors = (None, face_colors) if (colors == colors[0]).all() else (colors, None)

    normals, uv = usable_normals(vertices.columns("nx ny nz")), vertices.columns(*_UV_NAMES)
    if triangles.uv is not None:
        corners, originals, examples = split_seams(corners, triangles.uv.view(np.int64).ravel(), len(positions))
        positions, uv = positions[originals], triangles.uv[examples]
        normals, colors = rows_of(normals, originals), rows_of(colors, originals)
    uv = None if uv is None else top_left_uv(uv)

    def mesh(rows: Indices | slice, faces: Indices, texture: Texture | None) -> Mesh:
        return Mesh(
            positions[rows],
            faces.view(Unshared),
            normals=rows_of(normals, rows),
            uv=rows_of(uv, rows),
            colors=rows_of(colors, rows),
            face_colors=face_colors,
            material=Lambert(texture=texture) if texture else None,
        )

    faces = corners.reshape(-1, 3)
    if triangles.texture_numbers is None or len(textures) < 2 or not any(textures):
        return [mesh(slice(None), faces, next(iter(textures), None))]
    numbers, by_number = triangles.texture_numbers.ravel().astype(np.int64), dict(enumerate(textures))
    numbers[(numbers < 0) | (numbers >= len(textures))] = -1
    return [mesh(*compact(faces[rows]), by_number.get(number)) for [number], rows in rows_by_key([numbers])]


def _lines(
    positions: NDArray[Any], colors: NDArray[Any] | None, ends: Indices, edge_colors: NDArray[Any] | None
) -> Lines:
    if edge_colors is None:
        return Lines(positions, ends.reshape(-1, 2), colors=colors)
    return Lines(positions[ends], np.arange(len(ends)).reshape(-1, 2), colors=np.repeat(edge_colors, 2, axis=0))
