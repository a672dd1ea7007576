"""Labelled photos: reading, the held-out slice, and how often each collection is drawn."""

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
    "siftflow": 0.21, "stanford": 0.10, "camvid": 0.02, "labelmefacade": 0.02,
    "eg1800": 0.11, "picsart": 0.15, "voc": 0.24, "coco": 0.11, "houses": 0.04,
}  # fmt: skip
OTHER_SHARE = 0.2


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    truth: np.ndarray  # per pixel and layer, from 0 to `known`, so that both can be interpolated
    known: np.ndarray  # how much the truth counts, from 0 to 255
    features: np.ndarray | None = None  # the teacher's, on a coarse grid over the photo


def split(stills: Path) -> tuple[list[str], list[str]]:
    """The names in train.txt: those to learn from, and a slice held out to choose between runs."""
    lines = (stills / "train.txt").read_text(encoding="utf-8-sig").splitlines()
    names = [line.strip() for line in lines if line.strip()]
    if len(names) < 2:
        raise SystemExit(f"{stills / 'train.txt'} must name two photos or more")
    return [name for i, name in enumerate(names) if i % 30], names[::30]


def collection_of(name: str) -> str:
    return name.rpartition("/")[0]


def chances(names: list[str]) -> np.ndarray:
    """The probability of drawing each photo."""
    kinds, which, counts = np.unique(
        [collection_of(name) for name in names], return_inverse=True, return_counts=True
    )
    shares = np.array([SHARES.get(kind, OTHER_SHARE) for kind in kinds])
    return (shares / shares.sum() / counts)[which]


def read(stills: Path, name: str) -> Photo:
    rgb = cv2.imread(str(stills / f"{name}.jpg"), cv2.IMREAD_COLOR_RGB)
    labels = cv2.imread(str(stills / f"{name}.png"), cv2.IMREAD_GRAYSCALE)
    if rgb is None or labels is None or rgb.shape[:2] != labels.shape:
        raise SystemExit(f"{stills / name}: needs a readable .jpg and a .png of the same size")
    ids = np.arange(256)[:, None]
    truth, known = np.equal(ids, LABELS), (ids != OPEN) & (ids != IGNORE)
    thrice = cv2.merge([labels] * 3)
    marks = (cv2.LUT(thrice, table[None].astype(np.uint8) * 255) for table in (truth, known))
    photo = Photo(rgb, *marks)
    return photo if labels.size <= 512**2 else resized(photo, size_of(photo, 512**2, 1))


def size_of(photo: Photo, pixels: float, multiple: int) -> tuple[int, int]:
    """About so many pixels, in the photo's shape."""
    height, width = photo.rgb.shape[:2]
    scale = (pixels / (width * height)) ** 0.5 / multiple
    return max(round(width * scale), 1) * multiple, max(round(height * scale), 1) * multiple


def resized(photo: Photo, size: tuple[int, int]) -> Photo:
    """In the way that the app does it, so that the networks meet the same sharpness in use."""
    rgb = photo.rgb
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5)
    rgb = cv2.resize(rgb, size)
    return Photo(rgb, cv2.resize(photo.truth, size), cv2.resize(photo.known, size), photo.features)


def normalised(rgb: np.ndarray) -> np.ndarray:
    """One picture or a batch, channels first."""
    return np.moveaxis((rgb - MEAN) / STD, -1, -3)
