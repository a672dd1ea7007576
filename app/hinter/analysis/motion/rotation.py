"""The camera's rotation since the first frame, from the land, or from clouds if that is all."""

import cv2
import numpy as np

from hinter.analysis.motion.keyframe import MIN_INLIERS, Fit, Keyframe, StaticMask
from hinter.analysis.working_image import WorkingImage
from hinter.core import space
from hinter.core.images import halved

MAX_KEYFRAMES = 40
NEAR = 0.3  # of the narrower field of view: beyond it, a keyframe shares too little
MIN_SHARE = 0.25
RENEW_SHARE = 0.5
RENEW_SPREAD_PX = 1.0
RIGID_PX = 0.15
BLURRED = 0.12  # of the recent sharpness
PATIENCE = 5  # sharp frames without a match, before tracking goes on from the last rotation
SEARCHED = 6  # keyframes a frame, when looking for a known view
FORMER_EVERY = 8  # frames between looks for a view from before a gap


class RotationTracker:
    """Measures each frame against the oldest keyframe nearby, so that error does not pile up."""

    def __init__(self) -> None:
        self.rotation = np.eye(3)
        self.lost = False
        self.rebased = False  # from this frame on, rotations do not line up with earlier ones
        self.rigid = False  # the land has only turned since a keyframe
        self._turn = np.eye(3)
        self._keyframes: list[Keyframe] = []
        # After a gap that nothing bridged: the keyframes from before it, in case one is seen again.
        self._former: list[Keyframe] = []
        self._land: StaticMask | None = None
        self._sharpness = 0.0
        self._frames = self._misses = self._searches = 0
        self._last: WorkingImage | None = None

    @property
    def adrift(self) -> bool:
        return bool(self._former)

    def learn(self, land: StaticMask) -> None:
        self._land = land
        for keyframe in self._keyframes:
            keyframe.sift(land)

    def forget(self) -> None:
        """After a cut, go on from the last rotation with nothing else kept."""
        self._keyframes, self._former, self._land, self._sharpness = [], [], None, 0.0

    def turn_by(self, turn: np.ndarray) -> None:
        """In place of an update, while another tracker knows better."""
        self.forget()
        self.rotation, self._last = self.rotation @ turn, None
        self.lost = self.rebased = self.rigid = False

    def update(self, working: WorkingImage) -> None:
        was_lost, self.rebased, self.rigid = self.lost, False, False
        sharpness = cv2.meanStdDev(cv2.Laplacian(working.grey, cv2.CV_16S))[1].item() ** 2
        sharp = sharpness > max(BLURRED * self._sharpness, 0.5)
        self._sharpness += (sharpness - self._sharpness) * (0.2 if sharp else 0.005)
        found = self._locate(working) if sharp else None
        self.lost = found is None
        unbroken = not (was_lost or self.rebased)
        self._turn = self.rotation.T @ found if found is not None and unbroken else np.eye(3)
        if found is not None:
            self.rotation, self._misses, self._last = found, 0, working

    def _locate(self, working: WorkingImage) -> np.ndarray | None:
        self._frames += 1
        if self._frames % FORMER_EVERY == 0 and (fit := self._search(working, self._former, 2)):
            self._keyframes, self._former, self._land = self._former, [], None
            self.rebased = True
            return fit.rotation
        fit = self._follow(working, self.rotation @ self._turn)
        if not fit and self._last and self._keyframes:  # a jolt, or a keyframe that is worn out
            fit = self._follow_last(working, self._last)
        if fit := fit or self._search(working, self._keyframes, SEARCHED):
            return fit.rotation
        self._misses += 1
        if self._keyframes and self._misses <= PATIENCE:
            return None
        keyframe = Keyframe(working, self.rotation)
        if len(keyframe.rays) < 2 * MIN_INLIERS:
            return None
        self.rebased = bool(self._keyframes)
        self._former, self._keyframes = self._former or self._keyframes, [keyframe]
        return self.rotation

    def _follow(self, working: WorkingImage, guess: np.ndarray) -> Fit | None:
        lens = working.projection
        near_deg = NEAR * 2 * lens.half_fov_deg.min()
        by_angle = {k: space.angle_between_deg(k.rotation, guess) for k in self._keyframes}
        near = [keyframe for keyframe, angle in by_angle.items() if angle < near_deg]
        candidates = near or sorted(by_angle, key=by_angle.__getitem__)[:1]
        best = None
        for keyframe in dict.fromkeys(candidates[:1] + candidates[-1:]):
            fit = keyframe.follow(working, guess, self._land)
            if not fit or fit.share < MIN_SHARE:
                continue
            best = fit
            if near and fit.share >= RENEW_SHARE and fit.spread_px <= RENEW_SPREAD_PX:
                self.rigid = fit.spread_px < RIGID_PX
                return fit
        if best:
            self._add(working, best.rotation, replacing=near)
        return best

    def _follow_last(self, working: WorkingImage, last: WorkingImage) -> Fit | None:
        """Phase correlation finds a shift of any size, and the last frame is the most alike."""
        before, after = (halved(m.grey).astype(np.float32) for m in (last, working))
        window = cv2.createHanningWindow(before.shape[::-1], cv2.CV_32F)
        (x, y), _ = cv2.phaseCorrelate(before, after, window)
        per_px_deg = np.degrees(2 / working.projection.focal_px)
        guess = self.rotation @ space.rotation(-x * per_px_deg, y * per_px_deg)
        if fit := self._follow(working, guess):
            return fit
        fit = Keyframe(last, self.rotation).follow(working, guess, self._land)
        if not fit or fit.share < MIN_SHARE:
            return None
        worn = [k for k in self._keyframes if space.angle_between_deg(k.rotation, guess) < 5]
        self._add(working, fit.rotation, replacing=worn)
        return fit

    def _search(self, working: WorkingImage, keyframes: list[Keyframe], count: int) -> Fit | None:
        """Tries the next `count` keyframes in turn."""
        if not keyframes:
            return None
        view = Keyframe(working, np.eye(3))
        for _ in keyframes[:count]:
            self._searches += 1
            keyframe = keyframes[-self._searches % len(keyframes)]
            guess = keyframe.recognise(view)
            fit = None if guess is None else keyframe.follow(working, guess, None)
            if fit and fit.share >= MIN_SHARE:
                return fit
        return None

    def _add(self, working: WorkingImage, rotation: np.ndarray, replacing: list[Keyframe]) -> None:
        kept = [keyframe for keyframe in self._keyframes if keyframe not in replacing]
        self._keyframes = [*kept[-MAX_KEYFRAMES:], Keyframe(working, rotation)]
