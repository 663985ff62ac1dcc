import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.documents import DAE_INPUTS, DAE_INSTANCE, dae
from tests.formats.samples import corners, geometries, load_with_warning, only, png, refusal, signed_areas

TEXTURED = '<lambert><diffuse><texture texture="{}" texcoord="uv"/></diffuse></lambert>'


@pytest.mark.parametrize(
    ("kind", "lists", "area"),
    [
        ("triangles", "<p>0 1 2 0 2 3</p>", 1),
        ("polylist", "<vcount>5</vcount><p>0 1 2 3 4</p>", 0.875),
        ("polygons", "<p>0 1 2</p><p>0 2 3</p>", 1),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph><p>0 1 2</p>", 1.25),
        ("tristrips", "<p>0 1 3 2</p>", 1),
        ("trifans", "<p>0 1 2 3</p>", 1),
    ],
)
def test_kinds_of_face(kind, lists, area):
    areas = signed_areas(only(dae(f"<{kind}>{DAE_INPUTS}{lists}</{kind}>")))
    assert areas.sum() == area
    assert areas.min() >= 0


def test_line_strips():
    lines = only(dae(f"<linestrips>{DAE_INPUTS}<p>0 1 2</p><p>3 0</p></linestrips>"))
    assert lines.segments.tolist() == [[0, 1], [1, 2], [3, 0]]


def test_transforms_apply_from_last_to_first_and_units_stay():
    steps = "<translate>5 0 0</translate><rotate>0 0 1 90</rotate><scale>2 3 1</scale>"
    scene = vd.load(dae(nodes=f"<node>{steps}{DAE_INSTANCE}</node>"))
    assert_allclose(scene.bounds, [[2, 0, 0], [5, 2, 0]], atol=1e-12)
    assert scene.up == "+z"


def test_a_node_can_be_instanced_before_it_is_defined():
    first = '<node><translate>0 0 1</translate><instance_node url="#n"/></node>'
    scene = vd.load(dae(nodes=f'{first}<node><node id="n">{DAE_INSTANCE}</node></node>'))
    assert len(set(geometries(scene))) == 1
    assert_array_equal(scene.bounds, [[0, 0, 0], [1, 1, 1]])


def test_a_camera():
    lens = "<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio></perspective>"
    more = f'<library_cameras><camera id="c"><optics><technique_common>{lens}</technique_common></optics></camera>'
    nodes = f'<node>{DAE_INSTANCE}</node><node><lookat>0 0 2 0 0 0 0 1 0</lookat><instance_camera url="#c"/></node>'
    [camera] = vd.load(dae(nodes=nodes, more=more + "</library_cameras>")).cameras
    expected = vd.Camera.look_at((0, 0, 2), (0, 0, 0), (0, 1, 0), fov=np.degrees(2 * np.arctan(0.5)))
    assert_allclose(camera.project([(1, 1, 0)], (20, 10)), expected.project([(1, 1, 0)], (20, 10)))


def test_a_skin_is_drawn_as_it_was_bound():
    skin = '<skin source="#g"><bind_shape_matrix>1 0 0 7 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix></skin>'
    more = f'<library_controllers><controller id="c">{skin}</controller></library_controllers>'
    scene, message = load_with_warning(dae(nodes='<node><instance_controller url="#c"/></node>', more=more))
    assert scene.bounds[0, 0] == 7
    assert "skins" in message


@pytest.mark.parametrize("link", ["sampler", "image"])
def test_textures(tmp_path, link):
    (tmp_path / "a b.png").write_bytes(png())
    mesh = only(dae(shading=TEXTURED.format(link)), root=tmp_path)
    assert mesh.material.texture.image == png()
    assert mesh.material.texture.wrap[0] == ("clamp" if link == "sampler" else "repeat")
    assert_array_equal(mesh.uv[mesh.faces[0]], [[0, 1], [1, 0.75], [1, 0.75]])


def test_a_normal_map(tmp_path):
    (tmp_path / "a b.png").write_bytes(image := png((128, 128, 255)))
    shading = '<lambert/><extra><technique><bump><texture texture="sampler"/></bump></technique></extra>'
    assert only(dae(shading=shading), root=tmp_path).material.normal_texture.image == image


def test_a_texture_outside_the_permitted_places_is_not_read(tmp_path):
    (tmp_path / "private.png").write_bytes(png())
    (tmp_path / "model").mkdir()
    data = dae(shading=TEXTURED.format("image")).replace(b"/C:/My%20maps/a%20b.png", bytes(tmp_path / "private.png"))
    assert "root=" in load_with_warning(data, root=tmp_path / "model")[1]


@pytest.mark.parametrize(
    ("data", "culprit"),
    [
        (dae(shading=TEXTURED.format("sampler")), "a b.png"),
        (dae(shading=TEXTURED.format("nothing")), "'nothing'"),
        (dae().replace(b'target="#paint"', b'target="#gone"'), "#gone"),
    ],
)
def test_the_mesh_outlives_its_material(data, culprit):
    scene, message = load_with_warning(data)
    assert culprit in message
    assert len(geometries(scene)) == 1


@pytest.mark.parametrize(
    ("mode", "color", "factor", "opacity"),
    [("A_ONE", "0 0 0 0.5", 0.5, 0.25), ("RGB_ZERO", "0.25 0.25 0.25 1", 1, 0.75), ("A_ONE", "1 1 1 1", 0, 1)],
)
def test_transparency(mode, color, factor, opacity):
    shading = f"""<phong><transparent opaque="{mode}"><color>{color}</color></transparent>
    <transparency><float>{factor}</float></transparency></phong>"""
    assert only(dae(shading=shading)).material.opacity == pytest.approx(opacity)


def test_utf_16_and_blank_lines_before_the_declaration():
    for data in (dae().decode().replace("utf-8", "utf-16").encode("utf-16"), b"\n\n" + dae()):
        assert len(only(data).faces) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"3 0</p>", b"8 0</p>", "line 18: in <polylist>, POSITION number 8"),
        (b'count="32"', b'count="9999999999"', "9,999,999,999 numbers are declared"),
        (b'url="#g"', b'url="other.dae#g"', "other files are not followed"),
        (b'<node name="square">', b'<node id="n"><instance_node url="#n"/>', "contains itself"),
    ],
)
def test_faults(old, new, cause):
    assert cause in refusal(dae().replace(old, new))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "name", ["Cinema4D.dae", "blue_cube.dae", "teapot_instancenodes.DAE", "../urdf/ur5/visual/base.dae"]
)
def test_public_models_agree_with_pycollada(assets, name):
    from collada import Collada

    path = assets / "other" / "dae" / name
    parts = [part for shape in Collada(str(path)).scene.objects("geometry") for part in shape.primitives()]
    theirs = np.concatenate([part.vertex[part.vertex_index] for part in parts])
    nodes = vd.load(path).flatten().layout.nodes
    ours = [vd.transform.apply(node.world_from_local, corners(node.thing).reshape(-1, 3)) for node in nodes]
    assert_allclose(np.concatenate(ours), theirs.reshape(-1, 3), atol=1e-4)
