from math import pi

import pytest
from numpy.testing import assert_allclose

import veduta as vd
from tests.formats.documents import ARM, dae, joint, link, robot
from tests.formats.samples import OBJ_MAPPED, binary_stl, geometries, load_with_warning, png, refusal

BLUE = '<material name="blue"><color rgba="0 0 1 1"/></material>'


@pytest.fixture
def package(tmp_path):
    def write(data, **files):
        for name, content in {"urdf/r.urdf": data, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return tmp_path / "urdf/r.urdf"

    return write


@pytest.mark.parametrize(
    ("shape", "high"),
    [
        ('<box size="2 4 6"/>', (1, 2, 3)),
        ('<cylinder radius="1" length="6"/>', (1, 1, 3)),
        ('<sphere radius="2"/>', (2, 2, 2)),
        ('<capsule radius="1" length="6"/>', (1, 1, 4)),
    ],
)
def test_shapes(shape, high):
    scene = vd.load(robot(link("a", shape)))
    assert_allclose(scene.bounds[1], high)
    assert scene.up == "+z"


def test_roll_comes_before_yaw():
    scene = vd.load(robot(link("a", '<box size="2 4 6"/>', f'<origin xyz="0 0 10" rpy="{pi / 2} 0 {pi / 2}"/>')))
    assert_allclose(scene.bounds[1], (3, 1, 12))


def test_named_materials():
    material = vd.load(ARM).flatten().layout.materials[0]
    assert (material.name, material.color[:3], material.opacity) == ("red", (1, 0, 0), 0.5)


@pytest.mark.parametrize(
    "name", ["package://bot/meshes/x/a b.STL", "file:///home/me/meshes/x/a%20b.stl", "../meshes/x/a b.stl"]
)
def test_a_mesh_is_found_scaled_painted_and_shared(package, name):
    shape = f'<mesh filename="{name}" scale="2 -3 1"/>'
    data = robot(link("a", shape, BLUE), link("b", shape), joint("j", "fixed", "a", "b"))
    scene = vd.load(package(data, **{"meshes/x/a b.stl": binary_stl(b"COLOR=\x80\x80\x80\xff")}))
    assert_allclose(scene.bounds, [[0, -3, 0], [2, 0, 0]])
    assert [material.name for material in scene.flatten().layout.materials] == ["blue", "default"]
    [mesh] = set(geometries(scene))
    assert mesh.face_colors is None


def test_a_collada_mesh_brings_its_unit_and_material(package):
    scene = vd.load(package(robot(link("a", '<mesh filename="a.dae"/>', BLUE)), **{"meshes/a.dae": dae()}))
    assert_allclose(scene.bounds[1], (0.01, 0.01, 0))
    assert scene.flatten().layout.materials[0].name == "paint"


@pytest.mark.parametrize(("statement", "winner"), [(b"Kd 0.8", "blue"), (b"Kd 1 0 0", "m"), (b"map_Kd a.png", "m")])
def test_only_an_exporters_grey_gives_way(package, statement, winner):
    files = {"a.obj": b"mtllib a.mtl\nusemtl m\n" + OBJ_MAPPED, "a.mtl": b"newmtl m\n" + statement, "a.png": png()}
    data = robot(link("a", '<mesh filename="package://bot/meshes/x/a.obj"/>', BLUE))
    scene = vd.load(package(data, **{f"meshes/x/{name}": content for name, content in files.items()}))
    assert scene.flatten().layout.materials[0].name == winner


def test_meshes_share_one_warning(package):
    data = robot(*(link(name, f'<mesh filename="{name}.obj"/>') for name in "ab"))
    files = {f"urdf/{name}.obj": f"mtllib {name}.mtl\n".encode() + OBJ_MAPPED for name in "ab"}
    assert "'a.mtl', 'b.mtl'" in load_with_warning(package(data, **files))[1]


def test_a_mesh_elsewhere_needs_root(package, tmp_path):
    path = package(robot(link("a", '<mesh filename="package://other/a.stl"/>')), **{"other/a.stl": binary_stl()})
    assert "root=" in refusal(path)
    assert len(geometries(vd.load(path, root=tmp_path))) == 1


def test_a_damaged_mesh_is_named(package):
    data = robot(link("a", '<mesh filename="a.stl"/>'))
    assert "a.stl, byte 150" in refusal(package(data, **{"urdf/a.stl": binary_stl()[:150]}))
    assert "cannot be the mesh" in refusal(package(data.replace(b"a.stl", b"r.urdf")))


def test_kinds_of_joint():
    limit = '<limit lower="0" upper="0"/>'
    scene = vd.load(
        robot(
            *map(link, "abcde"),
            joint("wheel", "continuous", "a", "b", '<limit lower="-1" upper="1"/>'),
            joint("unlimited", "revolute", "a", "c", limit),
            joint("second", "continuous", "a", "d", '<mimic joint="wheel" multiplier="2" offset="0.5"/>'),
            joint("third", "prismatic", "a", "e", '<mimic joint="second" multiplier="3" offset="1"/>'),
        )
    )
    scene.set_joints(radians=[7, -7])
    assert [each.value for each in scene.joints.values()] == [7, -7]
    assert_allclose(scene.find("e").position, (3 * (2 * 7 + 0.5) + 1, 0, 0))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([joint("j", "fixed", "a", "c")], "line 5: in <joint>, there is no link named 'c'"),
        ([joint("j", "fixed", "a", "b"), joint("k", "fixed", "b", "a")], "cycle"),
        ([joint("j", "hinge", "a", "b")], "'hinge'"),
        ([joint("j", "revolute", "a", "b", '<mimic joint="j"/>')], "cycle"),
        ([link("c", '<sphere radius="-1"/>')], "line 5: in <sphere>, radius"),
        ([link("a")], "used twice"),
        (['<xacro:include filename="x"/>'], "xacro IN"),
    ],
)
def test_faults(parts, cause):
    assert cause in refusal(robot(link("a"), link("b"), *parts))


def test_the_ur5_reaches_as_its_data_sheet_says(assets):
    scene = vd.load(assets / "other/urdf/ur5/ur5.urdf")
    scene.set_joints(degrees={"shoulder_lift_joint": -90, "wrist_1_joint": -90})
    assert_allclose(scene.find("ee_link").world_from_local[:3, 3], (0, 0.19145, 1.001059), atol=1e-6)
