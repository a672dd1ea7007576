import numpy as np
import pytest

from hinter.analysis.depth.depth import Depth, behind_picks
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.core.layers import LAYERS, Distance, LayerSpec


def test_the_halo_that_stereo_gives_a_picked_mug_hides_nothing():
    nearness = np.full((180, 320), 0.2, np.float32)
    nearness[78:102, 148:172] = 0.5
    nearness[150:] = 0.6
    mug = np.zeros_like(nearness)
    mug[80:100, 150:170] = 1
    table = LAYERS | {"mug": LayerSpec(distance=Distance.IN_FRONT)}
    layers = LayerSet({"mug": Mask(mug)}, table=table)
    found = behind_picks(Depth(Mask(nearness)), layers).background.confidence
    assert found[70:110, 140:180].max() == pytest.approx(0.2, abs=0.02)
    assert np.array_equal(found[150:], nearness[150:])
