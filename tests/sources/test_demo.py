import numpy as np

from hinter.sources import demo


def test_the_demo_is_300_frames_of_720p_and_the_same_on_every_run():
    first = demo.Demo()
    first.image(7)
    picture = first.image(123)
    demo._painted.cache_clear()
    assert (first.count, first.rate_hz, picture.shape) == (300, 30, (720, 1280, 3))
    assert np.array_equal(picture, demo.Demo().image(123))
