import numpy as np
import pytest
import trimesh

import veduta as vd

SOLIDS = {
    "box": (vd.box((1, 2, 3)), 6, (1, 2, 3)),
    "sphere": (vd.sphere(2), 4 / 3 * np.pi * 8, (4, 4, 4)),
    "cylinder": (vd.cylinder(2, 3), np.pi * 12, (4, 3, 4)),
    "cone": (vd.cone(2, 3), np.pi * 4, (4, 3, 4)),
    "torus": (vd.torus(2, 0.5), np.pi**2, (5, 1, 5)),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_are_closed_centred_and_of_the_right_volume(name):
    mesh, volume, extents = SOLIDS[name]
    positions, index = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)  # seams must match exactly
    welded = trimesh.Trimesh(positions, index[mesh.faces], process=False)
    assert welded.is_watertight
    assert welded.volume == pytest.approx(volume, rel=0.01)
    assert mesh.bounds == pytest.approx(np.outer((-0.5, 0.5), extents))


@pytest.mark.parametrize("mesh", [*(solid[0] for solid in SOLIDS.values()), vd.plane((2, 3))], ids=[*SOLIDS, "plane"])
def test_normals_follow_the_faces_and_textures_are_not_mirrored(mesh):
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    outward = np.cross(b - a, c - a)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1)
    assert np.einsum("fk,fck->fc", outward, mesh.normals[mesh.faces]).min() > 0.98
    assert (mesh.uv.min(), mesh.uv.max()) == (0, 1)
    uv = mesh.uv[mesh.faces]
    assert np.linalg.det(uv[:, 1:] - uv[:, :1]).max() < 0  # V runs down, which reverses the winding


def test_the_middle_of_a_world_map_faces_front():
    ball = vd.sphere()
    assert ball.uv[ball.vertices[:, 2].argmax()].tolist() == [0.5, 0.5]
    assert ball.uv[ball.vertices[:, 1].argmax(), 1] == 0


def test_flat_shapes():
    assert vd.plane((2, 4)).bounds.tolist() == [[-1, 0, -2], [1, 0, 2]]
    assert vd.grid(4, 2).bounds.tolist() == [[-2, 0, -2], [2, 0, 2]]
    assert len(vd.grid(4, 2).segments) == 6
    axes = vd.axes(2)
    assert np.array_equal(axes.vertices[axes.segments[:, 1]], 2 * axes.colors[axes.segments[:, 1], :3])


@pytest.mark.parametrize(
    ("shape", "name", "value"),
    [
        (vd.box, "extents", (1, 2)),
        (vd.box, "extents", -1),
        (vd.plane, "extents", (1, 2, 3)),
        (vd.sphere, "radius", 0),
        (vd.sphere, "segments", 2),
        (vd.cone, "height", np.inf),
        (vd.torus, "segments", 10**9),
        (vd.grid, "divisions", 2.5),
    ],
)
def test_errors_name_the_argument(shape, name, value):
    with pytest.raises(vd.SceneError, match=f"^{name} must"):
        shape(**{name: value})
