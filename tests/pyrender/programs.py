"""Programs that run alike on the real pyrender and on the drop-in. Each takes the module, and returns what it drew."""

from functools import partial
from inspect import signature
from operator import attrgetter

import numpy as np
import trimesh
from PIL import Image

from benchmarks.pyrender_peer import import_pyrender
from veduta import transform

SIZE = (240, 180)
RGBA, FLAT, SEG, SKIP_CULL, DEPTH_ONLY = 2048, 4096, 8192, 1024, 1
PROGRAMS = {}


class Real:
    """Lives in the process that has OpenGL."""

    def why_unusable(self):
        try:
            self.module = import_pyrender()
            texture(self.module, baseColorTexture=image(0))
        except Exception as error:
            return repr(error)

    def run(self, name):
        return PROGRAMS[name](self.module)

    def interface(self):
        return describe(self.module)


def describe(p):
    """The constants, and the arguments of the constructors and methods that programs call."""
    groups = [p.RenderFlags, p.GLTF, p.TextAlign]
    facts = {f"{g.__name__}.{name}": value for g in groups for name, value in vars(g).items() if name.isupper()}
    called = """Camera IntrinsicsCamera OrthographicCamera PerspectiveCamera DirectionalLight PointLight SpotLight
        MetallicRoughnessMaterial Texture Sampler Primitive Mesh Mesh.from_points Mesh.from_trimesh Node Scene Scene.add
        Scene.add_node Scene.get_nodes Scene.set_pose Scene.from_trimesh_scene OffscreenRenderer
        OffscreenRenderer.render Viewer.__init__"""
    return facts | {name: list(signature(attrgetter(name)(p)).parameters) for name in called.split()}


def program(function, **variants):
    """List a program; with variants, once for each set of arguments."""
    for name, arguments in (variants or {"": {}}).items():
        PROGRAMS[f"{function.__name__} {name}".strip()] = partial(function, **arguments)
    return function


def programs(**variants):
    return partial(program, **variants)


def at(x, y, z):
    return transform.translate((x, y, z))


def aimed(*eye):
    return np.linalg.inv(transform.look_at(eye, (0, 0, 0)))


def ball():
    return trimesh.creation.icosphere(3, 0.7)


def ring():
    return trimesh.creation.torus(0.7, 0.3, 32, 16)


def sheet(repeats=1.0):
    """A wavy, tilted square with texture coordinates."""
    u, v = (side.ravel() for side in np.meshgrid(np.linspace(0, 1, 17), np.linspace(0, 1, 17)))
    corner = (np.arange(16) + 17 * np.arange(16)[:, None]).ravel()[:, None]
    faces = np.vstack([corner + np.array([0, 1, 18]), corner + np.array([0, 18, 17])])
    vertices = np.column_stack([2.4 * u - 1.2, 2 * v - 1, 0.15 * np.sin(5 * u) - 0.4 * v])
    visual = trimesh.visual.TextureVisuals(uv=np.column_stack([u, v]) * repeats - (repeats - 1) / 2)
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


def image(seed, channels=3, side=32):
    coarse = np.random.default_rng(seed).integers(0, 256, (4, 4, channels), np.uint8)
    planes = [Image.fromarray(coarse[..., c]).resize((side, side), Image.BICUBIC) for c in range(channels)]
    return np.dstack(planes)


def matte(p, **fields):
    return p.MetallicRoughnessMaterial(
        **{"baseColorFactor": (0.9, 0.5, 0.2, 1.0), "metallicFactor": 0.0, "roughnessFactor": 0.6} | fields
    )


def studio(p, *meshes, camera=None, lit=True, **fields):
    scene = p.Scene(**{"ambient_light": (0.1, 0.15, 0.2), "bg_color": (0.2, 0.3, 0.4)} | fields)
    scene.add(camera or p.PerspectiveCamera(0.7, znear=0.5), pose=aimed(0.8, 1.0, 3.2))
    if lit:
        scene.add(p.DirectionalLight((1.0, 0.9, 0.8), 3.0), pose=aimed(2, 3, 4))
    for mesh in meshes:
        scene.add(mesh)
    return scene


def draw(p, scene, flags=RGBA, labels=None, size=SIZE, point_size=1.0):
    renderer = p.OffscreenRenderer(*size, point_size)
    result = renderer.render(scene, flags, labels)
    renderer.delete()
    return result


@programs(
    plastic={"roughnessFactor": 0.3},
    rough={"roughnessFactor": 1.0},
    metal={"metallicFactor": 1.0, "roughnessFactor": 0.4},
    polished={"metallicFactor": 0.5, "roughnessFactor": 0.0},
    glowing={"emissiveFactor": (0.2, 0.5, 0.7)},
    bytes={"baseColorFactor": (30, 200, 120)},
    opaque_with_alpha={"baseColorFactor": (0.2, 0.5, 0.9, 0.6)},
)
def material(p, **fields):
    return draw(p, studio(p, p.Mesh.from_trimesh(ring(), matte(p, **fields))))


@programs(
    base={"baseColorTexture": image(1)},
    grey={"baseColorTexture": image(1)[..., 0] / 255},
    metal={"metallicRoughnessTexture": image(2), "metallicFactor": 1.0, "roughnessFactor": 1.0},
    normal={"normalTexture": image(3) // 2 + np.uint8([64, 64, 127])},
    occlusion={"occlusionTexture": image(4)},
    emissive={"emissiveTexture": image(5), "emissiveFactor": (0.9, 0.8, 0.7)},
    blended={"baseColorTexture": image(6, 4), "alphaMode": "BLEND"},
    minified={"baseColorTexture": image(7, side=1024), "repeats": 4},
    flat={"baseColorTexture": image(6, 4), "alphaMode": "BLEND", "flags": RGBA | FLAT},
)
def texture(p, repeats=1, flags=RGBA, **fields):
    return draw(p, studio(p, p.Mesh.from_trimesh(sheet(repeats), matte(p, **fields))), flags)


@programs(clamp_and_mirror={"wrapS": 33071, "wrapT": 33648}, nearest={"magFilter": 9728, "minFilter": 9728})
def sampler(p, **fields):
    texture = p.Texture(source=image(1), source_channels="RGB", sampler=p.Sampler(**fields))
    return draw(p, studio(p, p.Mesh.from_trimesh(sheet(2), matte(p, baseColorTexture=texture))))


@programs(plain={}, faceted={"smooth": False}, vertex={"kind": "vertex"}, face={"kind": "face", "smooth": False},
          flat={"kind": "vertex", "flags": FLAT})  # fmt: skip
def trimesh_colors(p, kind=None, smooth=True, flags=0):
    mesh = ring()
    if kind == "vertex":
        mesh.visual.vertex_colors = (mesh.vertices * 120 + 128).astype(np.uint8)
    if kind == "face":
        mesh.visual.face_colors = (mesh.face_normals * 120 + 128).astype(np.uint8)
    return draw(p, studio(p, p.Mesh.from_trimesh(mesh, smooth=smooth)), flags)


@program
def trimesh_scene(p):
    gltf, obj, kinds = sheet(), sheet(), trimesh.visual.material
    gltf.visual.material = kinds.PBRMaterial(baseColorTexture=Image.fromarray(image(1)), metallicFactor=0.3)
    obj.visual.material = kinds.SimpleMaterial(Image.fromarray(image(2)), diffuse=(250, 200, 150), Ns=20)
    loaded = trimesh.Scene()
    loaded.add_geometry(gltf, transform=at(-1.3, 0, 0))
    loaded.add_geometry(obj, transform=at(1.3, 0, 0))
    scene = p.Scene.from_trimesh_scene(loaded, ambient_light=0.3)
    scene.add(p.PerspectiveCamera(0.9, znear=0.5), pose=at(0, 0, 4))
    scene.add(p.DirectionalLight(intensity=4))
    return draw(p, scene)


def floor(p):
    slab = trimesh.creation.box((4, 0.1, 4), at(0, -0.8, 0))
    return p.Mesh.from_trimesh(slab, matte(p, baseColorFactor=(0.7, 0.7, 0.7)), smooth=False)


@programs(
    none={"kinds": ""},
    point={"kinds": "p"},
    spot={"kinds": "s"},
    all={"kinds": "dps"},
    directional_shadows={"kinds": "dps", "flags": 32},
    spot_shadows={"kinds": "dps", "flags": 128},
    both_shadows={"kinds": "ds", "flags": 32 | 128},
)
def lights(p, kinds, flags=0):
    scene = studio(p, p.Mesh.from_trimesh(ball(), matte(p)), floor(p), lit=False)
    if "d" in kinds:
        scene.add(p.DirectionalLight((255, 200, 100), 1.5), pose=aimed(-2, 3, 1))
    if "p" in kinds:
        scene.add(p.PointLight((0.4, 0.6, 1.0), 6, range=1), pose=at(1.5, 1, 1))
    if "s" in kinds:
        scene.add(p.SpotLight(intensity=20, innerConeAngle=0.2, outerConeAngle=0.5), pose=aimed(2, 3, 0.5))
    return draw(p, scene, flags)


@program
def only_the_nearest_lights_of_a_kind(p):
    scene, mesh = studio(p, lit=False), p.Mesh.from_trimesh(ball(), matte(p, baseColorFactor=1.0))
    for x in (-0.8, 0.8):
        scene.add(mesh, pose=at(x, 0, 0))
    for step, color in enumerate(np.random.default_rng(0).random((6, 3))):
        scene.add(p.PointLight(color, 4), pose=at(step - 2.4, 1, 2))
        scene.add(p.DirectionalLight(color, 0.5), pose=aimed(2.3 - step, -1, 2))
    return draw(p, scene)


@programs(
    intrinsics={"kind": "IntrinsicsCamera", "fx": 260, "fy": 240, "cx": 100.3, "cy": 95.8, "znear": 0.5},
    own_aspect={"kind": "PerspectiveCamera", "yfov": 0.8, "aspectRatio": 1.0, "znear": 0.5, "zfar": 50},
    clipping={"kind": "PerspectiveCamera", "yfov": 0.8, "znear": 2.85, "zfar": 4},
    default_near={"kind": "PerspectiveCamera", "yfov": 0.8},
    orthographic={"kind": "OrthographicCamera", "xmag": 9, "ymag": 1.2},
)
def camera(p, kind, **fields):
    mesh = p.Mesh.from_trimesh(ring(), matte(p, roughnessFactor=0.3))
    return draw(p, studio(p, mesh, floor(p), camera=getattr(p, kind)(**fields)))


@program
def camera_subclass_and_a_reused_pose(p):
    """A body overlay with weak perspective: the camera is inside the mesh, and three lights share one array."""

    class Weak(p.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.array([[0.6, 0, 0, 0.1], [0, 0.8, 0, -0.05], [0, 0, -1, 0], [0, 0, 0, 1]])

    scene, pose = p.Scene(bg_color=[0.0, 0.0, 0.0, 0.0], ambient_light=(0.3, 0.3, 0.3)), np.eye(4)
    for position in ([0, -1, 1], [0, 1, 1], [1, 1, 2]):
        pose[:3, 3] = position
        scene.add(p.PointLight(intensity=2), pose=pose)
    scene.add(p.Mesh.from_trimesh(ring(), matte(p)))
    scene.add(Weak(p.camera.DEFAULT_Z_NEAR, 1000))
    return draw(p, scene)


@programs(clear={"bg_color": [0.0] * 4}, clear_white={"bg_color": [1.0, 1.0, 1.0, 0.0]}, default={"bg_color": None},
          half={"bg_color": [200, 30, 30, 128]}, integer_ones={"bg_color": (1, 1, 1)})  # fmt: skip
def background(p, bg_color):
    return draw(p, studio(p, p.Mesh.from_trimesh(ring(), matte(p)), bg_color=bg_color))


@programs(on_clear={"bg_color": [0.0] * 4}, on_white={"bg_color": None})
def blending(p, bg_color):
    scene = studio(p, floor(p), bg_color=bg_color)
    for z, color in ((-1, (1.0, 0.1, 0.1, 0.7)), (0.6, (0.1, 0.3, 1.0, 0.3))):
        scene.add(p.Mesh.from_trimesh(ball(), matte(p, baseColorFactor=color, alphaMode="BLEND")), pose=at(0, 0.1, z))
    return draw(p, scene)


@programs(culled={}, skipped={"flags": SKIP_CULL}, double_sided={"doubleSided": True},
          depth_only={"flags": DEPTH_ONLY | SKIP_CULL})  # fmt: skip
def back_faces(p, flags=0, **fields):
    bowl = ball()
    bowl.update_faces(bowl.triangles_center[:, 2] < 0.4)
    return draw(p, studio(p, p.Mesh.from_trimesh(bowl, matte(p, **fields))), flags)


@program
def hierarchy_and_instances(p):
    mesh = p.Mesh.from_trimesh(ring(), matte(p), poses=[at(-1.1, 0, 0), at(1.1, 0, 0) @ aimed(0.1, 0.1, 0.1)])
    child = p.Node(mesh=mesh, scale=(0.5, 0.8, 0.4), rotation=transform.axis_angle((1, 1, 0), 40))
    parent, scene = p.Node(children=[child], translation=(0, 0.4, 0)), studio(p)
    scene.add_node(parent)
    moved = scene.add(p.Mesh.from_trimesh(ball()), parent_node=parent)
    scene.add(p.Mesh.from_trimesh(ball(), is_visible=False))
    scene.set_pose(moved, at(0, -1, -0.5))
    return draw(p, scene)


@program
def labels(p):
    scene = studio(p, floor(p))
    first, second = (
        scene.add(p.Mesh.from_trimesh(shape), pose=at(x, 0, x)) for x, shape in ((0, ring()), (0.5, ball()))
    )
    return draw(p, scene, SEG | RGBA, {first: 7, second: (10, 200, 30)})


@programs(triangles={"mode": 4}, strip={"mode": 5}, fan={"mode": 6})
def primitive(p, mode):
    zigzag = [(x / 2 - 1.25, 0.8 - 1.6 * (x % 2), 0.1 * x) for x in range(6)]
    positions = zigzag if mode != 6 else [(np.cos(turn), np.sin(turn), 0) for turn in range(6)]
    colors = np.random.default_rng(mode).random((6, 3)) * 2
    return draw(p, studio(p, p.Mesh([p.Primitive(positions, color_0=colors, material=matte(p), mode=mode)])))


@programs(lines={"mode": 1}, loop={"mode": 2}, strip={"mode": 3})
def marks(p, mode):
    positions = [(np.cos(2 * turn), np.sin(2 * turn), 0.1 * turn) for turn in range(6)]
    return draw(p, studio(p, p.Mesh([p.Primitive(positions, material=matte(p), mode=mode)])))


@programs(small={"size": 1}, large={"size": 4}, with_normals={"size": 4, "has_normals": True})
def points(p, size, has_normals=False):
    cloud = trimesh.creation.icosphere(1)
    normals = cloud.vertex_normals if has_normals else None
    mesh = p.Mesh.from_points(cloud.vertices, colors=cloud.vertices / 2 + 0.5, normals=normals)
    return draw(p, studio(p, mesh, ambient_light=0.3), point_size=size)


@programs(own={"wireframe": True}, all={"flags": 8}, flipped={"flags": 4}, flipped_back={"flags": 4, "wireframe": True})
def wireframe(p, flags=0, wireframe=False):
    return draw(p, studio(p, p.Mesh.from_trimesh(trimesh.creation.icosphere(1), matte(p), wireframe=wireframe)), flags)
