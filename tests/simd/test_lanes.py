from typing import Annotated, NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    Double4,
    Float,
    Float4,
    Int,
    Vec3,
    bits,
    count_bits,
    each_bit,
    lane_index,
    largest,
    mask_of,
    rounded_product,
    smallest,
    where,
)
from veduta.simd.memory import (
    Array,
    Int32,
    Uniform3,
    gather,
    gather_square,
    lane,
    load,
    local,
    prefetch,
    store,
    store_square,
)
from veduta.simd.records import Record
from veduta.simd.series import atan2, exp2, log2, power, sincos
from veduta.simd.vectors import clamp, cross, dot, dot4, normalize

moderate = st.floats(-100, 100, width=32)


@kernel
def algebra(given: Array[Vec3], results: Array[Vec3]) -> None:
    a, b = given[0], given[1]
    results[0] = cross(a, b)
    results[1] = Vec3(dot(a, b), clamp(a.x, -1.0, 1.0), abs(b.y))
    results[2] = where(a.x < b.x, 2 * a - b / 4.0, -normalize(b + 200.0))


@given(arrays(np.float32, (2, 3, 16), elements=moderate))
def test_vector_algebra_equals_numpy(values):
    results = np.empty((3, 3, 16), np.float32)
    algebra.run(values, results)
    a, b = values.astype(float)
    assert results[0] == pytest.approx(np.cross(a, b, axis=0), abs=2e-3)
    assert results[1] == pytest.approx(np.array([(a * b).sum(0), a[0].clip(-1, 1), abs(b[1])]), abs=4e-3)
    unit = (b + 200) / np.linalg.norm(b + 200, axis=0)
    assert results[2] == pytest.approx(np.where(a[0] < b[0], 2 * a - b / 4, -unit), abs=1e-4)


@kernel
def series(x: Array[Float], results: Array[Float]) -> None:
    for i in range(len(x)):
        sine, cosine = sincos(x[i])
        results[6 * i] = log2(abs(x[i]))
        results[6 * i + 1] = exp2(x[i])
        results[6 * i + 2] = power(abs(x[i]), 2.4)
        results[6 * i + 3] = sine
        results[6 * i + 4] = cosine
        results[6 * i + 5] = atan2(sine, cosine)


def test_series_are_good_to_a_few_millionths():
    x = np.random.default_rng(1).uniform(-3, 3, (200, 16)).astype(np.float32)
    results = np.empty((200, 6, 16), np.float32)
    series.run(x, results)
    x, angle = x.astype(float), 2 * np.pi * x.astype(float)
    exact = [np.log2(abs(x)), 2**x, abs(x) ** 2.4, np.sin(angle), np.cos(angle), np.angle(np.exp(1j * angle))]
    np.testing.assert_allclose(results, np.stack(exact, 1), rtol=4e-6, atol=2e-6)


@kernel
def special_values(x: Array[Float]) -> None:
    x[2] = rounded_product(x[0], x[1]) - rounded_product(x[1], x[2])
    x[3] = clamp(x[3], 1.0, 2.0)


def test_rounded_products_cancel_and_clamp_removes_nan():
    x = np.random.default_rng(2).random((4, 16), np.float32)
    x[2], x[3] = x[0], np.nan
    special_values.run(x)
    assert x[2:].tolist() == [[0] * 16, [1] * 16]


@kernel
def transfers(numbers: Array[Int32], fours: Array[Float4], index: Array[Int], out: Array[Int32]) -> None:
    prefetch(numbers, index[0] * 100_000_007)  # far outside, which does no harm
    prefetch(fours, -1)
    store(out, 0, gather(numbers, index[0]))
    a, b, c, d = gather_square(numbers, index[0], 10)
    x, y, z, w = gather(fours, index[0])
    store(out, 16, a + 1000 * b)
    store(out, 32, c + 1000 * d)
    store(out, 48, Int(x + 1000.0 * y))
    store(out, 64, Int(z + 1000.0 * w))
    store_square(out, 80, 8, load(numbers, 3))


@given(arrays(np.int32, 16, elements=st.integers(0, 88)))
def test_gathers_and_stores_reach_the_right_items(index):
    numbers = np.random.default_rng(3).permutation(100).astype(np.int32)
    fours, out = np.arange(400, dtype=np.float32).reshape(100, 4), np.zeros((7, 16), np.int32)
    transfers.run(numbers, fours, index, out)
    pairs = [numbers[index + start] + 1000 * numbers[index + start + 1] for start in (0, 10)]
    assert np.array_equal(out[:5], [numbers[index], *pairs, *(fours[index].reshape(16, 2, 2) @ [1, 1000]).T])
    assert np.array_equal(out[5:].reshape(4, 8)[:, :4].ravel(), numbers[3:19])


@kernel
def sum_of_set_places(word: int) -> int:
    total = 0
    for place in each_bit(bits(mask_of(word) & (lane_index() != 3))):
        total += place
    return 100 * total + count_bits(word)


@given(st.integers(0, 0xFFFF))
def test_masks_and_bits_are_the_same_thing(word):
    places = [place for place in range(16) if word >> place & 1]
    assert sum_of_set_places.run(word) == 100 * sum(set(places) - {3}) + len(places)


class Particles(Record):
    position: Vec3
    mass: Float


class Forces(Record):
    enabled: bool
    wind: Uniform3
    planes: Annotated[Array[Double4], 2]
    particles: Array[Particles]


class Extent(NamedTuple):
    low: float
    high: float


@inline
def extent(x):
    return Extent(smallest(x), largest(x))


@kernel
def blow(forces: Forces) -> None:
    moved, particles = local(Particles), forces.particles[1]
    moved.position = particles.position + forces.wind
    span = extent(moved.position.x)
    if forces.enabled:
        particles.position = moved.position
        lane(particles, 2).mass = span.high - span.low
        lane(particles, 3).mass = lane(moved, 5).position.z
        lane(particles, 4).mass = dot4(forces.planes[0], forces.planes[1])


def test_python_and_kernels_agree_on_where_fields_are():
    particles = Particles.table(2)
    particles["position"][1] = np.arange(48).reshape(3, 16)
    planes = np.array([[1e20, 1, 0, 0], [1e-20, 2, 0, 0]])
    blow.run(Forces(enabled=True, wind=(1, 2, 3), planes=planes, particles=particles))
    assert particles["position"][1, :, 0].tolist() == [1, 18, 35]
    assert particles["mass"][1, :6].tolist() == [0, 0, 15, 40, 3, 0]


@pytest.mark.parametrize("wrong", [np.zeros((4, 16)), np.zeros((4, 32), "f4")[:, ::2], np.zeros(20, "f4")])
def test_a_call_refuses_an_array_of_the_wrong_kind(wrong):
    with pytest.raises(TypeError, match="contiguous array"):
        special_values.run(wrong)


def test_a_call_refuses_the_wrong_record():
    with pytest.raises(TypeError, match="needs a Forces"):
        blow.run(Particles())


class Extremes(Record):
    one: float
    three: Uniform3


def test_a_field_that_is_too_large_for_single_precision_becomes_infinite():
    [row] = Extremes.table_of([Extremes(one=-1e39, three=(1e300, 2, 3))])
    assert row["one"] == -np.inf and row["three"].tolist() == [np.inf, 2, 3]
