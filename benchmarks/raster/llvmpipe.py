"""llvmpipe's side, written as a careful OpenGL programmer would write it for speed.

- Each part gets a shader with only what it needs and its constants compiled in; only cut-outs can discard.
- Parts outside the view are skipped. The rest are drawn nearest first, cut-outs last, to make the most of early depth.
- The picture is drawn upside down and depth is stored as float32, so reading either back is a plain copy.
- Depth is returned as OpenGL stores it. Turning it into a length, as Veduta must, is not charged.

A depth pre-pass, 24-bit depth, encoding sRGB in the shader and resolving samples in a shader are no quicker.
"""

import ctypes
from itertools import product
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from benchmarks.models import Part
from benchmarks.raster.cases import Case
from benchmarks.raster.renderer import Renderer
from benchmarks.staging import AMBIENT, BACKGROUND, INTENSITY, SHININESS, SPECULAR, TOWARD_LIGHT, View

GL_SRGB8_ALPHA8 = 0x8C43
GL_DEPTH_COMPONENT32F = 0x8CAC
GL_FRAMEBUFFER_SRGB = 0x8DB9
GL_RENDERBUFFER = 0x8D41

VERTEX_SHADER = """
uniform mat4 clip_from_world;
uniform vec3 eye;
in vec3 in_position, in_normal;
in vec2 in_uv;
CENTROID out vec3 to_eye, normal;
CENTROID out vec2 uv;

void main() {
    gl_Position = clip_from_world * vec4(in_position, 1);
    to_eye = eye - in_position;
    normal = in_normal;
    uv = in_uv;
}
"""

FRAGMENT_SHADER = """
uniform sampler2D image;
CENTROID in vec3 to_eye, normal;
CENTROID in vec2 uv;
out vec4 color;

void main() {
    vec4 albedo = vec4(COLOR, 1);
#if TEXTURED
    albedo *= texture(image, uv);
#endif
#if CUTOUT
    if (albedo.a < CUTOFF) discard;
#endif
    vec3 n = normalize(normal);
    vec3 h = normalize(normalize(to_eye) + TOWARD_LIGHT);
    float facing = dot(n, TOWARD_LIGHT);
    float highlight = facing > 0 ? SPECULAR * pow(max(dot(n, h), 0), SHININESS) : 0;
    color = vec4(albedo.rgb * (AMBIENT + INTENSITY * max(facing, 0)) + INTENSITY * highlight, 1);
}
"""


class Camera(NamedTuple):
    """A view as the shaders take it."""

    clip_from_world: NDArray[np.float32]
    eye: NDArray[np.float32]


class Llvmpipe(Renderer):
    """Draws through moderngl, in a process that has Mesa's environment."""

    def __init__(self, case: Case, parts: list[Part]) -> None:
        self.gl = moderngl.create_context(standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")
        self.size, self.samples = case.size, case.samples
        self.gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.gl.enable_direct(GL_FRAMEBUFFER_SRGB)
        self.gl.front_face = "cw"  # drawing upside down reverses the winding
        self.result = self._framebuffer(samples=0)
        self.target = self._framebuffer(case.samples) if case.samples > 1 else self.result

        self.programs: dict[str, Any] = {}
        images = {id(part.image): part.image for part in parts if part.image is not None}
        textures = {key: self._texture(image) for key, image in images.items()}
        self.draws = [(self._vertex_array(part), textures.get(id(part.image))) for part in parts]
        self.cutout = np.array([part.cutoff is not None for part in parts])
        boxes = [zip(part.vertices.min(axis=0), part.vertices.max(axis=0), strict=True) for part in parts]
        self.corners = np.array([list(product(*box, [1])) for box in boxes], np.float32)

    def version(self) -> str:
        """Such as "Mesa 26.2.3"."""
        return self.gl.info["GL_VERSION"].rpartition(") ")[2]

    def camera(self, view: View) -> Camera:
        # Worked out here, not by Veduta, so that comparing the pictures checks its camera too.
        back = np.subtract(view.eye, view.target)
        right = np.cross((0, 1, 0), back)
        axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)])
        view_from_world = np.vstack([np.column_stack([axes, -axes @ view.eye]), (0, 0, 0, 1)])
        zoom, (width, height), near, far = 1 / np.tan(np.radians(view.fov / 2)), self.size, view.near, view.far
        clip_from_view = [
            [zoom * height / width, 0, 0, 0],
            [0, -zoom, 0, 0],
            [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)],
            [0, 0, -1, 0],
        ]
        return Camera(np.array(clip_from_view @ view_from_world, np.float32), np.array(view.eye, np.float32))

    def draw(self, camera: Camera) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        self.target.use()
        self.target.clear(*BACKGROUND, 1.0)
        for program in self.programs.values():
            program["clip_from_world"].write(camera.clip_from_world.T.tobytes())
            program["eye"].write(camera.eye)
        for index in self._drawing_order(camera):
            vertex_array, texture = self.draws[index]
            if texture:
                texture.use()
            vertex_array.render()
        if self.target is not self.result:
            self.gl.copy_framebuffer(self.result, self.target)
        width, height = self.size
        color, depth = np.empty((height, width, 4), np.uint8), np.empty((height, width), np.float32)
        self.result.read_into(color, components=4)
        self.result.read_into(depth, components=1, attachment=-1, dtype="f4")
        return color, depth

    def _drawing_order(self, camera: Camera) -> list[int]:
        if len(self.draws) == 1:
            return [0]
        clip = self.corners @ camera.clip_from_world.T
        xyz, w = clip[..., :3], clip[..., 3:]
        outside = ((xyz > w).all(axis=1) | (xyz < -w).all(axis=1)).any(axis=1)
        return [index for index in np.lexsort((w.mean(axis=(1, 2)), self.cutout)) if not outside[index]]

    def _framebuffer(self, samples: int) -> Any:
        color = self.gl.renderbuffer(self.size, samples=samples)
        depth = self.gl.depth_renderbuffer(self.size, samples=samples)
        # moderngl offers neither of these formats.
        library = ctypes.CDLL("libGL.so.1")
        for buffer, format in (color, GL_SRGB8_ALPHA8), (depth, GL_DEPTH_COMPONENT32F):
            library.glBindRenderbuffer(GL_RENDERBUFFER, buffer.glo)
            library.glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, *self.size)
        return self.gl.framebuffer(color, depth)

    def _texture(self, image: NDArray[np.uint8]) -> Any:
        texture = self.gl.texture(image.shape[1::-1], 4, image.tobytes(), internal_format=GL_SRGB8_ALPHA8)
        texture.build_mipmaps()  # also turns on trilinear filtering
        return texture

    def _vertex_array(self, part: Part) -> Any:
        header = _shader_header(part, self.samples)
        if header not in self.programs:
            self.programs[header] = self.gl.program(header + VERTEX_SHADER, header + FRAGMENT_SHADER)
        streams = {"in_position": part.vertices, "in_normal": part.normals, "in_uv": part.uv}
        content = [
            (self.gl.buffer(array.tobytes()), f"{array.shape[1]}f", name)
            for name, array in streams.items()
            if array is not None
        ]
        return self.gl.vertex_array(self.programs[header], content, self.gl.buffer(part.faces.tobytes()))


def _shader_header(part: Part, samples: int) -> str:
    constants = {
        "CENTROID": "centroid" if samples > 1 else "",
        "COLOR": f"vec3{part.color}",
        "TEXTURED": int(part.image is not None),
        "CUTOUT": int(part.cutoff is not None),
        "CUTOFF": part.cutoff,
        "TOWARD_LIGHT": f"vec3{TOWARD_LIGHT}",
        "INTENSITY": INTENSITY,
        "AMBIENT": AMBIENT,
        "SPECULAR": SPECULAR,
        "SHININESS": SHININESS,
    }
    return "#version 330\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
