"""Answers the window's prompts, each on the frame that was clicked."""

from typing import NamedTuple

import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.core.frame import Frame
from hinter.core.prompts import Prompt
from hinter.inference.sam2 import weights
from hinter.inference.sam2.crop import CropMask
from hinter.inference.sam2.predictor import PicturePredictor, working_image
from hinter.pipeline.live_picks import PromptAnswer

ALIKE_IOU = 0.85  # Two masks that overlap more are not worth a choice.


class _Start(NamedTuple):
    """What a thing was, in the predictor's picture, before the first prompt there."""

    prompts: tuple[Prompt, ...]
    mask: CropMask | None


class Prompter:
    """It keeps one frame encoded, so that further prompts there are quick. One thread uses it."""

    def __init__(self) -> None:
        self._image: np.ndarray | None = None
        self._predictor: PicturePredictor | None = None
        self._start: _Start | None = None

    def prepare(self, frame: Frame) -> PicturePredictor:
        """Does the slow part of a click, which may be done before the click."""
        if not (self._predictor and self._image is frame.image):
            self._predictor = PicturePredictor(weights.load_sam2(), working_image(frame.image))
            self._image = frame.image
            self._start = None
        self._predictor.embedding(self._predictor.whole)
        return self._predictor

    def answer(self, frame: Frame, prompts: tuple[Prompt, ...], shown: Mask | None) -> PromptAnswer:
        """The last prompt is on that frame, where the others gave the mask that is `shown`."""
        predictor = self.prepare(frame)
        size = predictor.whole.size
        earlier = prompts[:-1]
        start = self._start
        if all(prompt.time_s == prompts[-1].time_s for prompt in earlier):
            start = _Start((), None)
        elif not (start and start.prompts and earlier[: len(start.prompts)] == start.prompts):
            start = _Start(earlier, CropMask.of_matte(_matte_of(shown), size) if shown else None)
        self._start = start
        found = predictor.predict(prompts[len(start.prompts) :], start.mask)
        return PromptAnswer(prompts, predictor, found, found.mask.matte(size))

    def choices(self, answer: PromptAnswer) -> list[int]:
        """Returns the candidates that differ, if the answer is to one click and several do."""
        click = answer.prompts[-1]
        start = self._start
        is_first = start and not start.mask and len(answer.prompts) == len(start.prompts) + 1
        if not is_first or click.corner or not click.inside:
            return []
        masks = [one.mask for one in answer.predictor.candidates(click.point)]
        distinct = [0]
        for index, mask in enumerate(masks):
            if mask.iou(masks[distinct[-1]]) < ALIKE_IOU:
                distinct.append(index)
        return distinct if distinct[1:] else []


def _matte_of(mask: Mask) -> np.ndarray:
    values = mask.finest
    return values if values.dtype == np.uint8 else values * 255
