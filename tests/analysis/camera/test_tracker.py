from contextlib import closing
from functools import cache, partial
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.analysis.camera import rotation
from hinter.analysis.camera.features import image
from hinter.analysis.camera.rotation_fit import fit_rotation
from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.camera.tracker import CameraTracker, TrackingState
from hinter.analysis.working_image import working_image_of
from hinter.clip.solve import SolvePass
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.measure.paths import path_error
from hinter.scene.settings import Settings
from hinter.sources import garden
from tests import walks
from tests.footage import as_frames, shaky_pan, town, view


@pytest.fixture(scope="module")
def priors():
    with SolvePass.of(Settings()).depth_priors() as priors:
        yield priors


def tracked(images, priors=None, fov_deg=65, worker=None):
    tracker = CameraTracker(worker)
    poses = []
    for frame in as_frames(images, fov_deg):
        pose = tracker.track(frame, working_image_of(frame))
        poses.append(tracker.map(cache(partial(priors, frame))) if priors else pose)
        if worker:
            worker.thread.submit(lambda: None).result()
    return poses


def states_of(poses):
    return [state.name for state, _ in groupby(pose.state for pose in poses)]


def covered_walk():
    black = np.zeros_like(walks.images()[0])
    return [*walks.images()[:10], black, black.copy(), *walks.images()[10:14]]


def test_a_mapped_walk_goes_through_the_states(priors):
    states = states_of(tracked(covered_walk(), priors))
    assert states == ["ROTATION_ONLY", "TRACKING", "LOST", "TRACKING"]


def test_with_no_map_it_only_turns_and_never_makes_the_fine_picture(monkeypatch):
    monkeypatch.delattr(image, "fine_grey")
    poses = tracked([np.zeros_like(walks.images()[0]), *covered_walk()])
    assert states_of(poses) == ["INITIALISING", "ROTATION_ONLY", "LOST", "ROTATION_ONLY"]
    assert not poses[-1].pose[:3, 3].any()


def test_a_known_turn_spares_the_search_and_tracking_goes_on_from_it(monkeypatch):
    turns = shaky_pan(12, span_deg=8)
    photo, _ = town()
    fits = []
    fit = rotation.fit_rotation
    monkeypatch.setattr(rotation, "fit_rotation", lambda *given: fits.append(1) or fit(*given))
    tracker = CameraTracker()
    for frame in as_frames([view(photo, turn) for turn in turns]):
        index = frame.index
        known = turns[index - 1].T @ turns[index] if 0 < index < 9 else None
        pose = tracker.track(frame, working_image_of(frame), known_turn=known)
        assert bool(fits) == (index >= 9)
        assert space.angle_between_deg(pose.motion.rotation, turns[0].T @ turns[index]) < 0.1


def test_a_live_map_is_adjusted_in_another_process(priors, monkeypatch):
    monkeypatch.delattr(solvers, "adjust_bundle")
    with closing(MappingWorker()) as worker:
        poses = tracked(walks.images()[:24], priors, worker=worker)
        child = worker._child
    assert child.returncode is not None
    positions = np.array([pose.pose[:3, 3] for pose in poses])
    assert path_error(positions, walks.true_poses(24)[:, :3, 3]) < 0.03


def test_mapping_goes_on_after_that_process_has_died(priors, caplog):
    with closing(MappingWorker()) as worker:
        worker.thread.submit(worker._started_child).result().kill()
        last = tracked(walks.images()[:12], priors, worker=worker)[-1]
    assert caplog.text.count("stopped unexpectedly") == 1
    assert last.observations.triangulated.mean() > 0.3


def test_a_loop_closes_though_the_lens_was_misjudged(priors):
    """Each turn is overrated, so the camera has drifted by the time that it is back."""
    lens = walks.camera(0).projection
    rotations = [space.rotation(heading_deg, -25) for heading_deg in range(0, 390, 6)]
    cameras = [Camera(lens, space.pose(r, (0, 6, 1.9) + 0.7 * r[:, 1])) for r in rotations]
    poses = tracked(map(garden.seen_by, cameras), priors, fov_deg=67)
    assert all(pose.state is TrackingState.TRACKING for pose in poses[3:])
    errors_deg = [
        space.angle_between_deg(pose.pose[:3, :3], rotations[0].T @ true)
        for pose, true in zip(poses, rotations, strict=True)
    ]
    closed = [pose.loops for pose in poses].index(1)
    assert errors_deg[closed - 1] > 4
    assert errors_deg[-1] < 1.5


@given(st.floats(-180, 180), st.floats(-80, 80), st.floats(0, 0.4), st.integers(0, 99))
def test_a_rotation_is_fitted_though_many_corners_move_together(heading, pitch, moving, seed):
    lens = Frame(np.zeros((180, 320, 3), np.uint8)).projection
    rng = np.random.default_rng(seed)
    rotation = space.rotation(heading, pitch, 10)
    pixels = rng.uniform(0, lens.size, (90, 2))
    seen = pixels + rng.normal(0, 0.05, pixels.shape)
    seen[: round(90 * moving)] += (3, 1)
    fit = fit_rotation(lens.rays(pixels) @ rotation.T, lens.rays(seen), lens.focal_px, 90)
    assert space.angle_between_deg(fit.rotation, rotation) < 0.05
    assert fit.inlier_share == pytest.approx(1 - moving, abs=0.01)
