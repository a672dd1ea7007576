"""Depth for photos that have none, from their label maps and from a network: model-labelled."""

from collections.abc import Iterator

import cv2
import numpy as np

from models.training.depth import collection as ids
from models.training.depth.sample import Sample, filled, grown
from models.training.photos import IGNORE, NOT_PERSON, NOT_SKY

THING = 8  # an id for an animal, a piece of furniture and the like
FIGURES = (ids.PERSON, ids.VEHICLE, THING)
UPRIGHTS = (ids.BUILDING, ids.VEGETATION, ids.OTHER)
SMALLEST_FIGURE_PX = 40
WIDEST_FIGURE = 0.5  # of the picture
# In log depth: what is left of a figure's relief, and the least that it stands out.
RELIEF = {ids.PERSON: 0.35, ids.VEHICLE: 0.8, THING: 0.9}
STANDS_OUT = {ids.PERSON: 0.22, ids.VEHICLE: 0.15, THING: 0.16}
CLOSE_UP_STANDS_OUT, CLOSE_UP_SHARE = 0.5, 0.08
BEHIND_ANOTHER = 0.35
POP_UP_TRUST, MODEL_TRUST, MEASURED_EDGE_TRUST = 110, 170, 70
EDGE_STEP = 0.15


def regions_of(name: str, labels: np.ndarray) -> np.ndarray:
    """The label map with `THING` marked, and VOC's unlabelled outlines shared between the sides."""
    regions = labels.copy()
    if "/voc/" in name:
        regions[labels == ids.OTHER] = THING
        for figure in FIGURES:
            regions[grown(regions == figure, 1) & (regions == IGNORE)] = figure
    if name.startswith("more/coco"):  # its polygons are rougher than a network's masks
        regions[:] = IGNORE
    if "/stanford/" in name:
        regions[labels == NOT_SKY] = THING
    return regions


def with_masks(regions: np.ndarray, sky: np.ndarray, person: np.ndarray) -> np.ndarray:
    """A network's masks speak where the labels are open."""
    regions = np.where(sky & np.isin(regions, (NOT_PERSON, IGNORE)), ids.SKY, regions)
    if (regions == IGNORE).mean() > 0.5 or not (regions == ids.PERSON).any():
        regions = np.where(person & np.isin(regions, (THING, NOT_SKY, IGNORE)), ids.PERSON, regions)
    return regions.astype(np.uint8)


def figures(regions: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The id and the mask of each."""
    for kind in FIGURES:
        _, parts, stats, _ = cv2.connectedComponentsWithStats((regions == kind).astype(np.uint8))
        for index in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= SMALLEST_FIGURE_PX) + 1:
            yield kind, parts == index


def measured(rgb: np.ndarray, log_depth: np.ndarray, regions: np.ndarray) -> Sample:
    """A sensor's edges are ragged and out of place, so they count for less."""
    known = np.isfinite(log_depth) & (regions != ids.SKY)
    log_depth = cv2.medianBlur(filled(log_depth, known), 5)
    trust = np.where(_edges(log_depth), MEASURED_EDGE_TRUST, 255) * known
    return Sample(rgb, log_depth, trust.astype(np.uint8), _sky(regions))


def popped_up(rgb: np.ndarray, regions: np.ndarray) -> Sample:
    """The ground is a plane, and all else stands on it, as in Hoiem et al.'s photo pop-up (2005).

    With no ground in view, only the sky is known.
    """
    height, width = regions.shape
    ground = np.isin(regions, (ids.GROUND, ids.WATER))
    if ground.mean() < 0.1 or ground[-height // 8 :].mean() < 0.4:
        nothing = np.zeros_like(regions)
        return Sample(rgb, nothing.astype(np.float32), nothing, _sky(regions))
    rows, columns = np.mgrid[:height, :width]
    top = np.percentile(rows[ground], 1) / height
    meets_sky = (grown(ground, 4) & (regions == ids.SKY)).any(0).mean() > 0.3
    # The higher the ground reaches, the more likely the camera looks down.
    horizon = top - (0.02 if meets_sky else 0.07) - 1.2 * max(0.35 - top, 0)
    by_row = -np.log(np.maximum(np.arange(height + 1) / height - horizon, 0.02))

    def next_below(mask: np.ndarray) -> np.ndarray:
        return np.minimum.accumulate(np.where(mask, rows, height)[::-1])[::-1]

    foot = next_below(ground)
    foot_shows = foot < next_below(np.isin(regions, FIGURES))
    stands_first = regions[np.maximum(foot - 3, 0), columns] == regions
    standing = by_row[foot] + BEHIND_ANOTHER * ~stands_first
    log_depth, known = by_row[rows], ground.copy()
    for kind in UPRIGHTS:
        mask = regions == kind
        if (mask & foot_shows).sum() > 0.2 * mask.sum():
            smooth = cv2.blur(filled(standing, mask & foot_shows), (width // 6, height // 10))
            log_depth[mask], known[mask] = smooth[mask], True
    for _, mask in figures(regions):
        # A wide one is often a row of cars or a crowd, with no one distance.
        log_depth[mask], known[mask] = by_row[rows[mask].max()], mask.any(0).mean() < WIDEST_FIGURE
    trust = (POP_UP_TRUST * known).astype(np.uint8)
    return Sample(rgb, filled(log_depth, known), trust, _sky(regions))


def outlined(
    rgb: np.ndarray, log_depth: np.ndarray, regions: np.ndarray, edge_trust: int
) -> Sample:
    """A network's depth, with a clean step at each figure's outline and at the sky's.

    Its own edges count for `edge_trust`.
    """
    found = list(figures(regions))
    sky, any_figure = regions == ids.SKY, np.isin(regions, FIGURES)
    clear = ~grown(any_figure, 4) & ~sky
    if clear.mean() < 0.02:
        return Sample(rgb, log_depth, np.full_like(regions, MODEL_TRUST), _sky(regions))
    behind = filled(log_depth, clear)
    result = np.where(any_figure, log_depth, behind)
    for kind, mask in found:
        core = mask & ~grown(~mask, 3)
        own = filled(log_depth, core if core.sum() > 0.2 * mask.sum() else mask)
        middle = np.median(own[mask])
        own = middle + RELIEF[kind] * (own - middle)
        rows = np.flatnonzero(mask.any(1))
        # Its feet are level with the ground, so only its upper part need stand out.
        rim = mask & ~core & ~grown(sky, 5)
        rim[rows[len(rows) * 2 // 3] :] = False
        close_up = kind == ids.PERSON and mask[-2].any() and mask.mean() > CLOSE_UP_SHARE
        least = CLOSE_UP_STANDS_OUT if close_up else STANDS_OUT[kind]
        if rim.any():
            own -= max(least - np.median((behind - own)[rim]), 0)
        result[mask] = own[mask]
    trust = np.where(_edges(result), edge_trust, MODEL_TRUST)
    trust = np.where(grown(any_figure, 6), 255, trust).astype(np.uint8)
    return Sample(rgb, result, trust, _sky(regions))


def _edges(log_depth: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(log_depth, cv2.MORPH_GRADIENT, np.ones((3, 3))) > EDGE_STEP


def _sky(regions: np.ndarray) -> np.ndarray:
    return (regions == ids.SKY).astype(np.uint8) * 255
