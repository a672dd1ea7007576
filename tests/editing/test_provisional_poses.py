import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.core import space
from hinter.editing import provisional
from hinter.editing.arrival import Arrival
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.objects.model import Balloon
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source
from tests import walks
from tests.footage import town, view, write_video

BALLOON = Balloon(id="balloon", kind="balloon")


def box_on_screen(state):
    (item,) = compose(state).items
    corners_m = space.moved(item.obj.corners_m(item.asset), item.camera_from_object)
    pixels = state.frame.projection.pixels(corners_m)
    return np.array([pixels.min(axis=0), pixels.max(axis=0)])


def edited_after_a_seek(settings, scene, index, edit):
    """Returns the states of that frame just after the edit, and once the camera has arrived."""
    with open_source(settings.source) as source, offline_pipeline(settings) as pipeline:
        pipeline.new_source(source)
        pipeline.stage("", scene)
        pipeline.want_ground(not scene.objects)
        frame = next(source.frames(index / 30))
        (state,) = states(pipeline, [frame])
        pipeline.stage("", provisional.noted(edit(state), scene, state))
        pipeline.want_ground(False)
        early = pipeline.again()
        analyse_clip(pipeline, Excerpt(source, settings), walks.no_progress)
        return early, pipeline.again()


def test_an_object_that_is_stood_before_the_solve_keeps_its_size_on_screen(tmp_path):
    clip = write_video(tmp_path / "walk.mp4", walks.images()[::3])
    settings = Settings().changed({"source.name": str(clip)})
    early, late = edited_after_a_seek(
        settings, Scene(), 14, lambda state: Arrival(BALLOON, (120, 230)).put_in(Scene(), state)
    )
    assert "ground" in early.provisional
    assert not (late.provisional & {"ground"} or late.scene.provisional)
    assert late.scene.objects[0].scale != pytest.approx(early.scene.objects[0].scale, rel=0.1)
    height_px = np.ptp(box_on_screen(early)[:, 1])
    assert np.ptp(box_on_screen(late)[:, 1]) == pytest.approx(height_px, rel=0.05)


@pytest.fixture
def panning(keyed, tmp_path):
    wide = town((800, 450))[0]
    images = [view(wide, space.rotation(n - 6), (320, 180)) for n in range(12)]
    clip = write_video(tmp_path / "pan.mp4", images)
    return keyed.changed({"source.name": str(clip), "camera.fov_deg": 45})


def test_only_the_key_that_was_set_in_a_provisional_frame_is_moved(panning):
    keyed = BALLOON.edited(position_m=(0, 500, 40)).keyed(0.0)
    scene = Scene(objects=[keyed])
    moved = Scene(objects=[keyed.posed(10 / 30, position_m=(20, 500, 40))])
    early, late = edited_after_a_seek(panning, scene, 10, lambda _: moved)
    first, second = late.scene.objects[0].keys
    assert first == keyed.keys[0]
    assert second.position_m[0] > 100
    assert box_on_screen(late) == pytest.approx(box_on_screen(early), abs=0.5)


def test_an_edit_that_moves_nothing_leaves_the_object_its_true_place(panning):
    balloon = BALLOON.edited(position_m=(0, 500, 40))
    renamed = Scene(objects=[balloon.edited(id="other", start_s=0.01)])
    early, late = edited_after_a_seek(panning, Scene(objects=[balloon]), 10, lambda _: renamed)
    assert early.scene == late.scene == renamed
