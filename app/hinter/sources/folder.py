"""A folder of frames, in the order that people number them."""

import logging
import re
from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError, blaming
from hinter.sources import photo
from hinter.sources.labels import is_label
from hinter.sources.source import Numbered

log = logging.getLogger(__name__)


class Folder(Numbered):
    def __init__(self, path: Path, tells_of_labels: bool = True) -> None:
        self.files = frame_files(path, tells_of_labels)
        super().__init__(str(path), len(self.files))
        self._first, self.tags = photo.read_photo(self.files[0])

    def image(self, index: int) -> np.ndarray:
        return photo.read_photo(self.files[index])[0] if index else self._first


def frame_files(folder: Path, tells_of_labels: bool = False) -> list[Path]:
    """A grey or palette PNG beside another image of its name is a label, not a frame."""
    with blaming(f"Cannot read the folder {folder}"):
        files = [
            path
            for path in folder.iterdir()
            if path.suffix.lower() in photo.SUFFIXES
            and not path.name.startswith(".")
            and path.is_file()
        ]
    if not files:
        raise HinterError(f"Cannot read the folder {folder}: it holds no images")
    stems = {path.stem for path in files if path.suffix.lower() != ".png"}
    shared = (path for path in files if path.suffix.lower() == ".png" and path.stem in stems)
    frames = {*files} - {*filter(is_label, shared)}
    if tells_of_labels and (left_out := len(files) - len(frames)):
        log.info(
            "%s: left out %d grey or palette PNGs, as the labels of other images", folder, left_out
        )
    return sorted(frames, key=_natural)


def _natural(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.stem.lower())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name
