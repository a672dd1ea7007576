"""Makes the manual's pictures from the demo. Run it under `xvfb-run -s "-screen 0 1600x900x24"`."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QTimer

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.compose.compose import compose
from hinter.core import process
from hinter.core.images import resized
from hinter.loaders.titles import lettered
from hinter.output.export import Export
from hinter.output.stills.image import write_image
from hinter.render.renderer import offscreen_renderer
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from hinter.sources.demo_walk import DemoWalk
from hinter.ui.application import Launch
from hinter.ui.start import start_qt

DOCS = Path(__file__).parents[1] / "docs"
LAG, SIZE = 20, (640, 270)


def compared() -> Iterator[tuple[np.ndarray, float]]:
    """A model that needs 20 frames, in the quickest part of the pan."""
    settings = Settings().changed({"scene.name": "wind-farm", "view.compare": True})
    labels = [
        lettered(text, 15, (255, 255, 255), 700) for text in ("The model's late mask", "Hinter")
    ]
    with offline_pipeline(settings, LAG) as pipeline, offscreen_renderer() as renderer:
        played = states(pipeline, itertools.islice(Demo().frames(), 190))
        for state in itertools.islice(played, 120, None, 3):
            picture = Image.fromarray(resized(renderer.image(compose(state))[60:600], SIZE))
            for label, left in zip(labels, (6, SIZE[0] - labels[1].width - 6), strict=True):
                picture.paste((20, 22, 26), (left, 6, left + label.width, 6 + label.height))
                picture.paste(label, (left, 6), label)
            yield np.asarray(picture), state.frame.time_s


def standing() -> np.ndarray:
    settings = Settings().changed({"scene.name": "garden", "source.name": "demo-walk"})
    with offline_pipeline(settings) as pipeline, offscreen_renderer() as renderer:
        analyse_clip(pipeline, Excerpt(DemoWalk(), settings), progress)
        state = next(states(pipeline, DemoWalk().frames(2.4)))
        return renderer.image(compose(state))


def take_window(folder: Path) -> None:
    """The wind-farm page's own example."""
    page = (DOCS / "wind-farms.md").read_text("utf-8")
    (folder / "layout.csv").write_text(re.findall(r"```csv\n(.*?)```", page, re.S)[0], "utf-8")
    write_image(folder / "garden.jpg", Demo().image(0))
    given = {"source.name": str(folder / "garden.jpg"), "camera.viewpoint": "54.4000, 9.5000"}
    given |= {
        "camera.heading_deg": "20",
        "camera.ground_m": "30",
        "camera.pitch_deg": "6.2",
        "window.adaptive": "false",
    }
    changes, scene = Additions(layouts=[folder / "layout.csv"]).staged(given)
    window = Launch(changes, scene=scene).window

    def take() -> None:
        Image.fromarray(window.view.window_pixels()[..., :3]).save(DOCS / "window.jpg", quality=85)
        window.close()

    window.resize(1400, 640)
    window.show()
    QTimer.singleShot(5000, take)
    application.exec()


process.set_up()
application = start_qt()
Export(DOCS / "compare.gif").write(compared(), 10)
Image.fromarray(standing()).save(DOCS / "standing.jpg", quality=85)
with tempfile.TemporaryDirectory() as os.environ["HINTER_CONFIG_DIR"]:
    take_window(Path(os.environ["HINTER_CONFIG_DIR"]))
