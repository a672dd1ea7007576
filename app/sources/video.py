"""A video file. Its timestamps, not its nominal rate, give each picture's time."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from app.core.errors import HinterError, blaming
from app.core.images import check_size
from app.sources.decoded import Upright
from app.sources.source import Picture, Source
from app.sources.tags import video_tags

TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg would draw a text file as a video
# PyAV 19 always escapes the bytes of a tag that is not UTF-8. PyAV 18 has to be told to.
ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
log = logging.getLogger(__name__)


def open_file(address: str) -> InputContainer:
    # A playlist must not make Hinter contact a host.
    return av.open(address, options={"protocol_whitelist": "file"}, **ANY_TAGS)


def _printable(escaped: str) -> str:
    return escaped.encode(errors="surrogateescape").decode(errors="replace")


class Video(Source):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._address = f"file:{path}"
        self._start()
        self.sound = path if self._container.streams.audio else None

    def _open(self) -> InputContainer:
        try:
            return open_file(self._address)
        except (av.InvalidDataError, av.EOFError) as error:
            raise HinterError(f"{self._what}: it is cut short, damaged, or not a video") from error

    @property
    def _what(self) -> str:
        return f"Cannot read {self.name}"

    def _start(self) -> None:
        with blaming(self._what, av.FFmpegError):
            self._container = self._open()
        stream = self._container.streams.best("video")
        try:
            if not isinstance(stream, av.VideoStream) or not stream.codec_context:
                raise HinterError(f"{self._what}: it holds no video that Hinter can decode")
            if stream.codec_context.name in TEXT_CODECS:
                raise HinterError(f"{self._what}: it is text, not a video")
            check_size((stream.codec_context.width, stream.codec_context.height), self._what)
        except HinterError:
            self.close()
            raise
        self._stream, self._unread = stream, True
        self._upright = Upright(stream.sample_aspect_ratio)
        self.rate_hz = float(stream.average_rate or stream.guessed_rate or self.rate_hz)
        metadata = self._container.metadata
        self.tags = video_tags({key: _printable(text) for key, text in metadata.items()})
        self.count = stream.frames or None
        if stream.duration and stream.time_base:
            self.duration_s = float(stream.duration * stream.time_base)
        elif self._container.duration:
            self.duration_s = self._container.duration / av.time_base

    def pictures(self, start_s: float) -> Iterator[Picture]:
        with blaming(self._what, av.FFmpegError):
            self._go_to(start_s)
            before: tuple[av.VideoFrame, float] | None = None
            found = False
            for frame, time_s in self._timed():
                found = True
                if time_s < start_s - 1e-6:
                    before = frame, time_s
                    continue
                if before and time_s > start_s + 1e-6:
                    yield Picture(self._upright(before[0]), before[1])
                before = None
                yield Picture(self._upright(frame), time_s)
            if before:
                yield Picture(self._upright(before[0]), before[1])
        if not found and not start_s:
            raise HinterError(f"{self._what}: it is cut short or damaged before its first picture")

    def _go_to(self, start_s: float) -> None:
        if start_s and self.duration_s and self._stream.time_base:
            offset = (self._stream.start_time or 0) + int(start_s / self._stream.time_base)
            self._container.seek(offset, stream=self._stream)
        elif not self._unread:  # not every format can seek, but each can be opened again
            self.close()
            self._start()
        self._unread = False

    def _timed(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """Decoded frames with rising times. Damage is skipped, and reported at the end."""
        stream, last_s, damaged = self._stream, -1 / self.rate_hz, False
        origin_s = float((stream.start_time or 0) * (stream.time_base or 0))
        read = 0
        try:
            for packet in self._container.demux(stream):
                damaged |= packet.is_corrupt
                read += bool(packet.size)
                try:
                    frames = stream.decode(packet)
                except av.InvalidDataError:
                    damaged, frames = True, []
                for frame in frames:
                    stamp_s = -1.0 if frame.time is None else frame.time - origin_s
                    last_s = stamp_s if stamp_s > last_s else last_s + 1 / self.rate_hz
                    yield frame, last_s
        except (av.InvalidDataError, av.EOFError):
            damaged = True
        # A long last frame or a longer sound track also ends early, so the count has its say.
        short = self.duration_s and last_s < self.duration_s - 1 and read != self.count
        if last_s >= 0 and (damaged or short) and not self.live:
            log.warning("%s is cut short or damaged: it plays up to %.1f s", self.name, last_s)

    def close(self) -> None:
        self._container.close()
