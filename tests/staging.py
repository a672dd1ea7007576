"""Shots of objects, through the real pipeline."""

import numpy as np

from app.core.frame import Frame, Intrinsics
from app.runtime.offline import offline_pipeline
from app.scene.scene import Scene
from app.scene.settings import Settings

GREY = np.full((360, 640, 3), 124, np.uint8)


def staged(*objects, image=GREY, time_s=0.0, model=None, fov_deg=65.0, **changes):
    """Keys of settings have _ for their dot."""
    changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
    settings = Settings().changed(
        {"model.names": [model] if model else [], "scene.name": "empty"} | changes
    )
    with offline_pipeline(settings) as pipeline:
        pipeline.stage("", Scene(objects=[{"id": str(i), **o} for i, o in enumerate(objects)]))
        (shot,) = pipeline.step(Frame(image, 0, time_s, intrinsics=Intrinsics(fov_deg)), 0)
        for error in pipeline.assets.failures.values():
            raise error
    return shot


def before_us(kind, **more):
    """200 pixels across, in the middle of the frame."""
    return {"kind": kind, "anchor": "screen", "position_m": (0, 2.5116, 0), **more}


def alone(renderer, *objects, **more):
    return renderer.image(staged(*objects, view_mode="objects", **more), with_alpha=True)
