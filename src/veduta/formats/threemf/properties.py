"""The groups of colours and texture coordinates that a 3MF triangle's corners refer to."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_linear, to_srgb
from veduta.formats.markup import Tag
from veduta.formats.threemf.package import Package
from veduta.formats.vertices import top_left_uv
from veduta.scene.textures import Texture

_WRAPS = {"wrap": "repeat", "mirror": "mirror"}


class Group(NamedTuple):
    """A table of properties. Each has a colour, a place in the texture, or both."""

    size: int
    colors: NDArray[Any] | None = None
    uv: NDArray[Any] | None = None
    texture: Texture | None = None


def read_groups(package: Package, resources: Tag) -> dict[int, Group]:
    """The groups of one model part, by their ids. One may build on those before it."""
    images = {tag.whole("id"): tag for tag in resources.all("texture2d")}
    groups: dict[int, Group] = {}
    for tag in resources.children:
        match tag.name:
            case "basematerials":
                group = _colors([(entry, entry.get("displaycolor", "#CCCCCC")) for entry in tag.all("base")])
            case "colorgroup":
                group = _colors([(entry, entry.get("color")) for entry in tag.all("color")])
            case "texture2dgroup":
                uv = tag.rows(2).values.reshape(-1, 2)
                group = Group(len(uv), None, top_left_uv(uv), _texture(package, tag, images))
            case "compositematerials":
                group = _mixtures(tag, groups)
            case "multiproperties":
                group = _layers(tag, groups)
            case _:
                continue
        groups[tag.whole("id")] = group
    # Colours are paint: their alpha mixes layers, and makes no hole.
    for tag in resources.all("colorgroup"):
        if (colors := groups[tag.whole("id")].colors) is not None:
            colors[:, 3:] = 1
    return groups


def _colors(entries: list[tuple[Tag, str]]) -> Group:
    digits = []
    for tag, text in entries:
        found = re.fullmatch(r"\s*#?((?:[0-9a-fA-F]{2}){3,4})\s*", text)
        if found is None:
            raise tag.error(f"{text[:40]!r} is not a colour like #RRGGBB or #RRGGBBAA")
        digits.append(found[1].ljust(8, "F"))
    colors = np.frombuffer(bytes.fromhex("".join(digits)), np.uint8).reshape(-1, 4) / np.float32(255)
    return Group(len(colors), colors)


def _texture(package: Package, group: Tag, images: dict[int, Tag]) -> Texture | None:
    image = images.get(group.whole("texid"))
    if image is None:
        raise group.error(f"there is no texture2d with the id {group.whole('texid')}")
    path = image.get("path")
    if path not in package:
        package.source.note(f"the texture {path!r} is not in the archive")
        return None
    across, down = (_WRAPS.get(image.get(f"tilestyle{axis}", "wrap"), "clamp") for axis in "uv")
    filter = "nearest" if image.get("filter", "") == "nearest" else "anisotropic"
    return package.source.texture(package.content(path), path, (across, down), filter)


def _selected(tag: Tag, groups: dict[int, Group], number: int, rows: NDArray[Any]) -> Group:
    group = groups.get(number)
    if group is None or not ((rows >= 0) & (rows < group.size)).all():
        raise tag.error(f"a property is used that the group with the id {number} does not have")
    colors, uv = (None if table is None else table[rows] for table in (group.colors, group.uv))
    return Group(len(rows), colors, uv, group.texture)


def _table(tag: Tag, child: str, attribute: str, width: int, dtype: type) -> NDArray[Any]:
    """A row for each child, cut or filled with zeros to `width`."""
    entries = tag.all(child)
    tag.source.reserve(f"line {tag.line}", 32 * len(entries) * width)
    table: NDArray[Any] = np.zeros((len(entries), width), dtype)
    for row, entry in zip(table, entries, strict=True):
        values = entry.values(dtype, attribute)[:width]
        row[: len(values)] = values
    return table


def _mixtures(tag: Tag, groups: dict[int, Group]) -> Group:
    bases = _selected(tag, groups, tag.whole("matid"), tag.values(np.int64, "matindices"))
    if bases.colors is None or not bases.size:
        raise tag.error("there are no base materials to mix")
    shares = np.nan_to_num(_table(tag, "composite", "values", bases.size, np.float64)).clip(1e-9, 1e9)
    shares /= shares.sum(axis=1, keepdims=True)
    colors = np.column_stack((to_srgb(shares @ to_linear(bases.colors[:, :3])), shares @ bases.colors[:, 3]))
    return Group(len(colors), colors.clip(0, 1))


def _layers(tag: Tag, groups: dict[int, Group]) -> Group:
    """Each layer is mixed over those before it, or multiplies them."""
    numbers, methods = tag.values(np.int64, "pids").tolist(), ["mix", *tag.get("blendmethods", "").split()]
    indices = _table(tag, "multi", "pindices", len(numbers), np.int64)
    result = Group(len(indices))
    light = np.ones((len(indices), 3))
    for depth, number in enumerate(numbers):
        layer, multiplies = _selected(tag, groups, number, indices[:, depth]), methods[depth:][:1] == ["multiply"]
        if layer.texture is not None:
            if result.texture is not None:
                tag.source.omit("textures layered on textures")
            result = result._replace(uv=layer.uv, texture=layer.texture)
            light = light if multiplies else np.ones_like(light)
        elif layer.colors is not None:
            color, alpha = to_linear(layer.colors[:, :3]), layer.colors[:, 3:] if depth else 1
            light = light * color if multiplies else light + alpha * (color - light)
    return result._replace(colors=np.column_stack((to_srgb(light).clip(0, 1), np.ones(len(light)))))
