"""Looks ahead in a file, at the frames whose pixels `--at` and `--path` name."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.progress import Progress
from hinter.editing.arrival import Arrival, Waypoint
from hinter.editing.standing import foot_at
from hinter.pipeline.pipeline import Pipeline
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.objects.ring import Ring
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.fades import is_blank
from hinter.sources.opening import is_live, open_source
from hinter.sources.source import Source


def looked_up(
    arrivals: Sequence[Arrival], settings: Settings, clip: ClipAnalysis | None = None
) -> list[Arrival]:
    """Each that names pixels of a file gets their frames' states. It raises for a bad place."""
    wanted = {point.frame: one.flag for one in arrivals for point in one.waypoints}
    if is_live(settings.source.name) and any(wanted):
        raise HinterError(
            f"With a camera or a stream, {wanted[max(wanted)]} takes only X,Y: in the first frame"
        )
    if is_live(settings.source.name) or not wanted:
        return list(arrivals)
    with open_source(settings.source) as source, _lookout(settings) as pipeline:
        pipeline.use_clip(clip)
        frames = _frames_of(source, wanted)
        epochs = itertools.count(-1, -1)

        def seen(numbers: Collection[int]) -> dict[int, FrameState]:
            alone = (replace(frames[number], epoch=next(epochs)) for number in numbers)
            states = (pipeline.step(frame, frame.captured_s)[0] for frame in alone)
            return dict(zip(numbers, states, strict=True))

        states = seen(frames.keys())
        found = [_seen_in(one, states) for one in arrivals]
        for index, arrival in enumerate(found):
            if arrival.path:
                pixel, number, _ = lowest = arrival.lowest_waypoint()
                foot = foot_at(states[number], arrival.place_in(states[number], lowest))
                # The pipeline tracks the foot of whatever stands.
                marker = Ring(id="foot", kind="ring", anchor="ground", foot=foot)
                pipeline.stage("", Scene(objects=(marker,)))
                until_s = _last_s(source) if source.duration_s else arrival.until_s
                arrival = replace(arrival, pixel=pixel, frame=number, until_s=until_s)
                found[index] = _seen_in(arrival, seen({one.frame for one in arrival.path}))
    return found


def looked_up_for_the_window(
    arrivals: Sequence[Arrival], settings: Settings, progress: Progress
) -> list[Arrival]:
    """Only a solve ties the frames of a path together, so for that the window waits."""
    found = looked_up(arrivals, settings)
    times_s = [time_s for one in found if one.path for time_s in one.times_s]
    if not times_s:
        return found
    with open_source(settings.source) as source, _lookout(settings) as pipeline:
        clip = analyse_clip(pipeline, Excerpt(source, settings, frames=1), progress, times_s)
        solved = looked_up(arrivals, settings, clip)
    return [new if new.path else old for old, new in zip(found, solved, strict=True)]


@contextmanager
def _lookout(settings: Settings) -> Iterator[Pipeline]:
    alone = settings.changed({"scene.name": "empty", "source.mirror": False})
    with offline_pipeline(alone) as pipeline:
        pipeline.require_depth()
        pipeline.want_ground(True)
        yield pipeline


def _frames_of(source: Source, flags: Mapping[int, str]) -> dict[int, Frame]:
    """`flags` give the option that names each frame, by its number."""
    frames = {}
    last = max(flags)
    number = -1
    for number, frame in enumerate(itertools.islice(source.frames(), last + 1)):
        if number in flags:
            frames[number] = frame
    if last not in frames:
        raise HinterError(
            f"Bad {flags[last]}: {source.name} has no frame {last}. Its last is {number}"
        )
    for number, frame in frames.items():
        if is_blank(frame.image):
            raise HinterError(
                f"Bad {flags[number]}: frame {number} is blank, as in a fade. "
                "Name another with X,Y,FRAME"
            )
    return frames


def _seen_in(arrival: Arrival, states: Mapping[int, FrameState]) -> Arrival:
    if not arrival.pixel:
        return arrival
    for point in arrival.waypoints:
        arrival.place_in(states[point.frame], point)
    path = tuple(Waypoint(pixel, number, states[number]) for pixel, number, _ in arrival.path)
    return replace(arrival, seen_in=states[arrival.frame], path=path)


def _last_s(source: Source) -> float:
    return round(max((source.duration_s or 0) - 1 / source.rate_hz, 0), 3)
