"""Other scenes on the frame and masks that a shot already has, for thumbnails."""

from contextlib import closing
from dataclasses import replace

from app.frame import resized, size_within
from app.instance import Layer
from app.pipeline.models import Arrival, Models
from app.pipeline.pipeline import Pipeline
from app.render.shot import Shot
from app.scene.scene import Scene
from app.scene.settings import ModelSettings, Settings

ROOM = (640, 640)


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
