"""Writes still pictures."""

from pathlib import Path

import numpy as np
from PIL import Image

from hinter.core.errors import blaming
from hinter.core.writing import writing

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
WITH_ALPHA = (".png", ".webp", ".tif", ".tiff")
OPTIONS = {
    ".png": {"compress_level": 2},
    **{s: {"quality": 95} for s in (".jpg", ".jpeg", ".webp")},
}


def write_image(path: Path, pixels: np.ndarray) -> None:
    suffix = path.suffix.lower()
    with writing(path) as file, blaming(f"Cannot write {path}", ValueError):
        kind = Image.registered_extensions()[suffix]
        Image.fromarray(pixels).save(file, kind, **OPTIONS.get(suffix, {}))
