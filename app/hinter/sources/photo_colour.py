"""Brings a still picture's colours into 8-bit sRGB, by whatever its file declares."""

import io
import logging
from functools import lru_cache

import av
import numpy as np
from PIL import ExifTags, Image, ImageCms

from hinter.core.colour import srgb_from_linear
from hinter.sources.video_colour import ColourMapper, needs_mapping

GREYS = ("1", "L", "LA")
USUAL_GAMMA, GAMMA_SLACK = 0.4545, 0.02
ADOBE_RGB = "R03"  # as cameras name it, with no profile

log = logging.getLogger(__name__)


def in_srgb(image: Image.Image, name: str, with_alpha: bool = False) -> Image.Image:
    """RGB, or RGBA."""
    declared, image = image, in_8_bits(image)
    clear = image.convert("RGBA") if image.has_transparency_data else None
    if image.mode != "CMYK":
        wanted, opaque = "L" if image.mode in GREYS else "RGB", clear or image
        image = opaque if opaque.mode == wanted else opaque.convert(wanted)
    image = _as_declared(image, declared, name)
    if not with_alpha:
        return image if image.mode == "RGB" else image.convert("RGB")
    image = image.convert("RGBA")
    if clear:
        image.putalpha(clear.getchannel("A"))
    return image


def in_8_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey rather than scale it."""
    if image.mode == "F":
        levels = np.nan_to_num(np.asarray(image), posinf=0)
        white = next((white for white in (1, 255) if levels.max() < 2 * white), 65_535)
        return Image.fromarray(np.clip(levels * (255 / white) + 0.5, 0, 255).astype(np.uint8))
    if image.mode.startswith("I"):
        return Image.fromarray(np.clip(np.asarray(image) >> 8, 0, 255).astype(np.uint8))
    return image


def _as_declared(image: Image.Image, file: Image.Image, name: str) -> Image.Image:
    if profile := file.info.get("icc_profile"):
        try:
            return _transform(profile, image.mode).apply(image)
        except ImageCms.PyCMSError:
            _say(name, "its colour profile is damaged or does not suit it, and is left out")
            return image
    tags = file.info.get("nclx_profile") or {}
    space = tags.get("color_primaries", 1), tags.get("transfer_characteristics", 1)
    if needs_mapping(*space):
        frame = av.VideoFrame.from_image(image.convert("RGB"))
        frame.color_primaries, frame.color_trc = space
        return ColourMapper()(frame).to_image()
    gamma = USUAL_GAMMA if "srgb" in file.info else file.info.get("gamma") or USUAL_GAMMA
    if abs(gamma - USUAL_GAMMA) > GAMMA_SLACK:
        levels = 255 * srgb_from_linear(np.linspace(0, 1, 256) ** (1 / gamma))
        return image.point(levels.round().astype(int).tolist() * len(image.getbands()))
    exif = file.getexif()
    has_index = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    if has_index and exif.get_ifd(ExifTags.IFD.Interop).get(1) == ADOBE_RGB:
        _say(name, "it is Adobe RGB with no profile, and is taken for sRGB, so it looks duller")
    return image


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    # The quick path for grey has too few steps for a linear profile's shadows.
    flags = ImageCms.Flags.NOOPTIMIZE if mode == "L" else ImageCms.Flags.NONE
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=flags)


@lru_cache(maxsize=1)
def _say(name: str, remark: str) -> None:
    """Once, though an animation has many frames."""
    log.warning("%s: %s", name, remark)
