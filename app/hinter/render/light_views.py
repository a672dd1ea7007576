"""Draws an object as distant lights see it. Its own painter does, so every kind has a shadow."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import moderngl
import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core import space
from hinter.core.camera import Projection
from hinter.render.context import Context
from hinter.render.program import Uniforms
from hinter.render.targets import OffscreenTarget, Target, offscreen_uniforms

AWAY = 300  # radii: from so far, the light is as good as parallel
ROOM = 1.1  # for what moves between the poses that the box was found from
OVERSAMPLING = 2  # so that a thin leg keeps its weight, and does not break into dashes
Paint = Callable[[DrawItem, Projection, Uniforms], None]


class LightView(NamedTuple):
    """A square picture along a light. Its depth runs from 0 to 1, away from the viewer."""

    coverage: np.ndarray
    depth: np.ndarray  # times the coverage
    uvw_from_stage: np.ndarray  # 4 × 4: to fractions of the picture, and to depth
    side_m: float


class LightViews:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._target = OffscreenTarget(context.gl, "f1")

    def draw(
        self, item: DrawItem, viewers: Sequence[tuple[np.ndarray, int]], paint: Paint
    ) -> list[LightView]:
        """Each viewer is the direction from which it looks, and the pixels of its picture's side.

        The item's pose and the directions are in one frame of reference: the stage's.
        """
        corners_m = item.corners_m(ROOM)
        middle_m = corners_m.mean(axis=0)
        lefts_px = np.cumsum([0, *(OVERSAMPLING * side_px for _, side_px in viewers)]).tolist()
        size = lefts_px[-1], OVERSAMPLING * max(side_px for _, side_px in viewers)
        framebuffer = self._target.use(size)
        framings = []
        for (toward, side_px), left_px in zip(viewers, lefts_px, strict=False):
            turn = looking_along(-toward)
            across_m, deep_m, up_m = np.abs((corners_m - middle_m) @ turn).max(axis=0)
            half_m = max(across_m, up_m, 1e-6)
            deep_m = max(deep_m, half_m)
            away_m = AWAY * deep_m
            camera_from_stage = space.inverse(space.pose(turn, middle_m - turn[:, 1] * away_m))
            drawn_px = OVERSAMPLING * side_px
            focal_px, centre_px = drawn_px / 2 * away_m / half_m, (drawn_px - 1) / 2
            matrix = np.array([[focal_px, centre_px, 0], [0, centre_px, -focal_px], [0, 1, 0]])
            lens = Projection(matrix, (drawn_px, drawn_px))
            framebuffer.viewport = (left_px, 0, drawn_px, drawn_px)
            self._context.gl.enable_only(moderngl.DEPTH_TEST)
            pose = camera_from_stage @ item.camera_from_object
            paint(
                replace(item, camera_from_object=pose, distance_m=away_m),
                lens,
                offscreen_uniforms(Target.LIGHT_VIEW, lens, away_m - deep_m, away_m + deep_m),
            )
            axes = turn.T[[0, 2, 1]] / np.array([[half_m], [-half_m], [deep_m]]) / 2
            framings.append((space.pose(axes, 0.5 - axes @ middle_m), 2 * half_m))
        pixels = self._context.read(framebuffer, (0, 0, *size))
        views = []
        for (_, side_px), left_px, framing in zip(viewers, lefts_px, framings, strict=False):
            drawn = pixels[: OVERSAMPLING * side_px, left_px : left_px + OVERSAMPLING * side_px]
            small = cv2.resize(drawn, (side_px, side_px), interpolation=cv2.INTER_AREA)
            coverage, depth = (small[..., channel] / np.float32(255) for channel in (3, 0))
            views.append(LightView(coverage, depth, *framing))
        return views

    def release(self) -> None:
        self._target.release()


def looking_along(direction: np.ndarray) -> np.ndarray:
    """The rotation of an upright camera."""
    x, y, z = direction
    return space.rotation(
        math.degrees(math.atan2(x, y)), math.degrees(math.atan2(z, math.hypot(x, y)))
    )
