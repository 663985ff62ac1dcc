import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import veduta as vd
from tests.formats.samples import LFS_POINTER, OBJ_MAPPED, geometries, load_with_warning, only, png


@pytest.fixture
def model(tmp_path):
    def write(statements, name=b"paint", body=OBJ_MAPPED):
        (tmp_path / "Wood grain é.png").write_bytes(png())
        (tmp_path / "mask.png").write_bytes(png("white"))
        (tmp_path / "my paints.mtl").write_bytes(b"\xef\xbb\xbfnewmtl %b\r\n%b\r\n" % (name, statements))
        (tmp_path / "model.obj").write_bytes(b"mtllib .\\My Paints.MTL\nusemtl %b\n%b" % (name, body))
        return tmp_path / "model.obj"

    return write


@pytest.mark.parametrize("name", [b"paint", b"Material #25", b"caf\xe9"])
def test_colours(model, name):
    material = only(model(b"Kd 1 0,5 0 # orange\nks .25\n\tNs 100\nKe 17 12 4", name)).material
    assert isinstance(material, vd.Phong)
    assert (material.color[:3], material.specular[:3], material.shininess) == ((1, 0.5, 0), (0.25,) * 3, 100)
    assert_allclose(material.emissive, vd.linear(17, 12, 4))


@pytest.mark.parametrize(
    ("statements", "kind"),
    [(b"illum 0", vd.Unlit), (b"illum 1\nKs 1", vd.Lambert), (b"Ks 1\nNs 0", vd.Lambert), (b"Pr 0.2", vd.PBR)],
)
def test_kinds_of_material(model, statements, kind):
    assert type(only(model(statements)).material) is kind


@pytest.mark.parametrize(
    ("statements", "opacity"), [(b"d 0.25", 0.25), (b"Tr 0.25", 0.75), (b"d 0.5\nTr 0", 0.5), (b"Tr 1", 1)]
)
def test_opacity(model, statements, opacity):
    assert only(model(statements)).material.opacity == opacity


@pytest.mark.parametrize(
    "reference",
    [
        "Wood grain é.png".encode(),
        '"wood GRAIN É.PNG"'.encode(),
        "C:\\Users\\me\\Wood grain é.png".encode("latin-1"),
        "-blendu off -mm 0 1 -o 0 -bm 1 Wood grain é.png".encode(),
    ],
)
def test_texture_names(model, reference):
    material = only(model(b"Kd 0 0 0\nmap_Kd " + reference)).material
    assert material.texture.image == png()
    assert material.color[:3] == (1, 1, 1)


def test_map_options(model):
    mesh = only(model(b"map_Kd -s 2 3 1 -o 0.5 0.25 -clamp on mask.png"))
    assert mesh.material.texture.wrap == ("clamp", "clamp")
    matrix = np.reshape(mesh.material.texture.uv_matrix, (2, 3))
    assert_allclose(mesh.uv[[0, 2]] @ matrix[:, :2].T + matrix[:, 2], [[0.5, 0.75], [2.5, -2.25]])


def test_physical_keys(model):
    material = only(model(b"Pr 0.2\nPm 0\nmap_Pm -imfchan b mask.png\nPs 0.4\nPc 0.5\nPcr 0.6\nNi 1.3")).material
    assert (material.roughness, material.metallic, material.metallic_texture.channel) == (0.2, 1, "b")
    assert (material.sheen_color[0], material.clearcoat, material.clearcoat_roughness) == (0.4, 0.5, 0.6)
    assert material.ior == 1.3
    assert only(model(b"map_Pr mask.png")).material.roughness == 1


@pytest.mark.parametrize("statement", [b"norm -bm 2 n.png", b"map_Bump -bm 2 n.png", b"bump n.png -bm 2"])
def test_a_normal_map_is_kept_as_it_is(model, tmp_path, statement):
    (tmp_path / "n.png").write_bytes(image := png((130, 120, 250)))
    material = only(model(statement)).material
    assert (material.normal_texture.image, material.normal_scale) == (image, 2)


@pytest.mark.parametrize(("turns", "normal"), [(0, (-1, 0, 1)), (1, (0, -1, 1))])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_height_map_leans_normals_downhill(model, tmp_path, turns, normal, dtype):
    ramp = np.tile(np.clip((np.arange(500) - 250) / 5, 0, 1), (500, 1))  # rises by a hundredth of the width, at 45°
    Image.fromarray((np.rot90(ramp, turns) * np.iinfo(dtype).max).astype(dtype)).save(tmp_path / "h.png")
    pixels = only(model(b"bump h.png")).material.normal_texture.image / 127.5 - 1
    assert_allclose(pixels[247, 252], np.divide(normal, 2**0.5), atol=0.01)
    assert_allclose(pixels[100, 100], (0, 0, 1), atol=0.01)


def test_a_damaged_bump_map_is_left_out(model, tmp_path):
    (tmp_path / "h.png").write_bytes(png(size=(300, 300))[:200])
    assert "'h.png' is left out" in load_with_warning(model(b"bump h.png"))[1]


def test_opacity_maps(model):
    assert only(model(b"map_d mask.png")).material.opacity_texture is not None
    assert only(model(b"map_Kd mask.png\nmap_d mask.png")).material.opacity_texture is None


def test_a_face_without_coordinates_ignores_the_texture(model):
    mapped, bare = geometries(vd.load(model(b"map_Kd mask.png", body=OBJ_MAPPED + b"f 1 2 3\n")))
    assert mapped.material.texture is not None
    assert bare.material.texture is None


def test_all_losses_share_one_warning(model):
    path = model(b"Kd 1 x\nmap_Kd gone.png\nmap_d lost.png", body=OBJ_MAPPED + b"usemtl rust\nf 1 2 3\n")
    _, message = load_with_warning(path)
    assert all(part in message for part in ("'gone.png', 'lost.png'", "my paints.mtl, line 2", "'rust'"))


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot find"), (LFS_POINTER, "Git LFS"), (b"", "empty")])
def test_a_missing_or_damaged_library(model, content, cause):
    path = model(b"")
    library = path.with_name("my paints.mtl")
    library.unlink() if content is None else library.write_bytes(content)
    scene, message = load_with_warning(path)
    assert "My Paints.MTL" in message
    assert cause in message
    assert len(geometries(scene)) == 1
