"""A remembered view, and the two ways to find the camera's rotation from it."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.working_image import WorkingImage
from hinter.core import space
from hinter.core.camera import Projection

CELLS = (8, 6)
CORNERS_PER_CELL = 5
TRACKED = 90
PAIRS = 24
MIN_CORNER = 4e-5  # the smaller eigenvalue, on cv2.cornerMinEigenVal's scale
MIN_INLIERS = 8
WINDOW_PX = 11
MAX_PATCH_ERROR = 16.0  # mean grey levels
INLIER_PX = 1.5
REWARP_PX = 0.7  # a guess this far off costs accuracy, so corners are tracked again from the fit


class Fit(NamedTuple):
    rotation: np.ndarray
    share: float  # of the corners tried that agree
    spread_px: float  # the median error, which grows as the camera travels


class StaticMask(NamedTuple):
    """Where a model saw neither sky nor people, and the camera's rotation then."""

    mask: np.ndarray
    rotation: np.ndarray
    with_sky: np.ndarray | None = None  # the same with the sky, whose clouds are a last resort

    def allows(self, rays: np.ndarray, lens: Projection) -> np.ndarray:
        pixels = np.round(lens.pixels(rays @ self.rotation)).astype(int)
        seen = ((pixels >= 0) & (pixels < self.mask.shape[::-1])).all(axis=1)
        allowed: np.ndarray = np.logical_not(seen)
        allowed[seen] = self.mask[pixels[seen, 1], pixels[seen, 0]] > 0
        return allowed


class Keyframe:
    def __init__(self, working: WorkingImage, rotation: np.ndarray) -> None:
        self.rotation = rotation
        self._on_land: np.ndarray | None = None  # for each corner, once a mask has said
        self._grey, self._lens = working.grey, working.projection

    @cached_property
    def rays(self) -> np.ndarray:
        """Toward its corners, in the first camera's frame of reference."""
        return self._lens.rays(_corners(self._grey)) @ self.rotation.T

    def sift(self, land: StaticMask) -> None:
        """Notes, once, which corners are on clouds and people: those will not stay put."""
        if self._on_land is None:
            self._on_land = land.allows(self.rays, self._lens)

    def follow(
        self, working: WorkingImage, guess: np.ndarray, land: StaticMask | None
    ) -> Fit | None:
        """Warps this view to the guess, and tracks its corners from there."""
        fit = self._tracked(working, guess, land, levels=2)
        if fit and space.angle_between_deg(guess, fit.rotation) > np.degrees(
            REWARP_PX / self._lens.focal_px
        ):
            return self._tracked(working, fit.rotation, land, levels=0) or fit
        return fit

    def _tracked(
        self, working: WorkingImage, guess: np.ndarray, land: StaticMask | None, levels: int
    ) -> Fit | None:
        expected = self._lens.pixels(self.rays @ guess)
        margin = WINDOW_PX // 2
        usable = ((expected > margin) & (expected < np.subtract(working.size, margin + 1))).all(
            axis=1
        )
        usable = self._steadiest(np.asarray(usable), land)
        rays, expected = self.rays[usable][:TRACKED], expected[usable][:TRACKED]
        if len(rays) < MIN_INLIERS:
            return None
        warp = self._lens.homography(guess, self.rotation)
        warped = cv2.warpPerspective(
            self._grey, warp, working.size, borderMode=cv2.BORDER_REPLICATE
        )
        starts = expected.astype(np.float32)
        # Lucas-Kanade expects constant brightness, which automatic exposure does not keep.
        columns, rows = starts.astype(int).T
        gain = _middle((working.grey[rows, columns] + 8.0) / (warped[rows, columns] + 8.0))
        if abs(gain - 1) > 0.03:
            warped = cv2.convertScaleAbs(warped, alpha=min(max(gain, 0.5), 2))
        ends, found, error = cv2.calcOpticalFlowPyrLK(
            warped,
            working.grey,
            starts,
            starts.copy(),
            winSize=(WINDOW_PX, WINDOW_PX),
            maxLevel=levels,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02),
        )
        good = (found.ravel() > 0) & (error.ravel() < MAX_PATCH_ERROR)
        return _fitted(rays[good], self._lens.rays(ends[good]), guess, self._lens, len(rays))

    def _steadiest(self, in_view: np.ndarray, land: StaticMask | None) -> np.ndarray:
        on_land = in_view if self._on_land is None else in_view & self._on_land
        if not land:
            return on_land
        on_land = on_land & land.allows(self.rays, self._lens)
        if on_land.sum() >= MIN_INLIERS or land.with_sky is None:
            return on_land
        return in_view & StaticMask(land.with_sky, land.rotation).allows(self.rays, self._lens)

    def recognise(self, other: "Keyframe") -> np.ndarray | None:
        """A rough rotation for another view, from matched ORB features. It needs no guess."""
        (mine, my_codes), (theirs, their_codes) = self._features, other._features
        if min(len(mine), len(theirs)) < MIN_INLIERS:
            return None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(my_codes, their_codes)
        if len(matches) < MIN_INLIERS:
            return None
        here, there = mine[[m.queryIdx for m in matches]], theirs[[m.trainIdx for m in matches]]
        _, agree = cv2.findHomography(here, there, cv2.RANSAC, 3.0, maxIters=300)
        if agree is None or agree.sum() < 2 * MIN_INLIERS:
            return None
        here, there = (self._lens.rays(p[agree.ravel() > 0]) for p in (here, there))
        return space.aligning(here @ self.rotation.T, there, np.ones(len(here)))

    @cached_property
    def _features(self) -> tuple[np.ndarray, np.ndarray]:
        orb = cv2.ORB.create(300, nlevels=2, edgeThreshold=15, patchSize=21, fastThreshold=8)
        points, codes = orb.detectAndCompute(self._grey, None)
        return np.array([point.pt for point in points], np.float32), codes


def _corners(grey: np.ndarray) -> np.ndarray:
    """The best few of each cell, each cell's best first, so that one busy patch cannot outvote."""
    found = cv2.goodFeaturesToTrackWithQuality(grey, 900, 0.002, 5, None, blockSize=5)  # type: ignore[call-overload]
    if found[0] is None:
        return np.empty((0, 2))
    points = found[0].reshape(-1, 2)[found[1].ravel() > MIN_CORNER]
    cell = (points * CELLS / grey.shape[::-1]).astype(int) @ (1, CELLS[0])
    rank = np.tril(cell[:, None] == cell, -1).sum(axis=1)
    order = np.argsort(rank, kind="stable")
    return points[order[rank[order] < CORNERS_PER_CELL]]


def _fitted(
    world: np.ndarray, camera: np.ndarray, guess: np.ndarray, lens: Projection, tried: int
) -> Fit | None:
    if len(world) < MIN_INLIERS:
        return None
    focal_px = lens.focal_px
    # Start from the pair of corners that most others agree with, so no passer-by drags the fit.
    # Over so small a turn, a pair fixes a shift and a roll: as complex numbers, a line.
    before, after = (rays[:, 0] + 1j * rays[:, 2] for rays in (world @ guess, camera))
    first = np.arange(min(len(world), PAIRS))
    second = (7 * first + len(world) // 2 + 1) % len(world)
    slopes = (after[first] - after[second]) / (before[first] - before[second] + 1e-9)
    errors_px = (
        np.abs((before - before[first, None]) * slopes[:, None] + after[first, None] - after)
        * focal_px
    )
    error_px = errors_px[(1 / (1 + 8 * errors_px**2)).sum(axis=1).argmax()]
    for _ in range(3):
        close_px = error_px[error_px < INLIER_PX]
        scale_px = max(2 * _middle(close_px), 0.08) if len(close_px) else INLIER_PX
        rotation = space.aligning(world, camera, 1 / (1 + (error_px / scale_px) ** 2) ** 2)
        error_px = np.sqrt(np.square(camera - world @ rotation).sum(axis=1)) * focal_px
    agreeing = int((error_px < INLIER_PX).sum())
    if agreeing < MIN_INLIERS:
        return None
    return Fit(rotation, agreeing / tried, _middle(error_px))


def _middle(values: np.ndarray) -> float:
    """The median, at a tenth of NumPy's overhead."""
    return float(np.sort(values)[len(values) // 2])
