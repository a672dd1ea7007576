import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from tests.staging import state_of, with_masks


def test_the_gpu_picks_classes_before_filtering(renderer):
    labels = np.uint16([[14, 16, 15, 300]])
    mask = Mask(np.zeros((1, 1), np.float32), labels=labels, classes=(15, 300))
    found = renderer.confidence(
        compose(with_masks(state_of(size=(400, 4)), person=mask)), "person"
    )[0]
    assert not found[:150].any()  # no 15 is invented between 14 and 16
    assert np.abs(found[150:250] - np.linspace(0, 255, 100)).max() < 4
    assert found[250:].min() == 255
