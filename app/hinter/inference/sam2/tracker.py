"""Follows one thing from picture to picture with SAM 2's memory, in a crop that moves with it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hinter.core.images import size_of
from hinter.inference.sam2.crop import MARGIN, Crop, CropMask
from hinter.inference.sam2.look_alikes import shows_look_alike
from hinter.inference.sam2.networks import PROMPTED_SLOT, Candidate, Sam2
from hinter.inference.sam2.palette import has_colours_of, palette_of
from hinter.inference.sam2.predictor import WORTH_ZOOMING, PicturePredictor

MEMORIES = 2  # besides the prompted frame's. The published model has six, at twice the cost
POINTERS = 8
REMEMBERED_IOU = 0.6  # A mask that the network doubts would mislead it later (Yang and others).
FOUND_AGAIN_IOU = 0.6
MOTION_WEIGHT = 0.2  # of a candidate's overlap with the expected bounds, beside its expected IoU
AS_EXPECTED_IOU = 0.4  # A mask that overlaps them less must have the thing's colours.
MARGIN_PER_S = 0.3
SHRINKING_PER_S = 0.6  # What is partly hidden may come out again anywhere in its earlier bounds.


class Memory(NamedTuple):
    features: np.ndarray
    pointer: np.ndarray


class TrackedMask(NamedTuple):
    mask: CropMask
    memory: Memory | None = None  # None if the thing is absent, or the mask is in doubt
    has_look_alike: bool = False  # nearby, which the network could take for the thing


@dataclass(frozen=True)
class TrackState:
    """All that is known of a thing. Places are in pixels, so the pictures must keep their size."""

    prompted: Memory  # of the prompted frame, in a crop around the thing
    prompted_whole: Memory  # and of all that frame, for a search of a whole picture
    recent: tuple[Memory, ...]  # the latest first
    centre: np.ndarray  # of its bounds, where it was last seen
    size: np.ndarray
    velocity: np.ndarray  # pixels a second, in the direction in which it is followed
    palettes: np.ndarray  # of the prompted frame, and of the latest that is remembered
    misses: int = 0  # the pictures in a row in which it was not found
    since_look_alike_s: float = math.inf  # since the network last saw one nearby

    def arrays(self) -> dict[str, np.ndarray]:
        features, pointers = zip(self.prompted, self.prompted_whole, *self.recent, strict=True)
        return {
            "features": np.array(features[: 2 + MEMORIES]),
            "pointers": np.array(pointers),
            "motion": np.array([self.centre, self.size, self.velocity]),
            "palettes": self.palettes,
            "misses": np.array(self.misses),
            "look-alike": np.array(self.since_look_alike_s),
        }

    @classmethod
    def from_arrays(cls, array: Callable[[str], np.ndarray]) -> Self:
        features = array("features")
        # Only the pointers of the older memories are used, so their features were not kept.
        memories = [
            Memory(features[min(index, len(features) - 1)], pointer)
            for index, pointer in enumerate(array("pointers"))
        ]
        centre, size, velocity = array("motion")
        return cls(
            prompted=memories[0],
            prompted_whole=memories[1],
            recent=tuple(memories[2:]),
            centre=centre,
            size=size,
            velocity=velocity,
            palettes=array("palettes"),
            misses=int(array("misses")),
            since_look_alike_s=float(array("look-alike")),
        )


def started(predictor: PicturePredictor, found: Candidate) -> TrackState:
    """Returns the state in which to follow what prompts have found, which must not be empty."""
    bounds = found.mask.bounds
    assert bounds

    def memory(crop: Crop) -> Memory:
        features = predictor.sam.memorise(predictor.embedding(crop), found.mask, is_prompted=True)
        return Memory(features.astype(np.float16), found.pointer)

    return TrackState(
        prompted=memory(found.mask.crop),
        prompted_whole=memory(predictor.whole),
        recent=(),
        centre=bounds.centre,
        size=np.array(bounds.size, float),
        velocity=np.zeros(2),
        palettes=np.array([palette_of(predictor.image, found.mask)] * 2),
    )


class Sam2Tracker:
    """Pictures may be any time apart, and may run backwards."""

    def __init__(self, sam: Sam2, state: TrackState) -> None:
        self._sam = sam
        self.state = state
        self.runs = 0  # of the image encoder, which is most of the cost

    def follow(self, image: np.ndarray, elapsed_s: float) -> TrackedMask:
        """Finds the thing in the next picture. Where it is not, it is looked for further off."""
        state, frame_size = self.state, size_of(image)
        expected = Crop.around(state.centre + state.velocity * elapsed_s, state.size, frame_size)
        if state.misses:
            found = self._found_again(image, expected)
        else:
            crop = expected.with_margin(frame_size, MARGIN + MARGIN_PER_S * elapsed_s)
            found = self._in_full(image, crop, state.recent, expected)
            if not found.mask.bounds and crop != Crop.whole(frame_size):
                found = self._found_again(image, expected)
        self.state = self._after(image, found, elapsed_s)
        return found

    def between(
        self, image: np.ndarray, sides: Sequence[TrackedMask], expected: Crop | None
    ) -> TrackedMask:
        """Finds the thing in a picture between two that are done, and changes no state."""
        memories = [side.memory for side in sides if side.memory]
        seen = [side.mask.bounds for side in sides if side.mask.bounds]
        # What is coming out from behind something may show more than its carried mask does.
        size = np.max([bounds.size for bounds in (*seen, expected or seen[0])], axis=0)
        expected = expected or seen[0]
        crop = Crop.around(expected.centre, size, size_of(image)).with_margin(size_of(image))
        return self._in_full(image, crop, [*memories, *self.state.recent], expected)

    def _found_again(self, image: np.ndarray, last_seen: Crop) -> TrackedMask:
        """Looks at the whole picture and near the last place in turn: a small thing needs both."""
        whole = Crop.whole(size_of(image))
        crop = last_seen.with_margin(whole.size, margin=1.0) if self.state.misses % 2 else whole
        found = self._in_crop(image, crop, self.state.recent, None, FOUND_AGAIN_IOU)
        if not (bounds := found.mask.bounds):
            return found
        closer = bounds.joined(Crop.around(bounds.centre, self.state.size, whole.size))
        closer = closer.with_margin(whole.size)
        if closer.area > WORTH_ZOOMING * crop.area:
            return found
        return self._in_full(image, closer, self.state.recent, bounds)

    def _in_full(
        self, image: np.ndarray, crop: Crop, memories: Sequence[Memory], expected: Crop
    ) -> TrackedMask:
        """Widens the crop until it cuts nothing off."""
        frame_size = size_of(image)
        found = self._in_crop(image, crop, memories, expected)
        while (bounds := found.mask.bounds) and found.mask.is_cut_off(frame_size):
            # Only a sliver of the thing may show, which says nothing of its size.
            whole = Crop.around(bounds.centre, np.maximum(bounds.size, expected.size), frame_size)
            crop = crop.joined(whole.with_margin(frame_size, 2 * MARGIN))
            found = self._in_crop(image, crop, memories, expected)
        return found

    def _in_crop(
        self,
        image: np.ndarray,
        crop: Crop,
        memories: Sequence[Memory],
        expected: Crop | None,
        least_iou: float = 0.0,
    ) -> TrackedMask:
        self.runs += 1
        is_whole = crop == Crop.whole(size_of(image))
        prompted = self.state.prompted_whole if is_whole else self.state.prompted
        slotted = [(memory.features, slot) for slot, memory in enumerate(memories[:MEMORIES])]
        aged = [*memories[:POINTERS], prompted]
        embedding = self._sam.recall(
            self._sam.embed(image, crop),
            [(prompted.features, PROMPTED_SLOT), *slotted],
            [(memory.pointer, age) for age, memory in enumerate(aged, 1)],
        )
        decoding = self._sam.decode(embedding)

        def merit(candidate: Candidate) -> float:
            overlap = expected.iou(candidate.mask.bounds) if expected else 0.0
            return candidate.iou + MOTION_WEIGHT * overlap

        best = max(decoding.several, key=merit)
        if decoding.presence < 0 or best.iou < least_iou or not best.mask.bounds:
            return TrackedMask(CropMask.empty(crop))
        # While the thing is hidden, the network may take what hides it, and then keep to that.
        is_expected = expected and expected.iou(best.mask.bounds) > AS_EXPECTED_IOU
        palette = self.state.palettes.max(axis=0)
        if not (is_expected or has_colours_of(palette, image, best.mask)):
            return TrackedMask(CropMask.empty(crop))
        has_look_alike = any(
            shows_look_alike(other.mask, best.mask, palette, image)
            for other in decoding.several
            if other is not best
        )
        if best.iou < REMEMBERED_IOU:
            return TrackedMask(best.mask, has_look_alike=has_look_alike)
        features = self._sam.memorise(embedding, best.mask, is_prompted=False)
        memory = Memory(features.astype(np.float16), best.pointer)
        return TrackedMask(best.mask, memory, has_look_alike)

    def _after(self, image: np.ndarray, found: TrackedMask, elapsed_s: float) -> TrackState:
        since_s = 0.0 if found.has_look_alike else self.state.since_look_alike_s + elapsed_s
        state = replace(self.state, since_look_alike_s=since_s)
        if not (bounds := found.mask.bounds):
            return replace(state, velocity=np.zeros(2), misses=state.misses + 1)
        velocity = np.zeros(2)
        if elapsed_s and not state.misses:
            velocity = (bounds.centre - state.centre) / elapsed_s
        if found.memory:
            recent = (found.memory, *state.recent)[:POINTERS]
            palettes = np.array([state.palettes[0], palette_of(image, found.mask)])
            state = replace(state, recent=recent, palettes=palettes)
        return replace(
            state,
            centre=bounds.centre,
            size=np.maximum(bounds.size, state.size * SHRINKING_PER_S**elapsed_s),
            velocity=velocity,
            misses=0,
        )
