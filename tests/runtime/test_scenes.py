from dataclasses import replace

import numpy as np
import pytest

from app.compose.notices import scene_notice
from app.core import space
from app.runtime.offline import offline_pipeline
from app.scene.settings import Settings
from app.sources.video import Video
from tests.footage import as_frames, figure, textured, town, view, with_person
from tests.networks import LAND

TOWN = town()[0]
ROOM = textured((640, 360), LAND)
SPEAKER = with_person(ROOM, figure((640, 360), 320, 130, 45))


def staged(settings, images, **changes):
    changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
    with offline_pipeline(settings.changed({"scene.name": "auto"} | changes)) as pipeline:
        return pipeline, list(shots(pipeline, as_frames(images)))


def test_the_first_masks_choose_the_scene(keyed):
    assert staged(keyed, [view(TOWN, np.eye(3))])[0].scene_name == "wind-farm"
    assert staged(keyed, [SPEAKER])[0].scene_name == "orbit"


def test_each_real_clip_gets_its_scene_and_something_shows(shared):
    for path in (shared / "data" / "clips").iterdir():
        with Video(path) as video, offline_pipeline(Settings()) as pipeline:
            shot = next(shots(pipeline, video.frames()))
        assert pipeline.scene_name == ("wind-farm" if "outdoor_" in path.name else "orbit"), path
        assert scene_notice(shot, pipeline.models.layers) is None, path


@pytest.mark.parametrize("pinned", [True, False])
def test_the_farm_stays_on_its_hill_through_a_pan(keyed, pinned):
    rotations = [space.rotation(heading, heading / 5) for heading in np.linspace(0, 12, 13)]
    _, made = staged(keyed, [view(TOWN, r) for r in rotations], tracking_enabled=pinned)
    first, last = (far_to_near(shot)[0].camera_from_object[:3, 3] for shot in (made[0], made[-1]))
    moved = np.linalg.norm(rotations[-1] @ last - first) / np.linalg.norm(first)
    assert (np.degrees(moved) < 0.05) == pinned


def test_planets_pass_behind_and_before_the_head(keyed, renderer):
    _, (shot,) = staged(keyed, [SPEAKER])
    face, covered = np.s_[90:170, 295:345], set()
    for time_s in np.arange(0, 9, 0.25):
        alone = shot.scene.model_copy(update={"objects": shot.scene.objects[1:2]})
        now = replace(shot, frame=replace(shot.frame, time_s=time_s), scene=alone)
        item = far_to_near(now)[0]
        if abs(item.camera_from_object[0, 3]) < 0.03:
            behind = item.distance_m > shot.distances_m["person"]
            covered.add((behind, bool((renderer.image(now)[face] != SPEAKER[face]).any())))
    assert covered == {(True, False), (False, True)}


@pytest.mark.parametrize(
    ("image", "changes", "text", "ghost"),
    [
        (ROOM, {"scene_name": "wind-farm"}, "No sky in view", True),
        (ROOM, {"scene_name": "orbit"}, "Nobody in view", False),
        (ROOM, {"scene_name": "marker"}, "No marker in view", False),
        (view(TOWN, np.eye(3)), {"camera_heading_deg": 180}, "out of view", False),
        (view(TOWN, space.rotation(0, -10)), {"camera_pitch_deg": 12}, "is hidden", True),
    ],
)
def test_an_empty_view_says_why(keyed, image, changes, text, ghost):
    pipeline, (shot,) = staged(keyed, [image], **changes)
    notice = scene_notice(shot, pipeline.models.layers)
    assert text in notice.text
    assert notice.ghost_helps == ghost
