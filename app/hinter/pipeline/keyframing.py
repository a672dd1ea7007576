"""Decides when a frame's layers become a keyframe, so that the networks behind them can rest."""

import math

import numpy as np

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.motion.history import TrackedFrame
from hinter.compose.object_region import object_region
from hinter.compose.state import FrameState
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.pipeline.models import Models
from hinter.scene.settings import Settings

REST_S = 0.25  # of the source's time, from a keyframe to the frame that the networks get next
REST_BESIDE_BODIES_S = 0.15  # that move quickly, since a body's distance is the keyframe's
RENEWAL_S = 0.1  # which the networks may take for the next keyframe
# A keyframe that holds for less than this was not worth making. The more of those come in a row,
# the longer the next is put off.
WORTHWHILE_S = 0.05
RETRIES_S = (0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 2.0, 4.0)
RETRY_BESIDE_BODIES_S = 1.0
# With a body of this share of the frame, the eye notices smaller moves than the check does.
PROMINENT_SHARE = 0.03
SLOW_FOR_S = 0.2  # for which outlines must have been slow, before a network skips frames
PLAIN_VIEWS = ("composite", "objects", "ghost")


def suits_keyframes(settings: Settings) -> bool:
    """Whoever looks at the layers themselves, or asks for each frame's own mask, gets those."""
    occlusion = settings.occlusion
    view = settings.view
    is_plain = view.mode in PLAIN_VIEWS and not view.compare
    return is_plain and occlusion.carry and occlusion.timing != "synced"


class Keyframing:
    """Keeps one analyzer's keyframe and its models' rest in step."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._resting: Models | None = None
        self._made_s: float | None = None  # None once the keyframe has failed
        self._failed_s = -math.inf
        self._failures = 0
        self._retry = (0, -math.inf)  # the epoch, and the time before which none is made
        self._moved_s = -math.inf  # when an outline last moved quickly, on the capture clock

    @property
    def is_active(self) -> bool:
        return self._resting is not None

    @property
    def can_renew(self) -> bool:
        """Whether the results for the next keyframe have all come."""
        return bool(self._resting and self._resting.have_rested)

    def has_been_slow(self, frame: Frame) -> bool:
        """Takes the frame that was analysed last. A quick move counts at once, and then a while."""
        if not self._analyzer.has_slow_outlines():
            self._moved_s = frame.captured_s
        return frame.captured_s > self._moved_s + SLOW_FOR_S

    def begin(self, state: FrameState, models: Models, is_all_needed: bool) -> None:
        """Makes a keyframe of the state that was analysed last, for the layers that allow one."""
        frame = state.frame
        layers = state.analysis.layers
        retry_epoch, retry_s = self._retry
        is_put_off = frame.epoch == retry_epoch and frame.time_s < retry_s
        if self.is_active or is_put_off:
            return
        groups = [names for names in models.restable if self._analyzer.can_keep(names)]
        if not groups or not self._analyzer.newest:
            return
        size = self._analyzer.newest.working.size
        if is_all_needed:
            region = np.ones(size[::-1], np.uint8)
        else:
            region = object_region(state, REST_S + RENEWAL_S, size)
        inside = {name: resized(mask.confidence, size) > 0.5 for name, mask in layers.masks.items()}
        present = {name for name in inside if region[inside[name]].any()}
        moving = {
            name
            for name in present
            if layers.table.spec(name).is_body and inside[name].mean() > PROMINENT_SHARE
        }
        kept = set().union(*(names for names in groups if not names & moving))
        if not kept:
            self._retry = frame.epoch, frame.time_s + RETRY_BESIDE_BODIES_S
            return
        # A network that runs for a body renews its other layers too, unless they matter nowhere.
        kept |= set().union(*groups) - present
        self._analyzer.keep(kept, region)
        is_quick = moving and not models.skips_frames
        models.rest(kept, frame.time_s + (REST_BESIDE_BODIES_S if is_quick else REST_S))
        self._resting = models
        self._made_s = frame.time_s

    def fails_at(self, tracked: TrackedFrame) -> bool:
        """Tells whether the keyframe stops holding at that frame, and if so asks for the next.

        No frame waits for that, since its masks would come later than those of its neighbours.
        If the keyframe held for a while, things move slowly, and it stands in until then.
        """
        if not self._resting:
            return False
        frame = tracked.frame
        if self._made_s is None:
            if self.can_renew or frame.time_s > self._failed_s + RENEWAL_S:
                self._analyzer.drop_keyframe()
            return False
        if (reprojected := self._analyzer.reprojected(tracked)) and reprojected.holds:
            return False
        if frame.time_s - self._made_s >= WORTHWHILE_S:
            self._failures = 0
        else:
            self._failures = min(self._failures + 1, len(RETRIES_S) - 1)
            self._retry = frame.epoch, frame.time_s + RETRIES_S[self._failures]
            self._analyzer.drop_keyframe()
        self._made_s = None
        self._failed_s = frame.time_s
        self._resting.end_rest()
        return True

    def end(self) -> None:
        """Goes back to the work on every frame, until the next `begin`."""
        if not self._resting:
            return
        if self._made_s is not None:
            self._failures = 0
        self._analyzer.drop_keyframe()
        self._resting.wake()
        self._resting = None
