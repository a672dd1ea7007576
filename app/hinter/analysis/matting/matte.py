"""Makes true alpha from a coarse mask, by running the matting network along the mask's outline."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from hinter.analysis.matting.colour_lines import along_colour_lines
from hinter.analysis.matting.tiles import CELL_PX, MARGIN_CELLS, cells_of, fading, tiles_over
from hinter.core.images import size_at_most, size_of

# It takes RGB bytes and a confidence, whose sides are whole cells, and gives alpha from 0 to 1.
Matting = Callable[[np.ndarray, np.ndarray], np.ndarray]
# The network mends an outline that is some pixels off. So a large picture is first matted at a
# size near the mask's own, and then again at each doubling.
MOST_FIRST_PIXELS = 700_000
# A second pass mends what the first left, and does so best on an enlarged picture.
MOST_ENLARGED_PIXELS = 1280 * 720
LATER_MARGIN_CELLS = 1  # The outline is in its place by then, so little context is needed.
SURE = 0.08  # A confidence this near to 0 or 1 needs no matting.


def matte_of(
    network: Matting, rgb: np.ndarray, confidence: np.ndarray, wanted: np.ndarray | None = None
) -> np.ndarray:
    """Gives alpha at the picture's size, as floats. The other arrays may have any size.

    Where `wanted` is 0, the outline is only enlarged.
    """

    def corrected(tile: np.ndarray, coarse: np.ndarray) -> np.ndarray:
        return along_colour_lines(tile, network(tile, coarse))

    first, *later = matting_sizes(size_of(rgb))
    alpha = _along_the_outline(network, _at(rgb, first), confidence, wanted, MARGIN_CELLS)
    for size in later:
        matting = corrected if size == later[-1] else network
        alpha = _along_the_outline(matting, _at(rgb, size), alpha, wanted, LATER_MARGIN_CELLS)
    return cv2.resize(alpha, size_of(rgb), interpolation=cv2.INTER_AREA).clip(0, 1)


def without_specks(confidence: np.ndarray) -> np.ndarray:
    """Clears each faint patch that touches no body, since matting would make something of it."""
    count, patches = cv2.connectedComponents((confidence > SURE).view(np.uint8))
    is_body = np.bincount(patches[confidence > 0.5], minlength=count) > 0
    return np.where(
        is_body.take(np.asarray(patches, int)), confidence, np.minimum(confidence, SURE / 2)
    )


def matting_sizes(size: tuple[int, int]) -> list[tuple[int, int]]:
    """Gives the two or more sizes at which a picture is matted, from the smallest on."""
    sizes = [size]
    while math.prod(sizes[0]) > MOST_FIRST_PIXELS:
        width, height = sizes[0]
        sizes.insert(0, (-(-width // 2), -(-height // 2)))
    if len(sizes) == 1:
        sizes.append(size_at_most((2 * size[0], 2 * size[1]), MOST_ENLARGED_PIXELS))
    return sizes


def _at(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    is_larger = size > size_of(rgb)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC if is_larger else cv2.INTER_AREA)


def _along_the_outline(
    network: Matting,
    rgb: np.ndarray,
    confidence: np.ndarray,
    wanted: np.ndarray | None,
    margin: int,
) -> np.ndarray:
    size = size_of(rgb)
    coarse = cv2.resize(confidence, size)
    unsure: np.ndarray = cv2.inRange(coarse, SURE, 1 - SURE)
    # A mask that has no soft edge still has an outline.
    unsure |= cv2.morphologyEx((coarse > 0.5).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    if wanted is not None:
        unsure *= cv2.resize(wanted, size, interpolation=cv2.INTER_NEAREST) > 0
    return _in_tiles(network, rgb, coarse, unsure, margin)


def _in_tiles(
    network: Matting, rgb: np.ndarray, coarse: np.ndarray, unsure: np.ndarray, margin: int
) -> np.ndarray:
    height, width = coarse.shape
    rgb, coarse, unsure = (
        cv2.copyMakeBorder(one, 0, -height % CELL_PX, 0, -width % CELL_PX, cv2.BORDER_REFLECT)
        for one in (rgb, coarse, unsure)
    )
    cells = cells_of(unsure)
    total: np.ndarray = np.zeros_like(coarse)
    weight = np.zeros_like(coarse)
    for tile in tiles_over(cells, margin):
        share = fading(tile, cells.shape[0], cells.shape[1], margin)
        total[tile.pixels] += share * network(rgb[tile.pixels], coarse[tile.pixels])
        weight[tile.pixels] += share
    elsewhere = np.clip((coarse - SURE) / (1 - 2 * SURE), 0, 1)
    elsewhere *= np.maximum(1 - weight, 0)
    total += elsewhere
    total /= np.maximum(weight, 1)
    return total[:height, :width]
