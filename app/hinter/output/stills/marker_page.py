"""Writes the marker as a page that prints at its true size."""

from pathlib import Path

import numpy as np
from PIL import Image

from hinter.core.errors import HinterError
from hinter.core.writing import writing

DOTS_PER_INCH = 200
MARGIN = 1 / 6  # of the side: the detector needs one white cell around the marker


def side_px(side_m: float) -> int:
    return round(side_m / 0.0254 * DOTS_PER_INCH)


def write_marker_page(path: Path, marker: np.ndarray) -> None:
    if path.suffix.lower() not in (".pdf", ".png"):
        raise HinterError(f"Cannot write {path}: the marker is saved as .pdf or .png")
    page = np.pad(marker > 127, round(len(marker) * MARGIN), constant_values=True)
    with writing(path) as file:
        Image.fromarray(page).save(file, path.suffix[1:], dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
