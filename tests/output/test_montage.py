import csv
import math
from dataclasses import replace

import numpy as np
import pyproj
import pytest
from PIL import Image

from app.analysis.layers.mask import Mask
from app.analysis.working_image import working_image_of
from app.compose.land import land_factors
from app.core import space
from app.output import montage
from app.runtime.corrections import Corrections
from app.runtime.offline import offline_pipeline
from app.scene.photo_alignment import Correction
from app.scene.scene import Scene
from app.windfarm import earth
from tests.footage import as_frames, textured, town, view
from tests.networks import LAND, SKY
from tests.staging import alone, staged

HERE = (57.5, -3.5)
AIMED = {"camera_viewpoint": "57.5,-3.5", "camera_heading_deg": 0, "camera_pitch_deg": 0}
OPEN_SKY = np.full((720, 1280, 3), SKY, np.uint8)
ALL_LAND = {"sky": Mask(np.zeros((1, 1), np.float32))}


def farm(*spots, **site):
    return {
        "kind": "farm",
        "sites": [{"place": earth.reached(HERE, *spot), **site} for spot in spots],
    }


def rows_drawn(renderer, shot):
    shot = replace(shot, settings=shot.settings.changed({"view.mode": "objects"}))
    return np.flatnonzero((renderer.image(shot, with_alpha=True)[..., 3] > 25).any(axis=1))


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
    shot = staged(obj, image=OPEN_SKY, fov_deg=50, view_mode="objects", source_mirror=mirror, **aim)
    later = (replace(shot, frame=replace(shot.frame, time_s=t)) for t in np.linspace(0, 1.23, 12))
    rows, columns = np.nonzero(sum(renderer.image(s, with_alpha=True)[..., 3] > 12 for s in later))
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
    shot = replace(
        staged(farm((0, distance_m)), image=OPEN_SKY, fov_deg=10, **AIMED), masks=ALL_LAND
    )
    assert not len(rows_drawn(renderer, shot))
    seen, water = working_image_of(shot.frame), np.ones((180, 320), np.float32)
    factors = land_factors(seen, np.eye(3), shot.settings.occlusion, water, earth.horizon_m(1.5))
    assert bool(len(rows_drawn(renderer, replace(shot, land_factors=factors)))) == shows


def test_a_turbine_stands_before_a_hill_that_is_farther_at_its_bearing(renderer, key_model):
    hill, objects = textured((640, 360), LAND), farm((350, 2000), (15, 2000))
    far_left = {"occlusion_skyline_by_bearing": "340-2: 5 km", **AIMED}
    cover = alone(renderer, objects, image=hill, model=key_model, **far_left)[..., 3]
    assert (cover[:, :320].any(), cover[:, 320:].any()) == (True, False)
    table = montage.visibility(staged(objects, image=hill, model=key_model, **far_left))
    assert [row["share_visible"] for row in table] == [1, 0]


def test_a_blade_a_pixel_wide_keeps_its_weight_as_it_turns_and_at_both_levels_of_detail(renderer):
    def weights(distance_m):
        shot = staged(farm((0, distance_m)), image=OPEN_SKY, view_mode="objects", **AIMED)
        later = (replace(shot, frame=replace(shot.frame, time_s=t)) for t in np.linspace(0, 0.3, 9))
        return (
            np.array([renderer.image(s, with_alpha=True)[..., 3].sum() for s in later])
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


def test_a_seek_keeps_the_alignment_where_the_video_was_tracked(keyed):
    wide = town()[0]
    images = [view(wide, space.rotation(0.5 * i)) for i in range(12)]
    changes = {key.replace("_", ".", 1): value for key, value in AIMED.items()}
    with offline_pipeline(keyed.changed(changes)) as pipeline:
        pipeline.stage("", Scene(objects=[{"id": "f", **farm((0, 900))}]))
        list(shots(pipeline, list(as_frames(images))[:9]))
        again = list(as_frames(images, epoch=2))
        *_, shot = shots(pipeline, again[6:])
        assert space.angles_deg(shot.anchors["world"].camera_from_anchor[:3, :3].T)[
            0
        ] == pytest.approx(5.5, abs=0.05)
        assert pipeline.aligned
        list(shots(pipeline, [replace(again[0], time_s=60.0, epoch=3)]))
        assert not pipeline.aligned


def test_a_click_fills_what_is_alike_and_a_later_stroke_wins():
    image, is_sky = town((640, 360))
    click = Correction(sky=False, points=[(0.5, 0.1)])
    stroke = Correction(sky=True, points=[(0.2, 0.1), (0.8, 0.1)], radius=0.01)
    filled = Corrections().over(image, (click,))
    assert ((filled == 0) == is_sky).mean() > 0.99
    assert Corrections().over(image, (click, stroke))[[36, 50, 350], 320].tolist() == [255, 0, 128]


@pytest.fixture
def render(hinter, key_model, tmp_path):
    image = np.concatenate([OPEN_SKY[:330], textured((1280, 390), LAND)])
    Image.fromarray(image).save(tmp_path / "garden.png")
    spots = {"=1+1": (0, 2000), "風車": (10, 5000), "behind": (180, 2000)}
    lines = ["{},{},{}".format(name, *earth.reached(HERE, *spot)) for name, spot in spots.items()]
    (tmp_path / "a.csv").write_text("\n".join(["name,lat,lon", *lines]), "utf-8")

    def run(*more):
        aim = ("--viewpoint", "57.5,-3.5", "--heading", 0, "--pitch", 0, "--model", key_model)
        done = hinter(
            "render",
            tmp_path / "garden.png",
            "--layout",
            tmp_path / "a.csv",
            "-o",
            tmp_path / "o.png",
            *aim,
            *more,
        )
        if done.status:
            return done.err
        assert "Assumed: level ground" in done.err
        with Image.open(tmp_path / "o.png") as file:
            return np.asarray(file)

    return run


def test_the_table_says_what_shows_and_keeps_a_formula_as_text(render, tmp_path):
    render("--table", tmp_path / "t.csv")
    near, far, behind = csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    # The land rises 30 pixels, which at 2 km is 60 m over the eye, of a 180 m tip.
    assert float(near["share_visible"]) == pytest.approx(1 - 61.5 / 180, abs=0.03)
    assert (near["name"], near["hub_visible"], near["distance_m"]) == ("'=1+1", "yes", "2000")
    assert (far["name"], far["hub_visible"], far["tip_visible"]) == ("風車", "no", "yes")
    assert (behind["in_view"], behind["share_visible"]) == ("no", "")
    assert "is the input" in render("--table", tmp_path / "a.csv")


def test_a_pair_a_caption_and_a_wireline(render, tmp_path):
    montage, pair, captioned = render(), render("--view", "pair"), render("--caption")
    with Image.open(tmp_path / "garden.png") as photo:
        assert np.array_equal(pair, np.vstack([photo, montage]))
    assert np.array_equal(captioned[:720], montage)
    assert 0.02 < (captioned[720:] < 128).mean() < 0.2
    red = render("--view", "wireline") @ np.array([1, -1, 0]) > 50
    assert red[272:358, 639:641].any(axis=1).all()  # the tower, hidden or not, and one blade up
    assert red[:262, 630:650].any()  # its number
