import numpy as np
import pytest

from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.layers.stored_mattes import StoredMattes


@pytest.mark.parametrize("order", [("person", "bottle"), ("bottle", "person")])
def test_a_pick_keeps_its_colour_where_a_persons_matte_is_unsure(order):
    rgb = np.full((64, 96, 3), 240, np.uint8)
    rgb[:, 48:] = (20, 20, 90)
    rgb[20:40, 40:56] = (220, 30, 30)
    person, bottle = np.zeros((2, 64, 96), np.uint8)
    person[:, :48] = 255
    person[20:40, 40:56] = 60
    bottle[20:40, 40:56] = 255
    alphas = {"person": person, "bottle": bottle}
    stored = StoredMattes()
    layers = stored.over(LayerSet(), {name: alphas[name] for name in order}, (48, 32))
    assert np.array_equal(stored.with_foreground(layers, rgb).foreground, rgb)
