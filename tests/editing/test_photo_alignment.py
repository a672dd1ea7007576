import math

import pytest

from hinter.core.errors import HinterError
from hinter.editing.photo_alignment import (
    aligned_by,
    remaining_error,
    typed_landmark,
    without,
)
from hinter.scene.objects.farm import Farm, Site
from hinter.windfarm import earth
from tests.footage import town

HERE, TOWN = (54.4, 9.5), town((640, 360))[0]
FARM = Farm(id="farm", kind="farm", sites=[Site(place=earth.reached(HERE, 0, 1500))])


def landmark(across, bearing_deg):
    return typed_landmark((across, 0.5), "{},{}".format(*earth.reached(HERE, bearing_deg, 800)), "")


def test_two_landmarks_give_the_heading_and_the_lens_in_one_step_of_undo(editor, state_of):
    def state(heading_deg, **more):
        aim = {"camera_heading_deg": heading_deg, "camera_pitch_deg": 0, **more}
        return state_of(TOWN, FARM, camera_viewpoint="54.4,9.5", **aim)

    aside_deg = math.degrees(math.atan(0.5 * math.tan(math.radians(25))))
    landmarks = (landmark(0.25, 12 - aside_deg), landmark(0.75, 12 + aside_deg))
    before = editor.state
    editor.apply(aligned_by(editor, state(0), landmarks))
    camera = editor.settings.camera
    assert (camera.heading_deg, camera.fov_deg) == pytest.approx((12, 50), abs=0.1)
    aligned = state(camera.heading_deg, camera_fov_deg=camera.fov_deg)
    assert "Nothing is checked yet" in remaining_error(aligned, landmarks)
    assert editor.shot.landmarks == landmarks
    assert not without(editor, "landmarks").scene.shot("demo").landmarks
    editor.step(back=True)
    assert editor.state == before


def test_a_landmark_needs_a_place_and_a_farm(editor, state_of):
    with pytest.raises(HinterError, match="LAT,LON"):
        typed_landmark((0.5, 0.5), "the church", "")
    with pytest.raises(HinterError, match="need a farm"):
        aligned_by(editor, state_of(TOWN), [landmark(0.5, 12)])


def test_landmarks_hold_only_for_their_own_photo(editor, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).touch()
    editor.change({"source.name": str(tmp_path / "a.jpg")})
    marked = editor.shot.edited(landmarks=(landmark(0.5, 12),))
    editor.edit(editor.scene.with_shot(marked))
    assert editor.shot == marked
    editor.change({"source.name": str(tmp_path / "b.jpg")})
    assert not editor.shot.landmarks
