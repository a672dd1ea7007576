"""Augmented crops of the photos. The same generator state gives the same crop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.training import drawn, figures, photos, skylines
from models.training.camera import as_a_camera_sees
from models.training.photos import Photo

WATER_TIMES = 2.4  # it is in few photos, and hard to tell from sky and road
# What is done to a crop with sky, from far to near, and how often.
SKYLINES = (
    (0.08, drawn.with_other_sky),
    (0.10, skylines.with_haze),
    (0.12, skylines.with_far_ridges),
    (0.06, drawn.with_thin_things),
    (0.10, skylines.with_foliage),
)
OVERHANG_SHARE = 0.08
THING_SHARE = 0.14
CELL_PX = 16  # An origin has one entry for each such square.
ALTERED_LEVELS = 12  # A pixel that changes by more no longer shows the photo.


@dataclass(frozen=True)
class Origin:
    """Says where in which photo each cell of a crop lies."""

    name: str
    uv: np.ndarray  # It is rows × columns × 2, in shares of the photo's width and height.
    unaltered: np.ndarray  # It is 1 where a cell shows the photo, and 0 where it is painted over.


class Crops:
    def __init__(
        self, named: Mapping[str, Photo], pixels: int, things: Sequence[Photo] = ()
    ) -> None:
        """At zoom 1, a whole photo has so many pixels. `things` are pasted in, as nobody."""
        self._things = things
        self._names = list(named)
        self._photos = list(named.values())
        self._pixels = pixels
        _, people, water = np.transpose(
            [p.truth[::4, ::4].mean((0, 1)) / 255 for p in self._photos]
        )
        self._chances = photos.chances(list(named)) * np.where(water > 0.04, WATER_TIMES, 1)
        self._chances /= self._chances.sum()
        # Whole figures rather than portraits, whose shoulders end at the photo's edge.
        whole = self._chances * np.select([people > 0.45, people > 0.04], [0.25, 1])
        self._figures = whole / whole.sum() if whole.any() else None

    def draw(
        self, rng: np.random.Generator, size: tuple[int, int], plain: bool = False
    ) -> tuple[Photo, Origin]:
        """A `plain` one is much as the photo is met in use."""
        index = rng.choice(len(self._photos), p=self._chances)
        zoom = (0.88, 1.12)
        if not plain:
            zoom = (1.4, 2.3) if rng.random() < 0.2 else (0.72, 1.4)
        crop, uv = self._crop(self._photos[index], rng, size, zoom)
        altered = crop if plain else self._altered(crop, rng, size)
        is_kept = cv2.absdiff(crop.rgb, altered.rgb).max(axis=2) < ALTERED_LEVELS
        kept = cv2.resize(is_kept.astype(np.float32), uv.shape[1::-1], interpolation=cv2.INTER_AREA)
        is_inside = ((uv > 0) & (uv < 1)).all(axis=2)
        origin = Origin(self._names[index], uv, kept**2 * is_inside)
        if plain:
            return crop, origin
        return replace(altered, rgb=as_a_camera_sees(altered.rgb, rng)), origin

    def _altered(self, crop: Photo, rng: np.random.Generator, size: tuple[int, int]) -> Photo:
        if rng.random() < 0.02:
            crop = drawn.as_a_wall(crop, rng)
        outdoors, people = crop.truth[::4, ::4, :2].mean((0, 1)) / 255
        if outdoors > 0.1:
            crop = self._with_other_skyline(crop, rng, size)
        if self._things and rng.random() < THING_SHARE:
            thing, _ = self._crop(
                self._things[int(rng.integers(len(self._things)))], rng, size, (0.3, 0.9)
            )
            crop = figures.pasted(thing, crop, rng, is_person=False)
        if people < 0.25 and self._figures is not None and rng.random() < 0.22:
            chosen = self._photos[rng.choice(len(self._photos), p=self._figures)]
            figure, _ = self._crop(chosen, rng, size, (0.35, 1.0), grounded=True)
            if rng.random() < 0.2:
                figure = figures.leaning(figure, rng)
            crop = figures.pasted(figure, crop, rng, is_person=True)
        return crop

    def _with_other_skyline(
        self, crop: Photo, rng: np.random.Generator, size: tuple[int, int]
    ) -> Photo:
        for share, alter in SKYLINES:
            if rng.random() < share:
                crop = alter(crop, rng)
        if rng.random() < OVERHANG_SHARE:
            other = self._photos[rng.choice(len(self._photos), p=self._chances)]
            overhang, _ = self._crop(other, rng, size, (1, 1.5))
            crop = skylines.with_overhang(crop, overhang, rng)
        return crop

    def _crop(
        self,
        photo: Photo,
        rng: np.random.Generator,
        size: tuple[int, int],
        zoom: tuple[float, float],
        grounded: bool = False,
    ) -> tuple[Photo, np.ndarray]:
        """Gives a turned, scaled and perhaps mirrored crop, and the `uv` of its cells.

        `grounded` lines up the lower edges.
        """
        scale = np.exp(rng.uniform(*np.log(zoom))) * rng.uniform(0.9, 1.1, 2)
        scaled = np.maximum(np.array(photos.size_of(photo.rgb, self._pixels, 1)) * scale, 1).astype(
            int
        )
        photo = photos.resized(photo, (int(scaled[0]), int(scaled[1])))
        # Reaching past the ends and clipping shows the photo's borders as often as its middle.
        place = np.clip(rng.uniform(-0.2, 1.2, 2), 0, 1)
        if grounded:
            place[1] = 1
        angle_deg = rng.normal(0, 11) if rng.random() < 0.3 else 0
        warp = cv2.getRotationMatrix2D((scaled / 2).tolist(), angle_deg, 1)
        warp[:, 2] += np.round((np.array(size) - scaled) * place)
        if rng.random() < 0.5:
            warp[0] = np.array([0, 0, size[0] - 1]) - warp[0]
        crop = Photo(
            cv2.warpAffine(photo.rgb, warp, size, borderMode=cv2.BORDER_REPLICATE),
            cv2.warpAffine(photo.truth, warp, size),
            cv2.warpAffine(photo.known, warp, size),
        )
        cells = np.indices((size[0] // CELL_PX, size[1] // CELL_PX), np.float32).T.copy()
        centres = cv2.transform(CELL_PX * (cells + 0.5) - 0.5, cv2.invertAffineTransform(warp))
        return crop, ((centres + 0.5) / scaled).astype(np.float32)
