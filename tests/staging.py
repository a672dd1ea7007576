"""States of objects: through the real pipeline, or with a made-up analysis."""

from dataclasses import replace

import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.people.people import BodyPart, People
from hinter.compose.compose import compose
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Anchor, Camera
from hinter.core.frame import Frame, Intrinsics
from hinter.pipeline.assets import AssetCache
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags

BLUE = (110, 160, 230)
GREY = np.full((360, 640, 3), 124, np.uint8)


def staged(*objects, image=GREY, time_s=0.0, model=None, fov_deg=65.0, **changes):
    """Keys of settings have _ for their dot."""
    changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
    settings = Settings().changed(
        {"model.names": [model] if model else [], "scene.name": "empty"} | changes
    )
    with offline_pipeline(settings) as pipeline:
        pipeline.stage("", Scene(objects=[{"id": str(i), **o} for i, o in enumerate(objects)]))
        (state,) = pipeline.step(Frame(image, 0, time_s, intrinsics=Intrinsics(fov_deg)), 0)
        for error in state.assets.failures.values():
            raise error
    return state


def before_us(kind, **more):
    """200 pixels across, in the middle of the frame."""
    return {"kind": kind, "anchor": "screen", "position_m": (0, 2.5116, 0), **more}


def alone(renderer, *objects, **more):
    return renderer.image(compose(staged(*objects, view_mode="objects", **more)), with_alpha=True)


def state_of(
    *objects, size=(640, 360), image=None, masks=None, changes=None, mirrored=False, **layers
):
    """No model runs. The land is 200 m away, and a head and a marker are 1 m ahead."""
    frame = Frame(np.full((*size[::-1], 3), BLUE, np.uint8) if image is None else image)
    masks = {name: Mask(np.float32(values)) for name, values in (masks or {}).items()}
    analysis = FrameAnalysis(
        frame,
        Camera(frame.projection),
        layers=LayerSet(masks, **layers),
        people=People(parts={"head": BodyPart(np.array([0.0, 1, 0]), 1.0)}, distance_m=1.0),
        marker=Anchor(space.pose(np.eye(3), (0, 1, 0))),
    )
    settings = Settings().changed({"occlusion.skyline_distance_m": 200} | (changes or {}))
    scene = Scene(objects=[{"id": str(i), **obj} for i, obj in enumerate(objects)])
    return with_scene(FrameState(analysis, settings=settings, mirrored=mirrored), scene)


def with_scene(state, scene):
    assets = AssetCache().at(scene, state.settings, Tags(), state.frame.time_s)
    assert not assets.failures
    return replace(state, scene=scene, assets=assets)


def with_analysis(state, **changes):
    return replace(state, analysis=replace(state.analysis, **changes))


def with_masks(state, **masks):
    return with_analysis(state, layers=replace(state.analysis.layers, masks=masks))


def at_time(state, time_s):
    return with_analysis(state, frame=replace(state.frame, time_s=time_s))
