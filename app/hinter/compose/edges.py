"""The user's edge controls: a layer's outline is shrunk or grown, and feathered."""

import math
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.packet import Occlusion
from hinter.core.images import as_bytes, size_of
from hinter.core.layers import LayerSpec
from hinter.scene.edges import Edge

SIGMAS_IN_A_FEATHER = 3


def with_edges(occlusion: Occlusion, edges: dict[str, Edge], image: np.ndarray) -> Occlusion:
    """Each such layer becomes a matte of the picture's size."""
    layers = dict(occlusion.layers)
    guide = image if occlusion.guide is None else occlusion.guide
    for name in edges.keys() & layers.keys():
        mask = layers[name].mask
        spec = occlusion.table.spec(name)
        alpha = _adjusted(_full_size(mask, spec, occlusion, guide), spec, edges[name])
        layers[name] = layers[name]._replace(mask=Mask(mask.confidence, alpha=alpha))
    return replace(occlusion, layers=layers)


def _full_size(mask: Mask, spec: LayerSpec, occlusion: Occlusion, guide: np.ndarray) -> np.ndarray:
    """Gives a mask's coverage as masks.glsl finds it, in bytes, and depth's nearness as floats."""
    size = size_of(guide)
    values = cv2.resize(mask.finest, size)
    if not spec.is_mask:
        return values
    if mask.alpha is not None:
        return as_bytes(values)
    if mask.coefficients is not None:
        fit = cv2.resize(mask.coefficients, size)
        colour = cv2.cvtColor(guide, cv2.COLOR_RGB2RGBA)
        values = cv2.transform(fit * colour, np.full((1, 4), 1 / 255, np.float32))
    return as_bytes(occlusion.decided(values))


def _adjusted(values: np.ndarray, spec: LayerSpec, edge: Edge) -> np.ndarray:
    """What hides is what grows: for a backdrop that is the land, and for depth what is nearer."""
    grows = (edge.grow_px > 0) != spec.is_backdrop
    spread = cv2.dilate if grows else cv2.erode
    share, whole = math.modf(abs(edge.grow_px))
    less, more = (spread(values, _disc(int(whole) + extra)) for extra in (0, share > 0))
    values = cv2.addWeighted(less, 1 - share, more, share, 0)
    if edge.feather_px and spec.is_mask:
        return cv2.GaussianBlur(values, (0, 0), edge.feather_px / SIGMAS_IN_A_FEATHER)
    return values


@lru_cache(maxsize=8)
def _disc(radius_px: int) -> np.ndarray:
    offsets = np.arange(-radius_px, radius_px + 1)
    return (np.hypot(offsets, offsets[:, None]) < radius_px + 0.4).astype(np.uint8)
