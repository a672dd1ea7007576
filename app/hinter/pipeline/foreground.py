"""Keeps a view's foreground, and finds it again when the picture or its alignment changes."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.nearness import distance_of
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import as_shares, size_of
from hinter.core.layers import DEPTH, SKY
from hinter.scene.picks import FAR_LAND
from hinter.windfarm.foreground import Foreground, find_foreground
from hinter.windfarm.horizon import Horizon

PHOTO_PIXELS, VIDEO_PIXELS = 1920 * 1080, 640 * 360
# In a video it is carried by the camera's rotation, for so long and so far.
RENEW_S, RENEW_SHARE = 2.0, 0.05  # the share is of the picture's width
LEAST_CUT = 0.002  # of slope: a smaller disagreement leaves the terrain as it is


class Found(NamedTuple):
    foreground: Foreground
    horizon: Horizon | None  # if the photo overrules the ground beside the eye


def found_in(analysis: FrameAnalysis, rotation: np.ndarray, horizon: Horizon, pixels: int) -> Found:
    """`rotation` is the camera's, in the world."""
    masks = analysis.layers.masks
    depth = distance_of(masks[DEPTH].confidence) if DEPTH in masks else None
    camera = Camera(analysis.camera.projection, space.pose(rotation))
    found = find_foreground(
        image=analysis.frame.image,
        sky=masks[SKY].confidence,
        depth=depth,
        camera=camera,
        horizon=horizon,
        pixels=pixels,
        picked_far=_picked_far(analysis),
    )
    limits = found.near_limits
    # Near ground that stays below the far ground's foot hides nothing, whatever the photo shows.
    is_cut = horizon.near_slopes[-1] > np.maximum(limits, horizon.foot_of_far_ground) + LEAST_CUT
    return Found(found, horizon.with_near_ground_below(limits) if is_cut.any() else None)


def _picked_far(analysis: FrameAnalysis) -> np.ndarray | None:
    if not (mask := analysis.layers.masks.get(FAR_LAND)):
        return None
    return as_shares(mask.finest)


class ForegroundCache:
    def __init__(self, is_photo: bool) -> None:
        self._is_photo = is_photo
        self._found: Found | None = None
        self._inputs: object = None
        self._aim: object = None  # that it was found for
        self._last_aim: object = None
        self._was_turning = False
        self._analysis: FrameAnalysis | None = None

    def at(
        self, analysis: FrameAnalysis, world_from_track: np.ndarray, horizon: Horizon
    ) -> Found | None:
        masks = analysis.layers.masks
        if SKY not in masks:
            return None
        answers: object = DEPTH in masks, FAR_LAND in masks
        if self._is_photo:
            far = masks.get(FAR_LAND)
            answers = masks[SKY], masks.get(DEPTH), far and far.confidence.tobytes()
        inputs = horizon, answers, analysis.track.origin
        aim = world_from_track.tobytes(), analysis.frame.intrinsics
        # While the user drags the picture, what was found in it still holds, and is quick.
        is_turning = aim != self._last_aim
        is_dragged = is_turning and self._was_turning
        self._last_aim = aim
        self._was_turning = is_turning and self._found is not None
        is_stale = inputs != self._inputs or (aim != self._aim and not is_dragged)
        if not self._found or is_stale or self._has_moved_on(analysis):
            rotation = world_from_track[:3, :3] @ analysis.camera.rotation
            pixels = PHOTO_PIXELS if self._is_photo else VIDEO_PIXELS
            self._found = found_in(analysis, rotation, horizon, pixels)
            self._inputs = inputs
            self._aim = aim
            self._analysis = analysis
        return self._found if self._is_photo else self._carried(self._found, analysis)

    def _has_moved_on(self, analysis: FrameAnalysis) -> bool:
        if self._is_photo or not self._analysis:
            return False
        lens = analysis.camera.projection
        cosine = analysis.camera.rotation[:, 1] @ self._analysis.camera.rotation[:, 1]
        turned_px = math.acos(min(cosine, 1)) * lens.focal_px
        elapsed_s = abs(analysis.frame.time_s - self._analysis.frame.time_s)
        return elapsed_s > RENEW_S or turned_px > RENEW_SHARE * lens.size[0]

    def _carried(self, found: Found, analysis: FrameAnalysis) -> Found:
        assert self._analysis
        then = self._analysis.camera
        now = analysis.camera

        def warped(values: np.ndarray) -> np.ndarray:
            back = now.projection.resized(size_of(values)).homography(then.rotation, now.rotation)
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
            return cv2.warpPerspective(
                values, back, size_of(values), flags=flags, borderMode=cv2.BORDER_REPLICATE
            )

        old = found.foreground
        new = replace(
            old,
            distances_m=warped(old.distances_m),
            possible_m=warped(old.possible_m),
            is_doubtful=warped(old.is_doubtful.view(np.uint8)) > 0,
        )
        return found._replace(foreground=new)
