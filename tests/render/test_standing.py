"""Objects on the ground: their shadows, what hides them, and where they pass through each other."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.probing import visible_share
from hinter.core import space
from hinter.core.surface_anchor import SurfaceAnchor
from tests.staging import GREY, before_us, state_of, with_analysis, with_masks

LEVEL = space.rotation(0, -30).T  # camera-from-ground
FOOT_M = LEVEL @ (0, 2.6, -1.5)  # in the middle of the picture
SIZE = (640, 360)
PLACES = (np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / SIZE
BALL = {"kind": "planet", "radius_m": 0.25}


def on_the_ground(obj, change_depth=lambda distances_m: distances_m, uncertainty=0.03, **more):
    """Depth is that of level ground, until it is changed."""
    sun = {"light.sun_azimuth_deg": 270, "light.sun_elevation_deg": 35} | more.pop("changes", {})
    standing = obj | {"anchor": "ground", "hidden_by": ["depth"]}
    state = state_of(standing, image=GREY, changes=sun, **more)
    down = -state.frame.projection.rays_at(PLACES) @ LEVEL[:, 2]
    distances_m = change_depth((1.5 / down).reshape(SIZE[::-1]))
    nearness = Mask(np.float32(1 / (1 + distances_m)))
    no_points = Sparse(np.empty((0, 2)), np.empty(0), np.empty(0))
    anchor_poses = {SurfaceAnchor(): AnchorPose(space.pose(LEVEL, FOOT_M), 0)}
    return with_analysis(
        with_masks(state, depth=nearness),
        depth=Depth(nearness, uncertainty=np.full((1, 1), uncertainty, np.float32)),
        pose_estimate=PoseEstimate(np.eye(4), LEVEL[:, 2], no_points, 0, anchor_poses),
    )


def light_at(pixels, state, x_m, y_m):
    """Of the ground, so far east and north of the foot, as a share of the bare picture's."""
    x, y = state.frame.projection.pixels((FOOT_M + LEVEL @ (x_m, y_m, 0))[None])[0].astype(int)
    return pixels[y, -1 - x if state.mirrored else x].mean() / GREY.mean()


def shown_share(renderer, state):
    alone = compose(state).styled(mode="objects")
    alone = replace(alone, lighting=replace(alone.lighting, shadows=False))
    unhidden = replace(alone, occlusion=replace(alone.occlusion, enabled=False))
    seen, whole = (renderer.image(p, with_alpha=True)[..., 3].sum() for p in (alone, unhidden))
    return seen / whole


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_shadow_falls_away_from_the_sun(renderer, mirrored):
    state = on_the_ground(BALL, mirrored=mirrored)
    pixels = renderer.image(compose(state))
    assert light_at(pixels, state, 0.5, 0) < 0.75
    assert light_at(pixels, state, -0.5, 0) > 0.99
    assert light_at(pixels, state, 1.1, 0) > 0.99


def test_the_shadow_has_the_objects_own_holes(renderer, tmp_path):
    frame = np.full((64, 64, 4), 255, np.uint8)
    frame[14:50, 14:50] = 0
    Image.fromarray(frame).save(tmp_path / "frame.png")
    edge_on = {"kind": "picture", "file": tmp_path / "frame.png", "rotation_deg": (90, 0, 0)}
    state = on_the_ground(edge_on)
    pixels = renderer.image(compose(state))
    assert light_at(pixels, state, 0.71, 0) > 0.95
    assert max(light_at(pixels, state, *at) for at in ((1.27, 0), (0.71, -0.39))) < 0.85


def test_it_darkens_where_it_touches_even_with_no_sun(renderer):
    state = on_the_ground(
        {"kind": "balloon", "size_m": 0.6}, changes={"light.sun_elevation_deg": -5}
    )
    pixels = renderer.image(compose(state))
    assert light_at(pixels, state, 0, -0.1) < 0.85
    assert light_at(pixels, state, 0.7, 0) > 0.99


def test_what_is_in_front_hides_the_object_and_its_shadow(renderer):
    def with_a_box(distances_m):
        distances_m[:, 320:] = np.minimum(distances_m[:, 320:], 1.5)
        return distances_m

    state = on_the_ground(BALL, with_a_box)
    pixels = renderer.image(compose(state))
    assert (pixels[:, 324:] == GREY[:, 324:]).all()
    assert shown_share(renderer, state) == pytest.approx(0.5, abs=0.03)


def test_ground_that_depth_puts_too_near_does_not_hide_it(renderer):
    flat = BALL | {"radius_m": 0.05}
    for uncertainty, too_near in ((0.03, 0.94), (0.12, 0.86)):
        state = on_the_ground(flat, lambda distances_m, f=too_near: f * distances_m, uncertainty)
        assert shown_share(renderer, state) > 0.99


def test_the_cpu_and_the_shader_hide_a_standing_object_alike(renderer, tmp_path):
    Image.new("RGB", (2, 2), "white").save(tmp_path / "wall.png")
    wall = {"kind": "picture", "file": tmp_path / "wall.png", "size_m": 8}

    @settings(max_examples=5)
    @given(st.floats(0.015, 0.12))
    def check(uncertainty):
        bumps = np.linspace(0.4, 1.1, SIZE[0])
        packet = compose(on_the_ground(wall, lambda distances_m: bumps * distances_m, uncertainty))
        packet = replace(packet, lighting=replace(packet.lighting, shadows=False))
        on_gpu = renderer.image(packet.styled(mode="objects"), with_alpha=True)[:170, :, 3] / 255
        distances_m = 2.6 / (packet.projection.rays_at(PLACES) @ LEVEL[:, 1])
        on_cpu = visible_share(packet, PLACES, distances_m, ["depth"], packet.items[0].support)
        assert 0.1 < on_gpu.mean() < 0.9
        assert np.abs(on_cpu.reshape(SIZE[::-1])[:170] - on_gpu).mean() < 0.005

    check()


@pytest.mark.parametrize("distance_m", [0.3, 30_000])
def test_objects_that_pass_through_each_other_intersect(renderer, tmp_path, distance_m):
    def card(colour, heading_deg):
        Image.new("RGB", (2, 2), colour).save(tmp_path / f"{colour}.png")
        pose = {"position_m": (0, distance_m, 0), "rotation_deg": (heading_deg, 0, 0)}
        file = tmp_path / f"{colour}.png"
        return before_us("picture", file=file, size_m=distance_m / 3, hidden_by=[], **pose)

    others = [before_us("planet", position_m=(-d / 2, d, 0), radius_m=d / 20) for d in (0.3, 3e4)]
    clear = {"light.visibility_km": 200}
    state = state_of(card("red", 20), card("lime", -20), *others, changes=clear)
    pixels = renderer.image(compose(state)).astype(int)
    redness = pixels[180, (300, 340), 0] - pixels[180, (300, 340), 1]
    assert redness[0] < -30 < 30 < redness[1]


def test_a_ball_pokes_through_a_mesh(renderer):
    balloon = before_us("balloon", size_m=1, colours=[(255, 0, 0)])
    behind = before_us("planet", position_m=(0.3, 2.52, 0.15), radius_m=0.3, surface="ice")
    pixels = renderer.image(compose(state_of(balloon, behind))).astype(int)
    assert pixels[150, 290, 0] > pixels[150, 290, 2] + 60
    assert pixels[150, 385, 2] > pixels[150, 385, 0]


def test_of_two_cards_in_one_plane_the_later_shows_whole(renderer, tmp_path):
    cards = []
    for colour, size_m in (("red", 1.5), ("lime", 0.7)):
        Image.new("RGB", (2, 2), colour).save(file := tmp_path / f"{colour}.png")
        cards.append(before_us("picture", file=file, size_m=size_m, rotation_deg=(30, 20, 0)))
    middle = renderer.image(compose(state_of(*cards)))[150:210, 290:350]
    assert (middle[..., 1] > middle[..., 0]).all()
