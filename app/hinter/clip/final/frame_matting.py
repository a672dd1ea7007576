"""Turns one frame's coarse masks, picks and depth into mattes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hinter.analysis.matting.matte import matte_of, without_specks
from hinter.analysis.matting.neighbours import MattedFrame
from hinter.analysis.matting.sky_gaps import with_gaps
from hinter.analysis.stored import NOTHING_STORED
from hinter.clip.clip_analysis import Work
from hinter.clip.final.coarse import VEGETATION, CoarsePass
from hinter.clip.final.depth import FinalDepth
from hinter.clip.final.plates import PlateFinder
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.stereo import StereoPass
from hinter.core.images import as_bytes, as_shares
from hinter.core.layers import LAYERS
from hinter.inference.matting import load_matting


class FrameMatting:
    """Holds the networks and the plates that the frames of one run share."""

    def __init__(
        self, work: Work, coarse: CoarsePass, picks: Sequence[PickPass], stereo: StereoPass | None
    ) -> None:
        self._clip = work.clip
        self._coarse = coarse
        self._picks = picks
        self._stereo = stereo
        self._network = load_matting()
        self._depth = FinalDepth(coarse, self._network)
        self._plates = PlateFinder.for_work(work, coarse)

    def matted(
        self, own: MattedFrame, masks: Mapping[str, np.ndarray], wanted: np.ndarray | None
    ) -> MattedFrame:
        """`masks` are the frame's coarse ones, and `wanted` is as for `matte_of`."""
        image = own.frame.image
        if self._plates:
            masks = self._plates.corrected(own, masks)
        mattes = {
            name: self._matte(own, name, masks, wanted)
            for name in self._coarse.layers
            if name in masks
        }
        for place, pick in enumerate(self._picks):
            if found := pick.read(self._clip, own.frame.time_s, NOTHING_STORED):
                confidence = as_shares(found.mattes[pick.layer])
                mattes[kept_as(place)] = as_bytes(
                    matte_of(self._network, image, confidence, wanted)
                )
        return replace(own, rgb=image, mattes=mattes)

    def _matte(
        self,
        own: MattedFrame,
        name: str,
        masks: Mapping[str, np.ndarray],
        wanted: np.ndarray | None,
    ) -> np.ndarray:
        frame = own.frame
        spec = LAYERS.spec(name)
        if not spec.is_mask:
            stored = self._stereo and self._stereo.read(self._clip, frame.time_s, NOTHING_STORED)
            return self._depth.nearness(own, masks[name], stored.solved if stored else None, wanted)
        if not spec.is_backdrop:
            confidence = without_specks(masks[name]) if spec.is_body else masks[name]
            return as_bytes(matte_of(self._network, frame.image, confidence, wanted))
        # The network has learnt what lies in front.
        alpha = 1 - matte_of(self._network, frame.image, 1 - masks[name], wanted)
        if self._coarse.is_bundled:
            alpha = with_gaps(frame.image, alpha, masks[name], masks[VEGETATION])
        return as_bytes(alpha)


def kept_as(place: int) -> str:
    """A pick's name is no part of the key, so its matte is kept by its place."""
    return f"#{place}"
