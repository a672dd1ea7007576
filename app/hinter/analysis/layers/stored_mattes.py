"""Puts the mattes that passes have stored for a frame in the place of the live masks."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.matting.foreground import foreground_colour
from hinter.core.images import as_bytes, as_shares, resized, size_of


class StoredMattes:
    """A paused frame gets the same arrays again, so that nothing is made of them twice."""

    def __init__(self) -> None:
        self._masks: dict[str, Mask] = {}
        self._unmixed: tuple[list[Mask], np.ndarray] | None = None

    def over(
        self, layers: LayerSet, mattes: Mapping[str, np.ndarray], small: tuple[int, int]
    ) -> LayerSet:
        """Depth keeps its live values beside the stored ones, since those give it its scale."""
        masks = {}
        for name, matte in mattes.items():
            live = None if layers.table.spec(name).is_mask else layers.masks.get(name)
            mask = self._masks.get(name)
            if live and not (mask and mask.alpha is matte and mask.confidence is live.confidence):
                mask = Mask(live.confidence, alpha=matte)
            elif not mask or mask.alpha is not matte:
                mask = Mask(as_shares(resized(matte, small)), alpha=matte)
            masks[name] = mask
        self._masks = masks
        return replace(layers, masks={**layers.masks, **masks}) if masks else layers

    def with_foreground(self, layers: LayerSet, rgb: np.ndarray) -> LayerSet:
        masks = list(layers.masks.values())
        if not self._unmixed or self._unmixed[0] != masks:
            self._unmixed = masks, _foreground(layers, rgb)
        return replace(layers, foreground=self._unmixed[1])


def _foreground(layers: LayerSet, rgb: np.ndarray) -> np.ndarray:
    """Bodies stand before the land. A pixel that two share gets the colour of the more opaque."""
    foreground = rgb.copy()
    most_opaque: np.ndarray = np.zeros(rgb.shape[:2], np.uint8)
    for name in sorted(layers.masks, key=lambda name: layers.table.spec(name).is_body):
        spec = layers.table.spec(name)
        alpha = layers.masks[name].alpha
        if alpha is None or not (spec.is_body or spec.is_backdrop):
            continue
        alpha = resized(as_bytes(alpha), size_of(rgb))
        if spec.is_backdrop:
            foreground_colour(rgb, 255 - alpha, out=foreground)
            continue
        own = rgb.copy()
        foreground_colour(rgb, alpha, out=own)
        cv2.copyTo(own, cv2.compare(alpha, most_opaque, cv2.CMP_GT), foreground)
        most_opaque = cv2.max(most_opaque, alpha)
    return foreground
