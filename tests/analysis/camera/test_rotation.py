import itertools

import cv2
import numpy as np
import pytest

from hinter.analysis.camera import rotation
from hinter.compose.anchors import anchors_of
from hinter.core import space
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from hinter.sources.photo import read_photo
from tests.footage import as_frames, figure, noisy, shaky_pan, textured, town, view, with_person
from tests.networks import SKY

TOWN, IS_SKY = town()


def tracked(settings, images, fov_deg=45.0):
    """For each frame: its motion, and the rotation that the world is drawn with."""
    with offline_pipeline(settings) as pipeline:
        return [
            (pipeline.shown.motion, anchors_of(state)["world"].camera_from_anchor[:3, :3].T)
            for state in states(pipeline, as_frames(images, fov_deg))
        ]


def errors_deg(track, rotations):
    pairs = zip(track, rotations, strict=True)
    return np.array(
        [space.angle_between_deg(m.rotation, rotations[0].T @ r) for (m, _), r in pairs]
    )


def check_pan(settings, photo):
    rng, rotations = np.random.default_rng(1), shaky_pan(70)
    errors = errors_deg(
        tracked(settings, (noisy(view(photo, r), rng, 2) for r in rotations)), rotations
    )
    assert errors.max() < 0.1
    assert errors[-1] < 0.05


def test_a_shaky_pan_and_back_under_flat_sky(keyed):
    check_pan(keyed, TOWN)


def test_a_shaky_pan_and_back_over_real_photos(shared):
    paths = sorted((shared / "data/sequences/camvid_0016E5").glob("*.jpg"))[::60]
    assert paths
    for path in paths:
        photo = cv2.resize(read_photo(path)[0], None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
        check_pan(Settings().changed({"scene.name": "empty"}), photo)


def test_the_demos_true_rotation_is_found_with_the_real_network():
    demo, picked = Demo(), range(0, 300, 6)
    track = tracked(Settings().changed({"scene.name": "empty"}), map(demo.image, picked), 65)
    assert errors_deg(track, [demo.true_rotation(index) for index in picked]).max() < 0.05


def test_drifting_clouds_and_a_passer_by_do_not_turn_a_still_camera(keyed):
    land, is_sky = view(TOWN, np.eye(3)), view(IS_SKY.view(np.uint8), np.eye(3), smooth=False) > 0
    clouds, rng = textured((800, 360), np.subtract(SKY, 25), 3, 18), np.random.default_rng(0)

    def picture(index):
        image = np.where(is_sky[..., None], clouds[:, index : index + 640], land)
        return noisy(
            with_person(image, figure((640, 360), 12 * index, 90, 45), (12 * index, 0)), rng, 2
        )

    assert errors_deg(tracked(keyed, map(picture, range(60))), [np.eye(3)] * 60).max() < 0.05


@pytest.mark.parametrize(
    "spoil",
    [
        np.zeros_like,
        lambda image: np.full_like(image, 128),
        lambda i: cv2.GaussianBlur(i, (0, 0), 6),
    ],
    ids=["black", "grey", "blurred"],
)
@pytest.mark.parametrize("speed_deg", [0.3, 2.0])
def test_spoilt_frames_are_lost_objects_stay_and_nothing_jumps_after(keyed, spoil, speed_deg):
    rotations = [space.rotation(speed_deg * min(index, 14) - 12) for index in range(50)]
    images = [
        spoil(view(TOWN, r)) if 8 <= i < 14 else view(TOWN, r) for i, r in enumerate(rotations)
    ]
    track = tracked(keyed, images)
    assert [motion.lost for motion, _ in track] == [8 <= i < 14 for i in range(50)]
    assert errors_deg(track, rotations)[14:].max() < 0.05
    shown = [rotation for _, rotation in track]
    assert all(np.array_equal(shown[7], rotation) for rotation in shown[8:14])
    steps_deg = [space.angle_between_deg(a, b) for a, b in itertools.pairwise(shown[13:])]
    assert max(steps_deg) < 0.15 * 7 * speed_deg
    assert space.angle_between_deg(shown[-1], track[-1][0].rotation) < 0.02 * 7 * speed_deg


def test_a_known_view_is_found_again_after_a_gap_that_nothing_bridged(keyed):
    headings = [-20] * 3 + [None] * 3 + [22] * 10 + list(range(22, -21, -2)) + [-20] * 10
    images = [
        np.zeros((360, 640, 3), np.uint8)
        if h is None
        else view(TOWN, space.rotation(h), fov_deg=35)
        for h in headings
    ]
    last, _ = tracked(keyed, images, 35)[-1]
    assert space.angle_between_deg(last.rotation, np.eye(3)) < 0.05


def test_a_change_of_exposure_does_not_lose_the_track(keyed):
    images = [
        cv2.convertScaleAbs(view(TOWN, np.eye(3)), alpha=gain) for gain in np.linspace(1, 0.6, 12)
    ]
    track = tracked(keyed, images)
    assert not any(motion.lost for motion, _ in track)
    assert errors_deg(track, [np.eye(3)] * 12).max() < 0.05


def cloudy_town():
    """Land only at the far left of the picture."""
    sky = IS_SKY | (np.arange(TOWN.shape[1]) > 560)
    return np.where(sky[..., None], textured(TOWN.shape[1::-1], SKY, 3, 9), TOWN)


def test_where_the_view_is_all_cloud_it_follows_the_clouds(keyed):
    rotations, photo = [space.rotation(heading) for heading in range(-20, 21)], cloudy_town()
    track = tracked(keyed, (view(photo, rotation) for rotation in rotations))
    assert not any(motion.lost for motion, _ in track)
    assert errors_deg(track, rotations).max() < 0.3


def test_after_a_gap_that_nothing_bridges_it_says_that_it_is_adrift(keyed):
    blank = np.full((360, 640, 3), SKY, np.uint8)
    here, there = (view(photo, np.eye(3)) for photo in (TOWN, town(seed=7)[0]))
    track = tracked(keyed, map(np.copy, [here] * 3 + [blank] * 5 + [there] * 12 + [here] * 20))
    assert [track[index][0].adrift for index in (2, 19, -1)] == [False, True, False]


def test_a_tripod_is_fitted_only_now_and_then_and_its_first_turn_is_not_missed(keyed, monkeypatch):
    fits, fit = [], rotation.fit_rotation
    monkeypatch.setattr(rotation, "fit_rotation", lambda *given: fits.append(1) or fit(*given))
    rng = np.random.default_rng(0)
    turns = [space.rotation(0.05 * max(index - 14, 0)) for index in range(18)]
    track = tracked(keyed, (noisy(view(TOWN, turn), rng, 1) for turn in turns))
    assert len(fits) <= 8
    assert errors_deg(track, turns).max() < 0.02
