"""Stereo's faults on a plain surface must not become steps, which would hide a standing object."""

import cv2
import numpy as np

from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.camera.stereo.correction import corrected
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.layers.mask import Mask
from hinter.analysis.nearness import inverse_of
from hinter.core.camera import Camera
from hinter.core.frame import Frame


def test_a_speck_and_a_gap_in_stereo_leave_a_table_flat():
    camera = Camera(Frame(np.zeros((180, 320, 3), np.uint8)).projection)
    dense = np.full((180, 320), 1.0, np.float32)
    dense[40:45, 60:65] = 0.5
    dense[100:125, 150:175] = 0
    guess = np.full_like(dense, 1.11)
    nothing = Sparse(*(np.zeros(shape) for shape in ((0, 2), 0, 0)))
    stereo = [(KeyframeDepth.of(0.0, camera, dense), 1.0)]
    estimate = PoseEstimate(np.eye(4), np.array([0, 0, 1.0]), nothing, keyframe_depths=stereo)
    depth = corrected(Depth(Mask(guess / (1 + guess))), estimate, camera, None)
    found = inverse_of(depth.background.confidence)
    assert cv2.morphologyEx(found, cv2.MORPH_GRADIENT, np.ones((9, 9))).max() < 0.02
