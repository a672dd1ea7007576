"""Other scenes on the frame and masks that are already there, for thumbnails."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.late_result import LateResult
from hinter.analysis.people.people import BodyPart, People
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.core.images import resized, size_within
from hinter.core.instance import Layer
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.scene.scene import Scene
from hinter.scene.settings import ModelSettings, Settings

ROOM = (640, 640)
STAND_IN_DISTANCE_M = 0.9
STAND_IN_PARTS = {
    "head": BodyPart(np.array([0, 1, 0]), 1.0),
    "left_hand": BodyPart(np.array([0.22, 1, -0.11]), 1.0),
    "right_hand": BodyPart(np.array([-0.22, 1, -0.11]), 1.0),
}
STAND_IN_MARKER = Anchor(space.pose(space.rotation(0, 25), (0, 0.55, -0.1)))
STAND_IN_PITCH_DEG = -10
STAND_IN_FARTHEST_M = 8.0


def preview(state: FrameState, scene: Scene) -> FrameState:
    image = resized(state.frame.image, size_within(state.frame.size, ROOM))
    frame = replace(state.frame, image=image, time_s=0.0)
    found = state.analysis.layers.latest_results
    table = state.analysis.layers.table
    layers = {name: Layer(found[name]) for name in found if table.spec(name).is_mask}
    settings = Settings().changed({"occlusion.timing": "live", "source.mirror": state.mirrored})
    no_models = Models(ModelSettings(names=()))
    with closing(Pipeline(no_models, settings, real_time=False)) as pipeline:
        pipeline.declare_layers({name: table.spec(name) for name in layers})
        pipeline.stage("", scene)
        inferred = pipeline.infer(frame)
        results = [LateResult(pipeline.tracked, frame.captured_s, layers)]
        return pipeline.advance([inferred._replace(results=results)], frame.captured_s)[0]


def imagined(state: FrameState) -> FrameState:
    """Shows a scene that the picture does not suit, unhidden and on made-up anchors."""
    seen = state.analysis.people
    people = People(
        parts=STAND_IN_PARTS | dict(seen.parts), distance_m=seen.distance_m or STAND_IN_DISTANCE_M
    )
    marker = state.analysis.marker or STAND_IN_MARKER
    return replace(
        state,
        analysis=replace(
            state.analysis, people=people, marker=marker, pose_estimate=_stand_in_estimate(state)
        ),
        settings=state.settings.changed({"occlusion.enabled": False}),
        awaits_masks=False,
    )


def _stand_in_estimate(state: FrameState) -> PoseEstimate:
    """Returns level ground, seen from a standing person's eye."""
    level = space.rotation(0, STAND_IN_PITCH_DEG).T
    anchor_poses = {}
    for obj in state.scene.standing:
        ray = state.frame.projection.rays_at(np.array([obj.foot.place]))[0]
        height_m = state.settings.camera.eye_height_m
        distance_m = height_m / max(-ray @ level[:, 2], height_m / STAND_IN_FARTHEST_M)
        anchor_poses[obj.foot] = AnchorPose(space.pose(level, ray * distance_m), 0)
    no_points = Sparse(np.empty((0, 2)), np.empty(0), np.empty(0))
    return PoseEstimate(np.eye(4), level[:, 2], no_points, 0, anchor_poses)
