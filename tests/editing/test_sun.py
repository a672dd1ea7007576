import numpy as np
import pytest

from hinter.core.errors import HinterError
from hinter.editing.sun import gnomon_of, sun_settings
from tests.staging import with_masks
from tests.sundials import HEIGHT_M, POSTS, lawn_with_posts, place_of, toward


def drag_for(to_sun):
    top_m = np.array([*POSTS[2], HEIGHT_M])
    return place_of(top_m), place_of(top_m - to_sun * HEIGHT_M / to_sun[2])


@pytest.mark.parametrize("sun_deg", [(40, 30), (110, 45), (15, 25)])
def test_a_drag_from_a_top_to_its_shadows_tip_gives_the_sun(sun_deg):
    state = lawn_with_posts(toward(*sun_deg))
    by_depth = sun_settings(state, gnomon_of(state, *drag_for(toward(*sun_deg))))
    bearing_deg, height_deg, strength, warmth = by_depth.values()
    assert np.degrees(np.arccos(toward(bearing_deg, height_deg) @ toward(*sun_deg))) < 10
    assert strength == pytest.approx(2.05, rel=0.3)
    assert warmth == pytest.approx(np.log(2.4 / 1.5), abs=0.12)

    gnomon = gnomon_of(state, *drag_for(toward(*sun_deg)), foot=place_of((*POSTS[2], 0)))
    assert list(sun_settings(state, gnomon).values())[:2] == pytest.approx(sun_deg, abs=1)


def test_a_drag_along_no_shadow_leaves_strength_and_colour_on_auto():
    state = lawn_with_posts()
    found = sun_settings(state, gnomon_of(state, *drag_for(toward(40, 30))))
    assert found["light.sun_strength"] is found["light.sun_warmth"] is None


def test_a_drag_from_the_sky_or_into_it_is_refused():
    state = lawn_with_posts()
    sky = np.zeros((10, 10), np.float32)
    sky[:2] = 1
    depth = state.analysis.layers.masks["depth"]
    state = with_masks(state, depth=depth, sky=type(depth)(sky))
    with pytest.raises(HinterError, match="not in the sky"):
        gnomon_of(state, (0.5, 0.02), (0.5, 0.8))
    with pytest.raises(HinterError, match="on the ground"):
        gnomon_of(state, (0.5, 0.8), (0.5, 0.02))
