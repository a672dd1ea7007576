import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.analysis.depth.depth import DepthTracker
from hinter.analysis.depth.ground import fit_ground
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from tests.rooms import room

LENS = Frame(np.zeros((180, 320, 3), np.uint8)).projection
ALL = np.ones((180, 320), np.uint8)


def nearness(distances):
    return np.float32(1 / (1 + distances))


def apart_deg(one, other):
    return np.degrees(np.arccos(min(one @ other, 1)))


def analysed(tracker, distances, head_m=None, eye_height_m=1.5, elapsed_s=1 / 30, **masks):
    masks = {name: Mask(np.float32(values)) for name, values in masks.items()}
    masks["depth"] = Mask(nearness(distances))
    return tracker.at(LayerSet(masks, raw=masks), Camera(LENS), head_m, eye_height_m, elapsed_s)


@given(st.floats(1, 2), st.floats(-35, -5), st.floats(-12, 12), st.floats(0.2, 5))
def test_the_floor_is_found_and_not_the_table_or_the_wall(height_m, pitch_deg, roll_deg, unit_m):
    distances_m, _ = room(LENS, height_m, pitch_deg, roll_deg)
    noisy_m = distances_m * np.random.default_rng(1).normal(1, 0.01, distances_m.shape)
    plane = fit_ground(nearness(noisy_m / unit_m), ALL, LENS)
    assert apart_deg(plane.normal, space.rotation(0, pitch_deg, roll_deg)[2]) < 1.5
    assert plane.distance * unit_m == pytest.approx(height_m, rel=0.05)


def test_a_wall_alone_has_no_ground():
    distances_m, _ = room(LENS, pitch_deg=24)
    assert fit_ground(nearness(distances_m), ALL, LENS) is None


def test_eye_height_makes_any_unit_metric():
    distances_m, _ = room(LENS)
    depth = analysed(DepthTracker(), distances_m / 3.7)
    assert depth.unit_m == pytest.approx(3.7, rel=0.02)
    up = space.rotation(0, -15, 0)[2]
    assert apart_deg(depth.ground.up, up) < 0.5
    assert depth.ground.eye_height_m == pytest.approx(1.5, rel=0.03)


@pytest.mark.parametrize(("width_px", "unit_m"), [(60, 0.4), (10, 1.0)])
def test_a_speakers_head_sets_the_scale_and_a_small_figures_does_not(width_px, unit_m):
    distances, _ = room(LENS)
    person, body = np.zeros_like(distances), np.s_[40:, 155 : 155 + width_px]
    person[body], distances[body] = 1, 2.0
    depth = analysed(DepthTracker(), distances, np.array([0, 0.8, 0]), person=person)
    assert depth.unit_m == pytest.approx(unit_m, rel=0.02)


def test_a_models_own_metres_are_kept():
    depth = analysed(DepthTracker(), room(LENS, 1.1)[0], eye_height_m=None)
    assert (depth.unit_m, depth.ground.eye_height_m) == (1, pytest.approx(1.1, rel=0.02))


def test_the_scale_does_not_jump_with_one_result_and_follows_many():
    tracker, (distances_m, _) = DepthTracker(), room(LENS)
    analysed(tracker, distances_m)
    units_m = [analysed(tracker, distances_m / 2, elapsed_s=0.1).unit_m for _ in range(50)]
    assert units_m[0] < 1.1
    assert units_m[-1] == pytest.approx(2, rel=0.03)
