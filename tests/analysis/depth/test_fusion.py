import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.analysis.depth.fusion import Sparse, fused
from hinter.core.images import values_at

SLOPE = np.tile(np.linspace(0.1, 0.5, 90, dtype=np.float32)[:, None], (1, 160))
PLACES = np.random.default_rng(0).random((300, 2))


def points_on(inverse):
    return Sparse(PLACES, 1 / values_at(inverse, PLACES), np.ones(len(PLACES)))


@given(st.floats(0.05, 20), st.floats(0.7, 1.5))
def test_any_scale_and_power_of_the_network_is_taken_out(scale, power):
    found = fused(np.float32(scale) * SLOPE**power, points_on(SLOPE)).inverse
    assert np.abs(found / SLOPE - 1).max() < 0.04


def test_a_point_corrects_its_own_surface_and_not_the_one_behind():
    guess, truth = SLOPE.copy(), SLOPE.copy()
    guess[10:40, 50:110], truth[10:40, 50:110] = 0.5, 0.7
    found = fused(guess, points_on(truth)).inverse
    assert found[25, 52] == pytest.approx(0.7, rel=0.08)
    assert found[25, 47] == pytest.approx(truth[25, 47], rel=0.05)


def test_uncertainty_grows_with_points_that_disagree():
    sure = points_on(SLOPE)
    scatter = np.random.default_rng(1).lognormal(0, 0.1, len(PLACES))
    unsure = sure._replace(distances=sure.distances * scatter)
    assert fused(SLOPE, unsure).uncertainty > 2 * fused(SLOPE, sure).uncertainty


def test_a_few_false_matches_raise_no_mound_in_flat_ground():
    true = points_on(SLOPE)
    false = np.argsort(np.linalg.norm(PLACES - (0.5, 0.7), axis=1))[:2]
    distances = true.distances.copy()
    distances[false] *= 0.6
    found = fused(SLOPE, true._replace(distances=distances)).inverse
    assert np.abs(found / SLOPE - 1).max() < 0.03
