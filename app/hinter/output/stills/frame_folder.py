"""A folder with one image for each frame, which may hold an earlier run's frames too."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from typing import Self

import numpy as np

from hinter.core.writing import make_folder
from hinter.output.stills.image import write_image

FRAME_NUMBER = re.compile("[0-9]{6,}")
log = logging.getLogger(__name__)


class FrameFolder:
    """However the run ends, it names the earlier frames that are left. It deletes none.

    Those are the files with a stem in `stems`, or with a frame's number if it writes such.
    """

    def __init__(self, folder: Path, suffix: str, stems: Collection[str] = ()) -> None:
        self._folder = folder
        self._suffix = suffix
        self._stems = {*stems}
        self._written: set[str] = set()

    def __enter__(self) -> Self:
        make_folder(self._folder)
        return self

    def __exit__(self, error_kind: type | None, *_: object) -> None:
        if not self._written:
            return
        is_numbered = any(map(FRAME_NUMBER.fullmatch, self._written))
        unwritten = {path.stem for path in self._folder.glob(f"*{self._suffix}")} - self._written
        left = [
            stem + self._suffix
            for stem in unwritten
            if stem in self._stems or (is_numbered and FRAME_NUMBER.fullmatch(stem))
        ]
        if left:
            stopped = f"Stopped after {len(self._written)} frames. " if error_kind else ""
            span = " to ".join(dict.fromkeys((min(left), max(left))))
            told = "%s%s still holds %d of an earlier run's frames: %s"
            log.warning(told, stopped, self._folder, len(left), span)

    def write(self, stem: str, pixels: np.ndarray) -> None:
        write_image(self._folder / f"{stem}{self._suffix}", pixels)
        self._written.add(stem)

    def path_for(self, stem: str) -> Path:
        """For a frame that the caller writes."""
        self._written.add(stem)
        return self._folder / f"{stem}{self._suffix}"
