"""Follows one picked thing through pictures as they come, and takes new prompts on the way."""

from collections.abc import Sequence

import numpy as np

from hinter.core.images import resized, size_of
from hinter.core.prompts import Prompt
from hinter.inference.sam2.crop import CropMask
from hinter.inference.sam2.networks import Candidate
from hinter.inference.sam2.predictor import PicturePredictor
from hinter.inference.sam2.tracker import Sam2Tracker, started

LONGEST_STEP_S = 2.0  # beyond which a thing's last speed says nothing of its place


class LiveFollower:
    """One thread at a time may use it."""

    def __init__(self) -> None:
        self._tracker: Sam2Tracker | None = None
        self._mask: CropMask | None = None
        self._size = (1, 1)
        self._time_s = 0.0

    def prompt(self, predictor: PicturePredictor, prompts: Sequence[Prompt], time_s: float) -> None:
        """The prompts are on the predictor's picture, and correct what is followed there."""
        self.follow(predictor.image, time_s)
        is_same_size = self._size == predictor.whole.size
        prior = self._mask if is_same_size and self._mask and self._mask.bounds else None
        self.adopt(predictor, predictor.predict(prompts, prior), time_s)

    def adopt(self, predictor: PicturePredictor, found: Candidate, time_s: float) -> None:
        """Goes on from a mask that prompts have given in the predictor's picture."""
        self._mask = found.mask
        self._size = predictor.whole.size
        self._time_s = time_s
        self._tracker = None
        if found.mask.bounds:
            self._tracker = Sam2Tracker(predictor.sam, started(predictor, found))

    def follow(self, image: np.ndarray, time_s: float) -> np.ndarray:
        """Returns the thing's matte in that picture, from 0 to 255."""
        if self._tracker and time_s != self._time_s:
            elapsed_s = min(abs(time_s - self._time_s), LONGEST_STEP_S)
            if size_of(image) != self._size:
                image = resized(image, self._size)
            self._mask = self._tracker.follow(image, elapsed_s).mask
            self._time_s = time_s
        return self._mask.matte(self._size) if self._mask else np.zeros((1, 1), np.uint8)
