"""From a video stream's packets to whole, progressive frames with rising times."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import av
import av.filter

from hinter.sources.joins import may_jump
from hinter.sources.video_colour import buffer_for

WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders leave it out
RESTART_S = 1.0


class DecodedFrame(NamedTuple):
    frame: av.VideoFrame
    time_s: float
    length_s: float
    pixel_aspect: Fraction


class Decoder:
    """Damage is skipped, and noted."""

    def __init__(self, stream: av.VideoStream, rate_hz: float, with_alpha: bool) -> None:
        self.damaged = self.restarted = False
        self.packets_read = 0
        self._stream = stream
        self._rate_hz = rate_hz
        self._codec = stream.codec_context
        is_marked = "alpha_mode" in map(str.lower, stream.metadata)
        if with_alpha and is_marked and (name := WITH_ALPHA.get(self._codec.name)):
            self._codec = av.VideoCodecContext.create(name, "r")  # type: ignore[assignment]
        self.is_separate = self._codec is not stream.codec_context  # so a seek does not reset it
        # The container's word on the pixels' shape wins, until the codec's changes.
        self.pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
        self._aspects = {self._codec.sample_aspect_ratio: self.pixel_aspect}
        self._may_jump = may_jump(stream.container)  # type: ignore[arg-type]

    def frames(self, packets: Iterable[av.Packet], patience_s: float) -> Iterator[DecodedFrame]:
        """Raises TimeoutError if packets come for so long, but no picture."""
        self.damaged = False
        self.restarted = False
        self.packets_read = 0
        return _deinterlaced(self._timed(packets, patience_s))

    def _timed(self, packets: Iterable[av.Packet], patience_s: float) -> Iterator[DecodedFrame]:
        tick_s, next_s, last_s = float(self._stream.time_base or 0), 0.0, -math.inf
        for frame, stamp in self._stamped(packets, patience_s):
            stamp_s = next_s if stamp is None else (stamp - (self._stream.start_time or 0)) * tick_s
            self.restarted |= stamp_s < last_s - RESTART_S
            last_s = stamp_s if stamp_s > max(last_s, -1 / self._rate_hz) else next_s
            length_s = (frame.duration or 0) * tick_s or 1 / self._rate_hz
            next_s = last_s + length_s
            if frame.key_frame:
                own = self._codec.sample_aspect_ratio
                self.pixel_aspect = self._aspects.get(own) or own or self.pixel_aspect
            yield DecodedFrame(frame, last_s, length_s, self.pixel_aspect)

    def _stamped(
        self, packets: Iterable[av.Packet], patience_s: float
    ) -> Iterator[tuple[av.VideoFrame, int | None]]:
        # AVI times its packets only in their stored order, which B-frames make differ.
        is_avi = self._stream.container.format.name == "avi"
        stored: deque[int | None] = deque()
        waiting_s = time.monotonic()
        try:
            for packet in packets:
                # An MPEG stream's packet is called corrupt at every join.
                self.damaged |= packet.is_corrupt and not self._may_jump
                self.packets_read += bool(packet.size)
                if is_avi and packet.size:
                    stored.append(packet.dts)
                for frame in self._decoded(packet):
                    while len(stored) > self._codec.reorder_depth + 1:
                        stored.popleft()
                    yield frame, stored.popleft() if stored else frame.pts
                    waiting_s = time.monotonic()
                if time.monotonic() > waiting_s + patience_s:
                    raise TimeoutError(
                        f"it has sent no picture in {patience_s:.0f} s, only garbage"
                    )
        except (av.InvalidDataError, av.EOFError):
            self.damaged = True

    def _decoded(self, packet: av.Packet) -> list[av.VideoFrame]:
        try:
            frames = self._codec.decode(packet)
        except av.InvalidDataError:
            self.damaged = True
            frames = []
        self.damaged |= self._may_jump and any(frame.is_corrupt for frame in frames)
        return frames


def _deinterlaced(decoded: Iterator[DecodedFrame]) -> Iterator[DecodedFrame]:
    """From the first interlaced frame on. The filter looks one frame ahead."""
    one = next(decoded, None)
    while one and not one.frame.interlaced_frame:
        yield one
        one = next(decoded, None)
    while one:
        graph, kind, waiting = av.filter.Graph(), _kind(one.frame), deque[DecodedFrame]()
        graph.link_nodes(
            buffer_for(graph, one.frame),
            graph.add("bwdif", "mode=send_frame:deint=interlaced"),
            graph.add("buffersink"),
        ).configure()
        while one and _kind(one.frame) == kind:
            waiting.append(one)
            graph.vpush(one.frame)
            yield from _drained(graph, waiting)
            one = next(decoded, None)
        graph.vpush(None)
        yield from _drained(graph, waiting)


def _kind(frame: av.VideoFrame) -> tuple[object, ...]:
    return frame.width, frame.height, frame.format.name


def _drained(graph: av.filter.Graph, waiting: deque[DecodedFrame]) -> Iterator[DecodedFrame]:
    with suppress(av.BlockingIOError, av.EOFError):
        while waiting:
            frame = graph.vpull()
            yield waiting.popleft()._replace(frame=frame)
