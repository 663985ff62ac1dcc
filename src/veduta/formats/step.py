"""STEP, tessellated by Open CASCADE. That runs in a process of its own, where a bad file cannot crash or hang ours."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from veduta.extras import lacking
from veduta.formats.gltf import reading as gltf
from veduta.formats.polygons import area_normals
from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import as_name
from veduta.scene.geometry import Geometry, Mesh
from veduta.scene.graph import Scene
from veduta.scene.materials import Material, Phong

# Tolerances are relative to each edge and in radians, so a screw and a ship come out equally round.
_CONVERTER = """
import sys
sys.modules["trimesh"] = None  # cascadio would import it only to register a plug-in, which takes half a second
import cascadio
glb = cascadio.load(sys.stdin.buffer.read(), tol_linear=0.02, tol_relative=True, tol_angular=0.3)
open("model.glb", "wb").write(glb)
"""
_LEAST_SECONDS, _SECONDS_PER_BYTE = 60, 60e-6
_TEXT_OR_COMMENT = rb"(?s)'[^']*+'|/\*.*?(?:\*/|\Z)"
_OTHER_FILES = rb"(?i)\b(?:DOCUMENT_FILE|DCMFL|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\b"
_METRES = {
    b"MICRO": 1e-6, b"MILLI": 1e-3, b"CENTI": 1e-2, b"DECI": 0.1, b"KILO": 1e3, b"INCH": 0.0254, b"FOOT": 0.3048,
}  # fmt: skip


def read(source: Source) -> Scene:
    """A node for each assembly and part, with its colours, in the file's own unit."""
    if find_spec("cascadio") is None:
        raise source.error("byte 0", lacking("reading STEP", "step"))
    text = source.data
    _check(source, text)
    source.metres_per_unit = _metres_per_unit(text)
    scene = gltf.read(source.inside("tessellation", _tessellated(source, text)))
    if scene.bounds is None:
        raise source.error("DATA", "there are no surfaces to draw")
    scene.up = "+z"
    _undo_gltf(scene, 1 / source.metres_per_unit)
    if b"CLOSED_SHELL" in text and b"OPEN_SHELL" not in text and _has_gaps(scene):
        source.note("some faces could not be tessellated, so the solids have gaps")
    return scene


def _check(source: Source, text: bytes) -> None:
    """Open CASCADE draws whatever it can make of a damaged file, and opens any other file that one names."""
    code = re.sub(_TEXT_OR_COMMENT, lambda found: b" " + b"\n" * found[0].count(b"\n"), text)

    def fault(position: int, cause: str) -> Exception:
        line = code.count(b"\n", 0, position) + 1
        return source.error(f"line {line}", cause)

    if not re.match(rb"\s*ISO-10303-21\s*;", code):
        raise fault(0, "a STEP file starts with 'ISO-10303-21;', and this does not; check its name and its format")
    if not re.search(rb"END-ISO-10303-21\s*;", code):
        raise fault(len(code), f"'END-ISO-10303-21;' is missing: {CUT_SHORT}")
    # Line breaks mean nothing, even within a name, and a stray quote could hide one from the search in `code`.
    if re.search(_OTHER_FILES, text) or re.search(_OTHER_FILES, text.translate(None, b"\r\n")):
        found = re.search(_OTHER_FILES, code)
        cause = "the model refers to other files, which are not read; export the assembly as one file"
        raise fault(found.start() if found else 0, cause)
    defined = set(re.findall(rb"#0*(\d+)\s*=", code))
    if lost := set(re.findall(rb"#0*([1-9]\d*)", code)) - defined:
        found = next(use for use in re.finditer(rb"#0*(\d+)", code) if use[1] in lost)
        raise fault(found.start(), f"{as_name(found[0][:20])} is used but not defined: {CUT_SHORT}")


def _metres_per_unit(text: bytes) -> float:
    """The first unit of length that the file declares. Inches come before the millimetres that define them."""
    if named := re.search(rb"(?i)CONVERSION_BASED_UNIT\s*\(\s*'(INCH|FOOT)'", text):
        return _METRES[named[1].upper()]
    metric = re.search(rb"SI_UNIT\s*\(\s*(?:\.(\w+)\.|\$)\s*,\s*\.METRE\.", text)
    return _METRES.get(metric[1], 1) if metric else 1e-3


def _tessellated(source: Source, text: bytes) -> bytes:
    seconds = _LEAST_SECONDS + _SECONDS_PER_BYTE * len(text)
    with TemporaryDirectory() as folder:
        try:
            command = [sys.executable, "-c", _CONVERTER]
            result = subprocess.run(command, input=text, capture_output=True, cwd=folder, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise source.error("DATA", f"Open CASCADE did not finish in {seconds:.0f} s: {CUT_SHORT}") from None
        glb = b"" if result.returncode else Path(folder, "model.glb").read_bytes()
    complaint = re.search(rb"ERR StepFile *:([^*]*)", result.stdout)
    if complaint or not glb:
        words = complaint[1] if complaint else result.stderr.strip().rpartition(b"\n")[2]
        detail = as_name(words.strip()[:200]) or ("it crashed" if result.returncode else "it found no surfaces")
        raise source.error("DATA", f"Open CASCADE cannot read the model ({detail}): {CUT_SHORT}")
    return glb


def _has_gaps(scene: Scene) -> bool:
    """Over a closed surface the normals, weighted by area, add up to nothing, however the surface is bent."""
    meshes = [thing for thing in scene.flatten().layout.geometries if isinstance(thing, Mesh)]
    size = max((np.abs(mesh.vertices).max() for mesh in meshes), default=1)
    total, area = np.zeros(3), 0.0
    for mesh in meshes:
        points = mesh.vertices.astype(np.float64) / size
        normals = area_normals(points * np.exp(np.roll(points, 1, axis=1)), mesh.faces)  # so that no two gaps cancel
        total, area = total + normals.sum(axis=0), area + np.linalg.norm(normals, axis=1).sum()
    return bool(np.linalg.norm(total) > 1e-4 * area)


def _undo_gltf(scene: Scene, units_per_metre: float) -> None:
    """glTF made every length metres, and every surface a rough metal."""
    done: set[Geometry] = set()
    paints: dict[Material, Material] = {}
    for node in scene.walk():
        node.position = node.position * units_per_metre
        if not isinstance(thing := node.thing, Geometry) or thing in done:
            continue
        done.add(thing)
        if not isinstance(thing, Mesh):
            thing.vertices = thing.vertices * units_per_metre
            continue
        thing.vertices, thing.normals = thing.vertices * units_per_metre, thing.normals
        if metal := thing.material:
            paint = paints.setdefault(metal, Phong(metal.color, opacity=metal.opacity))
            thing.material = paint if metal.name else None  # else it is glTF's default
