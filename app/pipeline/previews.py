"""Other scenes on the frame and masks that a shot already has, for thumbnails."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from app import space
from app.frame import resized, size_within
from app.instance import Layer
from app.pipeline.models import Arrival, Models
from app.pipeline.pipeline import Pipeline
from app.render.shot import Anchor, Shot
from app.scene.scene import Scene
from app.scene.settings import ModelSettings, Settings

ROOM = (640, 640)
STAND_INS = {
    "head": Anchor(space.pose(np.eye(3), (0, 0.9, 0))),
    "left_hand": Anchor(space.pose(np.eye(3), (0.2, 0.9, -0.1))),
    "right_hand": Anchor(space.pose(np.eye(3), (-0.2, 0.9, -0.1))),
    "marker": Anchor(space.pose(space.rotation(0, 25), (0, 0.55, -0.1))),
}


def preview(shot: Shot, scene: Scene) -> Shot:
    image = resized(shot.frame.image, size_within(shot.frame.size, ROOM))
    frame = replace(shot.frame, image=image, time_s=0.0)
    settings = Settings().changed({"occlusion.timing": "live", "source.mirror": shot.mirrored})
    with closing(Pipeline(Models(ModelSettings(names=())), settings, real_time=False)) as pipeline:
        pipeline.stage("", scene)
        pipeline.step(frame, frame.captured_s)
        assert pipeline.shown
        layers = {name: Layer(sight) for name, sight in shot.sights.items() if name != "depth"}
        pipeline.arrive(Arrival(pipeline.shown, layers))
        return pipeline.again() or shot


def imagined(shot: Shot) -> Shot:
    """For a scene that the picture does not suit: nothing hides it, and its anchors are made up."""
    settings = shot.settings.changed({"occlusion.enabled": False})
    return replace(shot, settings=settings, anchors=STAND_INS | dict(shot.anchors))
