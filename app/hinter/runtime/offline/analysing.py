"""Runs the passes that a command needs, before it plays the file."""

import logging
from collections.abc import Iterable, Iterator

from hinter.analysis.camera.trajectory import Trajectory
from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.passes import passes_for
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.rotation import RotationPass
from hinter.clip.solve import SolvePass, whole_trajectory
from hinter.clip.stereo import StereoPass
from hinter.compose.notices import TROUBLES
from hinter.core.progress import Progress
from hinter.pipeline.pipeline import NO_SCENE, Pipeline
from hinter.runtime.offline.excerpt import Excerpt
from hinter.scene.settings import Settings
from hinter.sources.source import Source

log = logging.getLogger(__name__)


def analyse_clip(
    pipeline: Pipeline, excerpt: Excerpt, progress: Progress, standing_s: Iterable[float] = ()
) -> ClipAnalysis | None:
    """Gives the pipeline all that its scene needs for the excerpt, and no more.

    `standing_s` are the times of the frames in which objects are about to be stood.
    """
    scene = pipeline.scene or NO_SCENE
    passes = passes_for(scene, pipeline.settings, excerpt.source, pipeline.follows_travel)
    if pipeline.models.lag:  # Picks are then followed as they are live.
        passes = [one for one in passes if not isinstance(one, PickPass)]
    if not passes:
        return None
    earlier = pipeline.clip.passes if isinstance(pipeline.clip, ClipAnalysis) else ()
    clip = ClipAnalysis(excerpt.source, passes, pipeline.settings.source)
    placed_s = [view.time_s for obj in scene.provisional for view in obj.provisional]
    drawn = (obj.path.drawn_in for obj in scene.standing if obj.path)
    drawn_s = [view.time_s for view in drawn if view]
    for one in passes:
        if isinstance(one, RotationPass):
            # An excerpt that is played up to from the first frame is tracked on the way.
            times_s = [*placed_s, excerpt.end_s] if excerpt.start_s else placed_s
            if times_s:
                clip.complete(progress, [one], to_s=_just_after(max(times_s)))
        elif isinstance(one, StereoPass):
            feet_s = [obj.foot.time_s for obj in scene.standing]
            times_s = [*placed_s, *drawn_s, *standing_s, *feet_s]
            clip.complete(progress, [one.solve], to_s=_just_after(max([excerpt.end_s, *times_s])))
            clip.complete(progress, [one], excerpt.start_s, excerpt.end_s)
            for time_s in {one.stretch_s * clip.number_at(one, time_s) for time_s in times_s}:
                clip.complete(progress, [one], time_s, time_s)
            if one not in earlier:
                _warn_of(whole_trajectory(clip, one.solve))
        else:
            clip.complete(progress, [one], excerpt.from_s, excerpt.end_s)
    pipeline.use_clip(clip)
    return clip


def solved_trajectory(
    source: Source, settings: Settings, progress: Progress, frames: int | None = None
) -> Trajectory:
    """Returns the path through the whole source, or its first frames, with no dense depth."""
    one = SolvePass.of(settings, frames=frames)
    clip = ClipAnalysis(source, [one], settings.source)
    clip.complete(progress, to_s=Excerpt(source, settings, frames=frames).end_s)
    trajectory = whole_trajectory(clip, one)
    _warn_of(trajectory)
    return trajectory


def remarks_on(track: Trajectory) -> Iterator[str]:
    """Gives what a user should know of a solve before trusting it."""
    if not any(len(view.points) for shot in track.shots for view in shot.views):
        yield TROUBLES["bare"]
    elif track.lost.any():
        first_s = track.times_s[track.lost.argmax()]
        count = f"{track.lost.sum()} of {len(track.lost)} frames"
        yield f"The camera's track is lost in {count}, first at {first_s:.1f} s"
    if len(track.shots) > 1:
        second_s = track.times_s[(track.shot_of == 1).argmax()]
        yield (
            f"The video has {len(track.shots)} shots, the second from {second_s:.1f} s. "
            "An object shows only in the shot that it stands in"
        )
    if track.zooms:
        yield TROUBLES["zoom"]


def _warn_of(trajectory: Trajectory) -> None:
    for remark in remarks_on(trajectory):
        log.warning("%s", remark)


def _just_after(time_s: float) -> float:
    return time_s + 0.001
