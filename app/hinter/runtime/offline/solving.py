"""Solves a file's camera path with the models that the settings name."""

import itertools
import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from hinter.analysis.camera.depth_prior import DepthPrior, depth_prior_of
from hinter.analysis.camera.pose_estimate import EYE_HEIGHT_M
from hinter.analysis.camera.solve import DepthPriorSource, solve
from hinter.analysis.camera.stereo.densify import densified
from hinter.analysis.camera.trajectory import Trajectory
from hinter.analysis.request import AnalysisRequest
from hinter.compose.notices import TROUBLES
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH
from hinter.pipeline.pipeline import Pipeline
from hinter.pipeline.requests import FOR_TRAVEL
from hinter.runtime.offline import track_cache
from hinter.runtime.offline.frames import Progress, limited, offline_pipeline
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source
from hinter.sources.source import Source

log = logging.getLogger(__name__)


def can_be_solved(source: Source, settings: Settings) -> bool:
    return settings.tracking.enabled and not (source.live or source.still)


def solved_track(
    settings: Settings, progress: Progress, frames: int | None = None, dense: bool = True
) -> Trajectory:
    """Of the whole source, or of its first frames. It comes from the cache if it can.

    Hiding things needs it `dense`, and the path alone does not.
    """
    entry = track_cache.entry_for(settings, frames)
    track = track_cache.load(entry)
    if track and (track.is_dense or not dense):
        return track
    lens = AnalysisRequest(fov_deg=settings.camera.fov_deg)
    with open_source(settings.source) as source:

        def counted(doing: str, taken: Iterable[Frame], total: int | None) -> Iterator[Frame]:
            with progress(doing, total) as advance:
                for frame in taken:
                    yield lens.with_lens(frame)
                    advance()

        def every_frame() -> Iterator[Frame]:
            return counted("Solving the camera's path", *limited(source, frames))

        def frames_at(times_s: Collection[float]) -> Iterator[Frame]:
            return counted("Finding depth from parallax", source.frames_at(times_s), len(times_s))

        if not track:
            with looking(settings) as look:
                track = solve(every_frame, look, not (lens.fov_deg or source.tags.fov_deg))
        if dense:
            track = densified(track, frames_at)
    track_cache.save(track, entry)
    return track


def follow_travel(pipeline: Pipeline, source: Source, progress: Progress) -> Trajectory | None:
    """Makes an offline pipeline follow travel: by a solve, if the source allows one."""
    pipeline.want_ground(True)
    if not can_be_solved(source, pipeline.settings):
        return None
    track = solved_track(pipeline.settings, progress)
    for remark in remarks_on(track):
        log.warning("%s", remark)
    pipeline.use_track(track)
    return track


def remarks_on(track: Trajectory) -> Iterable[str]:
    """What a user should know of a track before trusting it."""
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


@contextmanager
def looking(settings: Settings) -> Iterator[DepthPriorSource]:
    """Gives what the networks say of any one frame, by itself."""
    changes = {"scene.name": "empty", "view.mode": "composite", "camera.eye_height_m": EYE_HEIGHT_M}
    alone = {f"occlusion.{step}": False for step in ("carry", "panorama", "extend", "steady")}
    epochs = itertools.count()
    with offline_pipeline(settings.changed(changes | alone), layers=FOR_TRAVEL) as pipeline:
        require_depth(pipeline)

        def look(frame: Frame) -> DepthPrior | None:
            (state,) = pipeline.step(replace(frame, epoch=next(epochs)), frame.captured_s)
            depth = state.analysis.depth
            return depth_prior_of(depth, state.analysis.layers) if depth else None

        yield look


def require_depth(pipeline: Pipeline) -> None:
    if DEPTH not in pipeline.models.layers:
        names = ", ".join(pipeline.settings.model.names) or "that is chosen"
        raise HinterError(
            f"Following the camera's travel needs depth, which the model {names} does not give. "
            "Name fast before it, or add a depth model"
        )
