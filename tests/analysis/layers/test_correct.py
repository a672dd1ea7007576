import numpy as np
import pytest

from hinter.analysis.layers import refine
from hinter.analysis.layers.correct import with_corrections
from hinter.analysis.layers.mask import Mask
from hinter.core.images import resized
from hinter.core.layers import LAYERS, SKY, LayerSpec
from tests.toys import SIZE


@pytest.mark.parametrize("adds", [True, False])
def test_a_correction_wins_though_the_thing_has_the_colour_of_its_surroundings(adds):
    rgb = np.full((*SIZE[::-1], 3), (60, 90, 50), np.uint8)
    rgb[:90] = 150, 190, 240
    sky = (rgb[..., 2] > 200).astype(np.float32)
    post = np.zeros_like(sky)
    post[20:160, 100:106] = 1
    masks = {
        SKY: Mask(sky, refine.coefficients(LAYERS[SKY].refining, sky, rgb)),
        "post": Mask(post),
    }
    corrected = with_corrections(masks, LAYERS | {"post": LayerSpec(corrects=SKY, adds=adds)})
    fit = resized(corrected[SKY].coefficients, SIZE)
    drawn = (fit[..., :3] * rgb / 255).sum(axis=2) + fit[..., 3]
    assert np.abs(drawn - np.where(post, adds, sky)).max() < 0.2
