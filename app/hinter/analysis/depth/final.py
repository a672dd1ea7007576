"""Gives a final depth map, which has no unit, the distances that the frame's analysis found."""

from dataclasses import replace

import cv2
import numpy as np

from hinter.analysis.depth import outlines
from hinter.analysis.depth.depth import Depth
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.nearness import inverse_of
from hinter.core.images import size_of

EVERY_PX = 4
ROUNDS = 5
OUTLIER = 0.1  # in log depth
FARTHEST = 0.02  # of the median nearness. What is farther says nothing of the scale
# These hold the exponent near 1, and the tilts near 0, where the picture says little of them.
STIFFNESS = np.diag([1e-6, 0.02, 0.01, 0.01])
EXPONENTS = (0.5, 2.0)


def with_final_map(depth: Depth, final: np.ndarray, layers: LayerSet, keeps_ground: bool) -> Depth:
    """Scales `final`, which is a nearness, to `depth`.

    Objects that were stood by `depth` must meet the ground where they did. So with `keeps_ground`,
    a power and a tilt are fitted too.
    """
    size = size_of(depth.background.confidence)
    sky = layers.covered(lambda spec: spec.is_backdrop, size)
    bodies = layers.covered(lambda spec: spec.is_body, size)
    small = cv2.resize(final, size, interpolation=cv2.INTER_NEAREST_EXACT)
    is_plain = cv2.dilate(sky | bodies, outlines.SLOPE) == 0
    scale, power, across, down = _relation(
        small, depth.background.confidence, is_plain, ROUNDS if keeps_ground else 0
    )
    # Mattes give bodies and the sky their outlines, so depth is continued behind those.
    parted = outlines.up_to_the_sky(outlines.behind_bodies(small, bodies, sky), sky)
    at_sky, at_bodies = (
        cv2.resize(cv2.dilate(one, outlines.SLOPE), size_of(final)) > 0 for one in (sky, bodies)
    )
    continued = cv2.resize(parted, size_of(final))
    final = np.where(at_sky, np.maximum(final, continued), final)
    final = np.where(at_bodies, np.minimum(final, continued), final)
    rows, columns = (np.linspace(-1, 1, side, dtype=np.float32) for side in final.shape)
    inverse = inverse_of(final) ** power * np.outer(
        np.exp(scale + down * rows), np.exp(across * columns)
    )
    nearness = inverse / (1 + inverse)
    return replace(depth, background=Mask(cv2.resize(nearness, size), alpha=nearness))


def _relation(own: np.ndarray, aim: np.ndarray, usable: np.ndarray, rounds: int) -> list[float]:
    """Fits log `aim` = scale + power · log `own` + across · x + down · y, robustly.

    With no `rounds`, it fits the scale alone.
    """
    usable = usable & (own > FARTHEST * np.median(own)) & (aim > FARTHEST * np.median(aim))
    if not usable[::EVERY_PX, ::EVERY_PX].any():
        usable = np.ones_like(usable)
    rows, columns = np.multiply(np.nonzero(usable[::EVERY_PX, ::EVERY_PX]), EVERY_PX)
    level, wanted = (np.log(inverse_of(one[rows, columns]) + 1e-9) for one in (own, aim))
    places = 2 * np.column_stack([columns, rows]) / size_of(own) - 1
    terms = np.column_stack([np.ones_like(level), level, places])
    fit = np.array([np.median(wanted - level), 0, 0, 0])
    for _ in range(rounds):
        weights = 1 / (1 + ((wanted - level - terms @ fit) / OUTLIER) ** 2)
        weighted = terms.T * weights / weights.sum()
        fit = np.linalg.solve(weighted @ terms + STIFFNESS, weighted @ (wanted - level))
    return [float(fit[0]), float(np.clip(1 + fit[1], *EXPONENTS)), float(fit[2]), float(fit[3])]
