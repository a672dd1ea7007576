import cv2
import numpy as np
import pytest

from hinter.analysis.camera.marker import CORNERS, MarkerTracker, marker_picture
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.frame import Frame, Intrinsics


@pytest.mark.parametrize("angles", [(20, 50, 0), (-70, 35, 10), (0, 110, -20)])
def test_the_marker_gives_its_full_pose(angles):
    turn, place = (
        space.rotation(0, angles[1], angles[2]) @ space.rotation(angles[0]),
        (0.1, 0.7, -0.05),
    )
    lens = Projection(Intrinsics().pixel_from_ray((1280, 720)), (1280, 720))
    seen = lens.pixels(CORNERS * 0.15 @ turn.T + place)
    printed = np.float32([(0, 0), (240, 0), (240, 240), (0, 240)]) - 0.5
    warp = cv2.getPerspectiveTransform(printed, np.float32(seen))
    grey = cv2.warpPerspective(marker_picture(240), warp, (1280, 720), borderValue=255)
    tracker = MarkerTracker()
    tracker.update(Frame(np.dstack([grey] * 3)), 0.15, 0)
    assert np.linalg.norm(tracker.camera_from_marker[:3, 3] - place) < 0.008
    assert space.angle_between_deg(tracker.camera_from_marker[:3, :3], turn) < 1.5
