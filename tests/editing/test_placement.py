from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hinter.analysis.camera.marker import marker_picture
from hinter.analysis.people.people import BodyPart
from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core.images import resized, size_of
from hinter.editing.gizmo import outline
from hinter.editing.placement import SPOTS, placed_in_view, suited_anchor
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from tests import walks
from tests.footage import figure, textured, town, with_person, write_video
from tests.gltf import Builder, unlit
from tests.networks import LAND

SIZE = (640, 360)
TOWN, IS_SKY = town(SIZE)
ROOM = textured(SIZE, LAND)
SPEAKER = with_person(ROOM, figure(SIZE, 320, 120, 45))
DESK = np.full_like(ROOM, LAND)
DESK[120:260, 250:390] = np.pad(marker_picture(100), 20, constant_values=255)[..., None]
PICTURES = {"world": TOWN, "head": SPEAKER, "marker": DESK}
HANDS = {name: BodyPart(np.array([0.1, 1, -0.1]), 1) for name in ("left_hand", "right_hand")}


def new(kind, folder=None):
    values = {"text": "Title"} if kind == "text" else {}
    if kind == "picture":
        Image.fromarray(TOWN).save(file := folder / "a.png")
        values = {"file": file}
    elif kind == "video":
        values = {"file": write_video(folder / "a.mp4", [TOWN] * 2)}
    elif kind == "model":
        (builder := Builder()).square(unlit(1, 0, 0, 1))
        values = {"file": builder.write(folder / "a.glb")}
    return Scene(objects=[{"id": "new", "kind": kind, **values}]).objects[0]


def box_px(state, name="new"):
    packet = compose(state)
    hull = outline(packet.item_of(name), packet.projection)
    return np.array([hull.min(axis=0), hull.max(axis=0)])


@pytest.mark.parametrize("anchor", SPOTS)
@pytest.mark.parametrize("kind", ["planet", "balloon", "text", "picture", "video", "model"])
def test_each_kind_lands_in_view_on_each_anchor(state_of, tmp_path, kind, anchor):
    image, aim = PICTURES.get(anchor, SPEAKER), {"camera_heading_deg": 70, "camera_pitch_deg": 8}
    if anchor == "ground":
        image, aim = (
            resized(walks.images()[0], SIZE),
            aim | {"model_names": ["fast"], "view_mode": "depth"},
        )
    obj = placed_in_view(new(kind, tmp_path), state_of(image, **aim), anchor)
    state = state_of(image, obj, **aim)
    if anchor in HANDS:  # which only a pose model finds
        people = replace(state.analysis.people, parts=HANDS)
        state = replace(state, analysis=replace(state.analysis, people=people))
    box = box_px(state) / SIZE
    assert ((box.mean(axis=0) > 0.05) & (box.mean(axis=0) < 0.95)).all()
    assert 0.05 < np.ptp(box, axis=0).max() < 0.9


@pytest.mark.parametrize(
    ("image", "kind", "anchor"),
    [
        (TOWN, "planet", "world"),
        (ROOM, "planet", "screen"),
        (SPEAKER, "planet", "head"),
        (SPEAKER, "text", "screen"),
        (DESK, "planet", "marker"),
    ],
)
def test_the_anchor_suits_the_picture(state_of, image, kind, anchor):
    assert suited_anchor(new(kind), state_of(image)) == anchor


def test_outdoors_objects_go_side_by_side_in_the_sky_beyond_the_skyline(state_of):
    first = placed_in_view(new("balloon"), state_of(TOWN))
    second = placed_in_view(new("balloon").edited(id="second"), state_of(TOWN, first))
    state = state_of(TOWN, first, second)
    (x, y), (second_x, _) = (box_px(state, obj.id).mean(axis=0) for obj in (first, second))
    assert IS_SKY[round(y), round(x)]
    assert abs(second_x - x) > 0.15 * SIZE[0]
    assert "sky" in first.hidden_by
    assert np.linalg.norm(first.position_m) > state.layer_distance_m("sky")


@pytest.mark.parametrize(
    "image",
    [TOWN[::-1], TOWN[:200], with_person(ROOM, figure(SIZE, 320, 150, 260))],
    ids=["sky below", "low skyline", "a face that fills it"],
)
def test_a_first_object_shows_in_any_picture(state_of, image):
    image = np.ascontiguousarray(image)
    state = state_of(image, placed_in_view(new("planet"), state_of(image)))
    assert scene_notice(state, compose(state), ("sky", "person")) is None
    assert (np.abs(box_px(state).mean(axis=0) / size_of(image) - 0.5) < 0.4).all()


def test_no_orbit_crosses_the_face(state_of):
    added = placed_in_view(new("planet"), state_of(SPEAKER))
    for planet in (added, *(o for o in load_scene("orbit").objects if o.kind == "planet")):
        times_s = np.linspace(0, planet.orbit.period_s, 90)
        x, y, z = np.array([planet.anchor_from_object(t)[:3, 3] for t in times_s]).T
        from_the_face_m = np.hypot(x, np.maximum(np.abs(z + 0.03) - 0.03, 0)) - 0.07
        assert (from_the_face_m[y < 0] > planet.radius_m * planet.scale).all(), planet.id


@pytest.mark.parametrize("picture", [TOWN, SPEAKER, ROOM], ids=["sky", "person", "room"])
@pytest.mark.parametrize("typed", ["INTO THE WILD, WHERE WE WERE", "One\nTwo\nThree\nFour"])
def test_new_titles_fit_the_picture_whatever_is_typed(state_of, picture, typed):
    state, scene = state_of(picture), Scene()
    for _ in range(2):
        scene = scene.added(placed_in_view(new("text"), state, others=scene).edited(text=typed))
    packet = compose(state_of(picture, *scene.objects))
    assert len(packet.items) == 2
    for item in packet.items:
        hull = outline(item, packet.projection)
        assert (hull > 0).all() and (hull < SIZE).all()
