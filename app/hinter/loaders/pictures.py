"""Images as textures: a model's maps, and the face of a card."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hinter.core.colour import linear_from_srgb, srgb_from_linear
from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_bytes
from hinter.core.images import check_size
from hinter.sources.photo import FAULTS
from hinter.sources.photo_colour import in_8_bits, in_srgb

MAX_SIDE_PX = 2048
MAX_BYTES = 200_000_000
MAX_TEXELS = 60_000_000  # of all of one model's maps


def side_for(maps: int) -> int:
    """Many maps are each scaled down further."""
    return min(MAX_SIDE_PX, int((MAX_TEXELS / max(maps, 1)) ** 0.5))


def decoded_map(data: bytes, side_px: int) -> np.ndarray:
    """RGBA. As glTF requires, profiles and orientation tags are ignored."""
    try:
        with blaming("it is damaged", *FAULTS), Image.open(io.BytesIO(data)) as image:
            return _as_map(image, side_px)
    except HinterError as error:
        if isinstance(error.__cause__, UnidentifiedImageError):
            raise HinterError("it is not a picture that Hinter can read") from None
        raise


def _as_map(image: Image.Image, side_px: int) -> np.ndarray:
    check_size(image.size, "it is too large")
    image.draft("RGB", (side_px, side_px))
    image = in_8_bits(image).convert("RGBA")
    image.thumbnail((side_px, side_px), Image.Resampling.BILINEAR)
    return np.asarray(image)


def read_picture(path: Path, side_px: int = MAX_SIDE_PX, kind: str = "picture") -> np.ndarray:
    what = f"Cannot read the {kind} {path}"
    data = io.BytesIO(read_bytes(path, MAX_BYTES, what))
    data.name = path.name
    try:
        file = Image.open(data)
    except FAULTS:
        raise HinterError(f"{what}: it is cut short, damaged, or not a picture") from None
    with blaming(what, *FAULTS), file:
        check_size(file.size, what)
        image = in_srgb(ImageOps.exif_transpose(file), str(path), with_alpha=True)
        image.thumbnail((side_px, side_px))
    if not image.getbbox():
        raise HinterError(f"{what}: it is wholly transparent")
    return multiplied(np.asarray(image))


def has_transparency(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            check_size(image.size, "")
            alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
            return bool(alpha and alpha.histogram()[0])
    except (HinterError, *FAULTS):
        return False


def multiplied(rgba: np.ndarray) -> np.ndarray:
    """With alpha multiplied in, in linear light, so that filtering leaves no dark fringe."""
    if rgba[..., 3].min() == 255:
        return rgba
    return np.dstack([_products()[rgba[..., 3:], rgba[..., :3]], rgba[..., 3]])


@cache
def _products() -> np.ndarray:
    levels = np.arange(256) / 255
    return (255 * srgb_from_linear(np.outer(levels, linear_from_srgb(levels)))).round().astype("u1")
