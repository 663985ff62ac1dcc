"""Brute force in float64, and ways to send the same rays down either path of the traversal."""

import numpy as np
import pytest

import veduta as vd
from tests.rigs import unit

SCALES = [1e-8, 1e-4, 1.0, 1e4, 1e8]
FAR_AWAY = np.array([148376.0, 1234.0, -223423.0])  # where Embree tests its watertightness
each_path = pytest.mark.parametrize("path", ["packets", "singles"])
each_engine = pytest.mark.parametrize("engine", ["raster", "ray"])


def ask(question, path, scene, origins, directions):
    """`cast` or `occluded` for rays in neighbourly runs of 16. Alone among 15 null rays, a ray cannot form a packet."""
    origins, directions = (each.reshape(-1, 3) for each in np.broadcast_arrays(origins, directions))
    step = 16 if path == "singles" else 1
    spaced = np.zeros((len(directions) * step, 3), directions.dtype)
    spaced[::step] = directions
    found = question(scene, np.repeat(origins, step, axis=0), spaced)
    if question is vd.occluded:
        return found[::step]
    return type(found)(**{name: rows if name == "nodes" else rows[::step] for name, rows in vars(found).items()})


def bundles(random, count, spread=0.03):
    """Runs of sixteen rays that keep together, from round the origin toward it."""
    origins, targets = random.normal(size=(count, 1, 3)) * 1.5, random.normal(size=(count, 1, 3)) * 0.4
    directions = unit(targets - origins) + random.normal(size=(count, 16, 3)) * spread
    return (origins + random.normal(size=(count, 16, 3)) * 0.01).reshape(-1, 3), directions.reshape(-1, 3)


def lumpy_ball(random, segments=24, lumps=0.1):
    """A closed mesh that every ray from near its centre must meet."""
    ball = vd.sphere(segments=segments)
    vertices, merged = np.unique(np.round(ball.vertices, 9) + 0.0, axis=0, return_inverse=True)
    return vertices * random.uniform(1 - lumps, 1 + lumps, (len(vertices), 1)), merged.ravel()[ball.faces]


def as_mesh(shape):
    return vd.Mesh(shape.vertices, shape.faces, normals=shape.normals, uv=shape.uv)


def world_triangles(scene):
    """The corners of every triangle, with its instance's id and its row."""
    nodes = [node for node in scene.walk() if isinstance(node.thing, vd.Mesh)]
    corners = [vd.transform.apply(node.world_from_local, node.thing.vertices)[node.thing.faces] for node in nodes]
    ids = np.repeat(np.arange(1, len(nodes) + 1), [len(each) for each in corners])
    return np.concatenate(corners), ids, np.concatenate([np.arange(len(each)) for each in corners])


def crossings(corners, origins, directions):
    """Where each ray meets each triangle's plane: the distance, and the three weights."""
    middle = corners.mean(axis=(0, 1))
    (a, b, c), origins, directions = (corners - middle).swapaxes(0, 1), origins - middle, unit(directions)
    moments, normals = np.cross(origins, directions), np.cross(b - a, c - a)
    with np.errstate(divide="ignore", invalid="ignore"):
        facing = directions @ normals.T
        sides = [directions @ np.cross(p, q).T + moments @ (q - p).T for p, q in ((b, c), (c, a), (a, b))]
        return ((normals * a).sum(axis=1) - origins @ normals.T) / facing, np.array(sides) / facing


def check_against_brute_force(path, scene, origins, directions, size=1.0, margin=2e-3):
    """Each hit must be real, and none that is clearly inside a triangle may come before it."""
    corners, ids, faces = world_triangles(scene)
    hits = ask(vd.cast, path, scene, origins, directions)
    np.testing.assert_array_equal(ask(vd.occluded, path, scene, origins, directions), hits.hit)
    origins, directions, slack = origins.astype(float), unit(directions.astype(float)), 2e-4 * size
    distances, weights = crossings(corners, origins, directions)
    surely = np.where((weights.min(axis=0) > margin) & (distances > slack), distances, np.inf).min(axis=1)
    assert (hits.distance <= surely + slack).all()
    assert np.isfinite(surely).mean() > 0.05

    rays = np.flatnonzero(hits.hit)
    rows = np.searchsorted(ids, hits.object_id[rays]) + hits.face_id[rays]
    np.testing.assert_array_equal(faces[rows], hits.face_id[rays])
    assert (weights[:, rays, rows] > -margin).all()
    np.testing.assert_allclose(hits.distance[rays], distances[rays, rows], rtol=0, atol=slack)
    ends = origins[rays] + directions[rays] * distances[rays, rows, None]
    np.testing.assert_allclose(hits.position[rays], ends, rtol=0, atol=slack)
    np.testing.assert_allclose(hits.barycentric[rays], weights[:, rays, rows].T, atol=margin)
    a, b, c = corners[rows].swapaxes(0, 1)
    normals = unit(np.cross(b - a, c - a))
    normals *= -np.sign((normals * directions[rays]).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(hits.normal[rays], normals, atol=margin)


def radiance(scene, camera, size=(32, 32), **options):
    return vd.render(scene, camera, size=size, outputs="radiance", **{"samples": 1, **options}).radiance


def from_above(height, middle=(0, 0, 0), altitude=0.01):
    """Looks down on a floor from below whatever shades it. X is to the right and Z is down."""
    return vd.Camera.orthographic(np.add(middle, (0, altitude, 0)), middle, (0, 0, -1), height=height, near=0)
