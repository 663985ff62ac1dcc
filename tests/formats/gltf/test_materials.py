import base64
import math

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.samples import LFS_POINTER, SQUARE_UV, Gltf, geometries, load_with_warning, only, png


def test_the_default_material():
    material = only(Gltf().glb()).material
    assert isinstance(material, vd.PBR)
    assert_allclose(material.color, 1)
    assert (material.metallic, material.roughness, material.cull, material.alpha_mode) == (1, 1, "back", "opaque")


@pytest.mark.parametrize(
    ("mode", "alpha_mode", "opacity"), [("OPAQUE", "opaque", 1), ("MASK", "cutout", 0.25), ("BLEND", "blend", 0.25)]
)
def test_factors(mode, alpha_mode, opacity):
    model = Gltf()
    model.material(
        pbrMetallicRoughness={"baseColorFactor": [0.051, 0.202, 0.799, 0.25], "metallicFactor": 0.5},
        emissiveFactor=[1, 0.5, 0],
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        alphaMode=mode,
        alphaCutoff=0.75,
        doubleSided=True,
    )
    material = only(model.glb()).material
    assert_allclose(material.color, [64 / 255, 124 / 255, 231 / 255, 1], atol=1e-3)
    assert_allclose(material.emissive, vd.linear(4, 2, 0))
    assert (material.alpha_mode, material.opacity, material.alpha_cutoff) == (alpha_mode, opacity, 0.75)
    assert (material.metallic, material.cull) == (0.5, "none")


def test_unlit():
    model = Gltf()
    model.material(extensions={"KHR_materials_unlit": {}})
    assert isinstance(only(model.glb()).material, vd.Unlit)


@pytest.mark.parametrize(
    ("sampler", "wrap", "filter"),
    [
        ({}, ("repeat", "repeat"), "anisotropic"),
        ({"wrapS": 33071, "wrapT": 33648, "minFilter": 9729}, ("clamp", "mirror"), "bilinear"),
        ({"magFilter": 9728}, ("repeat", "repeat"), "nearest"),
    ],
)
def test_samplers_and_undecoded_images(sampler, wrap, filter):
    model = Gltf()
    model.material(pbrMetallicRoughness={"baseColorTexture": model.texture(**sampler)})
    texture = only(model.glb()).material.texture
    assert (texture.image, texture.wrap, texture.filter) == (png(), wrap, filter)


def test_a_texture_picks_its_coordinates_and_transforms_them():
    model = Gltf()
    transform = {"offset": [10, 20], "rotation": math.pi / 2, "scale": [2, 3], "texCoord": 1}
    model.material(
        emissiveFactor=[1, 1, 1], emissiveTexture=model.texture() | {"extensions": {"KHR_texture_transform": transform}}
    )
    model.attributes["TEXCOORD_1"] = model.accessor([[0, 0], [1, 0], [0, 1], [1, 1]])
    mesh = only(model.glb())
    texture = mesh.material.emissive_texture
    assert_array_equal(mesh.uv, SQUARE_UV)
    assert (texture.uv_set, mesh.extra_uv[:, 0].tolist()) == (1, [[0, 0], [1, 0], [0, 1], [1, 1]])
    # A quarter turn counter-clockwise takes right to up, which is toward smaller V.
    assert_allclose(texture.uv_matrix, [0, 3, 10, -2, 0, 20], atol=1e-5)


def test_a_texture_without_its_coordinates_is_reported():
    model = Gltf()
    model.material(emissiveFactor=[1, 1, 1], emissiveTexture=model.texture() | {"texCoord": 1})
    scene, message = load_with_warning(model.glb())
    assert "TEXCOORD_1" in message
    assert not any(geometries(scene)[0].material.emissive[:3])


def test_every_map_reads_its_channel_of_one_shared_image():
    model = Gltf()
    use = model.texture()
    layers = {
        "specular": ["specular", "specularColor"],
        "transmission": ["transmission"],
        "volume": ["thickness"],
        "clearcoat": ["clearcoat", "clearcoatRoughness", "clearcoatNormal"],
        "sheen": ["sheenColor", "sheenRoughness"],
        "iridescence": ["iridescence", "iridescenceThickness"],
    }
    model.material(
        pbrMetallicRoughness={"baseColorTexture": use, "metallicRoughnessTexture": use},
        normalTexture=use | {"scale": -2},
        occlusionTexture=use | {"strength": 0.25},
        extensions={
            f"KHR_materials_{name}": {f"{key}Texture": use | {"scale": 3} for key in keys}
            for name, keys in layers.items()
        },
    )
    material = only(model.glb()).material
    channels = {
        "r": ["occlusion", "transmission", "clearcoat", "iridescence"],
        "g": ["roughness", "thickness", "clearcoat_roughness", "iridescence_thickness"],
        "b": ["metallic"],
        "a": ["specular", "sheen_roughness"],
        None: ["normal", "specular_color", "clearcoat_normal", "sheen_color"],
    }
    for channel, names in channels.items():
        for name in names:
            texture = getattr(material, f"{name}_texture")
            assert (texture.channel, texture.original) == (channel, material.texture.original)
    assert (material.metallic, material.normal_scale, material.occlusion_strength) == (1, -2, 0.25)
    assert material.clearcoat_normal_scale == 3


@pytest.mark.parametrize(
    ("extension", "key", "field", "value"),
    [
        ("ior", "ior", "ior", 2.4),
        ("specular", "specularFactor", "specular", 0.25),
        ("specular", "specularColorFactor", "specular_color", [2, 0.5, 0]),
        ("transmission", "transmissionFactor", "transmission", 0.25),
        ("volume", "thicknessFactor", "thickness", 3),
        ("volume", "attenuationDistance", "attenuation_distance", 3),
        ("volume", "attenuationColor", "attenuation_color", [1, 0.5, 0]),
        ("clearcoat", "clearcoatFactor", "clearcoat", 0.25),
        ("clearcoat", "clearcoatRoughnessFactor", "clearcoat_roughness", 0.25),
        ("sheen", "sheenColorFactor", "sheen_color", [1, 0.5, 0]),
        ("sheen", "sheenRoughnessFactor", "sheen_roughness", 0.25),
        ("iridescence", "iridescenceFactor", "iridescence", 0.25),
        ("iridescence", "iridescenceIor", "iridescence_ior", 1.8),
        ("iridescence", "iridescenceThicknessMinimum", "iridescence_thinnest", 50),
        ("iridescence", "iridescenceThicknessMaximum", "iridescence_thickness", 900),
    ],
)
def test_factors_of_extensions(extension, key, field, value):
    model = Gltf()
    model.material(extensions={f"KHR_materials_{extension}": {key: value}})
    assert getattr(only(model.glb()).material, field) == (vd.linear(*value) if isinstance(value, list) else value)


def test_specular_glossiness():
    model = Gltf()
    legacy = {"specularFactor": [1, 0.5, 0], "glossinessFactor": 0.75, "specularGlossinessTexture": model.texture()}
    model.material(extensions={"KHR_materials_pbrSpecularGlossiness": legacy | {"diffuseFactor": [0, 0, 1, 1]}})
    material = only(model.glb()).material
    assert (material.ior, material.metallic, material.roughness) == (0, 0, 0.25)
    assert (material.color, material.specular_color) == (vd.linear(0, 0, 1), vd.linear(1, 0.5, 0))
    assert (material.glossiness_texture.channel, material.specular_color_texture.channel) == ("a", None)


def test_tangents_are_kept_only_with_normals():
    model = Gltf()
    model.attributes["TANGENT"] = model.accessor([[1, 0, 0, -1]] * 4)
    assert only(model.glb()).tangents is None
    model.attributes["NORMAL"] = model.accessor([[0, 0, 1]] * 4)
    assert only(model.glb()).tangents.tolist() == [[1, 0, 0, -1]] * 4


@pytest.mark.parametrize(
    "uri",
    ["a%20b%25.png", "a b%.png", "C:\\art\\A B%.PNG", "data:image/png;base64," + base64.b64encode(png()).decode()],
)
def test_image_uris(tmp_path, uri):
    model = Gltf()
    model.material(pbrMetallicRoughness={"baseColorTexture": model.texture({"uri": uri})})
    (tmp_path / "a b%.png").write_bytes(png())
    assert only(model.glb(), root=tmp_path).material.texture.image == png()


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot find"), (b"", "left out"), (LFS_POINTER, "Git LFS")])
def test_a_missing_or_damaged_image_gives_a_warning(tmp_path, content, cause):
    model = Gltf()
    model.material(pbrMetallicRoughness={"baseColorTexture": model.texture({"uri": "wood.png"})})
    if content is not None:
        (tmp_path / "wood.png").write_bytes(content)
    scene, message = load_with_warning(model.glb(), root=tmp_path)
    assert "'wood.png'" in message
    assert cause in message
    assert geometries(scene)[0].material.texture is None
