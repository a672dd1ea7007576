"""Sound that is read by time: from a file here, and live in `microphone`."""

import itertools
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np

from hinter.core.errors import blaming
from hinter.sources.container import open_file
from hinter.sources.joins import parts_of, rejoined

RATE_HZ = 48_000
SLACK_S = 0.012  # under half a frame at 30 fps
SEEK_BEYOND_S = 2.0
Block = tuple[int, np.ndarray]  # its first sample's number, and two channels of float32
log = logging.getLogger(__name__)


class SoundTrack(ABC):
    """One thread at a time reads it."""

    rate_hz = RATE_HZ
    _next: int | None = None

    def read(self, start_s: float, count: int) -> np.ndarray:
        """Reading goes on where it ended, without a click, until that is out of step."""
        first = round(start_s * self.rate_hz)
        if self._next is not None and abs(first - self._next) < SLACK_S * self.rate_hz:
            first = self._next
        self._next = first + count
        samples = np.zeros((2, count), np.float32)
        for start, block in self._blocks(first, first + count):
            low, high = max(start, first), min(start + block.shape[1], first + count)
            if high > low:
                samples[:, low - first : high - first] = block[:, low - start : high - start]
        return samples

    @abstractmethod
    def _blocks(self, first: int, end: int) -> list[Block]:
        """At least those that overlap these samples."""

    @abstractmethod
    def close(self) -> None: ...


class FileSound(SoundTrack):
    """Times are those of the file's pictures."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with blaming(f"Cannot read the sound of {path}", av.FFmpegError):
            self._container = open_file(f"file:{path}")
            self._parts = parts_of(path, self._container)
        tracks = self._container.streams.audio
        subtitles = self._container.streams.subtitles
        if len(tracks) > 1:
            log.info("%s has %d sound tracks, and only its main one is used", path, len(tracks))
        if subtitles:
            log.info("%s has subtitles, which are left out", path)
        video = self._container.streams.best("video")
        self._origin_s = float((video.start_time or 0) * (video.time_base or 0)) if video else 0.0
        self._decoded = self._decode(None)
        self._asked = 0
        self._held: list[Block] = []

    def _blocks(self, first: int, end: int) -> list[Block]:
        if (
            not 0
            <= first - self._asked
            < SEEK_BEYOND_S * RATE_HZ + sum(b.shape[1] for _, b in self._held)
        ):
            self._decoded = self._decode(first / RATE_HZ)
            self._held = []
        self._asked = first
        self._held = [block for block in self._held if block[0] + block[1].shape[1] > first]
        while (not self._held or self._held[-1][0] < end) and (block := next(self._decoded, None)):
            self._held.append(block)
        return self._held

    def _decode(self, start_s: float | None) -> Iterator[Block]:
        number = None
        try:
            for out in _as_stereo(self._packets_from(start_s)):
                stamp = round(((out.time or 0) - self._origin_s) * RATE_HZ)
                if number is None or abs(stamp - number) > SLACK_S * RATE_HZ:
                    number = stamp
                yield number, out.to_ndarray().astype(np.float32) / 2**31
                number += out.samples
        except (av.FFmpegError, ValueError) as error:
            log.warning("The rest of the sound of %s cannot be read: %s", self._path, error)

    def _packets_from(self, start_s: float | None) -> Iterator[av.Packet]:
        # A little early, since a codec's first block is not whole.
        first_s = -math.inf if start_s is None else max(start_s + self._origin_s - 0.2, 0)
        if start_s is not None and self._parts:  # where a time names more than one place
            self._container.close()
            self._container = open_file(f"file:{self._path}")
        elif start_s is not None:
            self._container.seek(int(first_s * av.time_base))
        streams = self._container.streams
        packets = self._container.demux(streams.best("audio") or streams.audio[0])
        if not self._parts:
            return packets
        return itertools.dropwhile(
            lambda one: (one.pts or 0) * (one.time_base or 0) < first_s,
            rejoined(packets, self._parts),
        )

    def close(self) -> None:
        self._container.close()


def _as_stereo(packets: Iterable[av.Packet]) -> Iterator[av.AudioFrame]:
    """In integers, since only for those does FFmpeg scale a mix of many channels not to clip."""
    frames = (frame for packet in packets for frame in _decoded(packet))
    for _, alike in itertools.groupby(frames, lambda f: (f.layout.name, f.format.name, f.rate)):
        resampler = av.AudioResampler("s32p", "stereo", RATE_HZ)
        for frame in itertools.chain(alike, [None]):
            yield from resampler.resample(frame)


def _decoded(packet: av.Packet) -> list[Any]:
    try:
        return packet.decode()
    except av.InvalidDataError:
        return []
