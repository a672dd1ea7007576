"""A photo, turned upright and into 8-bit sRGB."""

import io
import itertools
import math
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from app.errors import HinterError, blaming
from app.frame import check_size, size_of
from app.sources.source import Picture, Source

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # check_size states the limit

SUFFIXES = {
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg",
    ".pgm", ".png", ".ppm", ".tga", ".tif", ".tiff", ".webp",
}  # fmt: skip
FILM_DIAGONAL_MM = 43.27


class Photo(Source):
    still = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.image, self.fov_deg = read_photo(path)

    def pictures(self, start_s: float) -> Iterator[Picture]:
        return (Picture(self.image, start_s + i / self.rate_hz) for i in itertools.count())


def read_photo(path: Path) -> tuple[np.ndarray, float | None]:
    """The pixels, and the horizontal field of view if the file gives it."""
    what = f"Cannot read the photo {path}"
    with blaming(what, ValueError, SyntaxError, EOFError, RuntimeError), Image.open(path) as file:
        check_size(file.size, what)
        if file.format in ("HEIF", "AVIF") and _ends_inside_a_box(path):
            raise HinterError(f"{what}: the file is truncated")
        focal_mm = (
            file.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
        )
        image = np.asarray(_in_srgb(ImageOps.exif_transpose(file)))
    if not isinstance(focal_mm, int) or focal_mm <= 0:
        return image, None
    width, height = size_of(image)
    width_mm = FILM_DIAGONAL_MM * width / math.hypot(width, height)
    return image, math.degrees(2 * math.atan(width_mm / 2 / focal_mm))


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


def _in_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey rather than scale it
        image = Image.fromarray(np.clip(np.asarray(image) >> 8, 0, 255).astype(np.uint8))
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        image = image.convert("RGBA").convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        try:
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            return converted or image
        except ImageCms.PyCMSError:
            pass  # a damaged profile costs a little colour accuracy, not the photo
    return image.convert("RGB")
