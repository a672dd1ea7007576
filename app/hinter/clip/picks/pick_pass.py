"""The pass that follows one picked thing, outward from the frame of its latest prompts.

A correction is a pass of its own, on top of the pass of the prompts before it. It works outward
only until it agrees with that one again, or would overrule one of its prompts, and copies the rest.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

import cv2
import numpy as np

from hinter.analysis.stored import StoredFrame
from hinter.clip.clip_analysis import ClipAnalysis, Pass, Work
from hinter.clip.picks.cuts import first_cut
from hinter.clip.picks.keyframes import followed
from hinter.clip.picks.reading import BatchReader
from hinter.clip.stretch import Stretch, StretchWriter
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of
from hinter.core.progress import unreported
from hinter.core.prompts import Prompt, latest_round
from hinter.inference.sam2 import weights
from hinter.inference.sam2.crop import Crop, CropMask
from hinter.inference.sam2.predictor import NothingThereError, PicturePredictor, working_image
from hinter.inference.sam2.tracker import Sam2Tracker, TrackState, started

MATTE = "matte"
NOTHING = np.zeros((1, 1), np.uint8)
FORWARDS, BACKWARDS = 1, -1
REJOINED = 0.25  # of the area that a correction changed in its own frame
FILLED_BOX = 0.7  # of its area, by the bounds of what lies in it
SLIVER = np.ones((5, 5), np.uint8)  # by which two outlines of one thing differ


@dataclass(frozen=True)
class PickPass(Pass):
    title: ClassVar[str] = "Following a pick"
    version: ClassVar[int] = 3
    stretch_s: ClassVar[float] = 1.0

    layer: str = field(repr=False)  # So a pick keeps its result when it is renamed.
    prompts: tuple[Prompt, ...]

    @property
    def earlier(self) -> "PickPass | None":
        """The pass that this one corrects."""
        prompts = self.prompts[: -len(latest_round(self.prompts))]
        return replace(self, prompts=prompts) if prompts else None

    def weights(self) -> Iterable[Path]:
        return weights.bundled_files()

    def stand_in(self) -> "PickPass | None":
        return replace(self, prompts=self.prompts[:-1]) if len(self.prompts) > 1 else None

    def read(self, clip: ClipAnalysis, time_s: float, frame: StoredFrame) -> StoredFrame | None:
        if not (stretch := clip.stretch(self, clip.number_at(self, time_s))):
            return None
        return replace(frame, mattes={**frame.mattes, self.layer: _matte_in(stretch, time_s)})

    def run(self, work: Work) -> None:
        prompted = next(work.source.frames(self.prompts[-1].time_s))
        home = work.number_at(prompted.time_s)
        needed = range(min(home, work.wanted.start), max(home + 1, work.wanted.stop))
        total = work.frame_count(number for number in needed if not work.has(number))
        with work.progress(f"Following {self.layer}", total) as advance:
            writer = _PickWriter(self, work, prompted, advance)
            for number in work.missing():
                writer.write_up_to(number)


class _Front(NamedTuple):
    """The last frame that has been followed in one direction, and all that is needed to go on."""

    time_s: float
    mask: CropMask
    state: TrackState
    changed_px: int  # by the prompts, in their own frame
    # The prompts left nothing, so what is followed is taken out of the earlier mattes.
    erases: bool

    def keep(self, out: StretchWriter, direction: int) -> None:
        own = {
            "logits": self.mask.logits,
            "crop": np.array(self.mask.crop),
            "numbers": np.array([self.time_s, self.changed_px, self.erases]),
        }
        out.keep(
            **{f"{direction} {name}": one for name, one in (own | self.state.arrays()).items()}
        )

    @classmethod
    def kept_in(cls, stretch: Stretch, direction: int) -> "_Front | None":
        if f"{direction} numbers" not in stretch:
            return None

        def kept(name: str) -> np.ndarray:
            return stretch[f"{direction} {name}"]

        time_s, changed_px, erases = kept("numbers").tolist()
        mask = CropMask(kept("logits"), Crop(*kept("crop").tolist()))
        return cls(time_s, mask, TrackState.from_arrays(kept), int(changed_px), bool(erases))


class _PickWriter:
    def __init__(
        self, running: PickPass, work: Work, prompted: Frame, advance: Callable[[], None]
    ) -> None:
        self._running = running
        self._earlier = running.earlier
        self._work = work
        self._advance = advance
        self._prompted = replace(prompted, image=working_image(prompted.image))
        self._size = self._prompted.size
        self._home = work.number_at(prompted.time_s)
        self._reader = BatchReader(work.source, self._size)

    def write_up_to(self, wanted: int) -> None:
        """Writes a stretch, after those that are missing between the prompted frame and it."""
        direction = FORWARDS if wanted > self._home else BACKWARDS
        done = wanted - direction if wanted != self._home else wanted
        while done != self._home and not self._work.stretch(done):
            done -= direction
        if done == self._home and not self._work.stretch(done):
            self._write_home()
        for number in range(done + direction, wanted + direction, direction):
            before = self._work.stretch(number - direction)
            front = _Front.kept_in(before, direction) if before else None
            with self._work.writing(number) as out:
                if front:
                    self._follow(out, number, front, direction)
                else:
                    self._copy(out, number, self._span_s(number)[0], FORWARDS)

    def _write_home(self) -> None:
        time_s = self._prompted.time_s
        predictor = PicturePredictor(weights.load_sam2(), self._prompted.image)
        before = _matte_in(self._earlier_stretch(self._home), time_s)
        prior = CropMask.of_matte(before, self._size)
        try:
            found = predictor.predict(latest_round(self._running.prompts), prior)
        except NothingThereError as error:
            raise HinterError(f"Cannot pick {self._running.layer}. {error}") from None
        matte = found.mask.matte(self._size)
        erases = not found.mask.bounds
        if erases and prior:
            found = found._replace(mask=prior)
        with self._work.writing(self._home) as out:
            if not found.mask.bounds:
                self._copy(out, self._home, self._span_s(self._home)[0], FORWARDS)
                return
            out.add(time_s, {MATTE: matte})
            self._advance()
            if self._work.source.still:
                return
            state = started(predictor, found)
            front = _Front(time_s, found.mask, state, _differing_px(matte, before), erases)
            for direction in (BACKWARDS, FORWARDS):
                self._follow(out, self._home, front, direction)

    def _follow(self, out: StretchWriter, number: int, front: _Front, direction: int) -> None:
        """Goes on to the stretch's edge, and keeps the front there unless its work is over."""
        start_s, end_s = self._span_s(number)
        if direction == FORWARDS:
            batches = self._reader.forwards(front.time_s, end_s)
        else:
            batches = self._reader.backwards(front.time_s, start_s)
        tracker = Sam2Tracker(weights.load_sam2(), front.state)
        earlier = self._earlier_stretch(number)  # first, so that one pass at a time holds frames
        has_rejoined = False
        for batch in batches:
            cut = first_cut([frame.image for frame in batch])
            frames = batch[:cut]
            masks = followed(tracker, frames, front.mask, self._advance) if frames[1:] else []
            for frame, mask in zip(frames[1:], masks, strict=True):
                matte = mask.matte(self._size)
                before = _matte_in(earlier, frame.time_s)
                if front.erases:
                    matte = cv2.subtract(resized(before, self._size), cv2.dilate(matte, SLIVER))
                if self._overrules_a_prompt(matte, frame.time_s, abs(frame.time_s - front.time_s)):
                    self._copy(out, number, frame.time_s, direction)
                    return
                out.add(frame.time_s, {MATTE: matte})
                front = front._replace(time_s=frame.time_s, mask=mask, state=tracker.state)
            if cut:
                self._copy(out, number, batch[cut].time_s, direction)
                return
            is_alike = _differing_px(matte, before) <= REJOINED * front.changed_px
            has_rejoined = is_alike and bool(before.any())
        if not has_rejoined:
            front.keep(out, direction)

    def _overrules_a_prompt(self, matte: np.ndarray, time_s: float, step_s: float) -> bool:
        """`step_s` is the time from one frame to the next."""
        here = (one for one in self._running.prompts if abs(one.time_s - time_s) < step_s / 2)
        return not all(_meets(matte, prompt) for prompt in here)

    def _copy(self, out: StretchWriter, number: int, from_s: float, direction: int) -> None:
        """Gives the rest of a stretch, from a frame on, what it had before these prompts."""
        stretch = self._earlier_stretch(number)
        first_s, last_s = from_s, np.inf
        if direction == BACKWARDS:
            first_s, last_s = self._span_s(number)[0], from_s
        later_s = [t for t in stretch.times_s if first_s < t <= last_s] if stretch else []
        for time_s in (first_s, *later_s):
            out.add(time_s, {MATTE: _matte_in(stretch, time_s)})

    def _earlier_stretch(self, number: int) -> Stretch | None:
        """The earlier pass runs only as far as it is needed, so a correction shows at once."""
        if not self._earlier:
            return None
        clip = self._work.clip
        if not clip.stretch(self._earlier, number):
            clip.complete(unreported, [self._earlier], *self._span_s(number))
        return clip.stretch(self._earlier, number)

    def _span_s(self, number: int) -> tuple[float, float]:
        return self._work.clip.span_s(self._running, number)


def _matte_in(stretch: Stretch | None, time_s: float) -> np.ndarray:
    return stretch.mattes_at(time_s).get(MATTE, NOTHING) if stretch else NOTHING


def _meets(matte: np.ndarray, prompt: Prompt) -> bool:
    """A box is met if the matte reaches nearly to its sides, whatever else it has beyond them."""
    size = size_of(matte)
    mask = CropMask(matte - np.float32(127.5), Crop.whole(size))
    first = np.multiply(prompt.point, size)
    if not prompt.corner:
        return mask.holds(np.minimum(first, np.subtract(size, 1))) == prompt.inside
    last = np.multiply(prompt.corner, size)
    box = Crop.around((first + last) / 2, last - first, size)
    filled = box.iou(CropMask(box.of(mask.logits), box).bounds)
    return (filled > FILLED_BOX) == prompt.inside


def _differing_px(matte: np.ndarray, other: np.ndarray) -> int:
    differs = (matte > 127) != (resized(other, matte.shape[::-1]) > 127)
    return cv2.countNonZero(cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, SLIVER))
