"""Makes the manual's pictures from the demo. Run it under `xvfb-run -s "-screen 0 1600x900x24"`."""

import itertools
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.compose.compose import compose
from hinter.compose.state import FrameState
from hinter.core import process, resources
from hinter.core.images import resized
from hinter.loaders.titles import lettered
from hinter.output.export import Export
from hinter.output.stills.image import write_image
from hinter.render.renderer import offscreen_renderer
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import Settings
from hinter.scene.shelf import shelf_item
from hinter.sources.demo import Demo
from hinter.sources.demo_walk import DemoWalk
from hinter.ui.application import Launch
from hinter.ui.start import start_qt
from hinter.ui.window import MainWindow

DOCS = Path(__file__).parents[1] / "docs"
LAG, SIZE = 20, (640, 270)
WINDOW = (1280, 800)
PLAIN = {"window.adaptive": "false", "window.theme": "dark"}
SETTLING = 10  # tenths of a second in which nothing is left to wait for
ROBOT_AT_S = 2.0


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


def take(window: MainWindow, name: str, is_ready: Callable[[FrameState], object]) -> None:
    window.resize(*WINDOW)
    window.show()
    settled = 0
    while settled < SETTLING:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        state = window.view.state
        film = window.timeline.film
        is_busy = (film and film.busy) or any(one.running for one in window.bridge.status.passes)
        is_done = state and is_ready(state) and window.view.is_whole and not is_busy
        settled = settled + 1 if is_done else 0
    Image.fromarray(window.view.window_pixels()[..., :3]).save(DOCS / name, quality=85)
    window.close()


def window_picture() -> None:
    """The robot behind the bench, with a title beyond the skyline."""
    scene = load_scene("stroll").added(
        shelf_item("headline-title").obj.edited(  # type: ignore[union-attr]
            text="GARDEN",
            position_m=(-150, 1000, 275),
            size_m=150,
            start_s=1,
            end_s=8,
            entrance="rise",
        )
    )
    marks = {"output.in_s": 0.8, "output.out_s": 8.5}
    window = Launch({"source.name": "demo-walk", **marks, **PLAIN}, scene=scene).window
    window.bridge.editor.select("robot")
    sought = False

    def is_ready(state: FrameState) -> bool:
        nonlocal sought
        if not sought:
            sought = True
            window.playback.halt()
            window.playback.seek(ROBOT_AT_S)
        return state.frame.time_s >= ROBOT_AT_S and len(compose(state).items) == len(scene.objects)

    take(window, "window.jpg", is_ready)


def wind_farm_picture() -> None:
    """The wind-farm page's own example."""
    folder = resources.settings_file().parent
    page = (DOCS / "wind-farms.md").read_text("utf-8")
    (folder / "layout.csv").write_text(re.findall(r"```csv\n(.*?)```", page, re.S)[0], "utf-8")
    write_image(folder / "garden.jpg", Demo().image(0))
    given = {
        "source.name": str(folder / "garden.jpg"),
        "camera.viewpoint": "54.4000, 9.5000",
        "camera.heading_deg": "20",
        "camera.ground_m": "30",
        "camera.pitch_deg": "6.2",
    }
    changes, scene = Additions(layouts=[folder / "layout.csv"]).staged(given | PLAIN)
    window = Launch(changes, scene=scene).window
    take(window, "wind-farm.jpg", lambda state: state.survey and not state.awaits_masks)


PICTURES: dict[str, Callable[[], object]] = {
    "compare": lambda: Export(DOCS / "compare.gif").write(compared(), 10),
    "standing": lambda: Image.fromarray(standing()).save(DOCS / "standing.jpg", quality=85),
    "window": window_picture,
    "wind-farm": wind_farm_picture,
}

if __name__ == "__main__":
    process.set_up()
    application = start_qt()
    application.setQuitOnLastWindowClosed(False)
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as os.environ["HINTER_CONFIG_DIR"]:
            PICTURES[name]()
