"""Tracks a camera that only turns, on the coarse picture. It needs no depth and no map."""

from functools import partial

import cv2
import numpy as np

from hinter.analysis.camera.features import corners, lucas_kanade
from hinter.analysis.camera.features.image import TrackingImage
from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.relocaliser import Matches, Query, Relocaliser
from hinter.analysis.camera.rotation_fit import MIN_INLIERS, RotationFit, fit_rotation
from hinter.analysis.camera.static_mask import StaticMask
from hinter.core import space
from hinter.core.images import halved

CORNERS = 240  # of a keyframe
TRACKED = 90  # of those, in a frame
MIN_CORNERS = 2 * MIN_INLIERS
SEARCH = lucas_kanade.Search(window_px=11, levels=2)
REWARP_PX = 0.7  # a guess this far off costs accuracy, so corners are followed again from the fit
MIN_SHARE = 0.25  # of inliers
MAX_KEYFRAMES = 40
NEAR = 0.3  # of the narrower field of view: beyond it, a keyframe shares too little
# A keyframe is worn out once fewer of its corners agree, or their error is greater.
WORN_SHARE = 0.5
WORN_PX = 1.0
SAME_VIEW_DEG = 5.0
RIGID_PX = 0.15
MATCH_PX = 3.0
# A camera that has turned by less than this is fitted again only when its corners change.
STILL_PX, STILL_LEVELS, MOST_UNFITTED = 0.05, 1, 4


class RotationTracker:
    """Measures each frame against the oldest keyframe nearby, so that error does not pile up."""

    def __init__(self, image: TrackingImage, rotation: np.ndarray) -> None:
        self.is_rigid = False  # whether the rotation alone explains the last frame
        self._lens = image.coarse.projection
        self._keyframes = [_keyframe_of(image, rotation)]
        self._relocaliser = Relocaliser()
        self._static: StaticMask | None = None
        self._last_image = image
        self._last_rotation = rotation
        self._was_still = False
        self._unfitted = 0  # frames since the last fit

    @property
    def corner_count(self) -> int:
        return len(self._keyframes[-1].ids)

    def use(self, static: StaticMask) -> None:
        """Each keyframe also remembers the first mask that it meets, since clouds move on."""
        self._static = static
        for keyframe in self._keyframes:
            if keyframe.static is None:
                keyframe.static = static.allows(keyframe.rays, self._lens)

    def track(self, image: TrackingImage, guess: np.ndarray) -> np.ndarray | None:
        if self._stands_still(image):
            self._unfitted += 1
            return self._last_rotation
        self.is_rigid = False
        fit = self._follow_keyframes(image, guess) or self._follow_jolt(image)
        return self._accept(image, fit)

    def assume(self, image: TrackingImage, rotation: np.ndarray) -> None:
        """Takes a rotation that is known otherwise, so that tracking can go on from that frame."""
        self.is_rigid = False
        self._was_still = False
        self._last_image = image
        self._last_rotation = rotation

    def relocalise(self, image: TrackingImage) -> np.ndarray | None:
        self._static = None  # it tells of another view
        verify = partial(self._verify, image)
        fit = self._relocaliser.search(Query(image.coarse.grey), self._keyframes, verify)
        return self._accept(image, fit)

    def _stands_still(self, image: TrackingImage) -> bool:
        """Whether most corners look as they did at the last fit, as they do from a tripod."""
        if not self._was_still or self._unfitted >= MOST_UNFITTED:
            return False
        keyframe = self._keyframes[-1]
        pixels = self._lens.pixels(keyframe.rays @ self._last_rotation)
        used = self._steadiest(keyframe, corners.within(pixels, self._lens.size, 1))
        if used.sum() < MIN_CORNERS:
            return False
        change = cv2.blur(cv2.absdiff(image.coarse.grey, self._last_image.coarse.grey), (3, 3))
        columns, rows = pixels[used].round().astype(int).T
        return lucas_kanade.median(change[rows, columns]) <= STILL_LEVELS

    def _accept(self, image: TrackingImage, fit: RotationFit | None) -> np.ndarray | None:
        self._was_still = False
        if not fit:
            return None
        turn_deg = space.angle_between_deg(self._last_rotation, fit.rotation)
        self._was_still = np.radians(turn_deg) * self._lens.focal_px < STILL_PX
        self._unfitted = 0
        self._last_image = image
        self._last_rotation = fit.rotation
        return fit.rotation

    def _follow_keyframes(self, image: TrackingImage, guess: np.ndarray) -> RotationFit | None:
        """Tries the oldest keyframe nearby and then the newest, and replaces them if worn out."""
        near = self._near(guess, NEAR * 2 * self._lens.half_fov_deg.min())
        nearest = partial(min, key=lambda k: space.angle_between_deg(k.rotation, guess))
        candidates = dict.fromkeys([near[0], near[-1]] if near else [nearest(self._keyframes)])
        poor_fit = None
        for keyframe in candidates:
            if not (fit := self._follow(keyframe, image, guess)):
                continue
            if near and fit.inlier_share >= WORN_SHARE and fit.median_error_px <= WORN_PX:
                self.is_rigid = fit.median_error_px < RIGID_PX
                return fit
            poor_fit = fit
        if poor_fit:
            self._insert(image, poor_fit.rotation, replacing=near)
        return poor_fit

    def _follow_jolt(self, image: TrackingImage) -> RotationFit | None:
        """Phase correlation finds a shift of any size, and the last frame is the most alike."""
        before = halved(self._last_image.coarse.grey).astype(np.float32)
        after = halved(image.coarse.grey).astype(np.float32)
        window = cv2.createHanningWindow(before.shape[::-1], cv2.CV_32F)
        (x, y), _ = cv2.phaseCorrelate(before, after, window)
        per_px_deg = np.degrees(2 / self._lens.focal_px)
        guess = self._last_rotation @ space.rotation(-x * per_px_deg, y * per_px_deg)
        if fit := self._follow_keyframes(image, guess):
            return fit
        if fit := self._follow(_keyframe_of(self._last_image, self._last_rotation), image, guess):
            self._insert(image, fit.rotation, replacing=self._near(guess, SAME_VIEW_DEG))
        return fit

    def _verify(self, image: TrackingImage, matches: Matches) -> RotationFit | None:
        """Matches that fit one homography give a rough rotation, which tracking must confirm."""
        keyframe = matches.keyframe
        _, fits = cv2.findHomography(
            keyframe.pixels[matches.ids], matches.pixels, cv2.RANSAC, MATCH_PX, maxIters=300
        )
        if fits is None or fits.sum() < MIN_CORNERS:
            return None
        rays = keyframe.rays[matches.ids]
        guess = space.aligning(rays, self._lens.rays(matches.pixels), fits.ravel())
        return self._follow(keyframe, image, guess)

    def _follow(
        self, keyframe: Keyframe, image: TrackingImage, guess: np.ndarray
    ) -> RotationFit | None:
        fit = self._fit(keyframe, image, guess, SEARCH)
        rewarp_deg = np.degrees(REWARP_PX / self._lens.focal_px)
        if fit and space.angle_between_deg(guess, fit.rotation) > rewarp_deg:
            fit = self._fit(keyframe, image, fit.rotation, SEARCH._replace(levels=0)) or fit
        return fit if fit and fit.inlier_share >= MIN_SHARE else None

    def _fit(
        self,
        keyframe: Keyframe,
        image: TrackingImage,
        guess: np.ndarray,
        search: lucas_kanade.Search,
    ) -> RotationFit | None:
        """Warps the keyframe to the guess, and follows its corners from there."""
        assert keyframe.grey is not None
        lens = self._lens
        rays = keyframe.rays
        expected = lens.pixels(rays @ guess)
        in_view = corners.within(expected, lens.size, search.window_px // 2)
        used = np.flatnonzero(self._steadiest(keyframe, in_view))[:TRACKED]
        warp = lens.homography(guess, keyframe.rotation)
        ends, found = lucas_kanade.follow(
            keyframe.grey, image.coarse.grey, keyframe.pixels[used], expected[used], search, warp
        )
        return fit_rotation(rays[used[found]], lens.rays(ends[found]), lens.focal_px, len(used))

    def _steadiest(self, keyframe: Keyframe, in_view: np.ndarray) -> np.ndarray:
        """The corners on the land, or with too few of those, the ones on clouds as well."""
        on_land = in_view if keyframe.static is None else in_view & keyframe.static
        if not self._static:
            return on_land if on_land.sum() >= MIN_INLIERS else in_view
        on_land = on_land & self._static.allows(keyframe.rays, self._lens)
        if on_land.sum() >= MIN_INLIERS:
            return on_land
        return in_view & self._static.allows(keyframe.rays, self._lens, backdrop=True)

    def _near(self, rotation: np.ndarray, within_deg: float) -> list[Keyframe]:
        return [
            k for k in self._keyframes if space.angle_between_deg(k.rotation, rotation) < within_deg
        ]

    def _insert(
        self, image: TrackingImage, rotation: np.ndarray, replacing: list[Keyframe]
    ) -> None:
        kept = [keyframe for keyframe in self._keyframes if keyframe not in replacing]
        self._keyframes = [*kept[-MAX_KEYFRAMES:], _keyframe_of(image, rotation)]


def _keyframe_of(image: TrackingImage, rotation: np.ndarray) -> Keyframe:
    grey = image.coarse.grey
    pixels = corners.detect(grey, CORNERS)
    rays = image.coarse.projection.rays(pixels) @ rotation.T
    ids = np.arange(len(pixels))
    return Keyframe(image.frame.time_s, space.pose(rotation), grey, pixels, ids, rays=rays)
