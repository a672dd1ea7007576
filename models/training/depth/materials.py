"""What scenes are generated from: figures and textures cut from the labelled photos."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from models.training.depth import collection as ids
from models.training.depth import labelling
from models.training.depth.collection import Collection
from models.training.hardware import made_ahead
from models.training.photos import collection_of

TEXTURE_PX = 96
WHOLE_FIGURES = ("stills/voc", "stills/coco", "stills/stanford", "more/ccp")
PORTRAITS = ("stills/eg1800", "stills/picsart")
SURFACES = ("stills/coco", "stills/stanford", "stills/siftflow", "stills/labelmefacade")
ROOMS = ("stills/houses", "depth/nyu")
SMALLEST_CUT_OUT_PX = 1500
HEIGHTS_M = {ids.PERSON: (1.2, 1.9), ids.VEHICLE: (1.0, 1.7), labelling.THING: (0.35, 1.1)}
Rng = np.random.Generator
Use = tuple[str, int]  # what a piece serves as, and its label


@dataclass(frozen=True)
class CutOut:
    rgba: np.ndarray
    height_m: float


class Materials:
    def __init__(self, photos: Collection) -> None:
        self._pieces: dict[Use, list[np.ndarray]] = defaultdict(list)
        names = photos.measured[::4] + photos.unmeasured
        for pieces in made_ahead(lambda name: list(_pieces_of(photos, name)), names):
            for use, piece in pieces:
                self._pieces[use].append(piece)

    def figure(self, rng: Rng) -> CutOut:
        kind = int(rng.choice(labelling.FIGURES, p=(0.3, 0.1, 0.6)))
        return CutOut(_one_of(self._pieces["figure", kind], rng), rng.uniform(*HEIGHTS_M[kind]))

    def portrait(self, rng: Rng) -> np.ndarray:
        return _one_of(self._pieces["portrait", ids.PERSON], rng)

    def bush(self, rng: Rng) -> CutOut:
        """Leaves in a ragged outline, which follows their own light and shade."""
        leaves = self.surface(ids.VEGETATION, rng)
        across, down = np.mgrid[-1 : 1 : TEXTURE_PX * 1j, -1.1 : 0.6 : TEXTURE_PX * 1j]
        light = leaves.mean(2)
        ragged = 0.12 * (light - light.mean()) / (light.std() + 1) + 0.13 * noise(
            rng, 7, TEXTURE_PX
        )
        alpha = 0.8 + ragged > np.hypot(across, down).T
        return CutOut(np.dstack([leaves, alpha * np.uint8(255)]), rng.uniform(0.5, 2.6))

    def surface(self, kind: int, rng: Rng) -> np.ndarray:
        return cv2.resize(_one_of(self._pieces["surface", kind], rng), (TEXTURE_PX,) * 2)

    def finish(self, rng: Rng, contrast: float) -> np.ndarray:
        """A piece of some room. With little contrast, it passes for paint, wood or carpet."""
        room = _one_of(self._pieces["room", ids.OTHER], rng)
        side = int(rng.integers(16, 100))
        top, left = rng.integers(0, np.subtract(room.shape[:2], side))
        piece = cv2.resize(room[top : top + side, left : left + side], (TEXTURE_PX,) * 2)
        tint = piece.mean((0, 1)) + rng.uniform(10, 120)
        colour = tint / tint.max() * rng.uniform(20, 235)
        if rng.random() < 0.08:
            colour = rng.uniform(10, 220, 3)
        grain = rng.normal(0, rng.uniform(0, 7), (TEXTURE_PX, rng.choice([1, TEXTURE_PX]), 1))
        varied = colour + contrast * (piece - piece.mean((0, 1))) + grain
        return np.clip(varied, 0, 255).astype(np.uint8)


def _pieces_of(photos: Collection, name: str) -> Iterator[tuple[Use, np.ndarray]]:
    source = collection_of(name)
    if source in ROOMS:
        yield ("room", ids.OTHER), photos.rgb(name)
    if source not in WHOLE_FIGURES + PORTRAITS + SURFACES:
        return
    rgb = photos.rgb(name)
    regions = labelling.regions_of(name, photos.labels(name, rgb.shape))
    for kind, mask in labelling.figures(regions):
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        rgba = np.dstack([rgb, mask * np.uint8(255)])[top : top + height, left : left + width]
        is_cut = mask[:3].any() or mask[-3:].any() or mask[:, :3].any() or mask[:, -3:].any()
        if mask.sum() < SMALLEST_CUT_OUT_PX:
            continue
        if source in PORTRAITS:
            yield ("portrait", kind), rgba
        elif source in WHOLE_FIGURES and not is_cut:
            yield ("figure", kind), rgba
    for kind in (ids.GROUND, ids.VEGETATION, ids.BUILDING) if source in SURFACES else ():
        inside = np.pad(regions == kind, 1).astype(np.uint8)
        room = cv2.distanceTransform(inside, cv2.DIST_C, 3)[1:-1, 1:-1]
        row, column = np.unravel_index(room.argmax(), room.shape)
        if (half := int(room.max()) - 1) >= TEXTURE_PX // 3:
            yield ("surface", kind), rgb[row - half : row + half, column - half : column + half]


def noise(rng: Rng, cells: int, side_px: int) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (side_px, side_px), interpolation=cv2.INTER_CUBIC)


def _one_of(pictures: list[np.ndarray], rng: Rng) -> np.ndarray:
    return np.ascontiguousarray(pictures[rng.integers(len(pictures))][:, :: rng.choice([-1, 1])])
