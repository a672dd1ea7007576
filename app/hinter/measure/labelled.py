"""Finds labelled stills and sequences. A label map is the PNG beside each picture."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, PositiveFloat

from hinter.core.errors import HinterError, blaming
from hinter.core.frame import Intrinsics
from hinter.sources.folder import frame_files

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".ts", ".webm")
PLATE_FILES = ("view.json", "plate.jpg", "with_ball.jpg")


@dataclass
class Labelled:
    stills: list[Path] = field(default_factory=list)
    sequences: list[Path] = field(default_factory=list)
    depth_stills: list[Path] = field(default_factory=list)
    depth_clips: list[Path] = field(default_factory=list)  # folders
    moves: list[Path] = field(default_factory=list)  # folders, of clips with true poses
    things: list[Path] = field(default_factory=list)  # folders, of clips with one thing's masks
    plates: list[Path] = field(default_factory=list)  # folders, of views with and without a ball
    clips: list[Path] = field(default_factory=list)  # videos with no labels


class _Lens(BaseModel, allow_inf_nan=False):
    width: PositiveFloat
    fx: PositiveFloat
    height: PositiveFloat | None = None
    cx: float | None = None
    cy: float | None = None


def find_labelled(data: Path) -> Labelled:
    """`data` is a list, a folder with `val.txt`, a sequence or clip, or a folder of those."""
    found = Labelled()
    with blaming(f"Cannot read {data}", ValueError):
        if data.is_file() and data.suffix.lower() in VIDEO_SUFFIXES:
            found.clips.append(data)
        elif data.is_file():
            _add_listed(data, found)
        else:
            _search(data, found, levels=2)
    if found == Labelled():
        raise HinterError(f"Cannot evaluate {data}: it has no val.txt, and no labelled frames")
    return found


def _search(folder: Path, found: Labelled, levels: int) -> None:
    inside = sorted(folder.iterdir())
    photos = (path for path in inside if path.suffix.lower() in (".jpg", ".jpeg"))
    has_depth, has_poses = (folder / "depth").is_dir(), (folder / "poses.txt").is_file()
    if (folder / "val.txt").is_file():
        _add_listed(folder / "val.txt", found)
    elif (folder / "video.mp4").is_file() and (has_depth or has_poses):
        found.depth_clips += [folder] * has_depth
        found.moves += [folder] * has_poses
    elif (folder / "video.mp4").is_file() and any(folder.glob("masks/*.png")):
        found.things.append(folder)
    elif all((folder / name).is_file() for name in PLATE_FILES):
        found.plates.append(folder)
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


def lens_of(clip: Path) -> Intrinsics:
    path = clip / "camera.json"
    if not path.exists():
        return Intrinsics()
    with blaming(f"Cannot read the lens in {path}", ValueError):
        lens = _Lens.model_validate(json.loads(path.read_bytes()))
    across = 0.5 if lens.cx is None else (lens.cx + 0.5) / lens.width
    down = 0.5 if lens.cy is None or not lens.height else (lens.cy + 0.5) / lens.height
    return Intrinsics(math.degrees(2 * math.atan(lens.width / 2 / lens.fx)), (across, down))


def sequence_labels(folder: Path) -> list[Path]:
    return [path.with_suffix(".png") for path in frame_files(folder)]
