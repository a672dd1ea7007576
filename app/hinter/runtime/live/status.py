"""All that the window is told of the live session. Nobody changes these."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hinter.clip.clip_analysis import Pass
from hinter.clip.final.choice import is_a_file
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.sources.player import FrameNumber, Player


@dataclass(frozen=True)
class SourceStatus:
    serial: int  # another source has another
    name: str
    detail: str
    rate_hz: float
    duration_s: float | None
    sound: Path | None
    live: bool
    still: bool
    paused: bool
    stalled: bool
    failed: bool
    is_file: bool = False  # Passes can read it again.


@dataclass(frozen=True)
class PipelineStatus:
    layers: frozenset[str] = frozenset()  # that the models give
    classes: tuple[str, ...] = ()  # their others, which become layers when objects name them
    finds_instances: bool = False
    models_loaded: int = 0  # it rises with each change of model
    results: int = 0  # so far
    tracked: int = 0
    synced: bool = True


@dataclass(frozen=True)
class PassStatus:
    of: Pass
    doing: str
    done: int  # steps, in this run
    total: int  # 0 while it is not known
    done_s: tuple[tuple[float, float], ...]  # the spans of time that it has written
    running: bool  # or waiting for its turn
    stopped: bool  # it was cancelled, or failed


@dataclass(frozen=True)
class Status:
    source: SourceStatus | None
    pipeline: PipelineStatus
    opening: bool  # a source
    loading: bool  # a model
    passes: tuple[PassStatus, ...] = ()  # over the file, finished or not


class Update(NamedTuple):
    """A packet to draw, and the state that it was composed from, which tools and panels read."""

    packet: RenderPacket
    state: FrameState
    number: FrameNumber | None
    due_s: float | None = None  # when a playing file's frame is to show, on the monotonic clock


def source_status(player: Player | None) -> SourceStatus | None:
    if not (player and (source := player.source)):
        return None
    return SourceStatus(
        player.serial,
        source.name,
        source.detail,
        source.rate_hz,
        source.duration_s,
        source.sound,
        source.live,
        source.still,
        player.paused,
        player.stalled,
        failed=bool(player.error),
        is_file=is_a_file(source),
    )
