"""Finds the main light from real shadows.

From the foot of each upright thing, the ground is read outward along every bearing. A shadow is a
bearing that is darker than those to both sides of it, from the foot on and with no gap.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.light.layout import SceneLayout, Uprights
from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE
from hinter.core.images import size_of

BEARINGS_RAD = np.radians(np.arange(0, 360, 10))  # of the light
TOWARD = np.column_stack([np.sin(BEARINGS_RAD), np.cos(BEARINGS_RAD)])
LENGTHS = np.geomspace(0.25, 5, 14)  # of a shadow, in heights of what casts it
FLANK_STEPS = (3, 4, 5, 6)  # of bearing, at which the ground is compared
LEAST_POLES, MOST_POLES, MOST_WEIGHT_PX = 3, 64, 25
HALF_THICKNESS = 0.12  # of a thing's height: its middle lies so far behind its foot
LEAST_GROUND = 0.08  # of the picture
LEAST_SEEN = 0.08  # of the poles' ground at one bearing and length
DARK = 0.003  # is added before a logarithm is taken
MEMORY = 12  # views
SURE = 0.5  # a score. More views do not lower it, since a still camera sees the same chance again
KEPT = 0.7  # of that: a sun that was found stays down to this
NEARLY_BEST, NEIGHBOURS_RAD = 0.85, np.radians(35)
CORE_PERCENTILE = 60  # Darker samples than these are the shadow's core, and the rest missed it.
MOST_COLOUR, RATIOS, STRONGEST = 0.35, (0.12, 0.95), 8.0
RADIUS_BY_RATIO = (0.45, 0.75), np.radians((2, 20))


class ShadowEvidence(NamedTuple):
    scores: np.ndarray  # for each of the `BEARINGS_RAD` and `LENGTHS`
    log_ratio: np.ndarray  # of red, green and blue in the best shadows to those of lit ground

    @property
    def lean(self) -> np.ndarray:
        """A level vector toward where most light comes from, even if no shadow is sure."""
        return np.asarray(np.maximum(self.scores.max(axis=1), 0) @ TOWARD / 6)


class FoundSun(NamedTuple):
    direction: np.ndarray  # in level axes
    strength: np.ndarray  # its irradiance over the sky's on the ground, for each colour
    radius_rad: float


class SunFinder:
    """Gathers evidence over many views, since chance explains a single view's shadows too."""

    def __init__(self) -> None:
        self.sun: FoundSun | None = None
        self._views = 0
        self._scores = np.zeros((len(BEARINGS_RAD), len(LENGTHS)))
        self._log_ratio = np.zeros(3)
        self._ratio_weight = 1e-9

    def add(self, evidence: ShadowEvidence) -> None:
        self._views = min(self._views + 1, MEMORY)
        self._scores += (evidence.scores - self._scores) / self._views
        weight = max(evidence.scores.max(), 0) ** 2
        self._ratio_weight += weight - self._ratio_weight / MEMORY
        self._log_ratio += (evidence.log_ratio - self._log_ratio) * weight / self._ratio_weight
        needed = SURE * (KEPT if self.sun else 1)
        self.sun = self._best() if self._scores.max() > needed else None

    def _best(self) -> FoundSun:
        weights = np.maximum(self._scores - NEARLY_BEST * self._scores.max(), 0)
        is_neighbour = TOWARD @ TOWARD[weights.max(axis=1).argmax()] > np.cos(NEIGHBOURS_RAD)
        weights *= is_neighbour[:, None]
        level = weights.sum(axis=1) @ TOWARD
        length = np.exp(weights.sum(axis=0) @ np.log(LENGTHS) / weights.sum())
        direction = np.append(level / np.linalg.norm(level) * length, 1) / np.hypot(length, 1)
        # Faint shadows are those of a broad light, or were found only roughly.
        radius_rad = float(np.interp(np.exp(self._log_ratio @ LUMINANCE), *RADIUS_BY_RATIO))
        return FoundSun(direction, sun_strength(self._log_ratio, direction[2]), radius_rad)


def sun_strength(log_ratio: np.ndarray, sine_of_height: float) -> np.ndarray:
    """Returns its irradiance over the sky's, from shade over sunlight on level ground."""
    grey = log_ratio @ LUMINANCE
    ratio = np.exp(grey + (log_ratio - grey).clip(-MOST_COLOUR, MOST_COLOUR)).clip(*RATIOS)
    strength = (1 / ratio - 1) / sine_of_height
    return np.asarray(strength * min(STRONGEST / (strength @ LUMINANCE), 1))


def shadow_evidence(
    radiance: np.ndarray, layout: SceneLayout, camera: Camera
) -> ShadowEvidence | None:
    """None if too little ground shows, or nothing stands on it. The camera's world is level."""
    poles = layout.uprights
    if len(poles.feet) < LEAST_POLES or layout.is_ground.mean() < LEAST_GROUND:
        return None
    logs = np.log(radiance + DARK)
    losses = np.median(logs[layout.is_ground][::5], axis=0) - logs
    luminance = np.log(cv2.transform(radiance, LUMINANCE[None]) + DARK)
    darkness = np.median(luminance[layout.is_ground][::5]) - luminance
    is_plain = (layout.is_ground * _likeness_to_shade(losses, darkness)).astype(np.float32)

    some = np.s_[:: len(poles.feet) // MOST_POLES + 1]
    pixels = _pixels_from_feet(poles, some, camera, size_of(radiance))
    weights = np.minimum(poles.heights_px[some], MOST_WEIGHT_PX).astype(np.float32)
    both = cv2.merge([darkness.clip(-1, 1) * is_plain, is_plain])
    read = _read(both, pixels)
    sums, seen = np.moveaxis(read, -1, 0) @ (weights / weights.sum())
    # Where much of the ground has another colour, it is no one surface, and may be no ground.
    scores = _scores(sums, seen) * is_plain.sum() / layout.is_ground.sum()

    bearing, length = np.unravel_index(scores.argmax(), scores.shape)
    in_shadow = np.s_[bearing : bearing + 1, : length + 1]
    samples = _read(losses, pixels[in_shadow])[read[in_shadow][..., 1] > 0.5]
    if not len(samples):
        return ShadowEvidence(scores, np.zeros(3))
    depths = samples @ LUMINANCE
    core = samples[depths >= np.percentile(depths, CORE_PERCENTILE)]
    return ShadowEvidence(scores, -np.median(core, axis=0))


def _likeness_to_shade(losses: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """From 1, where the colour is the ground's own or as much bluer as shade is, to 0."""
    red, green, blue = cv2.split(losses)
    bluer, greener = red - blue, (red + blue) / 2 - green
    too_warm, too_blue = -bluer - 0.12, bluer - 0.25 - 0.6 * darkness
    off = np.maximum(np.maximum(too_warm, too_blue), np.abs(greener) - 0.15 - 0.1 * bluer)
    return np.asarray(np.exp(-((np.maximum(off, 0) / 0.12) ** 2)))


def _pixels_from_feet(
    poles: Uprights, some: slice, camera: Camera, size: tuple[int, int]
) -> np.ndarray:
    """Returns where each pole's shadow would end, by bearing, length and pole."""
    feet, heights = poles.feet[some], poles.heights[some, None]
    middles = feet * (1 + HALF_THICKNESS * heights / np.linalg.norm(feet, axis=1, keepdims=True))
    # Distortion is left out, since a homography maps these many points far sooner.
    pixel_from_level = camera.projection.resized(size).pixel_from_ray @ camera.rotation.T
    starts = np.column_stack([middles, -np.ones(len(feet))]) @ pixel_from_level.T
    steps = (-TOWARD @ pixel_from_level[:, :2].T).astype(np.float32)
    ways = np.outer(LENGTHS, heights).astype(np.float32)
    x, y, forward = starts.T.astype(np.float32)[:, None, None] + steps.T[..., None, None] * ways
    is_ahead = forward > 1e-3
    forward = np.maximum(forward, 1e-3)
    return np.stack([np.where(is_ahead, x / forward, -2), y / forward], axis=-1)


def _read(picture: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Gives 0 outside the picture."""
    flat = pixels.reshape(-1, *pixels.shape[2:])
    read = cv2.remap(picture, flat, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
    return np.reshape(read, (*pixels.shape[:3], -1))


def _scores(sums: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """`sums` of darkness and the share of ground that is `seen` are by bearing and length."""
    all_around = sums.sum(axis=0) / (seen.sum(axis=0) + 1e-3)
    flanks, trusts = [], []
    for side in (1, -1):
        flank_sums, flank_seen = (
            np.sum([np.roll(one, side * step, axis=0) for step in FLANK_STEPS], axis=0)
            for one in (sums, seen)
        )
        trust = np.minimum(flank_seen / (0.1 * len(FLANK_STEPS)), 1)
        flanks.append(trust * flank_sums / (flank_seen + 1e-3) + (1 - trust) * all_around)
        trusts.append(trust)
    excess = sums / (seen + 1e-3) - (np.max(flanks, axis=0) + np.mean(flanks, axis=0)) / 2
    # Beyond a gap, dark ground is something else.
    smooth = np.where(seen > LEAST_SEEN, cv2.blur(excess, (2, 1)), np.inf)
    excess = np.minimum(excess, 1.5 * np.minimum.accumulate(smooth, axis=1) + 0.03)
    weights = np.sqrt(seen)
    # With lit ground to one side only, it may be the dark foot of a wall.
    totals = np.cumsum(excess * weights * np.min(trusts, axis=0), axis=1)
    return np.asarray(totals / np.sqrt(np.cumsum(weights, axis=1) + 2))
