"""Chi-square tests: each sampler's directions come as often as the density that it states."""

import numpy as np
import pytest
from scipy.stats import chi2

import veduta as vd
from veduta.packing.materials import Finish, pack_material
from veduta.packing.skies import Sky, pack_sky
from veduta.packing.texels import Atlas
from veduta.shading.albedos import albedo_table
from veduta.shading.hits import Surface
from veduta.shading.lobes import Lobes, find_lobes
from veduta.shading.sampling import in_cone, in_triangle
from veduta.shading.scattering import Scattered, Scatterer, respond, scatter, weigh_lobes
from veduta.shading.skies import sky_density, toward_bright_sky
from veduta.shading.sobol import sobol_pair
from veduta.shading.surfaces import set_values
from veduta.simd.kernels import kernel
from veduta.simd.lanes import Float, Int, Vec3, lane_index, sqrt
from veduta.simd.memory import Array, local
from veduta.simd.records import Record

COUNT, ROWS, COLUMNS, FINE = 1 << 18, 16, 31, 24
SIGNIFICANCE = 0.01 / 40  # shared among the tests


class Trial(Record):
    numbers: Vec3
    direction: Vec3
    weight: Vec3
    density: Float
    value: Vec3
    stated: Float


@kernel
def try_lobes(table: Atlas, finish: Finish, cosine: float, trials: Array[Trial], is_given: int) -> None:
    surface, lobes, scatterer, onward = local(Surface), local(Lobes), local(Scatterer), local(Scattered)
    surface.normal, surface.albedo, surface.normal_spread = Vec3(0.0, 0.0, 1.0), finish.color, Float(0.0)
    set_values(finish, surface)
    lobes.to_eye = Vec3(Float(sqrt(1.0 - cosine * cosine)), 0.0, cosine)
    find_lobes(table, finish, surface, lobes)
    scatterer.lobes, scatterer.has_gloss, scatterer.has_glass = lobes, finish.has_gloss, False
    weigh_lobes(scatterer)
    for index in range(len(trials)):
        trial = trials[index]
        if not is_given:
            scatter(scatterer, trial.numbers.x, trial.numbers.y, trial.numbers.z, onward)
            trial.direction, trial.weight, trial.density = onward.direction, onward.weight, onward.density
        matte, gloss, trial.stated = respond(scatterer, trial.direction)
        trial.value = matte + gloss


@kernel
def try_sky(sky: Sky, trials: Array[Trial], is_given: int) -> None:
    for index in range(len(trials)):
        trial = trials[index]
        if not is_given:
            trial.direction, trial.density = toward_bright_sky(sky, trial.numbers.x, trial.numbers.y)
        trial.stated = sky_density(sky, trial.direction)


@kernel
def try_shapes(trials: Array[Trial], drop: float) -> None:
    for index in range(len(trials)):
        trial = trials[index]
        trial.direction = in_cone(Vec3(0.0, 0.0, 1.0), Float(drop), trial.numbers.x, trial.numbers.y)
        b, c = in_triangle(trial.numbers.x, trial.numbers.y)
        trial.value = Vec3(b, c, 0.0)


@kernel
def try_sobol(trials: Array[Trial], key: int) -> None:
    for index in range(len(trials)):
        first, second = sobol_pair(lane_index() + 16 * index, Int(key))
        trials[index].value = Vec3(first, second, 0.0)


def trials_of(**columns):
    trials = Trial.table(len(next(iter(columns.values()))) // 16)
    for name, rows in columns.items():
        trials[name] = rows.reshape(-1, 16, 3).transpose(0, 2, 1)
    return trials


def random_trials():
    return trials_of(numbers=np.random.default_rng(5).random((COUNT, 3), np.float32))


def rows_of(field):
    return field.transpose(0, 2, 1).reshape(-1, 3).astype(float)


def assert_fits(found, expected):
    found, expected = found.ravel(), expected.ravel()
    small = expected < 5
    assert found[expected == 0].sum() <= 2
    found, expected = np.r_[found[~small], found[small].sum()], np.r_[expected[~small], expected[small].sum()]
    assert chi2.sf(((found - expected) ** 2 / np.maximum(expected, 5)).sum(), len(found) - 1) > SIGNIFICANCE


def check_sampler(run, scale):
    """`run(trials, is_given)` samples, or only states densities, which are `scale` times those over the sphere."""
    trials = random_trials()
    run(trials, False)
    directions = rows_of(trials["direction"])
    polar, turn = np.arccos(directions[:, 2].clip(-1, 1)), np.arctan2(directions[:, 1], directions[:, 0])
    found, _, _ = np.histogram2d(polar, turn, (ROWS, COLUMNS), [(0, np.pi), (-np.pi, np.pi)])

    steps = ((np.arange(count * FINE) + 0.5) / (count * FINE) for count in (ROWS, COLUMNS))
    polar, turn = np.meshgrid(next(steps) * np.pi, (next(steps) * 2 - 1) * np.pi, indexing="ij")
    grid = np.dstack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)])
    given = trials_of(direction=grid.reshape(-1, 3))
    run(given, True)
    chances = given["stated"].reshape(polar.shape) / scale * np.sin(polar) * 2 * np.pi**2 / polar.size
    assert chances.sum() == pytest.approx(1, abs=0.01)
    assert_fits(found, chances.reshape(ROWS, FINE, COLUMNS, FINE).sum(axis=(1, 3)) * COUNT)
    return trials


MATERIALS = {
    "matte": vd.PBR(specular=0),
    "metal": vd.PBR("gold", metallic=1, roughness=0.5),
    "rough metal": vd.PBR(metallic=1, roughness=1),
    "plastic": vd.PBR("red", roughness=0.45),
    "varnish": vd.PBR("navy", metallic=0.5, roughness=0.8, clearcoat=1, clearcoat_roughness=0.5),
    "cloth": vd.PBR("teal", roughness=0.9, sheen_color="white", sheen_roughness=0.5),
}


@pytest.mark.parametrize("cosine", [1.0, 0.7, 0.3])
@pytest.mark.parametrize("name", MATERIALS)
def test_a_material_is_sampled_as_it_says_and_never_gains_light(name, cosine):
    finish = pack_material(MATERIALS[name], True, True).record
    trials = check_sampler(lambda each, is_given: try_lobes.run(albedo_table(), finish, cosine, each, is_given), np.pi)
    weights, values = rows_of(trials["weight"]), rows_of(trials["value"])
    assert np.allclose(weights * trials["density"].reshape(-1, 1), values, rtol=1e-3, atol=1e-5)
    assert np.allclose(trials["density"], trials["stated"], rtol=1e-3, atol=1e-6)
    assert weights.mean(axis=0).max() < 1.01


@pytest.mark.parametrize("height", [1, 7, 16])
def test_the_sky_is_sampled_as_it_says(height):
    image = np.random.default_rng(height).random((height, 2 * height, 3)) ** 3 + 0.05
    sky = pack_sky(vd.Environment(image, rotation=25), "+z", True)
    trials = check_sampler(lambda each, is_given: try_sky.run(sky, each, is_given), 1)
    assert np.isclose(trials["density"], trials["stated"], rtol=0.01).mean() > 0.999  # rounding moves a few across


def test_cones_and_triangles_are_covered_evenly():
    trials = random_trials()
    try_shapes.run(trials, 0.3)
    x, y, z = rows_of(trials["direction"]).T
    assert np.allclose(x * x + y * y + z * z, 1, atol=1e-5)
    found, _, _ = np.histogram2d(z, np.arctan2(y, x), 20, [(0.7 - 1e-6, 1), (-np.pi, np.pi)])
    assert_fits(found, np.full(400, COUNT / 400))
    found, _, _ = np.histogram2d(*rows_of(trials["value"]).T[:2], 20, [(0, 1), (0, 1)])
    share = np.clip(19.5 - np.add.outer(np.arange(20), np.arange(20)), 0, 1)
    assert_fits(found, share * COUNT / 200)


def sobol_points(key, count=256):
    trials = Trial.table(count // 16)
    try_sobol.run(trials, key)
    return rows_of(trials["value"])[:, :2]


@pytest.mark.parametrize("key", [0, 1, 123456789])
@pytest.mark.parametrize("power", [1, 4, 8])
def test_sobol_pairs_put_one_point_in_every_box(key, power):
    points = sobol_points(key)[: 2**power]
    for across in range(power + 1):
        assert len(np.unique(np.floor(points * (2**across, 2 ** (power - across))), axis=0)) == 2**power


def test_sobol_pairs_with_other_keys_are_uniform_and_independent():
    points = np.array([sobol_points(key, 16)[3] for key in range(8192)])
    for first, second in ((points[:, 0], points[:, 1]), (points[:-1, 0], points[1:, 0])):
        found, _, _ = np.histogram2d(first, second, 12, [(0, 1), (0, 1)])
        assert_fits(found, np.full(144, len(first) / 144))
