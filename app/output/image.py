"""Writes still pictures."""

from pathlib import Path

import numpy as np
from PIL import Image

from app.core.errors import blaming
from app.core.files import replacing

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
WITH_ALPHA = (".png", ".webp", ".tif", ".tiff")
OPTIONS = {
    ".png": {"compress_level": 2},
    **{s: {"quality": 95} for s in (".jpg", ".jpeg", ".webp")},
}


def write_image(path: Path, pixels: np.ndarray) -> None:
    with replacing(path) as partial, blaming(f"Cannot write {path}", ValueError):
        Image.fromarray(pixels).save(partial, None, **OPTIONS.get(path.suffix.lower(), {}))
