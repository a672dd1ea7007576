"""A second pass through a solved file, which gives its keyframes dense depth from parallax."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.features.image import fine_grey
from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.stereo.sweep import StereoView, swept
from hinter.analysis.camera.trajectory import SolvedShot, Trajectory
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.images import resized

EVERY_S = 0.5  # at most
OTHERS = 4  # keyframes to compare with
WITHIN = 6  # keyframes to each side that those are chosen from
MIN_PARALLAX_PX = 8.0
MAX_TURN_DEG = 30.0
MIN_KNOWN = 0.02  # of the picture


class _Sweep(NamedTuple):
    shot: int
    view: KeyframeView
    others: list[KeyframeView]

    @property
    def views(self) -> list[KeyframeView]:
        return [self.view, *self.others]


def densified(
    track: Trajectory, frames_at: Callable[[Collection[float]], Iterable[Frame]]
) -> Trajectory:
    """A picture is held only until the last sweep that needs it."""
    sweeps = [sweep for number, shot in enumerate(track.shots) for sweep in _planned(number, shot)]
    sweeps.sort(key=lambda sweep: -max(view.time_s for view in sweep.views))
    uses = Counter(view for sweep in sweeps for view in sweep.views)
    wanted = {view.time_s: view for view in uses}
    pictures: dict[KeyframeView, StereoView] = {}
    keyframe_depths: list[list[KeyframeDepth]] = [[] for _ in track.shots]
    for frame in frames_at(wanted.keys()) if sweeps else ():
        view = wanted[frame.time_s]
        pictures[view] = StereoView(
            resized(fine_grey(frame), view.camera.projection.size), view.camera
        )
        while sweeps and all(view in pictures for view in sweeps[-1].views):
            sweep = sweeps.pop()
            own, *others = (pictures[view] for view in sweep.views)
            inverse = swept(own, others, sweep.view.depth.inverse)
            if np.mean(inverse > 0) > MIN_KNOWN:
                keyframe_depths[sweep.shot].append(
                    KeyframeDepth.of(sweep.view.time_s, own.camera, inverse)
                )
            uses.subtract(sweep.views)
            pictures = {view: picture for view, picture in pictures.items() if uses[view]}
    shots = [
        shot._replace(keyframe_depths=sorted(own, key=lambda depth: depth.time_s))
        for shot, own in zip(track.shots, keyframe_depths, strict=True)
    ]
    return replace(track, shots=shots)


def _planned(number: int, shot: SolvedShot) -> list[_Sweep]:
    sweeps: list[_Sweep] = []
    for index, view in enumerate(shot.views if shot.travels else ()):
        too_soon = sweeps and view.time_s < sweeps[-1].view.time_s + EVERY_S
        if too_soon or not (len(view.points) and view.depth.inverse.any()):
            continue
        around = range(max(index - WITHIN, 0), min(index + WITHIN + 1, len(shot.views)))
        nearest = (shot.views[i] for i in sorted(around, key=lambda i: abs(i - index)))
        others = [other for other in nearest if _adds_parallax(view, other)][:OTHERS]
        if others:
            sweeps.append(_Sweep(number, view, others))
    return sweeps


def _adds_parallax(view: KeyframeView, other: KeyframeView) -> bool:
    camera = view.camera
    apart = np.linalg.norm(other.camera.position - camera.position)
    parallax_px = camera.projection.focal_px * apart / np.median(camera.distances(view.points))
    turn_deg = space.angle_between_deg(camera.rotation, other.camera.rotation)
    return bool(parallax_px > MIN_PARALLAX_PX and turn_deg < MAX_TURN_DEG)
