from dataclasses import replace

import cv2
import numpy as np
import pytest

from hinter.analysis.camera import solve
from hinter.analysis.camera.joining import joined
from hinter.analysis.camera.keyframe_depth import seen_from
from hinter.analysis.camera.slam import landmark_map
from hinter.analysis.camera.stereo.densify import densified
from hinter.clip.solve import SolvePass
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.measure.paths import path_error, rotation_error_deg
from hinter.runtime.offline.analysing import remarks_on
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from tests import walks
from tests.footage import as_frames, noisy, textured


@pytest.fixture(scope="module")
def look():
    with SolvePass.of(Settings()).depth_priors() as look:
        yield look


@pytest.fixture(scope="module")
def track(look):
    frames = list(as_frames(walks.images(), 65))
    return densified(solved(walks.images(), look), lambda at: [f for f in frames if f.time_s in at])


def solved(images, look, fov_deg=65, finds_lens=False):
    return solve.solve(lambda: as_frames(images, fov_deg), look, finds_lens)


def error_m(track, frames=slice(None)):
    return path_error(track.poses[frames, :3, 3], walks.true_poses()[frames, :3, 3])


def test_the_path_its_metres_and_up_are_found(track):
    truth = walks.true_poses()
    assert error_m(track) < 0.01
    assert rotation_error_deg(track.poses[:, :3, :3], truth[:, :3, :3]) < 0.3
    walked_m = np.linalg.norm(truth[-1, :3, 3] - truth[0, :3, 3])
    assert np.linalg.norm(track.poses[-1, :3, 3]) == pytest.approx(walked_m, rel=0.15)
    assert np.degrees(np.arccos(track.up @ truth[0, 2, :3])) < 2
    assert not list(remarks_on(track))


def test_a_foot_keeps_its_spot_on_the_lawn(track):
    foot, lens = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0)), walks.camera(0).projection
    for index in (0, 20, 59):
        travel = track.at(index / 30, lens, [foot])
        shown = Camera(lens, travel.pose).pixels(
            travel.anchor_poses[foot].track_from_anchor[None, :3, 3]
        )
        assert np.abs(shown - walks.camera(index).pixels(walks.SPOT_M[None])).max() < 1.5


def test_nothing_stands_in_the_sky(track):
    foot = SurfaceAnchor(place=(0.5, 0.005))
    assert not track.at(0, walks.camera(0).projection, [foot]).anchor_poses


def test_parallax_tells_the_bench_from_the_lawn_beside_it(track):
    true, index = walks.camera(40), 40
    travel = track.at(index / 30, true.projection)
    lens = true.projection.resized((240, 135))
    inverse = seen_from(Camera(lens, travel.pose), travel.keyframe_depths)
    back_and_lawn_m = np.array([(0.8, 3.37, 0.78), (-0.6, 5.0, 0.0)])
    x, y = Camera(lens, true.world_from_camera).pixels(back_and_lawn_m).round().astype(int).T
    true_m = true.distances(back_and_lawn_m)
    assert inverse[y[0], x[0]] / inverse[y[1], x[1]] == pytest.approx(true_m[1] / true_m[0], 0.05)


def test_an_unknown_lens_is_found(look):
    track = solved(walks.images(), look, fov_deg=50, finds_lens=True)
    assert track.found_fov_deg == pytest.approx(65, abs=2.5)
    assert not track.distortion


def test_a_curved_lens_is_not_taken_for_a_longer_one(look):
    straight = walks.camera(0).projection
    curved = replace(straight.with_focal(1.06 * straight.focal_px), distortion=-0.12)
    pixels = np.indices(walks.SIZE[::-1])[::-1].reshape(2, -1).T
    sources = straight.pixels(curved.rays(pixels)).reshape(*walks.SIZE[::-1], 2).astype("f4")
    images = [cv2.remap(image, sources, None, cv2.INTER_CUBIC) for image in walks.images()[::2]]
    track = solved(images, look, finds_lens=True)
    assert track.found_fov_deg == pytest.approx(2 * curved.half_fov_deg[0], abs=2)
    assert track.distortion == pytest.approx(-0.12, abs=0.03)
    assert path_error(track.poses[:, :3, 3], walks.true_poses()[::2, :3, 3]) < 0.01


def test_what_moves_by_itself_is_left_out(look):
    dog, images = textured((110, 70), (150, 110, 70), strength=60), []
    for index, image in enumerate(walks.images()):
        images.append(image.copy())
        top = 150 + round(25 * np.sin(index / 5))
        images[-1][top : top + 70, 20 + 5 * index : 130 + 5 * index] = dog
    assert error_m(solved(images, look)) < 0.02


def test_a_camera_that_only_turns_stays_put_and_exact(look):
    demo, picked = Demo(), range(0, 150, 6)
    track = solved([demo.image(index) for index in picked], look, finds_lens=True)
    assert not track.poses[:, :3, 3].any()
    assert track.found_fov_deg is None
    for pose, index in zip(track.poses, picked, strict=True):
        assert space.angle_between_deg(pose[:3, :3], demo.true_rotation(index)) < 0.05


def test_after_a_black_stretch_the_same_map_is_found_again(look):
    images = list(walks.images())
    images[25:40] = [np.zeros_like(images[0])] * 15
    track = solved(images, look)
    assert np.flatnonzero(track.lost).tolist() == list(range(25, 40))
    assert (track.poses[25:40] == track.poses[24]).all()
    assert len(track.shots) == 1
    assert error_m(track, ~track.lost) < 0.02
    assert "lost in 15 of 60 frames" in next(iter(remarks_on(track)))


def test_after_a_cut_the_path_goes_on_and_nothing_stands_in_the_other_shot(look):
    elsewhere = [np.ascontiguousarray(image[:, ::-1]) for image in walks.images()[30:]]
    track = solved(walks.images()[:20] + elsewhere, look)
    first = np.argmax(track.shot_of == 1)
    assert 20 <= first < 36
    assert track.poses[first, :3, 3] == pytest.approx(track.poses[19, :3, 3])
    travel = track.at(45 / 30, walks.camera(0).projection, [SurfaceAnchor()])
    assert (travel.anchor_poses[SurfaceAnchor()].shot, travel.shot) == (0, 1)
    assert any("2 shots" in remark for remark in remarks_on(track))


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_bare_wall_stays_still_and_says_so(look, count):
    rng, wall = np.random.default_rng(0), np.full((270, 480, 3), 200, np.uint8)
    track = solved([noisy(wall, rng, 0.5) for _ in range(count)], look)
    assert track.poses == pytest.approx(np.tile(np.eye(4), (count, 1, 1)))
    travel = track.at(0, walks.camera(0).projection, [SurfaceAnchor()])
    assert (travel.trouble, travel.lost_s) == ("bare", 0)
    assert SurfaceAnchor() in travel.anchor_poses


def test_a_zoom_is_noticed_and_a_foot_stays_on_its_spot(look):
    factors, lens = np.linspace(1, 1.4, 30), walks.camera(0).projection
    track = solved([walks.zoomed(walks.images()[0], factor) for factor in factors], look)
    foot = SurfaceAnchor(place=(0.4, 0.7))
    travel = track.at(1, lens, [foot])
    assert travel.trouble == "zoom"
    shown = Camera(lens, travel.pose).places(
        travel.anchor_poses[foot].track_from_anchor[None, :3, 3]
    )
    assert shown[0] == pytest.approx((0.36, 0.78), abs=0.01)


def test_a_long_walk_is_settled_in_stretches_with_a_bounded_map(look, monkeypatch):
    monkeypatch.setattr(solve, "BATCH", 3)
    monkeypatch.setattr(solve, "OVERLAP", 2)
    monkeypatch.setattr(landmark_map, "MAX_KEYFRAMES", 6)
    order = [*range(60), *range(58, 0, -1)]
    track = solved([walks.images()[index] for index in order], look)
    assert len(track.shots[0].views) > 8
    assert path_error(track.poses[:, :3, 3], walks.true_poses()[order, :3, 3]) < 0.03


@pytest.mark.parametrize("shared_frames", [15, 1])
def test_a_later_stretch_is_joined_to_an_earlier_one(look, shared_frames):
    frames = list(as_frames(walks.images(), 65))
    earlier = solve.solve(lambda: frames[:35], look, False)
    later = joined(earlier, solve.solve(lambda: frames[35 - shared_frames :], look, False))
    assert later.poses[shared_frames - 1] == pytest.approx(earlier.poses[-1])
    poses = np.concatenate([earlier.poses, later.poses[shared_frames:]])
    assert path_error(poses[:, :3, 3], walks.true_poses()[:, :3, 3]) < 0.02
    view = later.shots[0].views[-1]
    assert view.camera.position == pytest.approx(
        later.poses[later.frame_at(view.time_s), :3, 3], abs=0.01
    )
