"""Follows the light and the camera's optics through one epoch."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

import cv2
import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.light.estimate import CameraStep, LightEstimate
from hinter.analysis.light.exposure import exposure_change, light_level, light_tint
from hinter.analysis.light.layout import ground_mask, layout_of
from hinter.analysis.light.optics import OpticsTracker, is_fast
from hinter.analysis.light.shading import lean_by_shading
from hinter.analysis.light.sun import FoundSun, SunFinder, shadow_evidence
from hinter.analysis.light.surroundings import Surroundings
from hinter.analysis.nearness import distance_of
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE, linear_from_srgb
from hinter.core.images import halved, resized, size_of

LINEAR = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
EVERY_S = 0.5  # The exposure is followed in each frame, and all else this often.
DIRECTION_EVERY = 3  # of those times, shadows and shading are read
LEAN_MEMORY, LEAN_BY_SHADOWS = 4, 3.5
LEAN_BESIDE_A_SUN = 0.5  # The sun explains most of the shading itself.
SETTLE_S = 2.5  # in which an estimate follows a change
LIT_PERCENTILE = 85  # of the ground
LEAST_SHARE = 0.05  # of the picture: less ground, land or sky than this says nothing
CLEAR_SKY = 0.35  # (blue - red) / blue, from which sky counts as clear
FAINTEST_SUN = 0.05
LONGEST_STEP_S = 0.5
FAR_M = 1000.0
Amount = TypeVar("Amount", float, np.ndarray)


class LightTracker:
    """All that it keeps is in units of the exposure, so a change of exposure shows at once."""

    def __init__(self) -> None:
        self._surroundings = Surroundings()
        self._optics = OpticsTracker()
        self._sun_finder = SunFinder()
        self._settled = self._before = LightEstimate()  # by the last update, and the one before
        self._sun: FoundSun | None = None
        self._found_lean = self._lean = np.zeros(2)
        self._lean_views = 0
        self._exposure = 1.0
        self._updates = 0
        self._updated_s = -math.inf
        self._knows: tuple[bool, bool] = (False, False)
        self._last: tuple[FrameAnalysis, np.ndarray, CameraStep | None] | None = None

    def at(self, analysis: FrameAnalysis, working_rgb: np.ndarray) -> LightEstimate:
        """Frames must come in order. The last may come again."""
        time_s = analysis.frame.time_s
        radiance = cv2.LUT(halved(halved(working_rgb)), LINEAR)
        is_new = not self._last or self._last[0].frame.time_s != time_s
        step = self._follow(analysis, cv2.transform(radiance, LUMINANCE[None]))
        knows = analysis.ground is not None, bool(analysis.layers.masks)
        if any(now > before for now, before in zip(knows, self._knows, strict=True)):
            # What was guessed with no ground or no masks is dropped.
            self._knows = knows[0] or self._knows[0], knows[1] or self._knows[1]
            self._updates = 0
        is_due = not self._updates or time_s >= self._updated_s + EVERY_S
        if is_due or (is_new and self._optics.wants_streaks):
            velocity = _velocity_px(analysis, step)
            if is_due or is_fast(velocity):
                frame_s = step.duration_s if step else 0.0
                self._optics.add_edges(analysis.frame.image, velocity, frame_s)
        if is_due:
            self._updated_s = time_s
            self._update(analysis, radiance, working_rgb)
        share = min((time_s - self._updated_s) / EVERY_S, 1.0)

        def exposed(before: Amount, settled: Amount) -> Amount:
            """An update comes in gradually, or it would show as a step."""
            return (before + share * (settled - before)) * self._exposure

        return replace(
            self._settled,
            level=exposed(self._before.level, self._settled.level),
            ground=exposed(self._before.ground, self._settled.ground),
            lit_ground=exposed(self._before.lit_ground, self._settled.lit_ground),
            sun=self._sun,
            radiance=radiance,
            optics=self._optics.optics,
            step=step,
        )

    def _follow(self, analysis: FrameAnalysis, luminance: np.ndarray) -> CameraStep | None:
        """Follows the exposure and the sun since the last frame, and gives the camera's step."""
        step = None
        if self._last:
            before, luminance_before, step = self._last
            if elapsed_s := analysis.frame.time_s - before.frame.time_s:
                lens = analysis.camera.projection.resized(size_of(luminance))
                turn = lens.homography(analysis.camera.rotation, before.camera.rotation)
                self._exposure *= math.exp(exposure_change(luminance_before, luminance, turn))
                self._sun = _toward(self._sun, self._sun_finder.sun, min(elapsed_s / SETTLE_S, 1))
                step = _step_between(before, analysis)
        self._last = analysis, luminance, step
        return step

    def _update(
        self, analysis: FrameAnalysis, radiance: np.ndarray, working_rgb: np.ndarray
    ) -> None:
        self._updates += 1
        gain = max(1 / self._updates, EVERY_S / SETTLE_S)
        camera = Camera(analysis.camera.projection, space.pose(analysis.level_from_camera))
        is_sky = _sky(analysis, size_of(radiance))
        points = _points(analysis, camera, is_sky)
        own = radiance / np.float32(self._exposure)
        land = radiance[~is_sky] if (~is_sky).mean() > LEAST_SHARE else radiance.reshape(-1, 3)
        ground = own[2 * len(own) // 3 :].reshape(-1, 3)
        if points is not None and (is_ground := ground_mask(points)).mean() > LEAST_SHARE:
            ground = own[is_ground]

        def followed(old: np.ndarray | float, new: np.ndarray | float) -> np.ndarray:
            return np.asarray(old + gain * (new - old))

        old = self._settled
        level = float(followed(old.level, light_level(land) / self._exposure))
        tint = followed(old.tint, light_tint(land))
        self._surroundings.add(own / np.float32(level), camera)
        if self._updates % DIRECTION_EVERY == 1:
            finer = cv2.LUT(halved(working_rgb), LINEAR)
            self._find_direction(analysis, finer, camera, level * self._exposure)
        beside_a_sun = LEAN_BESIDE_A_SUN if self._sun_finder.sun else 1.0
        self._lean = followed(self._lean, self._found_lean * beside_a_sun)
        self._optics.add(analysis.frame.image, radiance, gain)
        self._settled = LightEstimate(
            level=level,
            tint=tint,
            environment=self._surroundings.environment(tint, self._lean),
            ground=followed(old.ground, ground.mean(axis=0)),
            lit_ground=float(
                followed(old.lit_ground, np.percentile(ground @ LUMINANCE, LIT_PERCENTILE))
            ),
            clear_sky=float(followed(old.clear_sky, _clear_share(radiance[is_sky]))),
        )
        self._before = old
        if self._updates == 1:
            self._before = self._settled
            self._sun = self._sun_finder.sun

    def _find_direction(
        self, analysis: FrameAnalysis, radiance: np.ndarray, camera: Camera, level: float
    ) -> None:
        """Adds one view's shadows and shading. With no depth, only bodies are known to stand."""
        size = size_of(radiance)
        is_upright = analysis.layers.covered(lambda spec: spec.is_body, size) > 0
        by_shadows = np.zeros(2)
        if (points := _points(analysis, camera, _sky(analysis, size))) is not None:
            layout = layout_of(radiance, points)
            is_upright |= layout.uprights.mask
            if evidence := shadow_evidence(radiance, layout, camera):
                self._sun_finder.add(evidence)
                by_shadows = LEAN_BY_SHADOWS * evidence.lean
        if (by_shading := lean_by_shading(radiance, is_upright, level, camera)) is not None:
            self._lean_views = min(self._lean_views + 1, LEAN_MEMORY)
            change = by_shading + by_shadows - self._found_lean
            self._found_lean = self._found_lean + change / self._lean_views


def _sky(analysis: FrameAnalysis, size: tuple[int, int]) -> np.ndarray:
    return analysis.layers.covered(lambda spec: spec.is_backdrop, size) > 0


def _points(analysis: FrameAnalysis, camera: Camera, is_sky: np.ndarray) -> np.ndarray | None:
    """Each pixel's, from the eye, in level axes and in heights of the eye. NaN in the sky."""
    if not (analysis.depth and analysis.ground) or analysis.ground.eye_height_m <= 0:
        return None
    depth, size = analysis.depth, size_of(is_sky)
    distances = distance_of(resized(depth.background.confidence, size))
    if depth.body_distances is not None:
        is_body = analysis.layers.covered(lambda spec: spec.is_body, size) > 0
        distances = np.where(is_body, resized(depth.body_distances, size), distances)
    distances = np.where(is_sky, np.nan, distances * depth.unit_m / analysis.ground.eye_height_m)
    rays = camera.projection.resized(size).rays(_pixels(size)) @ camera.rotation.T
    return (rays.reshape(*is_sky.shape, 3) * distances[..., None]).astype(np.float32)


@lru_cache(maxsize=2)
def _pixels(size: tuple[int, int]) -> np.ndarray:
    return np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2)


def _clear_share(sky: np.ndarray) -> float:
    return float(np.mean(sky[:, 2] - sky[:, 0] > CLEAR_SKY * sky[:, 2])) if len(sky) else 0.0


def _step_between(before: FrameAnalysis, after: FrameAnalysis) -> CameraStep | None:
    """None where the pose jumps: it was lost, or another track has taken over."""

    def track_of(analysis: FrameAnalysis) -> object:
        estimate = analysis.pose_estimate
        return analysis.track.lost, estimate and (estimate.shot, estimate.solved)

    elapsed_s = after.frame.time_s - before.frame.time_s
    if track_of(before) != track_of(after) or not 0 < elapsed_s <= LONGEST_STEP_S:
        return None
    return CameraStep(after.camera.camera_from_world @ before.camera.world_from_camera, elapsed_s)


def _velocity_px(analysis: FrameAnalysis, step: CameraStep | None) -> np.ndarray:
    """Of the picture's middle, each second. A camera that circles a thing turns, but it stays."""
    if not step:
        return np.zeros(2)
    ahead_m = np.array([(0.0, FAR_M, 0.0)])
    if depth := analysis.depth:
        nearness = float(depth.background.confidence[::16, ::16].mean())
        ahead_m[0, 1] = min(max(distance_of(np.asarray(nearness)) * depth.unit_m, 0.1), FAR_M)
    both_m = np.concatenate([ahead_m, space.moved(ahead_m, step.now_from_before)])
    return np.diff(analysis.camera.projection.pixels(both_m), axis=0)[0] / step.duration_s


def _toward(sun: FoundSun | None, goal: FoundSun | None, gain: float) -> FoundSun | None:
    """A sun fades in and out, and never jumps."""
    if not goal:
        is_fading = sun and sun.strength.max() > FAINTEST_SUN
        return sun._replace(strength=sun.strength * (1 - gain)) if sun and is_fading else None
    sun = sun or goal._replace(strength=np.zeros(3))
    direction = sun.direction + gain * (goal.direction - sun.direction)
    return FoundSun(
        direction=direction / np.linalg.norm(direction),
        strength=sun.strength + gain * (goal.strength - sun.strength),
        radius_rad=sun.radius_rad + gain * (goal.radius_rad - sun.radius_rad),
    )
