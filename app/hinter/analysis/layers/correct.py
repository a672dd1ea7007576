"""Applies the user's corrections: the masks of picked things, added to a layer or taken from it."""

from collections.abc import Mapping

import cv2
import numpy as np

from hinter.analysis.layers import refine
from hinter.analysis.layers.mask import Mask
from hinter.core.images import as_shares, resized, size_of
from hinter.core.layers import LayerSpec, LayerTable

FRINGE = 0.006  # of the frame's width: a layer's own outline of a thing may lie so far outside


def with_corrections(
    masks: Mapping[str, Mask], table: LayerTable, guide: np.ndarray | None
) -> Mapping[str, Mask]:
    """Later corrections overrule earlier ones. With a guide, the result is refined again."""
    things = {name: table[name] for name in table if table[name].corrects and name in masks}
    if not things:
        return masks
    corrected = {name: mask for name, mask in masks.items() if name not in things}
    for layer in corrected.keys() & {spec.corrects for spec in things.values()}:
        spec = table.spec(layer)
        confidence = masks[layer].confidence
        alpha = masks[layer].alpha
        for name, correction in things.items():
            if correction.corrects == layer:
                thing = masks[name]
                confidence = _corrected(confidence, thing.confidence, spec, correction.adds)
                if alpha is not None:
                    finest = thing.confidence if thing.alpha is None else thing.alpha
                    alpha = _corrected(as_shares(alpha), as_shares(finest), spec, correction.adds)
        coefficients = None
        if spec.refining and guide is not None and alpha is None:
            coefficients = refine.coefficients(spec.refining, confidence, guide)
        corrected[layer] = Mask(confidence, coefficients, alpha=alpha)
    return corrected


def _corrected(values: np.ndarray, thing: np.ndarray, spec: LayerSpec, adds: bool) -> np.ndarray:
    thing = resized(thing, size_of(values))
    if not (adds or spec.is_backdrop):  # A backdrop's outline is the thing's own.
        side = 2 * round(FRINGE * values.shape[1]) + 1
        thing = cv2.dilate(thing, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    if not adds:
        return np.minimum(values, 1 - thing) if spec.is_mask else values * (1 - thing)
    if spec.is_mask:
        return np.maximum(values, thing)
    inside = values[thing > 0.5]  # For depth, the thing becomes one body with one distance.
    return values + thing * (np.median(inside) - values) if inside.size else values
