"""Labelled photos: reading, the held-out slice, and how often each collection is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

LAYERS = ("sky", "person", "water")
LABELS = (1, 2, 6)
NOT_SKY, NOT_PERSON, IGNORE = 253, 254, 255
OPEN = (NOT_PERSON, NOT_SKY, NOT_PERSON)  # the label that says nothing of each layer
MEAN = np.array([123.675, 116.28, 103.53], np.float32)
STD = np.array([58.395, 57.12, 57.375], np.float32)

# Share of the draws from each collection. Whole people are scarce and hard.
SHARES = {
    "siftflow": 0.24, "stanford": 0.12, "camvid": 0.02, "labelmefacade": 0.02,
    "eg1800": 0.10, "picsart": 0.13, "voc": 0.17, "coco": 0.07, "houses": 0.03,
    "coco_single": 0.17, "coco_mixed": 0.08, "coco_groups": 0.10, "ccp": 0.04, "bsds_scenes": 0.04,
    "hagrid_wide": 0.05, "hagrid_tall": 0.03, "hagrid_hands": 0.01,
    "webcam_subhi": 0.003, "webcam_linto": 0.003,
}  # fmt: skip
OTHER_SHARE = 0.2


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    truth: np.ndarray  # per pixel and layer, from 0 to `known`, so that both can be interpolated
    known: np.ndarray  # how much the truth counts, from 0 to 255


def listed(stills: Path, more: Path | None) -> dict[str, Path]:
    """Each photo's file by its name: those in train.txt, and every one in the folders of `more`."""
    lines = (stills / "train.txt").read_text(encoding="utf-8-sig").splitlines()
    files = {line.strip(): stills / f"{line.strip()}.jpg" for line in lines if line.strip()}
    if len(files) < 2:
        raise SystemExit(f"{stills / 'train.txt'} must name two photos or more")
    for name, file in files.items():
        if not file.with_suffix(".png").is_file():
            raise SystemExit(f"{stills / name}: needs a label .png")
    others = sorted(more.glob("*/*.webp")) if more else []
    return files | {f"{file.parent.name}/{file.stem}": file for file in others}


def split(files: Mapping[str, Path]) -> tuple[list[str], list[str]]:
    """The names to learn from, and labelled ones that are held out to choose between runs."""
    held_out = [name for name in list(files)[::30] if files[name].with_suffix(".png").is_file()]
    return [name for name in files if name not in held_out], held_out


def collection_of(name: str) -> str:
    return name.rpartition("/")[0]


def chances(names: list[str]) -> np.ndarray:
    """The probability of drawing each photo."""
    kinds, which, counts = np.unique(
        [collection_of(name) for name in names], return_inverse=True, return_counts=True
    )
    shares = np.array([SHARES.get(kind, OTHER_SHARE) for kind in kinds])
    return (shares / shares.sum() / counts)[which]


def read(file: Path) -> Photo:
    """With no label beside it, nothing of it is known."""
    rgb, label_file = cv2.imread(str(file), cv2.IMREAD_COLOR_RGB), file.with_suffix(".png")
    if rgb is None:
        raise SystemExit(f"Cannot read {file}")
    labels: np.ndarray | None = np.full(rgb.shape[:2], IGNORE, np.uint8)
    if label_file.is_file():
        labels = cv2.imread(str(label_file), cv2.IMREAD_GRAYSCALE)
    if labels is None or rgb.shape[:2] != labels.shape:
        raise SystemExit(f"{label_file} must be a picture of its photo's size")
    ids = np.arange(256)[:, None]
    truth, known = np.equal(ids, LABELS), (ids != OPEN) & (ids != IGNORE)
    thrice = cv2.merge([labels] * 3)
    marks = (cv2.LUT(thrice, table[None].astype(np.uint8) * 255) for table in (truth, known))
    photo = Photo(rgb, *marks)
    return photo if labels.size <= 512**2 else resized(photo, size_of(rgb, 512**2, 1))


def labels_of(file: Path, size: tuple[int, int]) -> np.ndarray:
    """Reads a photo's label map at this size. With no label, every pixel is `IGNORE`."""
    label_file = file.with_suffix(".png")
    if not label_file.is_file():
        return np.full(size[::-1], IGNORE, np.uint8)
    labels = np.asarray(cv2.imread(str(label_file), cv2.IMREAD_GRAYSCALE))
    return cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)


def size_of(rgb: np.ndarray, pixels: float, multiple: int) -> tuple[int, int]:
    """About so many pixels, in the photo's shape."""
    height, width = rgb.shape[:2]
    scale = (pixels / (width * height)) ** 0.5 / multiple
    return max(round(width * scale), 1) * multiple, max(round(height * scale), 1) * multiple


def resized(photo: Photo, size: tuple[int, int]) -> Photo:
    """In the way that the app does it, so that the networks meet the same sharpness in use."""
    rgb = photo.rgb
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5)
    rgb = cv2.resize(rgb, size)
    return Photo(rgb, cv2.resize(photo.truth, size), cv2.resize(photo.known, size))


def normalised(rgb: np.ndarray) -> np.ndarray:
    """One picture or a batch, channels first."""
    return np.moveaxis((rgb - MEAN) / STD, -1, -3)
