"""Applies the user's corrections: the masks of picked things, added to a layer or taken from it."""

from collections.abc import Mapping

import cv2
import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.core.images import as_shares, resized, size_at_most, size_of
from hinter.core.layers import LayerSpec, LayerTable

FRINGE = 0.006  # of the frame's width: a layer's own outline of a thing may lie so far outside
COEFFICIENT_PIXELS = 640 * 360


def with_corrections(masks: Mapping[str, Mask], table: LayerTable) -> Mapping[str, Mask]:
    """Later corrections overrule earlier ones."""
    things = {name: table[name] for name in table if table[name].corrects and name in masks}
    corrected = {name: mask for name, mask in masks.items() if name not in things}
    for name, correction in things.items():
        if (layer := correction.corrects) in corrected:
            spec = table.spec(layer)
            corrected[layer] = _corrected(corrected[layer], masks[name], spec, correction.adds)
    return corrected


def _corrected(mask: Mask, thing: Mask, spec: LayerSpec, adds: bool) -> Mask:
    finest = thing.finest
    confidence = _with_thing(mask.confidence, thing.confidence, spec, adds)
    if mask.alpha is not None:
        return Mask(confidence, alpha=_with_thing(as_shares(mask.alpha), finest, spec, adds))
    if mask.coefficients is None:
        return Mask(confidence)
    # Colour gets no say on the thing. A user corrects a layer just where its colours mislead.
    size = size_at_most(size_of(finest), COEFFICIENT_PIXELS)
    covered = _covered(finest, size, spec, adds)
    coefficients = cv2.resize(mask.coefficients, size) * (1 - covered)[..., None]
    if adds:
        coefficients[..., 3] += covered
    return Mask(confidence, coefficients)


def _with_thing(values: np.ndarray, thing: np.ndarray, spec: LayerSpec, adds: bool) -> np.ndarray:
    covered = _covered(thing, size_of(values), spec, adds)
    if not adds:
        return np.minimum(values, 1 - covered) if spec.is_mask else values * (1 - covered)
    if spec.is_mask:
        return np.maximum(values, covered)
    inside = values[covered > 0.5]  # For depth, the thing becomes one body with one distance.
    return values + covered * (np.median(inside) - values) if inside.size else values


def _covered(thing: np.ndarray, size: tuple[int, int], spec: LayerSpec, adds: bool) -> np.ndarray:
    """Gives the share of each pixel that the correction takes over."""
    covered = as_shares(resized(thing, size))
    if adds or spec.is_backdrop:  # A backdrop's outline is the thing's own.
        return covered
    side = 2 * round(FRINGE * size[0]) + 1
    return cv2.dilate(covered, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
