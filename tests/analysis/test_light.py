"""What the picture tells of the light, and of the camera that took it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.light_tracker import LightTracker
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.colour import linear_from_srgb, srgb_from_linear
from hinter.core.environment import COARSE, directions, ground_weights
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.sources import garden
from tests import walks
from tests.footage import noisy
from tests.sundials import lawn_with_posts, toward

SHADES = np.random.default_rng(0).integers(40, 200, (9, 16), np.uint8)
TILES = np.dstack([np.kron(SHADES, np.ones((40, 40), np.uint8))] * 3)


def light_of(state):
    return LightTracker().at(state.analysis, state.frame.image)


def followed(images, step_deg=lambda index: 0.0):
    """The light of each frame of a camera that pans."""
    tracker, lights, heading_deg = LightTracker(), [], 0.0
    for index, image in enumerate(images):
        heading_deg += step_deg(index)
        frame = Frame(image, index, index / 30)
        camera = Camera(frame.projection, space.pose(space.rotation(heading_deg)))
        lights.append(tracker.at(FrameAnalysis(frame, camera), resized(image, (320, 180))))
    return lights


@pytest.mark.parametrize("sun_deg", [(40, 30), (280, 25), (115, 35)])
def test_the_sun_is_found_by_shadows_with_their_depth_and_colour(sun_deg):
    sun = light_of(lawn_with_posts(toward(*sun_deg))).sun
    assert np.degrees(np.arccos(sun.direction @ toward(*sun_deg))) < 12
    on_the_ground = np.multiply((2.4, 2.0, 1.5), toward(*sun_deg)[2])
    assert sun.strength * sun.direction[2] == pytest.approx(on_the_ground, rel=0.25)
    assert sun.strength[0] > 1.25 * sun.strength[2]


@pytest.mark.parametrize("stripes", [0.0, 0.5])
def test_no_sun_is_found_under_an_even_sky_even_on_striped_ground(stripes):
    assert light_of(lawn_with_posts(stripes=stripes)).sun is None


@pytest.mark.parametrize(("bearing_deg", "axis", "sign"), [(90, 0, 1), (270, 0, -1), (180, 1, -1)])
def test_with_no_shadows_soft_light_leans_as_things_are_shaded(bearing_deg, axis, sign):
    light = light_of(lawn_with_posts(toward(bearing_deg, 25), shadows=False))
    received = light.environment.coarse[..., 1] * ground_weights(COARSE)
    assert light.sun is None
    assert sign * (received * directions(COARSE)[..., axis]).sum() > 0.2


def test_the_light_follows_the_exposure_at_once_and_is_otherwise_steady():
    darker = np.uint8(srgb_from_linear(linear_from_srgb(TILES / 255) * 0.6) * 255 + 0.5)
    with_a_lamp = darker.copy()
    with_a_lamp[:120, :160] = 255
    levels = np.array([one.level for one in followed([TILES, darker, *[with_a_lamp] * 50])])
    assert levels[1] / levels[0] == pytest.approx(0.6, abs=0.03)
    assert levels[-1] > 1.2 * levels[1]
    assert np.abs(np.diff(np.log(levels[1:]))).max() < 0.1 * np.log(levels[-1] / levels[1])


def test_what_the_camera_saw_earlier_stays_in_the_surroundings():
    red, grey = np.full_like(TILES, (200, 40, 40)), np.full_like(TILES, 110)
    lights = followed([red] * 16 + [grey] * 30, lambda index: 180 * (index == 16))
    ahead, behind = lights[-1].environment.coarse[8, [16, 0]]
    assert ahead[0] > 3 * ahead[2]
    assert behind[0] < 1.3 * behind[2]


@pytest.mark.parametrize("sigma_px", [0.7, 2.0])
def test_softness_is_measured(sigma_px):
    (light,) = followed([cv2.GaussianBlur(TILES, (0, 0), sigma_px)])
    assert light.optics.softness_px == pytest.approx(sigma_px, rel=0.25)


@pytest.mark.parametrize("levels", [0, 2, 6])
def test_grain_is_measured(levels):
    grainy = noisy(TILES[..., :1], np.random.default_rng(0), levels).repeat(3, axis=2)
    smooth = noisy(np.full_like(TILES[..., :1], 110), np.random.default_rng(0), levels)
    grainy[100:260] = smooth[100:260]
    assert followed([grainy])[0].optics.grain * 255 == pytest.approx(levels, rel=0.25, abs=0.1)


@pytest.mark.parametrize("streak_px", [1, 5, 9])
def test_the_shutter_is_measured_within_a_few_frames_of_a_pan(streak_px):
    still = garden.seen_by(walks.camera(0))
    step_deg = np.degrees(12 / Frame(still).projection.focal_px)
    images = [still] + [cv2.blur(still, (streak_px, 1))] * 6
    shutter_s = followed(images, lambda index: step_deg)[-1].optics.shutter_s
    assert shutter_s * 12 * 30 == pytest.approx(streak_px, rel=0.4, abs=1)


def test_haze_lifts_the_black_and_a_picture_with_nothing_dark_does_not():
    hazy = np.maximum(TILES - 40, 35)
    assert followed([hazy])[0].optics.black == pytest.approx(linear_from_srgb(35 / 255), rel=0.1)
    assert followed([np.full_like(TILES, 124)])[0].optics.black == 0


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_gives_finite_light(level):
    state = lawn_with_posts()
    blank = np.full_like(state.frame.image, level)
    analysis = replace(state.analysis, frame=Frame(blank))
    light = LightTracker().at(analysis, blank)
    assert np.isfinite(light.environment.radiance).all()
    assert light.sun is None
