"""How an object is lit, which shadows it casts, and what the camera does to it."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from hinter.analysis.light.estimate import CameraStep, LightEstimate
from hinter.analysis.light.optics import Optics
from hinter.analysis.light_tracker import LightTracker
from hinter.compose.compose import compose
from hinter.core import space
from hinter.core.colour import linear_from_srgb
from hinter.core.environment import directions, solid_angles
from hinter.core.images import resized
from hinter.scene.scene_file import load_scene
from tests.render.test_standing import BALL, FOOT_M, LEVEL, PLACES, SIZE, on_the_ground
from tests.staging import GREY, alone, before_us, state_of, with_analysis
from tests.sundials import toward, write_exr, write_shape

AROUND = directions((128, 64))
NO_SUN = {"light.sun_azimuth_deg": None, "light.sun_elevation_deg": None}


def linear(pixels):
    return linear_from_srgb(pixels[..., :3] / 255)


def standing(file, **more):
    return {"kind": "model", "file": file, "size_m": 0.6, "standing": True} | more


def filmed_on(state, image):
    """With that picture, and the light that it shows."""
    state = with_analysis(state, frame=replace(state.frame, image=image))
    light = LightTracker().at(state.analysis, resized(image, (320, 180)))
    return with_analysis(state, light=light)


def at(pixels, state, *points_m):
    """The linear colours at points east, north and up from the foot."""
    x, y = state.frame.projection.pixels(FOOT_M + np.array(points_m) @ LEVEL.T).round().T
    return linear(pixels[y.astype(int), x.astype(int)])


def kept(renderer, state, *points_m):
    """The share of their green light that those points keep."""
    return at(renderer.shadows(compose(state)), state, *points_m)[:, 1]


def test_a_matt_ball_gets_the_panoramas_irradiance(renderer, tmp_path):
    radiance = 0.3 + 2.5 * np.maximum(AROUND @ toward(120, 30), 0)[..., None] ** 4 * (1, 0.6, 0.2)
    ball = before_us("model", file=write_shape(tmp_path / "a.glb"))
    panorama = str(write_exr(tmp_path / "a.exr", radiance))
    pixels = linear(alone(renderer, ball, light_environment=panorama))
    for x, z in ((0, 0), (0.6, 0.3), (-0.6, 0), (0, -0.5)):
        normal = np.array([x, -np.sqrt(1 - x * x - z * z), z])
        weights = np.maximum(AROUND @ normal, 0) * solid_angles((128, 64)) / np.pi
        column, row = np.array([x, -z]) * 0.5 * 502.3 / (2.5116 + 0.5 * normal[1]) + (320, 180)
        expected = 0.25 * np.einsum("ij,ijk->k", weights, radiance)
        assert pixels[int(row), int(column)] == pytest.approx(expected, rel=0.15)


def test_reflections_blur_with_roughness(renderer, tmp_path):
    halves = np.where(AROUND[..., :1] > 0, 0.7, 0.05).repeat(3, axis=2)
    panorama, steps = str(write_exr(tmp_path / "a.exr", halves)), []
    for roughness in (0.0, 0.5, 1.0):
        file = write_shape(tmp_path / f"{roughness}.glb", None, 1.0, 1.0, roughness)
        pixels = linear(alone(renderer, before_us("model", file=file), light_environment=panorama))
        steps.append(pixels[180, 330, 1] / pixels[180, 310, 1])
    assert steps[0] > 8 > steps[1] > 1.3 * steps[2] > 1.3


def test_bright_light_follows_the_shoulder_of_pbr_neutral(renderer, tmp_path):
    ball = before_us("model", file=write_shape(tmp_path / "a.glb", albedo=1.0))
    for level, expected in ((0.5, 0.5), (1.0, 0.88), (3.0, 0.977)):
        panorama = str(write_exr(tmp_path / f"{level}.exr", np.full((8, 16, 3), level)))
        pixels = alone(renderer, ball, light_environment=panorama, light_match=False)
        assert linear(pixels)[180, 320] == pytest.approx([expected] * 3, abs=0.015)


def test_a_grey_ball_on_grass_stays_grey_but_for_its_underside(renderer, tmp_path):
    state = on_the_ground(standing(write_shape(tmp_path / "a.glb")), changes=NO_SUN)
    state = filmed_on(state, np.full_like(GREY, (80, 140, 50)))
    top, under = at(renderer.image(compose(state)), state, (0, -0.1, 0.58), (0, -0.28, 0.2))
    assert top[1] < 1.15 * top[0]
    assert under[1] / under[0] > top[1] / top[0] + 0.15


@pytest.mark.parametrize("sun", [NO_SUN, {"light.sun_elevation_deg": 80}], ids=["soft", "sun"])
def test_a_roof_shades_the_floor_beneath_it(renderer, tmp_path, sun):
    floor, roof = trimesh.creation.box((2, 0.05, 1)), trimesh.creation.box((1, 0.05, 1))
    shelter = floor + roof.apply_translation((0.5, 0.5, 0))
    state = on_the_ground(standing(write_shape(tmp_path / "a.glb", shelter), size_m=2), changes=sun)
    bare, sheltered = at(
        renderer.image(compose(state)), state, (-0.6, -0.2, 0.05), (0.5, -0.2, 0.05)
    )
    assert sheltered[1] < 0.65 * bare[1]


@pytest.mark.parametrize("sun", [NO_SUN, {}], ids=["soft", "sun"])
def test_an_object_in_a_real_shadow_is_in_shade(renderer, tmp_path, sun):
    state = on_the_ground(standing(write_shape(tmp_path / "a.glb")), changes=sun)
    tops = []
    for columns in (np.s_[:240], np.s_[200:440]):
        image = np.full_like(GREY, 160)
        image[:, columns] = 70
        tops.append(at(renderer.image(compose(filmed_on(state, image))), state, (0, 0, 0.58))[0, 1])
    assert tops[1] < 0.7 * tops[0]


def post(tmp_path, width_m=0.2):
    box = trimesh.creation.box((width_m, 1, width_m))
    return standing(write_shape(tmp_path / "post.glb", box), size_m=1)


def test_a_shadow_is_sharp_at_the_contact_and_softens_with_distance(renderer, tmp_path):
    state = on_the_ground(post(tmp_path), changes={"light.sun_size_deg": 12})
    edges = [
        np.diff(kept(renderer, state, *((x, y, 0) for y in np.arange(-0.4, 0, 0.02))))
        for x in (0.2, 1.2)
    ]
    assert edges[0].min() < 2.5 * edges[1].min() < 0


@pytest.mark.parametrize("is_quick", [False, True])
def test_a_thin_legs_shadow_does_not_break_into_dashes(renderer, tmp_path, is_quick):
    state = on_the_ground(post(tmp_path, 0.012) | {"rotation_deg": (20, 0, 0)})
    pixels = renderer.shadows(compose(state).styled(is_quick=is_quick))
    lost = (1 - linear(pixels)[160:200, 350:540, 1]).sum(axis=0)
    assert lost.min() > 0.6 * lost.mean() > 0.3


def test_a_shadow_is_as_blue_as_the_sun_is_warm_and_spares_real_ones(renderer, tmp_path):
    image = np.full_like(GREY, 160)
    image[:, 470:] = 90
    state = on_the_ground(post(tmp_path), changes={"light.sun_warmth": 0.8})
    state = filmed_on(state, image)
    lit, shaded = at(renderer.shadows(compose(state)), state, (0.6, 0, 0), (1.1, 0, 0))
    assert 1.3 * lit[0] < lit[2] < 0.7
    assert shaded.min() > 0.9


def test_a_shadow_climbs_a_wall(renderer, tmp_path):
    def with_a_wall(distances_m):
        rays = on_the_ground(BALL).frame.projection.rays_at(PLACES)
        return np.minimum(distances_m, (3.1 / (rays @ LEVEL[:, 1])).reshape(SIZE[::-1]))

    state = on_the_ground(post(tmp_path), with_a_wall, changes={"light.sun_azimuth_deg": 225})
    on_the_wall, above_it, behind_it = (0.5, 0.5, 0.35), (0.5, 0.5, 0.75), (0.9, 0.9, 0)
    shares = kept(renderer, state, on_the_wall, above_it, behind_it)
    assert shares[0] < 0.6
    assert shares[1:].min() > 0.95


def test_a_shadow_stops_at_a_tables_edge(renderer, tmp_path):
    def with_an_edge(distances_m):
        distances_m[:, 450:] *= 1.6
        return distances_m

    state = on_the_ground(post(tmp_path), with_an_edge)
    on_the_table, past_it = kept(renderer, state, (0.5, 0, 0), (1.1, 0, 0))
    assert on_the_table < 0.6
    assert past_it > 0.99


def width_px(profile):
    """The deviation of the blur of the one edge in it."""
    slopes, places = np.abs(np.diff(profile)), np.arange(len(profile) - 1)
    return np.sqrt(np.cov(places, aweights=slopes, ddof=0))


def left_edge_px(renderer, packet):
    pixels = renderer.image(packet.styled(mode="objects"), with_alpha=True)
    return width_px(pixels[180, 180:260, 3].astype(float))


def panning(state, px_a_frame=24):
    turn = space.pose(space.rotation(np.degrees(px_a_frame / state.frame.projection.focal_px)))
    optics = Optics(softness_px=0.5, shutter_s=1 / 60)
    return with_analysis(state, light=LightEstimate(optics=optics, step=CameraStep(turn, 1 / 30)))


@pytest.mark.parametrize("is_quick", [False, True])
def test_a_pan_blurs_an_object_for_as_long_as_the_shutter_is_open(renderer, tmp_path, is_quick):
    ball = before_us("model", file=write_shape(tmp_path / "a.glb"), anchor="world")
    for shutter_ms, streak_px in ((None, 12), (33.3, 24), (0, 2)):
        state = panning(state_of(ball, image=GREY, changes={"effects.shutter_ms": shutter_ms}))
        found_px = left_edge_px(renderer, compose(state).styled(is_quick=is_quick))
        assert found_px == pytest.approx(streak_px / np.sqrt(12), rel=0.2, abs=0.2)


def test_a_pan_blurs_its_shadow_too(renderer, tmp_path):
    state = on_the_ground(post(tmp_path), changes={"light.sun_azimuth_deg": 0})
    still, panned = (
        width_px(linear(renderer.shadows(compose(one)))[215, 280:320, 1])
        for one in (state, panning(state, 40))
    )
    assert panned > 1.3 * still


@pytest.mark.parametrize("is_quick", [False, True])
@pytest.mark.parametrize("softness_px", [0.8, 3.0])
def test_an_object_is_as_soft_as_is_set(renderer, tmp_path, softness_px, is_quick):
    ball = before_us("model", file=write_shape(tmp_path / "a.glb"))
    packet = compose(state_of(ball, image=GREY, changes={"effects.softness_px": softness_px}))
    found_px = left_edge_px(renderer, packet.styled(is_quick=is_quick))
    assert found_px == pytest.approx(softness_px, rel=0.25)


def test_grain_has_its_set_deviation_and_a_title_on_the_screen_stays_crisp(renderer, tmp_path):
    Image.new("RGB", (2, 2), (128, 128, 128)).save(tmp_path / "a.png")
    effects = {"effects_grain_levels": 6, "effects_softness_px": 3, "light_match": False}
    in_the_world = before_us("picture", file=tmp_path / "a.png", anchor="world")
    middle = alone(renderer, in_the_world, **effects)[140:220, 280:360, 1]
    assert middle.std() == pytest.approx(6, rel=0.15)
    title = before_us("text", text="Hi")
    plain = alone(renderer, title, light_match=False)
    assert np.array_equal(alone(renderer, title, **effects), plain)


def test_a_scene_that_was_saved_earlier_keeps_its_sun_whatever_the_picture_shows(tmp_path):
    lines = ("format = 3", "[settings.light]", "sun_azimuth_deg = 100", "sun_elevation_deg = 20")
    (tmp_path / "old.toml").write_text("\n".join((*lines, "brightness = 1.5")))
    state = on_the_ground(BALL, changes=NO_SUN | load_scene(tmp_path / "old.toml").settings)
    lighting = compose(filmed_on(state, GREY)).lighting
    assert lighting.illumination.sun.direction == pytest.approx(toward(100, 20))
    assert lighting.brightness == 1.5
