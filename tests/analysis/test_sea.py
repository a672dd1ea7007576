import numpy as np
import pytest

from hinter.analysis.sea import up_by_sea
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.images import resized


def seen(pitch_deg, roll_deg, land_to=0.0):
    """From 50 m up, where the horizon dips by 0.21°."""
    frame = Frame(np.zeros((540, 960, 3), np.uint8))
    pixels = np.dstack(np.meshgrid(np.arange(960), np.arange(540))).reshape(-1, 2)
    up = frame.projection.rays(pixels) @ space.rotation(0, pitch_deg, roll_deg)[2]
    above_deg = np.degrees(np.arcsin(up)).reshape(540, 960) + 0.21
    is_land = (np.arange(960) < 960 * land_to) & (np.abs(above_deg - 1) < 2)
    sky, water = (np.float32(side & ~is_land) for side in (above_deg > 0, above_deg <= 0))
    frame.image[:] = (40 + 150 * sky)[..., None]
    up = up_by_sea(frame, resized(sky, (240, 135)), resized(water, (240, 135)), 0.21)
    return None if up is None else space.angles_deg(space.levelled(np.eye(3), up).T)[1:]


def test_the_horizon_gives_pitch_and_roll_with_its_dip():
    assert seen(3, -2, land_to=0.4) == pytest.approx((3, -2), abs=0.06)


def test_a_short_stretch_gives_the_pitch_alone_and_none_gives_nothing():
    assert seen(0.48, 0, land_to=0.85) == pytest.approx((0.48, 0), abs=0.06)
    assert seen(0.48, 0, land_to=1) is None
