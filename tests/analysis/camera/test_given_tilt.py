import numpy as np
import pytest

from hinter.core import space
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.scene.settings import Settings
from tests import walks
from tests.analysis.camera.test_live import standing
from tests.footage import write_video

DOWN = Settings().changed({"scene.name": "empty", "camera.pitch_deg": -90})


def level_flight():
    """Over flat ground with a garden painted on it, in which a network sees depth."""
    ground = np.vstack([walks.images()[0], walks.images()[-1]])
    return [ground[150 - 6 * index :][:270].copy() for index in range(20)]


@pytest.mark.parametrize("flags", [(), ("--live",)])
def test_a_level_flight_that_looks_straight_down_stays_level(hinter, tmp_path, flags):
    write_video(tmp_path / "flight.mp4", level_flight())
    given = ("--fov", 65, "--pitch", -90, *flags)
    assert hinter("track", tmp_path / "flight.mp4", "-o", tmp_path / "a.tum", *given).status == 0
    last = np.loadtxt(tmp_path / "a.tum")[-1]
    assert np.abs(last[[1, 3]]).max() < 0.03 * last[2]
    assert space.from_quaternion(last[4:])[:, 2] == pytest.approx((0, 0, -1), abs=0.02)


def test_seen_from_above_an_object_stands_toward_the_camera_on_the_ground():
    anchor = SurfaceAnchor(place=(0.5, 0.5))
    analysis = standing(level_flight()[:6], anchor, DOWN)[-1].analysis
    pose = analysis.pose_estimate.anchor_poses[anchor].track_from_anchor
    assert pose[:3, 2] == pytest.approx((0, -1, 0), abs=0.02)
    assert analysis.ground.eye_height_m == pytest.approx(pose[1, 3], rel=0.1)
