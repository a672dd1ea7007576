"""How far a standing object drifts against the picture around its foot."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hinter.analysis.camera.trajectory import Trajectory
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.surface_anchor import SurfaceAnchor

WIDTH_PX, PATCH_PX = 640, 41
PLACES = [(x, y) for y in (0.6, 0.8) for x in (0.3, 0.5, 0.7)]
EVERY = 60  # frames, from one set of feet to the next
MIN_CONTRAST, MIN_LIKENESS = 4.0, 0.8
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-4)
MIDDLE = np.array([PATCH_PX // 2, PATCH_PX // 2, 1])


@dataclass
class _Patch:
    foot: SurfaceAnchor
    first_view: np.ndarray
    picture_from_patch: np.ndarray  # 2 × 3
    step_px: np.ndarray


def slides_px(frames: Iterable[Frame], track: Trajectory) -> list[float]:
    """One for each foot and later frame, for as long as its patch aligns with its first view.

    The patch is followed by the picture alone, with no help from the track.
    """
    patches: list[_Patch] = []
    slides = []
    for index, frame in enumerate(frames):
        size = WIDTH_PX, round(WIDTH_PX * frame.size[1] / frame.size[0])
        grey = resized(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), size)
        patches = [patch for patch in patches if _followed(patch, grey)]
        lens = replace(frame.projection, distortion=track.distortion).resized(size)
        travel = track.at(frame.time_s, lens, [patch.foot for patch in patches])
        for patch in patches:
            if anchor_pose := travel.anchor_poses.get(patch.foot):
                shown = Camera(lens, travel.pose).pixels(
                    anchor_pose.track_from_anchor[None, :3, 3]
                )[0]
                slides.append(float(np.linalg.norm(shown - patch.picture_from_patch @ MIDDLE)))
        for place in PLACES if index % EVERY == 0 else ():
            pixel = np.multiply(place, size) - 0.5
            view = cv2.getRectSubPix(grey, (PATCH_PX, PATCH_PX), pixel.tolist())
            warp = np.c_[np.eye(2), pixel - MIDDLE[:2]]
            if view.std() > MIN_CONTRAST:
                patches.append(
                    _Patch(SurfaceAnchor(time_s=frame.time_s, place=place), view, warp, np.zeros(2))
                )
    return slides


def _followed(patch: _Patch, grey: np.ndarray) -> bool:
    before = patch.picture_from_patch @ MIDDLE
    guess = patch.picture_from_patch + np.c_[np.zeros((2, 2)), patch.step_px]
    # The surroundings, as the patch's own view would show them: a search, and then a fine fit.
    margin = PATCH_PX // 2
    picture_from_area = np.r_[guess, [[0, 0, 1]]] @ [[1, 0, -margin], [0, 1, -margin], [0, 0, 1]]
    flags, side = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, PATCH_PX + 2 * margin
    area = cv2.warpAffine(grey, picture_from_area[:2], (side, side), flags=flags)
    corner = cv2.minMaxLoc(cv2.matchTemplate(area, patch.first_view, cv2.TM_CCOEFF_NORMED))[3]
    start = np.c_[np.eye(2), corner].astype(np.float32)
    try:
        likeness, fit = cv2.findTransformECC(patch.first_view, area, start, cv2.MOTION_AFFINE, STOP)
    except cv2.error:  # it did not converge
        return False
    patch.picture_from_patch = (picture_from_area @ np.r_[fit, [[0, 0, 1]]])[:2]
    now = patch.picture_from_patch @ MIDDLE
    patch.step_px = now - before
    inside = ((now > margin) & (now < np.subtract(grey.shape[::-1], margin))).all()
    return bool(inside and likeness > MIN_LIKENESS)
