from dataclasses import replace

import numpy as np
import pytest

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.core.errors import HinterError
from hinter.core.prompts import Prompt
from hinter.editing import picking
from hinter.editing.placement import placed_in_view
from hinter.output.following import FollowingCrop
from hinter.scene.objects.card import Text
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, save_scene
from tests.staging import state_of, with_masks, with_scene

CLICK = Prompt(point=(0.5, 0.5))
TITLE = Text(id="title", kind="text", anchor="screen", text="Rex", position_m=(0.3, 3, 0.2))


def with_a_dog(state, x):
    """The dog's middle is at `x` of the frame's 640 pixels."""
    confidence = np.zeros((180, 320), np.float32)
    confidence[80:100, x // 2 - 10 : x // 2 + 10] = 1
    return with_masks(state, dog=Mask(confidence))


def title_px(state, title):
    packet = compose(with_scene(state, Scene(objects=(title,))))
    middle_m = packet.item_of("title").corners_m().mean(axis=0)
    return state.frame.projection.pixels(middle_m[None])[0]


def test_a_title_that_is_added_after_a_pick_is_behind_it():
    state = state_of()
    source = state.settings.source.name
    scene = picking.with_prompts(Scene(), source, "dog", [CLICK])
    scene = picking.with_prompts(scene, source, "sky", [CLICK])
    assert placed_in_view(TITLE, replace(state, scene=scene)).hidden_by == ("person", "dog")


def test_an_object_that_begins_to_follow_a_pick_stays_put_and_then_moves_with_it():
    first, later = (with_a_dog(state_of(), x) for x in (200, 300))
    start_px = title_px(first, TITLE)
    follower = picking.following(TITLE, "dog", with_scene(first, Scene(objects=(TITLE,))))
    assert title_px(first, follower) == pytest.approx(start_px, abs=0.1)
    assert title_px(later, follower) - start_px == pytest.approx([100, 0], abs=0.5)
    freed = picking.following(follower, None, with_scene(later, Scene(objects=(follower,))))
    assert title_px(first, freed) - start_px == pytest.approx([100, 0], abs=0.5)
    with pytest.raises(HinterError, match="Go to a frame that shows dog"):
        picking.following(TITLE, "dog", state_of())


def test_a_vertical_crop_follows_a_pick():
    state = with_a_dog(state_of(changes={"output.crop_follows": "dog"}), 460)
    left, _, width, _ = FollowingCrop((90, 160)).window(state)
    assert left + width / 2 == pytest.approx(460, abs=1)


def test_picks_are_saved_as_prompts(tmp_path):
    box = Prompt(point=(0.1, 0.2), corner=(0.3, 0.4), inside=False, time_s=1.5)
    scene = picking.with_prompts(Scene(objects=(TITLE,)), "demo", "Rex «1»", [CLICK, box])
    save_scene(scene, tmp_path / "dog.toml")
    assert load_scene(tmp_path / "dog.toml").shot("demo").pick("rex «1»").prompts == (CLICK, box)
