"""Writes a mask or a depth map as the output's name asks: a video, an image, or a folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.output.export import GIF, Export
from hinter.output.stills import image
from hinter.output.stills.exr import write_exr
from hinter.output.stills.frame_folder import FrameFolder
from hinter.output.video.encoder import CONTAINERS

EXR = ".exr"
# By the suffix of a folder's files: PNGs are masks, and TIFFs are distances.
FORMATS = {".png": (*CONTAINERS, *image.SUFFIXES, EXR), ".tif": (".tif", ".tiff", EXR)}
# A name that ends so is meant as a file. Any other, such as `masks.v2`, is a folder.
FILE_SUFFIXES = {
    *FORMATS[".png"], GIF, ".avi", ".mxf", ".mpg", ".wmv", ".avif", ".heic", ".jxl", ".tga", ".dpx",
    ".hdr", ".pfm", ".pgm", ".psd", ".pdf", ".svg", ".npy", ".npz", ".ply", ".csv", ".json", ".zip",
}  # fmt: skip


class LayerPicture(NamedTuple):
    values: np.ndarray  # a mask in 8 bits, or distances in float32
    stem: str  # of its file, in a folder
    time_s: float


class LayerExport:
    def __init__(self, path: Path, frame_suffix: str) -> None:
        self._path = path
        self._frame_suffix = frame_suffix
        self._suffix = path.suffix.lower()
        self.is_folder = path.is_dir() or self._suffix not in FILE_SUFFIXES
        self.is_image = not self.is_folder and self._suffix not in CONTAINERS
        if not self.is_folder and self._suffix not in FORMATS[frame_suffix]:
            raise HinterError(
                f"Cannot write {path}: {self._suffix} is not a format that Hinter writes this "
                f"layer in. Use {', '.join(FORMATS[frame_suffix])}, or no suffix for a folder"
            )

    def write(
        self,
        pictures: Iterable[LayerPicture],
        rate_hz: float,
        end_s: Callable[[], float | None],
        stems: Sequence[str] = (),
    ) -> None:
        """A folder's earlier files are told by their frame numbers, or by these `stems`."""
        if self.is_folder:
            with FrameFolder(self._path, self._frame_suffix, stems) as folder:
                for picture in pictures:
                    folder.write(picture.stem, picture.values)
        elif self.is_image:
            self._write_image(next(iter(pictures)).values)
        else:
            grey = ((cv2.cvtColor(one.values, cv2.COLOR_GRAY2RGB), one.time_s) for one in pictures)
            Export(self._path, "best").write(grey, rate_hz, end_s=end_s)

    def _write_image(self, values: np.ndarray) -> None:
        if self._suffix != EXR:
            image.write_image(self._path, values)
        elif values.dtype == np.uint8:
            write_exr(self._path, {"Y": (values / 255).astype(np.float16)})
        else:  # compositors look for Z, and a viewer shows only Y
            write_exr(self._path, {"Y": values, "Z": values})


def stems_for(files: Sequence[Path]) -> list[str]:
    """Each image's own stem. Those that share one, in any letter case, keep their suffixes."""
    stems = [path.stem for path in files]
    while True:
        counts = Counter(stem.casefold() for stem in stems)
        longer = [
            path.name if counts[stem.casefold()] > 1 else stem
            for path, stem in zip(files, stems, strict=True)
        ]
        if longer == stems:
            return stems
        stems = longer
