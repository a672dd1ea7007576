"""Floors on real clips. Each lies about 30% above what was measured."""

import itertools
from dataclasses import replace

import numpy as np

from hinter.analysis.camera.solve import solve
from hinter.analysis.camera.stereo.densify import densified
from hinter.clip.solve import SolvePass
from hinter.measure.depths import score_depths
from hinter.measure.labelled import find_labelled, lens_of
from hinter.measure.paths import path_error, true_poses
from hinter.measure.slide import slides_px
from hinter.runtime.offline.paths import live_path
from hinter.scene.settings import Settings
from hinter.sources.video import VideoFile

FRAMES = 60


def test_path_error_and_slide_on_an_orbit_in_a_garden(shared):
    clip = shared / "data/moves/garden-orbit"
    truth = true_poses(clip)[:FRAMES, :3, 3]
    with VideoFile(clip / "video.mp4") as video:
        first = itertools.islice(video.frames(), FRAMES)
        frames = [replace(frame, intrinsics=lens_of(clip)) for frame in first]
    with SolvePass.of(Settings()).depth_priors() as priors:
        solved = solve(lambda: frames, priors, finds_lens=False)
    solved = densified(solved, lambda times_s: [f for f in frames if f.time_s in times_s])
    live, lost = live_path(frames, Settings())
    assert not (solved.lost.any() or lost.any())
    assert path_error(solved.poses[:, :3, 3], truth) < 0.0011
    assert path_error(live.poses[:, :3, 3], truth) < 0.0013
    assert np.median(slides_px(frames, solved)) < 1.1


def test_the_order_error_of_depth_in_a_kitchen(shared):
    labelled = find_labelled(shared / "data/moves/kitchen-b")
    scores = score_depths(labelled, Settings(), lambda: None)["kitchen-b"]
    assert scores["pictures"] == 20
    assert scores["refined"]["order_error"] < 7.5
