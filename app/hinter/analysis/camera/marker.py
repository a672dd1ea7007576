"""The printed ArUco marker: its picture, and its pose in a frame."""

import cv2
import numpy as np

from hinter.analysis.smoothing import Fade, OneEuro
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.core.frame import Frame
from hinter.core.images import resized, size_at_most

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
MARKER_ID = 0
MAX_PIXELS = 960 * 540
CORNERS = np.array([[-0.5, 0.5, 0], [0.5, 0.5, 0], [0.5, -0.5, 0], [-0.5, -0.5, 0]])
OURS_FROM_OPENCV = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def marker_picture(side_px: int) -> np.ndarray:
    return cv2.aruco.generateImageMarker(DICTIONARY, MARKER_ID, side_px)


class MarkerTracker:
    """The marker lies in its own x-y plane, with y toward its top and z out of the paper."""

    def __init__(self) -> None:
        self.camera_from_marker: np.ndarray | None = None
        self.fade = Fade()
        options = cv2.aruco.DetectorParameters()
        options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector = cv2.aruco.ArucoDetector(DICTIONARY, options)
        self._corners = OneEuro(2.0, 0.25)

    @property
    def anchor(self) -> Anchor | None:
        pose = self.camera_from_marker
        return None if pose is None else Anchor(pose, self.fade.opacity)

    def update(self, frame: Frame, side_m: float, elapsed_s: float) -> None:
        size = size_at_most(frame.size, MAX_PIXELS)
        grey = resized(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), size)
        found, ids, _ = self._detector.detectMarkers(grey)
        ours = [] if ids is None else np.flatnonzero(np.ravel(ids) == MARKER_ID).tolist()
        self.fade.update(bool(ours), elapsed_s)
        if not ours:
            self._corners.reset()
            return
        corners = self._corners(found[ours[0]].reshape(4, 2).astype(float), elapsed_s)
        lens = frame.projection.resized(size).pixel_from_ray
        _, turns, places, errors = cv2.solvePnPGeneric(
            CORNERS * side_m, corners, lens @ OURS_FROM_OPENCV, None, flags=cv2.SOLVEPNP_IPPE_SQUARE
        )
        poses = [
            space.pose(OURS_FROM_OPENCV @ cv2.Rodrigues(turn)[0], OURS_FROM_OPENCV @ place.ravel())
            for turn, place, error in zip(turns, places, np.ravel(errors), strict=True)
            if error <= 2 * np.min(errors) + 0.1
        ]
        # A square has two poses that look nearly alike. Keep to the one that it had.
        if (last := self.camera_from_marker) is not None:
            poses.sort(key=lambda pose: space.angle_between_deg(pose[:3, :3], last[:3, :3]))
        self.camera_from_marker = poses[0] if poses else last
