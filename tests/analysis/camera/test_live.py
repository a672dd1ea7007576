from dataclasses import replace

import numpy as np
import pytest

from hinter.analysis import camera_analyzer
from hinter.analysis.camera.slam.landmark_map import LandmarkMap
from hinter.compose.anchors import anchors_of
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.measure.paths import path_error
from hinter.pipeline.timing import Timing
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.runtime.offline.paths import live_path
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from tests import walks
from tests.footage import LAND, as_frames, textured

EMPTY = Settings().changed({"scene.name": "empty"})


def standing(images, foot, settings=EMPTY):
    ball = {"id": "ball", "kind": "planet", "anchor": "ground", "foot": foot}
    with offline_pipeline(settings) as pipeline:
        pipeline.stage("", Scene(objects=[ball]))
        return list(states(pipeline, as_frames(images, 65)))


def off_px(state, foot, index):
    shown = state.frame.projection.pixels(anchors_of(state)[foot].camera_from_anchor[None, :3, 3])
    return np.abs(shown - walks.camera(index).pixels(walks.SPOT_M[None])).max()


def test_a_live_path_is_close_and_never_revised():
    path, lost = live_path(as_frames(walks.images()[:40], 65), EMPTY)
    assert not lost.any()
    assert path_error(path.poses[:, :3, 3], walks.true_poses(40)[:, :3, 3]) < 0.04
    shorter, _ = live_path(as_frames(walks.images()[:15], 65), EMPTY)
    assert shorter.poses == pytest.approx(path.poses[:15], abs=1e-6)


def test_it_stands_from_the_first_frame_and_returns_after_the_lens_was_covered():
    foot, images = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0)), list(walks.images())
    images[25:31] = [np.zeros_like(images[0]) for _ in range(6)]
    seen = standing(images, foot)
    assert off_px(seen[0], foot, 0) < 0.1
    assert off_px(seen[24], foot, 24) < 3
    assert seen[28].analysis.pose_estimate.trouble == "lost"
    positions = np.array([state.analysis.camera.position for state in seen])
    steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    assert not steps[25:30].any()
    assert steps[30:].max() < 2.5 * np.median(
        steps[18:24]
    )  # it glides, though it is 7 steps behind
    assert (
        path_error(positions[[*range(25), 59]], walks.true_poses()[[*range(25), 59], :3, 3]) < 0.04
    )
    assert off_px(seen[59], foot, 59) < 3


def test_an_earlier_shot_is_thinned_and_still_known_again(monkeypatch):
    monkeypatch.setattr(camera_analyzer, "FORMER_KEYFRAMES", 4)
    sizes, thin = [], LandmarkMap.thin

    def noted(known, *arguments):
        sizes.append((len(known.keyframes), len(known.landmarks)))
        thin(known, *arguments)
        sizes.append((len(known.keyframes), len(known.landmarks)))

    monkeypatch.setattr(LandmarkMap, "thin", noted)
    foot, images = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0)), walks.images()
    elsewhere = [textured(walks.SIZE, LAND).copy() for _ in range(16)]
    seen = standing([*images[:36], *elsewhere, *images[30:44]], foot)
    shots = [state.analysis.pose_estimate.shot for state in seen]
    assert shots[0] == shots[-1] != shots[51]
    (keyframes, points), thinned = sizes
    assert thinned[0] == 4 < keyframes
    assert thinned[1] < points
    assert off_px(seen[-1], foot, 43) < 3


def test_eye_height_and_depth_scale_set_the_metres():
    foot = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0))

    def distance_m(changes):
        (state,) = standing(walks.images()[:1], foot, EMPTY.changed(changes))
        halved = replace(state, settings=state.settings.changed({"occlusion.depth_scale": 0.5}))
        return [
            np.linalg.norm(anchors_of(s)[foot].camera_from_anchor[:3, 3]) for s in (state, halved)
        ]

    usual_m, halved_m = distance_m({})
    assert halved_m == pytest.approx(usual_m / 2)
    assert distance_m({"camera.eye_height_m": 3})[0] == pytest.approx(2 * usual_m)


def test_frames_that_are_held_back_for_their_masks_keep_the_anchor_on_its_spot(monkeypatch):
    """They are tracked as they arrive, but their depth comes only when they are shown."""
    monkeypatch.setattr(Timing, "due", held_back)
    foot = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0))
    seen = standing(walks.images()[:24], foot)
    assert len(seen) == 22
    assert off_px(seen[0], foot, 0) < 0.1
    assert off_px(seen[21], foot, 21) < 3


def held_back(timing, *_):
    while len(timing._queue) > 2:
        yield timing._queue.popleft()


def test_with_tracking_off_an_object_keeps_its_pixel():
    foot = SurfaceAnchor(place=walks.place_of(walks.SPOT_M, 0))
    seen = standing(walks.images()[:24:4], foot, EMPTY.changed({"tracking.enabled": False}))
    assert max(off_px(state, foot, 0) for state in seen) < 0.1
    assert not any(state.analysis.track.lost for state in seen)
