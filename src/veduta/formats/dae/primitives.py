"""The triangles, polygons and lines of a COLLADA mesh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.dae.document import Document
from veduta.formats.markup import Tag
from veduta.formats.polygons import Indices, run_starts, segments, spans, strip_triangles, triangulate, with_holes
from veduta.formats.source import CUT_SHORT
from veduta.formats.vertices import compact, narrowed, share_corners, top_left_uv, unit_colors, usable_normals
from veduta.scene.geometry import Geometry, Lines, Mesh
from veduta.scene.materials import Material, Unlit

KINDS = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")
_FIXED_SIZES = {"triangles": 3, "lines": 2}


class Tables:
    """The arrays of a document's sources, each read once."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._tables: dict[tuple[Tag, str], NDArray[Any]] = {}

    def of(self, feed: Tag) -> NDArray[Any]:
        """What an <input> supplies, in the form that geometry takes."""
        source, semantic = self.document.follow(feed, "source", "source"), feed.get("semantic")
        if (source, semantic) not in self._tables:
            table = self._rows(source)
            width = 2 if semantic == "TEXCOORD" else 3
            if table.shape[1] < width:
                raise source.error(f"{semantic} needs {width} numbers in each row, not {table.shape[1]}")
            convert: Any = {"POSITION": narrowed, "TEXCOORD": top_left_uv, "COLOR": unit_colors}.get(semantic, np.array)
            self._tables[source, semantic] = convert(table[:, : 4 if semantic == "COLOR" else width])
        return self._tables[source, semantic]

    def _rows(self, source: Tag) -> NDArray[Any]:
        accessor = source.need("technique_common", "accessor")
        array = source.first("float_array") or self.document.follow(accessor, "source", "float_array", "int_array")
        values, stride = array.values(), max(accessor.whole("stride", 1), 1)
        if len(values) < array.whole("count", 0):
            raise array.error(f"{array.whole('count'):,} numbers are declared but {len(values):,} are there")
        source.source.reserve(f"line {source.line}", values.nbytes)
        values = values[accessor.whole("offset", 0) :]
        count = min(accessor.whole("count"), len(values) // stride)  # some exporters count numbers, not rows
        table = values[: count * stride].reshape(count, stride)
        named = [column for column, tag in enumerate(accessor.all("param")[:stride]) if tag.get("name", "")]
        return table[:, named] if named else table


class Primitive:
    """One list of faces or lines. Each corner has an index for each input."""

    def __init__(self, tables: Tables, tag: Tag) -> None:
        self._tables, self._tag = tables, tag
        self._inputs: dict[str, list[tuple[Tag, int]]] = {}  # by semantic, with their offsets
        for feed in tag.all("input"):
            is_shared = feed.get("semantic") == "VERTEX"
            for each in tables.document.follow(feed, "source", "vertices").all("input") if is_shared else [feed]:
                self._inputs.setdefault(each.get("semantic"), []).append((each, feed.whole("offset", 0)))
        self._stride = 1 + max((offset for feeds in self._inputs.values() for _, offset in feeds), default=0)

    @property
    def has_uv(self) -> bool:
        return "TEXCOORD" in self._inputs

    def geometry(self, material: Material | None, uv_set: str) -> Geometry | None:
        """The mesh or lines, or None if there are no corners."""
        tag = self._tag
        holed = [[polygon.need("p"), *polygon.all("h")] for polygon in tag.all("ph")]
        lists = [self._indices(each) for each in tag.all("p") + [ring for rings in holed for ring in rings]]
        if not any(map(len, lists)):
            if tag.whole("count", 0):
                raise tag.error(f"there are no indices: {CUT_SHORT}")
            return None
        if "POSITION" not in self._inputs:
            raise tag.error("no input gives the positions")
        indices = np.concatenate(lists)
        positions, corners = self._column(indices, *self._inputs["POSITION"][0])
        order = self._order(positions, corners, np.array([len(each) for each in lists]), list(map(len, holed)))
        if not len(order):
            return None

        used, corners = compact(corners[order])
        attributes = self._attributes(indices[order], uv_set)
        corners, originals, options = share_corners(corners, len(used), attributes)
        vertices = positions[used[originals]]
        if tag.name.startswith("line"):
            ink = Unlit(material.color, opacity=material.opacity, name=material.name) if material else None
            return Lines(vertices, corners.reshape(-1, 2), colors=options.get("colors"), material=ink)
        options["normals"] = usable_normals(options.get("normals"))
        if material and material.texture:  # scanners write both, as alternatives
            options["colors"] = None
        return Mesh(vertices, corners.reshape(-1, 3), material=material, **options)

    def _indices(self, tag: Tag) -> NDArray[Any]:
        values = tag.values(np.int64)
        if len(values) % self._stride:
            raise tag.error(f"the indices do not make whole corners of {self._stride}: {CUT_SHORT}")
        return values.reshape(-1, self._stride)

    def _column(self, indices: NDArray[Any], feed: Tag, offset: int) -> tuple[NDArray[Any], Indices]:
        table, rows = self._tables.of(feed), indices[:, offset]
        if feed.get("semantic") != "POSITION":
            rows = np.where(rows == -1, 0, rows)  # what exporters write for a corner that has none
        if (faulty := (rows < 0) | (rows >= len(table))).any():
            cause = f"{feed.get('semantic')} number {rows[faulty][0]} is used, but there are {len(table):,}"
            raise self._tag.error(cause)
        return table, rows

    def _attributes(self, indices: NDArray[Any], uv_set: str) -> dict[str, tuple[NDArray[Any], Indices]]:
        attributes = {}
        for name, semantic in (("normals", "NORMAL"), ("uv", "TEXCOORD"), ("colors", "COLOR")):
            feeds = self._inputs.get(semantic, [])
            wanted = [entry for entry in feeds if name == "uv" and entry[0].get("set", "0") == uv_set] or feeds
            if wanted and len(self._tables.of(wanted[0][0])):
                attributes[name] = self._column(indices, *wanted[0])
        return attributes

    def _order(self, positions: NDArray[Any], corners: Indices, sizes: Indices, ring_counts: list[int]) -> Indices:
        """The corners of each triangle or segment. `sizes` has those in each list, rings of holed polygons last."""
        tag, every = self._tag, np.arange(len(corners))
        if size := _FIXED_SIZES.get(tag.name):
            if len(corners) % size or len(corners) < size * tag.whole("count", 0):
                raise tag.error(f"{len(corners):,} corners do not make the declared {tag.name}: {CUT_SHORT}")
            return every
        match tag.name:
            case "linestrips":
                return segments(sizes).ravel()
            case "tristrips":
                return strip_triangles(sizes).ravel()
            case "trifans":
                counts = np.maximum(sizes - 2, 0)
                second = spans(run_starts(sizes) + 1, counts)
                return np.stack([np.repeat(run_starts(sizes), counts), second, second + 1], axis=1).ravel()
            case "polylist":
                sizes, ring_counts = tag.need("vcount").values(np.int64), []
                if ((sizes < 0) | (sizes > len(corners))).any() or sizes.sum() != len(corners):
                    raise tag.error(f"<vcount> does not add up to the {len(corners):,} corners: {CUT_SHORT}")
        plain, *holed = np.split(sizes, len(sizes) - np.cumsum(ring_counts[::-1], dtype=int)[::-1])
        start = plain.sum()
        pieces = [every[:start][triangulate(positions, corners[:start], plain)]]
        for rings in holed:
            pieces.append(start + with_holes(positions[corners[start : start + rings.sum()]], rings).ravel())
            start += rings.sum()
        return np.concatenate(pieces)
