from dataclasses import replace

import cv2
import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.compose.packet import OutputView
from hinter.render.renderer import Renderer
from tests.footage import town
from tests.render.test_renderer import TURBINE, planet
from tests.staging import staged

IMAGE = cv2.GaussianBlur(town((640, 360))[0], (0, 0), 1.5)
WHOLE, WINDOW = (0, 0, 640, 360), (250, 40, 200, 240)


@pytest.fixture(scope="module")
def packets(key_model):
    """Plain and mirrored, with objects that cross the skyline and the window's edges."""
    objects = TURBINE | {"position_m": (20, 600, -30)}, planet(2000, x_m=400)
    more = {"image": IMAGE, "model": key_model, "camera_pitch_deg": 0}
    return {on: compose(staged(*objects, source_mirror=on, **more)) for on in (False, True)}


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("window", "size", "allowed"),
    [
        (WHOLE, (640, 360), 1),
        (WINDOW, (200, 240), 1),
        (WHOLE, (960, 540), 4),
        (WHOLE, (480, 270), 4),
        (WHOLE, (200, 112), 1),
    ],
)
def test_a_gpu_draws_what_software_gl_does(renderer, packets, mirrored, window, size, allowed):
    packet, pictures = replace(packets[mirrored], view=OutputView(window, size, mirrored)), []
    for is_software in (True, False):
        renderer.context.is_software = is_software
        pictures.append(Renderer(renderer.context).image(packet).astype(int))
    assert np.percentile(np.abs(pictures[0] - pictures[1]), 99.9) <= allowed


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_window_is_that_part_of_the_whole(renderer, packets, mirrored):
    packet, columns = packets[mirrored], np.s_[:, :: -1 if mirrored else 1]
    wanted = renderer.image(packet)[columns][40:280, 250:450]
    part = renderer.image(replace(packet, view=OutputView(WINDOW, WINDOW[2:], mirrored)))[columns]
    assert (wanted != IMAGE[40:280, 250:450]).any(axis=2).sum() > 2000
    assert np.abs(part - wanted.astype(int)).max() <= 2
