"""One frame's final depth: the best network's, with parallax, close-ups and matted steps."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.stereo.correction import corrected
from hinter.analysis.depth.depth import Depth
from hinter.analysis.layers.mask import Mask
from hinter.analysis.matting.close_ups import (
    CloseUp,
    DepthNetwork,
    close_ups_over,
    fitted,
    with_close_ups,
)
from hinter.analysis.matting.depth_steps import with_true_steps
from hinter.analysis.matting.matte import Matting
from hinter.analysis.matting.neighbours import MattedFrame, carried
from hinter.analysis.nearness import inverse_of, ray_lengths
from hinter.analysis.request import SolvedCamera
from hinter.clip.final.coarse import CoarsePass, typical
from hinter.core.camera import Camera
from hinter.core.frame import Frame, Intrinsics
from hinter.core.images import resized, size_at_most, size_of
from hinter.core.layers import DEPTH
from hinter.inference import catalogue
from hinter.inference.loading import load_model

MOST_PIXELS = 2_100_000
CLOSE_UPS_EVERY = 4  # frames


class _Detail(NamedTuple):
    """What close-ups gave for one frame."""

    seen: MattedFrame
    close_ups: list[CloseUp]
    inverse: np.ndarray


class FinalDepth:
    def __init__(self, coarse: CoarsePass, matting: Matting) -> None:
        self._fov_deg = coarse.fov_deg
        self._matting = matting
        self._stills = coarse.stills
        self._last: _Detail | None = None
        # The bundled network's close-ups would overrule a user's own model.
        self._network = _best_network() if coarse.is_bundled and DEPTH in coarse.layers else None

    def nearness(
        self,
        own: MattedFrame,
        inverse: np.ndarray,
        solved: SolvedCamera | None,
        wanted: np.ndarray | None,
    ) -> np.ndarray:
        """`inverse` is what the coarse pass found. Frames must come in order."""
        frame = own.frame
        if fov_deg := self._fov_deg or (solved and solved.found_fov_deg):
            frame = replace(frame, intrinsics=Intrinsics(fov_deg))
        inverse = inverse / ray_lengths(frame.intrinsics, frame.size, size_of(inverse))
        if estimate := solved and solved.at(frame.time_s, frame.projection):
            guess = Depth(Mask(inverse / (1 + inverse)))
            depth = corrected(guess, estimate, Camera(frame.projection, estimate.pose), None)
            inverse = inverse_of(depth.background.confidence)
        inverse = inverse / typical(inverse)
        size = size_at_most(frame.size, MOST_PIXELS)
        rgb = resized(frame.image, size)
        if self._network:
            inverse = self._with_detail(self._network, own, rgb, inverse, wanted)
        sharp = with_true_steps(self._matting, rgb, inverse, wanted)
        return sharp / (1 + sharp)

    def _with_detail(
        self,
        network: DepthNetwork,
        own: MattedFrame,
        rgb: np.ndarray,
        inverse: np.ndarray,
        wanted: np.ndarray | None,
    ) -> np.ndarray:
        """Close-ups take most of the time, so theirs is carried on for a few frames."""
        chosen = close_ups_over(wanted)
        last = self._last
        if last and last.close_ups == chosen and not self._stills:
            index = last.seen.frame.index
            is_recent = index // CLOSE_UPS_EVERY == own.frame.index // CLOSE_UPS_EVERY
            if is_recent and (fine := carried(own, last.seen, last.inverse)) is not None:
                return fitted(fine, cv2.resize(inverse, size_of(fine)))
        inverse = with_close_ups(network, rgb, inverse, wanted)
        self._last = _Detail(own, chosen, inverse)
        return inverse


def _best_network() -> DepthNetwork:
    model = load_model(str(catalogue.bundled_depth(catalogue.BEST_MODEL)))
    epochs = itertools.count()

    def inverse_depth(rgb: np.ndarray) -> np.ndarray:
        layer = model(Frame(rgb, epoch=next(epochs))).layers[DEPTH]
        return 1 / layer.over_frame(np.asarray(layer.distance_m, np.float32))

    return inverse_depth
