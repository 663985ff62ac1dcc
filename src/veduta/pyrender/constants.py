"""The numbers that programs pass, or store in their settings."""

DEFAULT_Z_NEAR = 0.05
DEFAULT_Z_FAR = 100.0
DEFAULT_SCENE_SCALE = 2.0
MAX_N_LIGHTS = 4  # of each kind, on one mesh


class RenderFlags:
    """Options of `OffscreenRenderer.render`, to be joined with `|`."""

    NONE = 0
    DEPTH_ONLY = 1 << 0
    OFFSCREEN = 1 << 1
    FLIP_WIREFRAME = 1 << 2
    ALL_WIREFRAME = 1 << 3
    ALL_SOLID = 1 << 4
    SHADOWS_DIRECTIONAL = 1 << 5
    SHADOWS_POINT = 1 << 6
    SHADOWS_SPOT = 1 << 7
    SHADOWS_ALL = SHADOWS_DIRECTIONAL | SHADOWS_POINT | SHADOWS_SPOT
    VERTEX_NORMALS = 1 << 8
    FACE_NORMALS = 1 << 9
    SKIP_CULL_FACES = 1 << 10
    RGBA = 1 << 11
    FLAT = 1 << 12
    SEG = 1 << 13


class TextAlign:
    """Places for a caption. The viewer shows every caption in its panel."""

    CENTER, CENTER_LEFT, CENTER_RIGHT = range(3)
    BOTTOM_LEFT, BOTTOM_RIGHT, BOTTOM_CENTER = range(3, 6)
    TOP_LEFT, TOP_RIGHT, TOP_CENTER = range(6, 9)


class GLTF:
    """glTF's codes for kinds of primitive, filters and wrapping."""

    POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
    NEAREST, LINEAR = 0x2600, 0x2601
    NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST, NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_LINEAR = range(0x2700, 0x2704)
    REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT = 0x2901, 0x812F, 0x8370
