import pytest

from veduta.viewer.quality import BEST, GOOD, Governor, after_moving, refined


def cost(quality, good_seconds):
    return good_seconds * quality.scale**2 * (1 if quality.samples == 4 else 0.5)


@pytest.mark.parametrize("good_seconds", [0.001, 0.03, 0.05, 0.2, 0.9])
def test_the_governor_settles_on_a_fluid_quality(good_seconds):
    governor, chosen = Governor(), []
    for _ in range(60):
        governor.record(cost(governor.moving, good_seconds))
        chosen.append(governor.moving)
    (settled,) = set(chosen[20:])
    assert cost(settled, good_seconds) <= 1 / 30
    assert settled == GOOD or cost(settled, good_seconds) > 1 / 70


def test_one_slow_frame_changes_nothing():
    governor = Governor()
    for seconds in (0.02, 5, 0.02):
        governor.record(seconds)
    assert governor.moving == GOOD


def test_a_resting_frame_sets_the_quality_of_the_next_movement():
    governor = Governor()
    governor.calibrate(0.2)
    assert governor.moving == (0.5, 1)
    governor.calibrate(0.01)
    assert governor.moving == GOOD


def test_refinement_stops_at_what_is_affordable():
    assert (after_moving(GOOD, 0.01), after_moving(GOOD, 2), after_moving((0.5, 1), 0.01)) == (BEST, GOOD, GOOD)
    assert (refined(GOOD, 0.01), refined(GOOD, 2), refined(BEST, 0.01)) == (BEST, None, None)
