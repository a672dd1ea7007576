"""What the camera did to the picture: its softness, shutter, grain, black and white."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.colour import LUMINANCE
from hinter.core.images import size_of

LINES = 24  # of the picture, in each direction, along which edges are measured
REBLUR_PX = 2.0
LEAST_STEP = 30  # grey levels across an edge
LEAST_EDGES = 12
SHARPEST_SHARE = 0.3  # The others are out of focus, aslant, or soft in themselves.
MOST_SOFTNESS_PX = 6.0
USUAL_SHUTTER_S = 1 / 60
FAST_PX_PER_S = 150.0  # A usual shutter smears this by 2.5 px.
USUAL_SHUTTER_VOTES = 2
KEPT_SAMPLES, ENOUGH_FAST_FRAMES = 80, 10
# Cancels smooth shading, and turns noise of deviation 1 into 6 (Immerkær, 1996).
ROUGHNESS = np.outer((1, -2, 1), (1, -2, 1)).astype(np.float32)
GRAIN_RUN_PX = 48
FLATTEST_SHARE = 0.08  # The other runs hold texture.
UNCLIPPED = (16, 240)
LEAST_WHITE = 0.75  # A picture need hold nothing white.
# From the darkest luminance to the black. One far brighter than haze is simply no black thing.
BLACK_BY_DARKEST = (0.0, 0.02, 0.06), (0.0, 0.02, 0.0)


@dataclass(frozen=True)
class Optics:
    softness_px: float = 0.0  # the deviation of a Gaussian, beyond a pixel's own width
    shutter_s: float = USUAL_SHUTTER_S
    grain: float = 0.0  # the deviation of sRGB levels from 0 to 1
    black: float = 0.0  # in linear light
    white: float = 1.0


class _EdgeWidth(NamedTuple):
    variance_px2: float
    speed_px_per_s: float  # of the picture, across those edges


class OpticsTracker:
    """Follows one epoch. An edge's variance is the lens's own, plus (speed × shutter)² / 12."""

    def __init__(self) -> None:
        self.optics = Optics()
        self._fast_frames = 0
        self._slow: deque[_EdgeWidth] = deque(maxlen=KEPT_SAMPLES)
        self._fast: deque[_EdgeWidth] = deque(maxlen=KEPT_SAMPLES)

    @property
    def wants_streaks(self) -> bool:
        """Whether the shutter is still so unsure that every fast frame is worth measuring."""
        return self._fast_frames < ENOUGH_FAST_FRAMES

    def add_edges(self, image: np.ndarray, velocity: np.ndarray, frame_s: float) -> None:
        """`velocity` is the picture's, in pixels a second. `frame_s` is 0 if it is not known."""
        self._fast_frames += is_fast(velocity)
        for lines, speed in zip(_lines(image), np.abs(velocity), strict=True):
            if (variance := edge_variance_px2(lines)) is not None:
                samples = self._slow if speed < FAST_PX_PER_S else self._fast
                samples.append(_EdgeWidth(variance, speed))
        shutter_s = min(self._shutter_s(self._own_variance_px2()), frame_s or math.inf)
        self.optics = replace(self.optics, shutter_s=shutter_s)

    def add(self, image: np.ndarray, radiance: np.ndarray, gain: float) -> None:
        """Each figure but the shutter follows its measurement by `gain`."""
        found = Optics(
            softness_px=min(math.sqrt(self._own_variance_px2()), MOST_SOFTNESS_PX),
            shutter_s=self.optics.shutter_s,
            grain=grain_of(image),
            black=float(np.interp((radiance @ LUMINANCE).min(), *BLACK_BY_DARKEST)),
            white=max(float(radiance.max()), LEAST_WHITE),
        )
        pairs = zip(vars(self.optics).values(), vars(found).values(), strict=True)
        self.optics = Optics(*(old + gain * (new - old) for old, new in pairs))

    def _own_variance_px2(self) -> float:
        if not (samples := self._slow or self._fast):
            return 0.0
        variances, speeds = np.transpose(samples)
        return max(float(np.median(variances - (speeds * self.optics.shutter_s) ** 2 / 12)), 0.0)

    def _shutter_s(self, own_variance_px2: float) -> float:
        votes = [USUAL_SHUTTER_S] * USUAL_SHUTTER_VOTES
        for variance, speed in self._fast if self._slow else ():
            votes.append(math.sqrt(12 * max(variance - own_variance_px2, 0)) / speed)
        return float(np.median(votes))


def is_fast(velocity: np.ndarray) -> bool:
    return bool(np.abs(velocity).max() >= FAST_PX_PER_S)


def _lines(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of the picture and some columns, in grey."""
    width, height = size_of(image)
    rows = image[np.linspace(0, height - 1, LINES + 2).astype(int)[1:-1]]
    columns = image[:, np.linspace(0, width - 1, LINES + 2).astype(int)[1:-1]]
    return cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY), cv2.cvtColor(columns, cv2.COLOR_RGB2GRAY).T


def edge_variance_px2(lines: np.ndarray) -> float | None:
    """Of the blur of the sharpest edges that these lines cross. None if they cross too few.

    After Zhuo and Sim (2011): blurring an edge again flattens it the less, the softer it was.
    """
    slopes = np.diff(lines.astype(np.float32), axis=1)
    if not slopes.size:
        return None
    once, twice = (cv2.GaussianBlur(slopes, (0, 1), s * REBLUR_PX) for s in (0.4, 1))
    once, twice = once * np.sign(twice), np.abs(twice)
    is_peak = twice == cv2.dilate(twice, np.ones((1, 9), np.uint8))
    is_edge = is_peak & (twice * REBLUR_PX * math.sqrt(2 * math.pi) > LEAST_STEP)
    # A thin line is two edges that cancel when blurred, which would pass for one sharp edge.
    is_edge &= twice > 0.7 * cv2.GaussianBlur(np.abs(slopes), (0, 1), REBLUR_PX)
    if np.count_nonzero(is_edge) < LEAST_EDGES:
        return None
    steepest = cv2.dilate(once, np.ones((1, 3), np.uint8))
    ratios = np.sort(steepest[is_edge] / twice[is_edge])
    ratio = max(ratios[int((1 - SHARPEST_SHARE) * len(ratios))], 1.02)
    variance = REBLUR_PX**2 * (1 - (0.4 * ratio) ** 2) / (ratio**2 - 1)
    return float(variance) - 2 / 12  # A pixel's width and the difference of two each add a twelfth.


def grain_of(image: np.ndarray) -> float:
    """From the flattest runs of some rows, where they are neither black nor white."""
    rows = np.linspace(0, max(len(image) - 3, 0), LINES).astype(int)[:, None] + np.arange(3)
    strips = cv2.cvtColor(image[rows.ravel().clip(max=len(image) - 1)], cv2.COLOR_RGB2GRAY)
    runs = (max(image.shape[1] // GRAIN_RUN_PX, 1), LINES)
    energy = cv2.filter2D(strips, cv2.CV_32F, ROUGHNESS)[1::3] ** 2
    energy, level = (
        cv2.resize(one, runs, interpolation=cv2.INTER_AREA) for one in (energy, strips[1::3])
    )
    usable = energy[(level > UNCLIPPED[0]) & (level < UNCLIPPED[1])]
    if not usable.size:
        return 0.0
    # Pure noise gives 0.78 of its deviation at that quantile.
    return float(np.sqrt(np.quantile(usable, FLATTEST_SHARE))) / 0.78 / 6 / 255
