from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core import space
from hinter.pipeline.requests import suited_scene
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.video import VideoFile
from tests.footage import as_frames, figure, textured, town, view, with_person
from tests.networks import LAND
from tests.staging import at_time

TOWN = town()[0]
ROOM = textured((640, 360), LAND)
SPEAKER = with_person(ROOM, figure((640, 360), 320, 130, 45))


def staged(settings, images, **changes):
    changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
    with offline_pipeline(settings.changed({"scene.name": "auto"} | changes)) as pipeline:
        return pipeline, list(states(pipeline, as_frames(images)))


def test_the_first_masks_choose_the_scene(keyed):
    assert staged(keyed, [view(TOWN, np.eye(3))])[0].scene_name == "wind-farm"
    assert staged(keyed, [SPEAKER])[0].scene_name == "orbit"


def test_each_real_clip_gets_its_scene_and_something_shows(shared):
    for path in (shared / "data" / "clips").iterdir():
        with VideoFile(path) as video, offline_pipeline(Settings()) as pipeline:
            state = next(states(pipeline, video.frames()))
        is_deserted = path.stem in ("walk_garden_bench", "walk_office")
        usual = "wind-farm" if "outdoor_" in path.name else "orbit"
        assert pipeline.scene_name == ("room" if is_deserted else usual), path
        notice = scene_notice(state, compose(state), pipeline.models.layers)
        assert notice is None and compose(state).items, path


@pytest.mark.parametrize(("is_live", "scene"), [(True, "orbit"), (False, "room")])
def test_with_no_sky_and_nobody_only_a_camera_waits_for_a_person(is_live, scene):
    found = {"sky": np.zeros((9, 16)), "person": np.zeros((9, 16))}
    assert suited_scene(found, {"sky", "person", "depth"}, is_live) == scene


@pytest.mark.parametrize("pinned", [True, False])
def test_the_farm_stays_on_its_hill_through_a_pan(keyed, pinned):
    rotations = [space.rotation(heading, heading / 5) for heading in np.linspace(0, 12, 13)]
    _, made = staged(keyed, [view(TOWN, r) for r in rotations], tracking_enabled=pinned)
    first, last = (
        compose(state).items[0].camera_from_object[:3, 3] for state in (made[0], made[-1])
    )
    moved = np.linalg.norm(rotations[-1] @ last - first) / np.linalg.norm(first)
    assert (np.degrees(moved) < 0.05) == pinned


def test_planets_pass_behind_the_head_and_before_the_chest(keyed, renderer):
    _, (state,) = staged(keyed, [SPEAKER])
    face, covered = np.s_[90:170, 295:345], set()
    for time_s in np.arange(0, 9, 0.25):
        alone = state.scene.model_copy(update={"objects": state.scene.objects[1:2]})
        now = replace(at_time(state, time_s), scene=alone)
        item = compose(now).items[0]
        if abs(item.camera_from_object[0, 3]) < 0.03:
            behind = item.distance_m > state.layer_distance_m("person")
            changed = renderer.image(compose(now)) != SPEAKER
            covered.add((behind, changed[face].any(), changed[200:, 295:345].any()))
    assert covered == {(True, False, False), (False, False, True)}


def test_a_commands_own_object_takes_the_place_of_the_room(hinter, tmp_path):
    Image.new("RGB", (320, 180), (120, 110, 100)).save(wall := tmp_path / "wall.png")
    assert "room suits" in hinter("render", wall, "-o", tmp_path / "a.png").err
    assert "empty suits" in hinter("render", wall, "--object", wall, "-o", tmp_path / "a.png").err
