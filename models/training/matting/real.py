"""Alpha for the people, things and land in the training photos. It is model-labelled."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from models.training import photos
from models.training.depth import collection as ids
from models.training.depth.sample import filled, grown
from models.training.hardware import made_ahead
from models.training.matting.closed_form import closed_form
from models.training.store import Store

LONGEST_PX = 320
SMALLEST_SHARE = 0.03  # of the photo, that a subject covers
BAND_PX = 3  # on each side of an outline, in which alpha is solved
CROWN_REACH_PX = 50  # how far into a tree's crown gaps of sky are looked for
LEAST_CONTRAST = 45  # between land and sky, in levels, below which colour is not believed
ROUGHLY_LABELLED = ("coco", "siftflow", "camvid", "stanford", "labelmefacade")


class Subject(IntEnum):
    THING = 0
    PERSON = 1
    LAND = 2


@dataclass(frozen=True)
class Matte:
    rgb: np.ndarray
    alpha: np.ndarray  # from 0 to 255
    subject: Subject


def real_mattes(
    files: Mapping[str, Path], taught: Store | None
) -> tuple[list[Matte], list[np.ndarray]]:
    """Gives the mattes, and the photos with nobody in them. `taught` has the teacher's masks."""
    found = list(made_ahead(lambda name: _mattes_of(name, files[name], taught), files))
    mattes = [matte for some, _ in found for matte in some]
    return mattes, [rgb for _, rgb in found if rgb is not None]


def _mattes_of(
    name: str, file: Path, taught: Store | None
) -> tuple[list[Matte], np.ndarray | None]:
    photo = photos.read(file)
    answer = taught.read(name)["answer"] if taught else cv2.blur(photo.truth, (3, 3))
    scale = min(LONGEST_PX / max(photo.rgb.shape), 1)
    rgb = cv2.resize(photo.rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    size = rgb.shape[1::-1]
    labels = photos.labels_of(file, size)
    sky, person, _ = cv2.split(cv2.resize(answer, size).astype(np.float32) / 255)
    collection = photos.collection_of(name)
    mattes = []
    is_rough = collection.startswith(ROUGHLY_LABELLED)
    if person.mean() > SMALLEST_SHARE and (taught or not is_rough):
        is_open = np.isin(labels, (photos.IGNORE, photos.NOT_SKY))
        labelled = np.where(is_open, person, labels == ids.PERSON)
        trust = 0.25 if is_rough else 0.55
        alpha = _solved(rgb, trust * labelled + (1 - trust) * person)
        mattes.append(_matte(rgb, alpha, Subject.PERSON))
    things = np.isin(labels, (ids.OTHER, ids.VEHICLE))
    if collection == "voc" and things.mean() > SMALLEST_SHARE:
        outlined = things | (grown(things, 1) & (labels == photos.IGNORE))
        alpha = _solved(rgb, cv2.blur(outlined.astype(np.float32), (3, 3)))
        mattes.append(_matte(rgb, alpha, Subject.THING))
    sure_sky = ~grown((labels != ids.SKY) | (sky < 0.9), 2)
    if sure_sky.mean() > SMALLEST_SHARE:
        mattes.append(_matte(rgb, _land_alpha(rgb, labels, sky, sure_sky), Subject.LAND))
    return mattes, rgb if (person > 0.5).mean() < 0.002 else None


def _matte(rgb: np.ndarray, alpha: np.ndarray, subject: Subject) -> Matte:
    return Matte(rgb, np.round(255 * alpha).astype(np.uint8), subject)


def _land_alpha(
    rgb: np.ndarray, labels: np.ndarray, sky: np.ndarray, sure_sky: np.ndarray
) -> np.ndarray:
    """Along the skyline and in the trees, alpha is how far a colour is from the sky's."""
    behind = np.dstack([filled(channel, sure_sky) for channel in cv2.split(rgb)])
    apart = np.linalg.norm(rgb - behind, axis=2).astype(np.float32)
    in_tree = grown(labels == ids.VEGETATION, BAND_PX)
    from_sky_px = cv2.distanceTransform((~sure_sky).view(np.uint8), cv2.DIST_L2, 3)
    in_tree &= from_sky_px < CROWN_REACH_PX
    on_skyline = grown(sky > 0.5, 2) & grown(sky < 0.5, BAND_PX)
    near, wide = (cv2.blur(cv2.dilate(apart, np.ones((n, n))), (3, 3)) for n in (5, 13))
    contrast = np.where(in_tree, wide, near)
    by_colour = np.clip((apart / (contrast + 1) - 0.14) / 0.62, 0, 1)
    by_teacher = np.clip(0.5 + 2.5 * (0.5 - sky), 0, 1)
    believed = (in_tree | on_skyline) & (contrast > LEAST_CONTRAST)
    # Sunlit leaves can be as bright as the sky, so a gap must be near its very colour.
    in_crown = ~grown(sky > 0.5, BAND_PX)
    by_colour = np.where(
        in_crown, np.maximum(by_colour, np.clip(apart / 50 - 0.8, 0, 1)), by_colour
    )
    return np.where(believed, by_colour, by_teacher)


def _solved(rgb: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Solves alpha in a band along a rough outline."""
    inside = rough > 0.5
    unknown = grown(inside, BAND_PX) & grown(~inside, BAND_PX)
    if not unknown.any():
        return inside
    alpha = closed_form(rgb, np.where(unknown, rough, inside), unknown)
    # The solution smears where the two sides look alike, so it is steepened a little.
    return np.clip(1.3 * (alpha - 0.5) + 0.5, 0, 1)
