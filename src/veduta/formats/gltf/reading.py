"""Build a scene from a glTF document."""

from veduta.formats.gltf import materials
from veduta.formats.gltf.animations import add_animations
from veduta.formats.gltf.buffers import MESHOPT, Buffers
from veduta.formats.gltf.container import unpack
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.hierarchy import INSTANCING, Hierarchy
from veduta.formats.gltf.meshes import VARIANTS
from veduta.formats.gltf.nodes import LIGHTS, VISIBILITY, Builder
from veduta.formats.gltf.textures import IMAGE_EXTENSIONS
from veduta.formats.source import Source
from veduta.scene.graph import Node, Scene

_SUPPORTED = {
    *materials.EXTENSIONS,
    *IMAGE_EXTENSIONS,
    *MESHOPT,
    INSTANCING,
    LIGHTS,
    VARIANTS,
    VISIBILITY,
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
}
# These describe a model without changing how it looks.
_METADATA = {"KHR_xmp", "KHR_xmp_json_ld", "EXT_instance_features", "EXT_mesh_features", "EXT_structural_metadata"}


def read(source: Source) -> Scene:
    """The document's nodes. If it has several scenes, each is a group, and only the default one is visible."""
    document, binary_chunk = unpack(source)
    _check_extensions(document)
    hierarchy, buffers = Hierarchy(document), Buffers(binary_chunk)
    scene, builder = Scene(), Builder(document, buffers)
    made: dict[Fields, list[Node]] = {}
    for number, (name, family) in enumerate(hierarchy.scenes.items()):
        root = scene if len(hierarchy.scenes) == 1 else scene.add(name=name)
        root.visible = number == 0
        for entry, node in builder.add_scene(root, family, hierarchy.stray_joints(family)).items():
            made.setdefault(entry, []).append(node)
    add_animations(document, buffers, made)
    return scene


def _check_extensions(document: Fields) -> None:
    known = _SUPPORTED | _METADATA
    if lacking := [name for name in document.texts("extensionsRequired") if name not in known]:
        cause = f"Veduta does not support {', '.join(lacking)}; export the model without that"
        raise document.source.error("extensionsRequired", cause)
    for name in document.texts("extensionsUsed"):
        if name not in known:
            document.source.omit(name)
