"""A network's blurred depth, given the masks' outlines."""

import cv2
import numpy as np
import pytest

from hinter.analysis.depth.depth import DepthTracker
from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.probing import distance_map_m
from tests.staging import state_of, with_analysis

IS_SKY, IS_PERSON = np.zeros((2, 180, 320), bool)
IS_PERSON[30:, 40:100] = IS_PERSON[90:, 200:240] = True
IS_SKY[:60] = ~IS_PERSON[:60]
TRUE_M = np.where(IS_SKY, 100.0, 8.0)
TRUE_M[30:, 40:100], TRUE_M[90:, 200:240] = 1.0, 3.0


@pytest.fixture
def found_m():
    blurred = cv2.GaussianBlur(np.float32(1 / (1 + TRUE_M)), (0, 0), 1.5)
    masks = {"sky": IS_SKY, "person": IS_PERSON, "depth": blurred}
    state = state_of(size=(320, 180), masks=masks, raw={"depth": Mask(blurred)})
    depth = DepthTracker().at(state.analysis.layers, state.analysis.camera, None, None, 0)
    return distance_map_m(compose(with_analysis(state, depth=depth)))


def test_the_sky_is_infinitely_far(found_m):
    assert np.array_equal(np.isinf(found_m), IS_SKY)


def test_each_person_has_one_distance_up_to_the_outline(found_m):
    assert found_m[IS_PERSON] == pytest.approx(TRUE_M[IS_PERSON], rel=0.01)


def test_the_background_has_no_slope_toward_a_person_or_the_sky(found_m):
    land = ~IS_SKY & ~IS_PERSON
    assert found_m[land] == pytest.approx(8, rel=0.15)
