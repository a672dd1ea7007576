"""Encodes pictures with their own timestamps, tagged as BT.709."""

import logging
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from hinter.core.colour import LUMINANCE
from hinter.core.errors import blaming
from hinter.core.images import halved, letterboxed, size_of
from hinter.output.audio.sound import RATE_HZ, SoundTrack
from hinter.scene.settings import Quality

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
WITH_ALPHA = (".mov", ".webm")
TICKS = 90_000
# For x264 and for VP9.
RATE_FACTORS = {
    "low": ("28", "40"),
    "medium": ("22", "32"),
    "high": ("17", "24"),
    "best": ("12", "15"),
}
BT709 = 1  # primaries, transfer and matrix alike, as ITU-T H.273 numbers them
# A fragmented file plays up to its last fragment, whatever happens to the process. Its header
# waits for the first fragment, so that it can say how much of the sound is the codec's run-up.
# Closing makes a hybrid one a plain file, since some editors cannot seek in fragments.
SURVIVING = {
    "movflags": "hybrid_fragmented+frag_keyframe+delay_moov+default_base_moof",
    "flush_packets": "1",
}
STREAMING = {"movflags": "faststart"}
# BT.709's luma and colour differences in the limited range, with their offsets.
_DIFFERENCES = (np.eye(3)[[2, 0]] - LUMINANCE) / (2 - 2 * LUMINANCE[[2, 0], None])
YUV_FROM_RGB = np.column_stack(
    [np.vstack([219 * LUMINANCE, 224 * _DIFFERENCES]) / 255, (16, 128, 128)]
)
log = logging.getLogger(__name__)


class VideoWriter:
    """The first picture sets the size, and later ones are fitted into it.

    It writes to `file`. The `path` that the file will have gives the format, and names errors.
    A `live` writer is quick, and survives a kill. The 4:2:0 that browsers and phones need cannot
    hold an odd size, so an MP4 is padded by a pixel. Other containers keep the size, in 4:4:4.
    """

    def __init__(
        self,
        file: BinaryIO,
        path: Path,
        rate_hz: float,
        sound: SoundTrack | None = None,
        live: bool = False,
        quality: Quality = "high",
    ) -> None:
        self._rate_factors = RATE_FACTORS[quality]
        self._path = path
        self._live = live
        self._sound = sound
        self._rate = Fraction(rate_hz).limit_denominator(1001)
        self._kind = CONTAINERS[path.suffix.lower()]
        options = SURVIVING if live else STREAMING if self._kind == "mp4" else {}
        self._container = av.open(file, "w", self._kind, options=options)
        self._reformatter = VideoReformatter()
        self._stream: av.VideoStream | None = None
        self._size = (0, 0)
        self._held: av.VideoFrame | None = None  # a frame's length is known only from the next
        self._lengths: dict[int, int] = {}
        self._first_s = self._keyframe_s = 0.0
        self._audio: av.AudioStream | None = None
        self._held_sound_s: float | None = None
        self.end_s: float | None = None  # of the last picture, which else has the usual length

    def write(self, pixels: np.ndarray, time_s: float, sound_s: float | None = None) -> None:
        """The sound from its own time `sound_s` lasts as long as this picture."""
        with self._blamed():
            if not self._stream:
                self._size = size_of(pixels)
                self._first_s = time_s
                self._keyframe_s = time_s
                self._stream = self._new_stream(with_alpha=pixels.shape[2] == 4 and not self._live)
                self._audio = self._new_audio() if self._sound else None
            if size_of(pixels) != self._size:
                pixels, _ = letterboxed(pixels, self._size)
            frame = self._converted(pixels, self._stream)
            frame.time_base = Fraction(1, TICKS)
            frame.pts = round((time_s - self._first_s) * TICKS)
            if self._held and self._held.pts is not None:
                frame.pts = max(frame.pts, self._held.pts + TICKS // 1000)
                self._encode(self._held, frame.pts - self._held.pts)
            if self._live and time_s >= self._keyframe_s + 1:
                frame.pict_type = av.video.frame.PictureType.I
                self._keyframe_s = time_s
            self._held = frame
            self._held_sound_s = sound_s

    def close(self) -> None:
        end_s = self.end_s
        with self._blamed(), self._container:
            if self._held and self._held.pts is not None:
                length = round((end_s - self._first_s) * TICKS) - self._held.pts if end_s else 0
                self._encode(self._held, length if length > 0 else round(TICKS / self._rate))
                self._encode(None, 0)

    def _blamed(self) -> AbstractContextManager[None]:
        return blaming(f"Cannot write {self._path}", av.FFmpegError)

    def _new_stream(self, with_alpha: bool) -> av.VideoStream:
        width, height = self._size
        if self._kind == "mp4" and (width % 2 or height % 2):
            width, height = width + width % 2, height + height % 2
            log.info("%s is %d×%d, since players need even sides", self._path.name, width, height)
        codec = "libx264"
        layout = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        options = {"preset": "veryfast", "crf": self._rate_factors[0]}
        if self._live:
            # A fixed quantiser needs no look at each frame's cost, which takes a fifth of the time.
            options = {"preset": "ultrafast", "qp": "19", "tune": "zerolatency", "threads": "1"}
        elif with_alpha and self._kind == "mov":
            codec = "prores_ks"
            layout = "yuva444p10le"
            options = {"profile": "4444"}
        elif self._kind == "webm":
            codec = "libvpx-vp9"
            layout = "yuva420p" if with_alpha else "yuv420p"
            options = {
                "crf": self._rate_factors[1],
                "b": "0",
                "cpu-used": "6",
                "deadline": "realtime",
            }
        stream = self._container.add_stream(codec, self._rate, options)
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.width = width
        context.height = height
        context.pix_fmt = layout
        stream.time_base = context.time_base = Fraction(1, TICKS)
        context.colorspace = context.color_primaries = context.color_trc = BT709
        context.color_range = ColorRange.MPEG
        context.thread_type = "FRAME"  # PyAV would choose slices, which wait for each other.
        context.max_b_frames = 0  # with uneven timestamps, reordering misstates a file's length
        return stream

    def _new_audio(self) -> av.AudioStream:
        codec = "libopus" if self._kind == "webm" else "aac"
        options = {"aac_coder": "fast"} if self._live else {}
        stream = self._container.add_stream(codec, RATE_HZ, options, layout="stereo")
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = 192_000
        return stream

    def _converted(self, pixels: np.ndarray, stream: av.VideoStream) -> av.VideoFrame:
        context = stream.codec_context
        more_x, more_y = context.width - self._size[0], context.height - self._size[1]
        if more_x or more_y:
            pixels = cv2.copyMakeBorder(pixels, 0, more_y, 0, more_x, cv2.BORDER_REPLICATE)
        if context.pix_fmt == "yuv420p" and not (context.width % 2 or context.height % 2):
            frame = av.VideoFrame.from_numpy_buffer(_yuv420(pixels), "yuv420p")
            frame.colorspace = BT709
            frame.color_range = ColorRange.MPEG
        else:
            layout = "rgba" if pixels.shape[2] == 4 else "rgb24"
            frame = self._reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(pixels, layout),
                format=context.pix_fmt,
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=Interpolation.BILINEAR,
                threads=1,
            )
        frame.color_primaries = frame.color_trc = BT709  # ProRes takes its tags from the frame
        return frame

    def _encode(self, frame: av.VideoFrame | None, length: int) -> None:
        assert self._stream
        if frame and frame.pts is not None:
            self._lengths[frame.pts] = length
        for packet in self._stream.encode(frame):
            packet.duration = self._lengths.pop(packet.pts or 0, 0)
            self._container.mux(packet)
        if self._sound and self._audio and (not frame or frame.pts is None):
            self._container.mux(self._audio.encode(None))
        elif self._sound and self._audio and frame and frame.pts is not None:
            self._encode_sound(self._sound, self._audio, frame.pts, length)

    def _encode_sound(
        self, sound: SoundTrack, stream: av.AudioStream, start: int, length: int
    ) -> None:
        first, end = (ticks * sound.rate_hz // TICKS for ticks in (start, start + length))
        for number in range(first, end, sound.rate_hz):  # a second at a time
            samples = np.zeros((2, min(end - number, sound.rate_hz)), np.float32)
            if self._held_sound_s is not None:
                start_s = self._held_sound_s + (number - first) / sound.rate_hz
                samples = sound.read(start_s, samples.shape[1])
            block = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            block.sample_rate = sound.rate_hz
            block.time_base = Fraction(1, sound.rate_hz)
            block.pts = number
            self._container.mux(stream.encode(block))


def _yuv420(pixels: np.ndarray) -> np.ndarray:
    """Gives the three planes, one after the other, in under half of swscale's time."""
    rgb = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB) if pixels.shape[2] == 4 else pixels
    yuv = cv2.transform(rgb, YUV_FROM_RGB)
    planes = cv2.extractChannel(yuv, 0), *cv2.split(halved(yuv))[1:]
    return np.concatenate([plane.ravel() for plane in planes]).reshape(-1, rgb.shape[1])
