import math
from dataclasses import replace

import numpy as np
import pyproj
import pytest

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.farm_visibility import visibility
from hinter.windfarm import earth
from tests.footage import textured
from tests.networks import LAND, SKY
from tests.staging import alone, at_time, staged, with_masks

HERE = (57.5, -3.5)
AIMED = {"camera_viewpoint": "57.5,-3.5", "camera_heading_deg": 0, "camera_pitch_deg": 0}
OPEN_SKY = np.full((720, 1280, 3), SKY, np.uint8)
ALL_LAND = Mask(np.zeros((180, 320), np.float32))
ALL_WATER = Mask(np.ones((180, 320), np.float32))


def farm(*spots, **site):
    return {
        "kind": "farm",
        "sites": [{"place": earth.reached(HERE, *spot), **site} for spot in spots],
    }


def rows_drawn(renderer, state):
    state = replace(state, settings=state.settings.changed({"view.mode": "objects"}))
    return np.flatnonzero(
        (renderer.image(compose(state), with_alpha=True)[..., 3] > 25).any(axis=1)
    )


@pytest.mark.parametrize(
    ("heading", "pitch", "mirror"), [(40, 0, False), (62, 6, False), (25, -5, True)]
)
def test_a_hub_is_within_a_pixel_of_a_pinholes(renderer, heading, pitch, mirror):
    lat, lon, hub_m, ground_m = 57.56, -3.39, 120, 210
    bearing, _, distance = pyproj.Geod(ellps="WGS84").inv(-3.5, 57.5, lon, lat)
    up = ground_m + hub_m - (40 + 1.5) - distance**2 * 0.85 / (2 * 6_367_000)
    turn, tilt = math.radians(bearing - heading), math.radians(pitch)
    right, ahead = distance * math.sin(turn), distance * math.cos(turn)
    depth, high = (
        ahead * math.cos(tilt) + up * math.sin(tilt),
        up * math.cos(tilt) - ahead * math.sin(tilt),
    )
    focal = 640 / math.tan(math.radians(25))
    x, y = 640 + focal * right / depth * (-1 if mirror else 1), 360 - focal * high / depth
    # Over a whole turn, the rotor sweeps a disc whose middle is the hub.
    obj = {
        "kind": "farm",
        "sites": [
            {
                "place": (lat, lon),
                "hub_height_m": hub_m,
                "rotor_diameter_m": 100,
                "ground_m": ground_m,
            }
        ],
    }
    aim = AIMED | {"camera_heading_deg": heading, "camera_pitch_deg": pitch, "camera_ground_m": 40}
    state = staged(
        obj, image=OPEN_SKY, fov_deg=50, view_mode="objects", source_mirror=mirror, **aim
    )
    later = (at_time(state, t) for t in np.linspace(0, 1.23, 12))
    rows, columns = np.nonzero(
        sum(renderer.image(compose(s), with_alpha=True)[..., 3] > 12 for s in later)
    )
    radius = (np.ptp(columns) + 1) / 2
    stretch = math.cos(turn)  # off the axis, a disc is wider than it is high
    assert columns.min() + radius == pytest.approx(x, abs=1)
    assert rows.min() + radius * stretch == pytest.approx(y, abs=1)


def test_the_horizon_cuts_a_far_turbine_at_its_hidden_height(renderer):
    def tower_px(**more):
        cover = alone(renderer, farm((0, 30_000)), image=OPEN_SKY, fov_deg=1, **AIMED, **more)
        return cover[360:, 640, 3].sum() / 255

    metres_a_pixel = 30_000 * math.tan(math.radians(0.5)) / 640
    cut_m = (tower_px(occlusion_enabled=False) - tower_px()) * metres_a_pixel
    assert cut_m == pytest.approx(42.6, abs=metres_a_pixel)


@pytest.mark.parametrize(("distance_m", "shows"), [(3000, True), (30_000, False)])
def test_water_hides_only_what_is_beyond_its_horizon(renderer, distance_m, shows):
    state = staged(farm((0, distance_m)), image=OPEN_SKY, fov_deg=10, **AIMED)
    assert not len(rows_drawn(renderer, with_masks(state, sky=ALL_LAND)))
    at_sea = with_masks(state, sky=ALL_LAND, water=ALL_WATER)
    assert bool(len(rows_drawn(renderer, at_sea))) == shows


def test_a_turbine_stands_before_a_hill_that_is_farther_at_its_bearing(renderer, key_model):
    hill, objects = textured((640, 360), LAND), farm((350, 2000), (15, 2000))
    far_left = {"occlusion_skyline_by_bearing": "340-2: 5 km", **AIMED}
    cover = alone(renderer, objects, image=hill, model=key_model, **far_left)[..., 3]
    assert (cover[:, :320].any(), cover[:, 320:].any()) == (True, False)
    table = visibility(staged(objects, image=hill, model=key_model, **far_left))
    assert [row.share_visible for row in table] == [1, 0]


def test_a_blade_a_pixel_wide_keeps_its_weight_as_it_turns_and_at_both_levels_of_detail(renderer):
    def weights(distance_m):
        state = staged(farm((0, distance_m)), image=OPEN_SKY, view_mode="objects", **AIMED)
        later = (at_time(state, t) for t in np.linspace(0, 0.3, 9))
        return (
            np.array([renderer.image(compose(s), with_alpha=True)[..., 3].sum() for s in later])
            * distance_m**2
        )

    detailed, plain, tiny = map(weights, (2800, 3100, 4500))
    assert np.ptp(tiny) / tiny.mean() < 0.06
    assert (plain.mean(), tiny.mean()) == pytest.approx([detailed.mean()] * 2, rel=0.08)


def test_aviation_lights_come_on_when_the_sun_has_set(renderer):
    def red(when):
        pixels = alone(renderer, farm((0, 3000)), light_time=when, **AIMED).astype(int)
        return ((pixels[..., 0] > 2 * pixels[..., 1] + 40) & (pixels[..., 3] > 100)).any()

    assert (red("2026-12-21 12:00Z"), red("2026-12-21 16:00Z")) == (False, True)


def test_rotors_face_the_wind(renderer):
    def width_px(**wind):
        return alone(renderer, farm((0, 600)), **AIMED, **wind)[..., 3].any(axis=0).sum()

    assert (
        width_px(farm_wind_from_deg=90)
        < 0.25 * width_px(farm_wind_from_deg=180)
        == 0.25 * width_px()
    )
