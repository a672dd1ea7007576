import cv2
import numpy as np

from hinter.analysis.layers.refine import coefficients
from hinter.core.layers import LAYERS
from tests.footage import figure, textured

SIZE = (320, 180)


def test_an_outline_that_colour_cannot_see_does_not_fray():
    person, picture = figure(SIZE, 160, 60, 30, hand=True), textured(SIZE, (60, 55, 50))
    confidence = cv2.GaussianBlur(np.float32(person), (0, 0), 1)

    def wrong(refining):
        fit = cv2.resize(coefficients(refining, confidence, picture), SIZE)
        return (((fit[..., :3] * picture / 255).sum(axis=2) + fit[..., 3] > 0.5) != person).sum()

    refining = LAYERS["person"].refining
    assert wrong(refining) < 0.4 * wrong(refining._replace(wary=False))
