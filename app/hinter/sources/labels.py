"""Label maps: a grey or palette PNG beside the picture of the same name."""

from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError, blaming
from hinter.sources.photo import Image


def label_beside(picture: Path) -> Path | None:
    """A PNG in colour is another photo."""
    path = picture.with_suffix(".png")
    if picture.suffix.lower() != ".png" and is_label(path):
        return path
    return None


def is_label(png: Path) -> bool:
    try:
        with Image.open(png) as image:
            return image.mode in ("1", "L", "P") or image.mode.startswith("I")
    except (OSError, ValueError, SyntaxError):
        return False


def read_labels(path: Path, size: tuple[int, int]) -> np.ndarray:
    what = f"Cannot read the labels {path}"
    with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
        if image.size != size or image.mode not in ("L", "P"):
            raise HinterError(f"{what}: they must be one 8-bit channel of the picture's size")
        return np.asarray(image)
