"""Cards on walls and floors, and paths, in a made-up room whose depth is known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.core import space
from hinter.editing import paths, standing
from hinter.editing.arrival import Arrival, Waypoint
from hinter.editing.dropping import Dropped
from hinter.editing.gizmo import grip_on
from hinter.editing.overhead import UNSEEN, OverheadFraming, overhead_picture
from hinter.scene.objects.card import Picture, Text
from hinter.scene.objects.planet import Planet
from hinter.scene.scene import Scene
from tests.staging import GREY, state_of, with_analysis, with_masks, with_scene

SIZE = (640, 360)
PLACES = (np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / SIZE
LEVEL = space.rotation(0, -15).T  # camera-from-level
WALL_DEG = 50
INTO_WALL, ALONG_WALL = space.rotation(WALL_DEG).T[[1, 0]]
ON_THE_WALL_M = 3.5 * INTO_WALL - 3 * ALONG_WALL - (0, 0, 0.5)
ON_THE_FLOOR_M = np.array([-1.0, 3.5, -1.5])
BALL = Planet(id="ball", kind="planet")


def room(wall_deg=WALL_DEG, change=lambda distances_m: distances_m, image=GREY):
    """Whatever depth takes the wall's heading for, it has `ON_THE_WALL_M` right."""
    state = state_of(image=image)
    rays = state.frame.projection.rays_at(PLACES) @ LEVEL
    into = space.rotation(wall_deg)[:, 1]
    nearness = np.maximum(-rays[:, 2] / 1.5, rays @ into / (ON_THE_WALL_M @ into))
    mask = Mask(np.float32(1 / (1 + change(1 / nearness.reshape(SIZE[::-1])))))
    ground = Ground(LEVEL[:, 2], 1.5)
    return with_analysis(
        with_masks(state, depth=mask),
        depth=Depth(mask, ground=ground, uncertainty=np.full((1, 1), 0.03, np.float32)),
        pose_estimate=PoseEstimate(np.eye(4), ground.up, Sparse(*np.empty((3, 0)))),
    )


def pixel_of(point_m):
    return tuple(state_of().frame.projection.pixels((LEVEL @ point_m)[None])[0].tolist())


def holding(state, obj, foot_m=None):
    if foot_m is None:
        (foot_m,) = standing.points_at_m(state, [obj.foot.place])
    poses = {obj.foot: AnchorPose(space.pose(LEVEL, foot_m), 0)}
    estimate = replace(state.analysis.pose_estimate, anchor_poses=poses)
    return with_scene(with_analysis(state, pose_estimate=estimate), Scene(objects=(obj,)))


@pytest.fixture
def poster(tmp_path):
    Image.new("RGB", (8, 8), (255, 0, 255)).save(tmp_path / "poster.png")
    return Picture(id="poster", kind="picture", file=tmp_path / "poster.png")


def placed(obj, state, point_m, **more):
    return Arrival(obj, pixel_of(point_m), size_m=0.8, **more).placed(state, Scene())


def test_a_picture_lies_on_a_wall_and_on_a_floor_only_if_it_is_told_to(poster):
    state = room()
    hung = placed(poster, state, ON_THE_WALL_M)
    corners_m = compose(holding(state, hung)).items[0].corners_m() @ LEVEL
    assert corners_m @ INTO_WALL == pytest.approx(3.5, abs=0.02)
    assert corners_m.mean(axis=0) == pytest.approx(ON_THE_WALL_M, abs=0.02)
    assert not placed(poster, state, ON_THE_FLOOR_M).lies_flat
    laid = placed(poster, state, ON_THE_FLOOR_M, lies_flat=True)
    corners_m = compose(holding(state, laid)).items[0].corners_m() @ LEVEL
    assert corners_m[:, 2] == pytest.approx(-1.5, abs=0.02)


def with_edges():
    image = GREY.copy()
    for height_m in (-1.0, -0.5, 1.0):
        ends_m = ON_THE_WALL_M + np.outer((-1.5, 1.5), ALONG_WALL) + (0, 0, height_m)
        start, end = (np.round(np.multiply(pixel_of(m), 16)).astype(int).tolist() for m in ends_m)
        cv2.line(image, start, end, (20, 20, 20), 3, cv2.LINE_AA, 4)
    return image


def test_what_is_dropped_lies_flat_but_text_only_on_what_is_built(poster):
    def lies_flat(obj, state, point_m):
        place = tuple(np.divide(pixel_of(point_m), SIZE))
        return Dropped(obj, place=place).placed(state, Scene()).is_on_a_surface

    text = Text(id="title", kind="text", text="Hello")
    assert lies_flat(poster, room(), ON_THE_WALL_M)
    assert lies_flat(poster, room(), ON_THE_FLOOR_M)
    assert lies_flat(text, room(image=with_edges()), ON_THE_WALL_M)
    assert not lies_flat(text, room(), ON_THE_FLOOR_M)


def test_the_walls_own_edges_correct_a_heading_that_depth_has_wrong(poster):
    assert placed(poster, room(30), ON_THE_WALL_M).rotation_deg[0] == pytest.approx(30, abs=1)
    corrected = placed(poster, room(30, image=with_edges()), ON_THE_WALL_M)
    assert corrected.rotation_deg[0] == pytest.approx(WALL_DEG, abs=1.5)


def test_its_wall_never_hides_it_and_it_casts_no_shadow(renderer, poster):
    hung = placed(poster, room(), ON_THE_WALL_M)

    def drawn(factor):
        state = holding(room(change=lambda m: m * factor), hung, LEVEL @ ON_THE_WALL_M)
        return renderer.image(compose(state).styled(mode="objects"), with_alpha=True)

    right = drawn(1.0)
    assert right[..., 3].sum() > 255 * 3000
    assert right[right[..., 3] > 20][:, 0].min() > 100  # A shadow would be black.
    assert np.array_equal(drawn(0.82), right)
    assert not drawn(0.65)[..., 3].any()


def test_dragged_and_nudged_it_stays_on_its_wall_until_it_reaches_the_floor(poster):
    hung = placed(poster, room(), ON_THE_WALL_M)
    state = holding(room(), hung)
    grip = grip_on(hung, state)
    slid = grip.slid(state, np.array([0.1, 0.0]))
    assert slid.foot != hung.foot
    assert slid.rotation_deg == pytest.approx(hung.rotation_deg)
    nudged = grip.nudged(state.frame.projection, 30, -30)
    assert np.dot(nudged.position_m, INTO_WALL) == pytest.approx(0, abs=0.005)
    assert nudged.position_m[2] > 0.1
    to_the_floor = np.subtract(pixel_of(ON_THE_FLOOR_M), pixel_of(ON_THE_WALL_M)) / SIZE
    assert grip.slid(state, to_the_floor).rotation_deg == (0, -90, 0)


def with_a_box(distances_m):
    distances_m[150:230, 100:200] = 2.5
    return distances_m


def walker(state, *pixels):
    path = tuple(map(Waypoint, pixels))
    return Arrival(BALL, pixels[0], path=path, until_s=2).placed(state, Scene())


def test_a_point_on_what_stands_before_the_ground_goes_behind_it():
    state = room(change=with_a_box)
    behind_m = np.array([-1.5, 4.5, -1.5])
    obj = walker(state, pixel_of(ON_THE_FLOOR_M), pixel_of(behind_m))
    assert obj.path.points_m[1] == pytest.approx(behind_m - ON_THE_FLOOR_M, abs=0.03)

    framing = OverheadFraming(np.zeros(2), 4.0)
    pose = paths.camera_from_foot(state, obj.foot)
    picture = overhead_picture(compose(state), pose, framing, 100)
    seen, hidden = (framing.places(paths.points_of(obj)) * 100).astype(int)
    assert tuple(picture[seen[1], seen[0]]) == tuple(GREY[0, 0])
    assert UNSEEN in {tuple(one) for one in picture[hidden[1], hidden[0] : hidden[0] + 2]}


def test_a_path_keeps_its_pixels_when_a_solve_finds_another_scale():
    pixels = pixel_of(ON_THE_FLOOR_M), pixel_of(np.array([0.5, 3.0, -1.5]))
    obj = walker(room(), *pixels)
    assert paths.at_its_pixels(obj, holding(room(), obj)) is obj
    solved = holding(room(change=lambda m: 2 * m), obj)
    settled = paths.at_its_pixels(obj, solved)
    points_m = space.moved(paths.points_of(settled), paths.camera_from_foot(solved, obj.foot))
    assert solved.frame.projection.pixels(points_m) == pytest.approx(np.array(pixels), abs=0.5)


def test_a_path_keeps_its_ground_when_the_scale_is_corrected(editor):
    editor.seen = state = room()
    obj = walker(state, pixel_of(ON_THE_FLOOR_M), pixel_of(np.array([0.5, 3.0, -1.5])))
    editor.edit(Scene(objects=(obj,)))
    editor.change({"occlusion.depth_scale": 2})
    assert paths.points_of(editor.scene.objects[0]) == pytest.approx(2 * paths.points_of(obj))
