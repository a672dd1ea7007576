"""Layers that come while the pipeline runs."""

import numpy as np
import pytest

from hinter.analysis.late_result import LateResult
from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.compose.probing import visible_share
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.instance import Layer
from hinter.core.layers import Distance, LayerSpec
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from tests import conventions
from tests.conventions import PICTURE
from tests.footage import as_frames, textured, view
from tests.networks import LAND

NO_MODEL = Settings().changed({"model.names": [], "scene.name": "empty"})
IS_BUS = np.indices((360, 640))[1] < 400
PAN_DEG, FRAMES = 0.2, 16


def scene_hidden_by(*names):
    ball = {"kind": "planet", "anchor": "screen", "position_m": (0, 9, 0), "radius_m": 4}
    return Scene(objects=[ball | {"id": "ball", "hidden_by": names}])


def deliver(pipeline, **masks):
    layers = {name: Layer(np.float32(mask)) for name, mask in masks.items()}
    pipeline.receive(LateResult(pipeline.tracked, 0.0, layers))


def street():
    """The camera pans along a wall. From the third frame, a bus drives the same way, but faster."""
    wall, bus = (textured((1600, 900), LAND, seed) for seed in (1, 2))
    for index in range(FRAMES):
        rotation = space.rotation(PAN_DEG * index)
        driving = space.rotation(PAN_DEG * index - 0.4 * max(index - 2, 0))
        yield np.where(IS_BUS[..., None], view(bus, driving), view(wall, rotation))


@pytest.mark.parametrize("wall_moves", [False, True])
def test_a_static_layer_stays_in_camera_tracking_and_a_moving_one_does_not(wall_moves):
    with offline_pipeline(NO_MODEL) as pipeline:
        pipeline.stage("", scene_hidden_by("bus", "wall"))
        for frame in as_frames(street()):
            (state,) = pipeline.step(frame, frame.time_s)
            if frame.index == 1:
                pipeline.declare_layers({"bus": LayerSpec(), "wall": LayerSpec(moves=wall_moves)})
            if frame.index >= 1:
                deliver(pipeline, bus=IS_BUS, wall=~IS_BUS)
    heading_deg = space.angles_deg(state.analysis.camera.rotation)[0]
    # With the wall left out too, nothing tells the camera's turn from the bus's drive.
    assert (abs(heading_deg - PAN_DEG * (FRAMES - 1)) < 0.1) != wall_moves


def test_a_scene_waits_for_a_layer_and_follows_its_spec_until_it_goes(renderer):
    frame = Frame(textured((640, 360), LAND))

    def shows_before_the_bus():
        return (renderer.image(compose(pipeline.again())) != frame.image)[180, 320].any()

    def notice():
        state = pipeline.again()
        return scene_notice(state, compose(state), pipeline.given_layers)

    with offline_pipeline(NO_MODEL) as pipeline:
        pipeline.stage("", scene_hidden_by("Bus"))
        pipeline.step(frame, 0.0)
        assert shows_before_the_bus()
        assert "No network or pick gives a layer named bus" in notice().text
        pipeline.declare_layers({"bus": LayerSpec(distance_m=20)})
        deliver(pipeline, bus=IS_BUS)
        assert shows_before_the_bus()
        assert notice() is None
        pipeline.declare_layers({"bus": LayerSpec(distance_m=20, distance=Distance.IN_FRONT)})
        assert not shows_before_the_bus()
        pipeline.declare_layers({})
        assert shows_before_the_bus()


@pytest.mark.parametrize("source", [Distance.EACH_BODY, Distance.ONE_BODY])
def test_bodies_take_their_distances_from_depth(tmp_path, source):
    """One mask has a large part on the near thing of the picture, and a small one far away."""
    model = str(conventions.depth(tmp_path / "depth.onnx"))
    near_uv, far_uv = np.array([(240, 200), (600, 30)]) / PICTURE.shape[1::-1]
    mask = np.zeros(PICTURE.shape[:2], bool)
    mask[170:230, 220:260] = mask[20:40, 590:610] = True
    with offline_pipeline(NO_MODEL.changed({"model.names": [model]})) as pipeline:
        pipeline.declare_layers({"cups": LayerSpec(distance=source, distance_m=1000)})
        pipeline.stage("", scene_hidden_by("cups"))
        pipeline.step(Frame(PICTURE), 0.0)
        deliver(pipeline, cups=mask)
        state = pipeline.again()
    packet = compose(state)
    beyond_near_m = np.full(2, 1.2 * state.layer_distance_m("cups"))
    shares = visible_share(packet, np.array([near_uv, far_uv]), beyond_near_m, ["cups"])
    assert beyond_near_m[0] < 100
    assert shares.round().tolist() == [0, source is Distance.EACH_BODY]


@pytest.mark.parametrize(
    ("by_default", "own", "hides"),
    [(True, {}, True), (False, {}, False), (True, {"hidden_by": ["person"]}, False)],
)
def test_a_layer_that_hides_by_default_spares_an_object_that_names_its_own(by_default, own, hides):
    ball = {"id": "ball", "kind": "planet", "position_m": (0, 9, 0)} | own
    with offline_pipeline(NO_MODEL) as pipeline:
        pipeline.stage("", Scene(objects=[ball]))
        pipeline.declare_layers({"bus": LayerSpec(hides_by_default=by_default)})
        pipeline.step(Frame(PICTURE), 0.0)
        deliver(pipeline, bus=IS_BUS)
        packet = compose(pipeline.again())
    middle, hidden_by = np.array([(0.5, 0.5)]), packet.items[0].obj.hidden_by
    assert visible_share(packet, middle, np.array([9.0]), hidden_by) == (not hides)
