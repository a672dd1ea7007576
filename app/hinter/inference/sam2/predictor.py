"""Masks in one picture: it is encoded once, and each prompt after that is quick."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.images import resized, size_at_most, size_of
from hinter.core.prompts import Prompt
from hinter.inference.sam2.crop import Crop, CropMask
from hinter.inference.sam2.networks import Candidate, Embedding, Label, LabelledPixel, Sam2

WORKING_PIXELS = 1280 * 720
WORTH_ZOOMING = 0.6  # of the picture's area: a crop that is smaller is encoded by itself
SAME_THING_IOU = 0.6
WHOLE_PICTURE = 0.97  # of its area
# The network always gives three masks for a click. One below either of these is no thing at all.
LEAST_IOU = 0.12
LEAST_STABILITY = 0.4
EDITED_SIZE = (256, 256)


class NothingThereError(HinterError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing there stands out to pick: click on a thing, or put a box round it"
        )


def working_image(image: np.ndarray) -> np.ndarray:
    """Returns the picture at the size at which things are picked and followed."""
    return resized(image, size_at_most(size_of(image), WORKING_PIXELS))


class PicturePredictor:
    """Answers prompts on one RGB picture. A small thing is looked at again, in a crop around it."""

    def __init__(self, sam: Sam2, image: np.ndarray) -> None:
        self.sam = sam
        self.image = image
        self.whole = Crop.whole(size_of(image))
        self.embedding = lru_cache(maxsize=4)(self._embedding)
        self._answers: dict[tuple[tuple[Prompt, ...], CropMask | None], Candidate] = {}

    def candidates(self, point: tuple[float, float]) -> list[Candidate]:
        """Returns up to three masks that a click may mean, from the largest to the smallest.

        The network scores a plain part higher than the whole thing, which is what users mean.
        """
        pixel = self._pixel(point)
        close_up = Crop.around(pixel, np.ones(2), self.whole.size).with_margin(self.whole.size)
        for crop in (self.whole, close_up):
            if things := [one for one in self._around(pixel, crop) if self._is_a_thing(one)]:
                return things
        return []

    def predict(self, prompts: Sequence[Prompt], prior: CropMask | None = None) -> Candidate:
        """Returns the mask after each prompt in turn. `prior` is a mask that they correct."""
        asked = tuple(prompts)
        if (asked, prior) not in self._answers:
            self._answers[asked, prior] = self._answer(asked, prior)
        return self._answers[asked, prior]

    def _is_a_thing(self, candidate: Candidate) -> bool:
        mask = candidate.mask
        is_clear = candidate.iou >= LEAST_IOU and mask.stability >= LEAST_STABILITY
        is_all = mask.area_px >= WHOLE_PICTURE * mask.crop.area
        return is_clear and not is_all and not mask.is_cut_off(self.whole.size)

    def _answer(self, prompts: tuple[Prompt, ...], prior: CropMask | None) -> Candidate:
        *earlier, newest = prompts
        mask = self.predict(earlier, prior).mask if earlier else prior
        if newest.corner and not newest.inside:
            boxed = self._boxed(newest)
            return boxed._replace(mask=_less(mask or CropMask.empty(self.whole), boxed.mask))
        if newest.corner:  # On a frame with no other prompt, it takes the prior's place.
            boxed = self._boxed(newest)
            return boxed._replace(mask=_united(mask, boxed.mask)) if mask and earlier else boxed
        if mask and mask.bounds:
            return self._corrected(mask, prompts)
        if newest.inside:
            return self._clicked(newest)
        nothing = self._around(self._pixel(newest.point), self.whole)[0]
        return nothing._replace(mask=CropMask.empty(self.whole))

    def _boxed(self, box: Prompt) -> Candidate:
        corners = self._labelled(box)
        first, last = (corner.pixel for corner in corners)
        bounds = Crop.around((first + last) / 2, last - first, self.whole.size)
        decoding = self.sam.decode(self.embedding(self._crop_for(bounds)), corners)
        found = max([decoding.single, *decoding.several], key=lambda one: _filling(one, bounds))
        if not found.mask.bounds:
            raise NothingThereError
        return found

    def _clicked(self, click: Prompt) -> Candidate:
        """A click's own masks are ragged, so the chosen one is asked for again, by its bounds."""
        things = self.candidates(click.point)
        if not things:
            raise NothingThereError
        found = things[min(click.candidate, len(things) - 1)]
        bounds = found.mask.bounds
        assert bounds
        pixels = [
            LabelledPixel(np.array(bounds[:2]), Label.TOP_LEFT),
            LabelledPixel(np.array(bounds[2:]), Label.BOTTOM_RIGHT),
            *self._labelled(click),
        ]
        decoding = self.sam.decode(self.embedding(self._crop_for(bounds)), pixels, found.mask)
        closer = max([decoding.single, *decoding.several], key=lambda one: _filling(one, bounds))
        return closer if closer.mask.iou(found.mask) > SAME_THING_IOU else found

    def _corrected(self, mask: CropMask, prompts: tuple[Prompt, ...]) -> Candidate:
        """A click only adds or only takes away, and its own pixel always ends up as it says."""
        click = prompts[-1]
        pixel = self._pixel(click.point)
        boxes = [prompt for prompt in prompts if prompt.corner and prompt.inside]
        # The network takes one box, and was never shown a click inside that lies outside it.
        clicks = [prompt for prompt in prompts if not prompt.corner]
        told = boxes + clicks if len(boxes) == 1 and not click.inside else clicks
        pixels = [one for prompt in told for one in self._labelled(prompt)]
        for crop in (mask.crop, self.whole):
            if not crop.holds(pixel):
                continue
            inside = [one for one in pixels if one.label > Label.INSIDE or crop.holds(one.pixel)]
            found = self.sam.decode(self.embedding(crop), inside, mask).single
            if not found.mask.is_cut_off(self.whole.size):
                break
        if found.mask.holds(pixel) != click.inside:
            holding = [one for one in self._around(pixel, crop) if one.mask.holds(pixel)]
            if not holding:
                raise NothingThereError
            region = max(holding, key=lambda one: one.iou).mask
            found = found._replace(mask=region if click.inside else CropMask(-region.logits, crop))
        edited = _united(mask, found.mask) if click.inside else _without(mask, found.mask, pixel)
        return found._replace(mask=edited)

    def _around(self, pixel: np.ndarray, crop: Crop) -> list[Candidate]:
        decoding = self.sam.decode(self.embedding(crop), [LabelledPixel(pixel, Label.INSIDE)])
        return sorted(decoding.several, key=lambda one: -one.mask.area_px)

    def _crop_for(self, bounds: Crop) -> Crop:
        crop = bounds.with_margin(self.whole.size)
        return crop if crop.area < WORTH_ZOOMING * self.whole.area else self.whole

    def _embedding(self, crop: Crop) -> Embedding:
        return self.sam.embed(self.image, crop)

    def _pixel(self, point: tuple[float, float]) -> np.ndarray:
        return np.minimum(np.multiply(point, self.whole.size), np.subtract(self.whole.size, 0.5))

    def _labelled(self, prompt: Prompt) -> list[LabelledPixel]:
        pixel = self._pixel(prompt.point)
        if prompt.corner:
            corner = LabelledPixel(self._pixel(prompt.corner), Label.BOTTOM_RIGHT)
            return [LabelledPixel(pixel, Label.TOP_LEFT), corner]
        return [LabelledPixel(pixel, Label.INSIDE if prompt.inside else Label.OUTSIDE)]


def _filling(candidate: Candidate, box: Crop) -> float:
    """A box is drawn closely, so the thing that it means reaches all its sides."""
    return candidate.iou + 2 * box.iou(candidate.mask.bounds)


def _united(mask: CropMask, other: CropMask) -> CropMask:
    crop = mask.crop.joined(other.crop)
    return CropMask(np.maximum(mask.over(crop, EDITED_SIZE), other.over(crop, EDITED_SIZE)), crop)


def _less(mask: CropMask, other: CropMask) -> CropMask:
    """Two outlines of one thing differ by slivers, so a little more than `other` goes."""
    grown = cv2.dilate(other.over(mask.crop, EDITED_SIZE), np.ones((5, 5), np.uint8))
    return CropMask(np.minimum(mask.over(mask.crop, EDITED_SIZE), -grown), mask.crop)


def _without(mask: CropMask, kept: CropMask, pixel: np.ndarray) -> CropMask:
    """Of all that `kept` lacks, only the part that holds the pixel is taken away."""
    if not mask.holds(pixel):
        return mask
    crop = mask.crop
    before, after = mask.over(crop, EDITED_SIZE), kept.over(crop, EDITED_SIZE)
    # Two outlines of one thing differ by slivers, which would join all parts into one.
    kernel = np.ones((3, 3), np.uint8)
    lost = cv2.morphologyEx(((before > 0) & (after <= 0)).view(np.uint8), cv2.MORPH_OPEN, kernel)
    column, row = ((pixel - crop[:2]) / crop.size * EDITED_SIZE).astype(int)
    lost[row, column] = 1
    parts = cv2.connectedComponents(lost)[1]
    near = cv2.dilate((parts == parts[row, column]).view(np.uint8), kernel, iterations=3)
    return CropMask(np.where(near, np.minimum(before, after), before), crop)
