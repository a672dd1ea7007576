"""Makes the moving thumbnails of the window's examples, from Hinter's own demos."""

import itertools
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from hinter.analysis.late_result import LateResult
from hinter.cli.console import progress
from hinter.compose.compose import compose
from hinter.compose.state import FrameState
from hinter.core import process, resources
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.instance import Layer
from hinter.core.layers import LAYERS, PERSON
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.render.renderer import offscreen_renderer
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import ModelSettings, Settings
from hinter.sources.opening import open_source
from hinter.ui.panels.examples import EXAMPLES, FRAME_MS, PICTURE, Example

SIZE = 2 * PICTURE.width(), 2 * PICTURE.height()  # for screens of double density
FRAMES = 50
# The part of each picture that is shown: its left, its top and its width, in widths of the picture.
CROPS = {
    "orbit": (0.0, 0.03, 1.0),
    "skyline": (0.0, 0.0, 1.0),
    "stroll": (0.3, 0.14, 0.7),
    "wind-farm": (0.2, 0.13, 0.6),
    "moonrise": (0.0, 0.0, 1.0),
}
ORBIT_S = 9.0
ROOM = (22, 26, 52), (70, 58, 112)  # at the top, and at the bottom
FIGURE = (150, 162, 190), (104, 116, 150)  # its head, and its shoulders


def drawn_person() -> tuple[np.ndarray, np.ndarray]:
    """Returns a figure before a plain wall, and its mask."""
    image = np.linspace(*ROOM, 360).astype(np.uint8)[:, None].repeat(640, axis=1)
    mask = np.zeros((360, 640), np.uint8)
    for target, (head, shoulders) in ((image, FIGURE), (mask, ((255,), (255,)))):
        cv2.rectangle(target, (296, 200), (344, 270), head, -1)
        cv2.ellipse(target, (320, 372), (150, 118), 0, 0, 360, shoulders, -1, cv2.LINE_AA)
        cv2.ellipse(target, (320, 160), (56, 68), 0, 0, 360, head, -1, cv2.LINE_AA)
    return image, mask.astype(np.float32) / 255


def before_a_drawn_person(example: Example) -> Iterator[FrameState]:
    """No network is asked, since it is a drawing whose mask is known."""
    image, mask = drawn_person()
    no_models = Models(ModelSettings(names=()))
    settings = Settings().changed({"scene.name": example.scene, "occlusion.timing": "live"})
    with closing(Pipeline(no_models, settings, real_time=False)) as pipeline:
        pipeline.declare_layers({PERSON: LAYERS[PERSON]})
        for index in range(-10, FRAMES):  # It takes a moment to fade in.
            time_s = ORBIT_S * (1 + index / FRAMES)
            frame = replace(Frame(image), index=index + 10, time_s=time_s, captured_s=time_s)
            inferred = pipeline.infer(frame)
            results = [LateResult(pipeline.tracked, time_s, {PERSON: Layer(mask)})]
            found = pipeline.advance([inferred._replace(results=results)], time_s)
            yield from found if index >= 0 else ()


def in_a_demo(example: Example) -> Iterator[FrameState]:
    settings = Settings().changed({"scene.name": example.scene, "source.name": example.source})
    with open_source(settings.source) as source, offline_pipeline(settings) as pipeline:
        assert source.count
        if pipeline.scene and pipeline.scene.standing:
            analyse_clip(pipeline, Excerpt(source, settings), progress)
        yield from states(
            pipeline, itertools.islice(source.frames(), 0, None, source.count // FRAMES)
        )


def write(example: Example) -> None:
    pictures = []
    with offscreen_renderer() as renderer:
        for state in (in_a_demo if example.source else before_a_drawn_person)(example):
            left, top, width = (
                round(share * state.frame.size[0]) for share in CROPS[example.scene]
            )
            whole = renderer.image(compose(state))
            part = whole[top : top + width // 2, left : left + width]
            pictures.append(Image.fromarray(resized(part, SIZE)))
    path = resources.EXAMPLES / f"{example.scene}.webp"
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=FRAME_MS, quality=55)


if __name__ == "__main__":
    process.set_up()
    resources.EXAMPLES.mkdir(exist_ok=True)
    for example in EXAMPLES:
        if example.scene in sys.argv[1:] or not sys.argv[1:]:
            write(example)
