"""One frame's final depth: the best network's, with parallax, close-ups and matted steps."""

import itertools
import math
from dataclasses import replace

import numpy as np

from hinter.analysis.camera.stereo.correction import corrected
from hinter.analysis.depth.depth import Depth
from hinter.analysis.layers.mask import Mask
from hinter.analysis.matting.close_ups import DepthNetwork, with_close_ups
from hinter.analysis.matting.depth_steps import with_true_steps
from hinter.analysis.matting.matte import Matting
from hinter.analysis.nearness import inverse_of, ray_lengths
from hinter.analysis.request import SolvedCamera
from hinter.clip.final.coarse import CoarsePass, typical
from hinter.core.camera import Camera
from hinter.core.frame import Frame, Intrinsics
from hinter.core.images import resized, size_of, size_with_area
from hinter.core.layers import DEPTH
from hinter.inference import catalogue
from hinter.inference.loading import load_model

MOST_PIXELS = 2_100_000


class FinalDepth:
    def __init__(self, coarse: CoarsePass, matting: Matting) -> None:
        self._fov_deg = coarse.fov_deg
        self._matting = matting
        # The bundled network's close-ups would overrule a user's own model.
        is_bundled = coarse.model.names == (catalogue.BEST_MODEL,)
        self._network = _best_network() if is_bundled and DEPTH in coarse.layers else None

    def nearness(
        self,
        frame: Frame,
        inverse: np.ndarray,
        solved: SolvedCamera | None,
        wanted: np.ndarray | None,
    ) -> np.ndarray:
        """`inverse` is what the coarse pass found."""
        if fov_deg := self._fov_deg or (solved and solved.found_fov_deg):
            frame = replace(frame, intrinsics=Intrinsics(fov_deg))
        inverse = inverse / ray_lengths(frame.intrinsics, frame.size, size_of(inverse))
        if estimate := solved and solved.at(frame.time_s, frame.projection):
            guess = Depth(Mask(inverse / (1 + inverse)))
            depth = corrected(guess, estimate, Camera(frame.projection, estimate.pose), None)
            inverse = inverse_of(depth.background.confidence)
        inverse = inverse / typical(inverse)
        size = size_with_area(frame.size, min(MOST_PIXELS, math.prod(frame.size)))
        rgb = resized(frame.image, size)
        if self._network:
            inverse = with_close_ups(self._network, rgb, inverse, wanted)
        sharp = with_true_steps(self._matting, rgb, inverse, wanted)
        return sharp / (1 + sharp)


def _best_network() -> DepthNetwork:
    model = load_model(str(catalogue.bundled_depth(catalogue.BEST_MODEL)))
    epochs = itertools.count()

    def inverse_depth(rgb: np.ndarray) -> np.ndarray:
        layer = model(Frame(rgb, epoch=next(epochs))).layers[DEPTH]
        return 1 / layer.over_frame(np.asarray(layer.distance_m, np.float32))

    return inverse_depth
