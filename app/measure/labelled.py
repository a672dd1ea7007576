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
    depth_stills: list[Path] = field(default_factory=list)
    depth_clips: list[Path] = field(default_factory=list)  # folders


def find_labelled(data: Path) -> Labelled:
    """`data` is a list, a folder with `val.txt`, a sequence or clip, or a folder of those."""
    found = Labelled()
    with blaming(f"Cannot read {data}", ValueError):
        if data.is_file():
            _add_listed(data, found)
        else:
            _search(data, found, levels=2)
    if found == Labelled():
        raise HinterError(f"Cannot evaluate {data}: it has no val.txt, and no labelled frames")
    return found


def _search(folder: Path, found: Labelled, levels: int) -> None:
    inside = sorted(folder.iterdir())
    photos = (path for path in inside if path.suffix.lower() in (".jpg", ".jpeg"))
    if (folder / "val.txt").is_file():
        _add_listed(folder / "val.txt", found)
    elif (folder / "video.mp4").is_file() and (folder / "depth").is_dir():
        found.depth_clips.append(folder)
    elif any(path.with_suffix(".png").exists() for path in photos):
        found.sequences.append(folder)
    elif levels:
        for path in filter(Path.is_dir, inside):
            _search(path, found, levels - 1)


def _add_listed(listing: Path, found: Labelled) -> None:
    """A JPEG has class labels beside it, and a WebP has depth."""
    lines = listing.read_text("utf-8-sig").splitlines()
    for line in filter(None, (line.strip().replace("\\", "/") for line in lines)):
        stem = line.removesuffix(".jpg").removesuffix(".webp")
        photo, with_depth = listing.parent / f"{stem}.jpg", listing.parent / f"{stem}.webp"
        if with_depth.exists() and not photo.exists():
            found.depth_stills.append(with_depth)
        else:
            found.stills.append(photo)


def sequence_labels(folder: Path) -> list[Path]:
    return [path.with_suffix(".png") for path in frame_files(folder)]


def read_labels(path: Path, size: tuple[int, int]) -> np.ndarray:
    what = f"Cannot read the labels {path}"
    with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
        if image.size != size or image.mode not in ("L", "P"):
            raise HinterError(f"{what}: they must be one 8-bit channel of the picture's size")
        return np.asarray(image)
