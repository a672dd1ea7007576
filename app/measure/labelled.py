"""Finds labelled stills and sequences. A label map is the PNG beside each picture."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from app.core.errors import HinterError, blaming
from app.sources.folder import frame_files


@dataclass
class Labelled:
    stills: list[Path] = field(default_factory=list)
    sequences: list[Path] = field(default_factory=list)


def find_labelled(data: Path) -> Labelled:
    """`data` is a list of stills, a folder with `val.txt`, a sequence, or a folder of those."""
    with blaming(f"Cannot read {data}", ValueError):
        found = Labelled(_listed(data)) if data.is_file() else _search(data, depth=2)
    if not found.stills and not found.sequences:
        raise HinterError(f"Cannot evaluate {data}: it has no val.txt, and no labelled frames")
    return found


def _search(folder: Path, depth: int) -> Labelled:
    if (folder / "val.txt").is_file():
        return Labelled(_listed(folder / "val.txt"))
    inside = sorted(folder.iterdir())
    if any(
        p.suffix.lower() in (".jpg", ".jpeg") and p.with_suffix(".png").exists() for p in inside
    ):
        return Labelled(sequences=[folder])
    parts = [_search(path, depth - 1) for path in inside if depth and path.is_dir()]
    return Labelled([s for p in parts for s in p.stills], [s for p in parts for s in p.sequences])


def _listed(listing: Path) -> list[Path]:
    lines = (
        line.strip().replace("\\", "/") for line in listing.read_text("utf-8-sig").splitlines()
    )
    return [listing.parent / f"{line.removesuffix('.jpg')}.jpg" for line in lines if line]


def sequence_labels(folder: Path) -> list[Path]:
    return [path.with_suffix(".png") for path in frame_files(folder)]


def read_labels(path: Path, size: tuple[int, int]) -> np.ndarray:
    what = f"Cannot read the labels {path}"
    with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
        if image.size != size or image.mode not in ("L", "P"):
            raise HinterError(f"{what}: they must be one 8-bit channel of the picture's size")
        return np.asarray(image)
