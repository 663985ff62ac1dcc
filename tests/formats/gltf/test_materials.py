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
    assert mesh.material.emissive_texture is not None
    # A quarter turn counter-clockwise takes right to up, which is toward smaller V.
    assert_allclose(mesh.uv, [[10, 20], [10, 18], [13, 20], [13, 18]], atol=1e-5)


def test_an_emissive_texture_with_other_coordinates_is_reported():
    model = Gltf()
    base, glow = model.texture(), model.texture() | {"texCoord": 1}
    model.material(pbrMetallicRoughness={"baseColorTexture": base}, emissiveFactor=[1, 1, 1], emissiveTexture=glow)
    model.attributes["TEXCOORD_1"] = model.accessor(SQUARE_UV / 2)
    scene, message = load_with_warning(model.glb())
    [mesh] = geometries(scene)
    assert "emissive textures" in message
    assert_array_equal(mesh.uv, SQUARE_UV)
    assert not any(mesh.material.emissive[:3])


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
