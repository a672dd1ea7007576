"""A photo, turned upright and into 8-bit sRGB."""

import itertools
import logging
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from hinter.core import inputs
from hinter.core.errors import HinterError, blaming
from hinter.core.images import check_size, size_of
from hinter.sources.photo_colour import in_srgb
from hinter.sources.source import Source, TimedImage
from hinter.sources.tags import Tags, photo_tags

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # check_size states the limit

SUFFIXES = {
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg",
    ".pgm", ".png", ".ppm", ".tga", ".tif", ".tiff", ".webp",
}  # fmt: skip
FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)  # what Pillow raises

log = logging.getLogger(__name__)


class Photo(Source):
    still = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.image, self.tags = read_photo(path)

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        return (TimedImage(self.image, start_s + i / self.rate_hz) for i in itertools.count())


def read_photo(path: Path) -> tuple[np.ndarray, Tags]:
    what = f"Cannot read the photo {path}"
    with blaming(what, *FAULTS), Image.open(path) as file:
        check_size(file.size, what)
        if file.format in ("HEIF", "AVIF") and _ends_inside_a_box(path):
            raise HinterError(f"{what}: the file is truncated")
        inputs.note(path)
        if file.format == "TIFF" and getattr(file, "is_animated", False):
            log.warning("%s has several pages, and only the first is used", path)
        exif = file.getexif()
        directories = (
            dict(exif),
            exif.get_ifd(ExifTags.IFD.Exif),
            exif.get_ifd(ExifTags.IFD.GPSInfo),
        )
        xmp = file.info.get("xmp") or b""
        ImageOps.exif_transpose(file, in_place=True)
        image = np.asarray(in_srgb(file, str(path)))
    return image, photo_tags(*directories, size_of(image), xmp)


def _ends_inside_a_box(path: Path) -> bool:
    """libheif fills the missing tiles of a file that is cut short, and says nothing."""
    end, start = path.stat().st_size, 0
    with path.open("rb") as file:
        while start + 16 <= end:
            file.seek(start)
            size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
            size = long_size if size == 1 else size
            if size < 8 or not kind.isalnum():  # it runs to the end, or is a maker's trailer
                return False
            if start + size > end:
                return kind in (b"meta", b"mdat")
            start += size
    return False
