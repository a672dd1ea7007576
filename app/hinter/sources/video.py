"""A video file. Its timestamps, not its nominal rate, give each picture's time."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from hinter.core import inputs
from hinter.core.errors import HinterError, blaming
from hinter.core.images import check_size
from hinter.sources.container import declared_crop, film_of, has_flag, open_file, tags_of
from hinter.sources.decoded import Upright
from hinter.sources.decoding import DecodedFrame, Decoder
from hinter.sources.joins import JoinedPart, parts_of, rejoined
from hinter.sources.source import SAMPLED_AT, Source, TimedImage
from hinter.sources.tags import video_tags

TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg would draw a text file as a video
KEYFRAME_WITHIN_S = 12.0
SHORT_S = 20.0  # such a file is sampled in one pass, since it may have few keyframes
DECODED_THROUGH_S = SHORT_S / 5

log = logging.getLogger(__name__)


class VideoFile(Source):
    """`with_alpha`, its pictures are RGBA."""

    _with_alpha = False
    _patience_s = math.inf  # for the next picture
    _parts: tuple[JoinedPart, ...] = ()

    def __init__(self, path: Path, with_alpha: bool = False) -> None:
        self.name = str(path)
        self._path = path
        self._with_alpha = with_alpha
        self._start()
        self.sound = path if self._container.streams.audio else None
        inputs.note(path)

    def _open(self) -> InputContainer:
        try:
            container = open_file(f"file:{self._path}")
        except (av.InvalidDataError, av.EOFError) as error:
            raise HinterError(f"{self._what}: it is cut short, damaged, or not a video") from error
        self._parts = parts_of(self._path, container)
        return container

    @property
    def _what(self) -> str:
        return f"Cannot read {self.name}"

    def _start(self) -> None:
        with blaming(self._what, av.FFmpegError):
            self._container = container = self._open()
        try:
            self._stream = stream = self._checked_stream()
        except HinterError:
            self.close()
            raise
        # With no container, the average is only FFmpeg's default.
        is_raw = has_flag(container, av.format.Flags.no_timestamps)
        average_hz = None if is_raw else stream.average_rate
        self.rate_hz = float(average_hz or stream.guessed_rate or self.rate_hz)
        self._decoder = Decoder(stream, self.rate_hz, self._with_alpha)
        self._unread = True
        self._upright = Upright(self.name, self._with_alpha, declared_crop(stream))
        self.tags = video_tags(tags_of(container))
        self.count = stream.frames or None
        self.duration_s = self._declared_duration_s()

    def _checked_stream(self) -> av.VideoStream:
        stream = film_of(self._container)
        if not stream or not (codec := stream.codec_context):
            raise HinterError(f"{self._what}: it holds no video that Hinter can decode")
        if codec.name in TEXT_CODECS:
            raise HinterError(f"{self._what}: it is text, not a video")
        for aspect in (1, stream.sample_aspect_ratio or 1):
            check_size((round(codec.width * aspect), codec.height), self._what)
        return stream

    def _declared_duration_s(self) -> float | None:
        stream, container, parts = self._stream, self._container, self._parts
        if parts:
            return parts[-1].end_s + parts[-1].shift_s - parts[0].start_s
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        if not container.duration:
            return None
        start = container.start_time or 0
        is_its_end = "matroska" in container.format.name and 0 < start < container.duration
        return (container.duration - start * is_its_end) / av.time_base

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        with blaming(self._what, av.FFmpegError):
            packets = self._packets_from(start_s)
            before = last = None
            for last in self._decoder.frames(packets, self._patience_s):
                if last.time_s < start_s - 1e-6:
                    before = last
                    continue
                if before and last.time_s > start_s + 1e-6:
                    yield self._picture(before)
                before = None
                yield self._picture(last)
            if before:
                yield self._picture(before)
        if last and not self.live:
            self.end_s = last.time_s + last.length_s
            self._report_faults(last.time_s)
        elif not last and not start_s:
            raise HinterError(f"{self._what}: it is cut short or damaged before its first picture")

    def samples(self) -> Iterator[np.ndarray]:
        """A keyframe near each time will do, and saves decoding up to it."""
        length_s = self.duration_s or SHORT_S / 4
        slack_s = length_s * SAMPLED_AT[0] if length_s > SHORT_S else 0.0
        times_s = [share * length_s for share in SAMPLED_AT]
        return (picture.image for picture in self.pictures_near(times_s, slack_s))

    def pictures_near(self, times_s: Iterable[float], slack_s: float) -> Iterator[TimedImage]:
        """It decodes on to a time that is close, and seeks one that is far."""
        decoded = None
        reached_s = 0.0
        with blaming(self._what, av.FFmpegError):
            for time_s in times_s:
                is_far = time_s > reached_s + DECODED_THROUGH_S
                if decoded is None or is_far:
                    packets = self._packets_from(time_s if is_far else 0.0)
                    decoded = self._decoder.frames(packets, self._patience_s)
                if found := next((one for one in decoded if one.time_s >= time_s - slack_s), None):
                    yield self._picture(found)
                reached_s = time_s

    def _picture(self, decoded: DecodedFrame) -> TimedImage:
        return TimedImage(self._upright(decoded.frame, decoded.pixel_aspect), decoded.time_s)

    def _packets_from(self, start_s: float) -> Iterator[av.Packet]:
        tick_s, origin = self._stream.time_base, self._stream.start_time or 0
        can_seek = start_s and self.duration_s and not (self._parts or self._decoder.is_separate)
        if can_seek and tick_s:
            self._container.seek(origin + int(start_s / tick_s), stream=self._stream)
        elif not self._unread:  # not every format can seek, but each can be opened again
            self.close()
            self._start()
        self._unread = False
        packets = rejoined(self._container.demux(self._stream), self._parts)
        if not (self._parts and tick_s and start_s > KEYFRAME_WITHIN_S):
            return packets
        first = origin + (start_s - KEYFRAME_WITHIN_S) / tick_s
        return itertools.dropwhile(lambda p: not p.is_keyframe or (p.dts or 0) < first, packets)

    def _report_faults(self, last_s: float) -> None:
        # A long last frame or a longer sound track also ends early, so the count has its say.
        decoder = self._decoder
        is_short = last_s < (self.duration_s or 0) - 1 and decoder.packets_read != self.count
        if decoder.damaged or is_short:
            log.warning("%s is cut short or damaged: it plays up to %.1f s", self.name, last_s)
        if decoder.restarted and self.sound:
            log.warning("%s: its time starts again midway, and the later sound is lost", self.name)

    def close(self) -> None:
        self._container.close()
