"""Looks ahead in a file, at the frames in which `--at` stands objects."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.core.errors import HinterError
from hinter.editing.arrival import Arrival
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.settings import Settings
from hinter.sources.fades import is_blank
from hinter.sources.opening import is_live, open_source


def looked_up(
    arrivals: Sequence[Arrival], settings: Settings, clip: ClipAnalysis | None = None
) -> list[Arrival]:
    """Each that names a pixel of a file gets its frame's state. It raises for a bad place."""
    wanted = {arrival.frame for arrival in arrivals if arrival.pixel}
    if is_live(settings.source.name) and any(wanted):
        raise HinterError("With a camera or a stream, --at takes only X,Y: in the first frame")
    if is_live(settings.source.name) or not wanted:
        return list(arrivals)
    alone = settings.changed({"scene.name": "empty", "source.mirror": False})
    with open_source(settings.source) as source, offline_pipeline(alone) as pipeline:
        pipeline.require_depth()
        pipeline.want_ground(True)
        pipeline.use_clip(clip)
        states, count = {}, 0
        for count, frame in enumerate(itertools.islice(source.frames(), max(wanted) + 1), 1):
            if count - 1 in wanted:
                (states[count - 1],) = pipeline.step(replace(frame, epoch=-count), frame.captured_s)
    if max(wanted) not in states:
        raise HinterError(
            f"Bad --at: {source.name} has no frame {max(wanted)}. Its last is {count - 1}"
        )
    seen = [replace(one, seen_in=states[one.frame]) if one.pixel else one for one in arrivals]
    for arrival in seen:
        if arrival.seen_in:
            if is_blank(arrival.seen_in.frame.image):
                raise HinterError(
                    f"Bad --at: frame {arrival.frame} is blank, as in a fade. "
                    "Name another with X,Y,FRAME"
                )
            arrival.place_in(arrival.seen_in)
    return seen
