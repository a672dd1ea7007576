"""Writes still pictures."""

import logging
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image

from hinter.core.errors import blaming
from hinter.core.files import replacing

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
WITH_ALPHA = (".png", ".webp", ".tif", ".tiff")
OPTIONS = {
    ".png": {"compress_level": 2},
    **{s: {"quality": 95} for s in (".jpg", ".jpeg", ".webp")},
}

log = logging.getLogger(__name__)


def write_image(path: Path, pixels: np.ndarray) -> None:
    with replacing(path) as partial, blaming(f"Cannot write {path}", ValueError):
        Image.fromarray(pixels).save(partial, None, **OPTIONS.get(path.suffix.lower(), {}))


def name_leftovers(
    folder: Path, suffix: str, written: Collection[str], could_be: Collection[str] = ()
) -> None:
    """Of an earlier run: files with a frame's number, or a stem in `could_be`, but not written."""
    unwritten = {path.stem for path in folder.glob(f"*{suffix}")} - {*written}
    left = sorted({*filter(re.compile("[0-9]{6,}").fullmatch, unwritten)} | unwritten & {*could_be})
    if left:
        names = " to ".join(dict.fromkeys(stem + suffix for stem in (left[0], left[-1])))
        log.warning("%s still holds %d of an earlier run's frames: %s", folder, len(left), names)
