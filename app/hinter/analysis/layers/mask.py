"""One layer's values for one frame."""

from dataclasses import dataclass

import numpy as np

from hinter.analysis.nearness import nearness_of
from hinter.core.frame import Frame
from hinter.core.instance import Layer
from hinter.core.layers import LayerSpec


@dataclass(frozen=True, eq=False)
class Mask:
    """Each of its arrays covers the whole frame, and all but `alpha` are small.

    For depth, the confidence is a nearness, 1 / (1 + distance). That runs from 0 to 1 as well, and
    so is carried and steadied in the same way.
    """

    confidence: np.ndarray
    # Four channels (a, b) that make the confidence of a guide pixel: a · colour + b.
    coefficients: np.ndarray | None = None
    # A label map as the model gave it. The GPU then picks the classes itself.
    labels: np.ndarray | None = None
    classes: tuple[int, ...] = ()
    # A finished matte of any size, as uint8 or float32. It is each pixel's true coverage, so it is
    # drawn in the confidence's place, with no threshold.
    alpha: np.ndarray | None = None

    @property
    def finest(self) -> np.ndarray:
        """The matte if there is one, and else the confidence."""
        return self.confidence if self.alpha is None else self.alpha


def raw_mask(spec: LayerSpec, layer: Layer, frame: Frame) -> Mask:
    if not spec.is_mask:
        axial = layer.over_frame(np.asarray(layer.distance_m, np.float32))
        return Mask(nearness_of(axial, frame.intrinsics, frame.size))
    if layer.classes:
        return Mask(layer.over_frame(), None, layer.over_frame(layer.labels), layer.classes)
    return Mask(layer.over_frame())
