"""Opens a media file with FFmpeg."""

import re
import threading
from typing import Any

import av
import av.logging
from av.container import InputContainer

# PyAV 19 always escapes the bytes of a tag that is not UTF-8. PyAV 18 has to be told to.
ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)

CROPPING = re.compile(
    r"Stream #0:(\d+)(?:(?!Stream #).)*?Frame [Cc]ropping: (\d+)/(\d+)/(\d+)/(\d+)", re.S
)
_dumping = threading.Lock()


def open_file(address: str) -> InputContainer:
    # A playlist must not make Hinter contact a host.
    return av.open(address, options={"protocol_whitelist": "file"}, **ANY_TAGS)


def film_of(container: InputContainer) -> av.VideoStream | None:
    """FFmpeg's choice of video stream, unless that is a single picture beside a film."""
    best = container.streams.best("video")
    if not isinstance(best, av.VideoStream) or not _is_one_picture(best):
        return best if isinstance(best, av.VideoStream) else None
    films = (stream for stream in container.streams.video if not _is_one_picture(stream))
    return max(films, key=lambda stream: stream.width * stream.height, default=best)


def _is_one_picture(stream: av.VideoStream) -> bool:
    """A cover may have no flag. Matroska gives a track's length only in a tag, or not at all."""
    codec = stream.codec_context
    if not codec or stream.frames == 1 or stream.disposition & av.stream.Disposition.attached_pic:
        return True
    tags = {key.upper().partition("-")[0]: text for key, text in stream.metadata.items()}
    if length := re.fullmatch(r"(\d+):(\d+):(\d+(?:\.\d*)?)", tags.get("DURATION", "")):
        length_s = int(length[1]) * 3600 + int(length[2]) * 60 + float(length[3])
        return length_s * float(stream.average_rate or stream.guessed_rate or 1) < 1.5
    return not stream.frames and codec.name in ("png", "mjpeg", "bmp", "webp")


def declared_crop(stream: av.VideoStream) -> tuple[int, ...]:
    """The pixels to leave out at the left, right, top and bottom, by the container's word.

    That is Matroska's PixelCrop, or QuickTime's clean aperture. No decoder applies it, and PyAV
    shows it only in FFmpeg's description of the file, which is made of log lines.
    """
    with _dumping:
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            described = stream.container.dumps_format()  # type: ignore[attr-defined]
        finally:
            av.logging.set_level(level)
    crops = {int(index): tuple(map(int, sides)) for index, *sides in CROPPING.findall(described)}
    return crops.get(stream.index, (0, 0, 0, 0))


def tags_of(container: InputContainer) -> dict[str, str]:
    return {
        key: escaped.encode(errors="surrogateescape").decode(errors="replace")
        for key, escaped in container.metadata.items()
    }


def has_flag(container: InputContainer, flag: Any) -> bool:
    return bool(container.format.flags & flag.value)
