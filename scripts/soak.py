"""Runs the real window while it switches sources, models and scenes, resizes, seeks and records.

    xvfb-run -s "-screen 0 1920x1080x24" python scripts/soak.py --minutes 30 [FILES]

FILES are more sources, models and objects to switch between. With the weights that you have
fetched, it also picks things and makes final edges. After each round the window is put in one
plain state and measured. It fails if anything grew, or if Hinter met an unexpected error.
"""

import argparse
import gc
import logging
import os
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import psutil
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from hinter.compose.state import FrameState
from hinter.core import log, process, resources
from hinter.core.images import resized
from hinter.core.prompts import Prompt
from hinter.editing.arrival import Arrival
from hinter.inference.catalogue import NotFetchedError
from hinter.inference.sam2 import weights
from hinter.measure import generated_inputs
from hinter.measure.numbered_stream import NumberedStream
from hinter.output.export import Export
from hinter.scene.objects.model import Balloon
from hinter.scene.scene_file import bundled_scenes
from hinter.scene.settings import Framing
from hinter.scene.shelf import SHELF
from hinter.sources.demo import Demo
from hinter.ui.application import Launch
from hinter.ui.start import start_qt
from hinter.ui.tools.pick import PickTool
from hinter.ui.workspaces import Workspace

# How much each may grow from the first half's greatest to the second half's median.
# Qt and Mesa start and end a few threads of their own.
ALLOWED = {"memory_mb": 60, "threads": 0, "all_threads": 4, "files": 2, "gl_objects": 12}
ALLOWED["children"] = 1  # The live map's is started when a camera first travels.
IN_DEGREES = {"farm.terrain_crs": "EPSG:4326"}
PLAIN = {
    "source.name": "demo",
    "scene.name": "wind-farm",
    "scene.background": "",
    "view.mode": "composite",
    "model.names": "fast",
    "model.slow_s": 0,
    "model.backend": "auto",
}
VIEWS = ("composite", "objects", "mask", "ghost", "classes", "depth")


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def made_files(folder: Path) -> list[str]:
    images = [Demo().image(index) for index in range(0, 90, 3)]
    for name, size in (
        ("wide.mp4", (640, 360)),
        ("tall.webm", (270, 480)),
        ("photo.jpg", (2000, 1200)),
    ):
        Export(folder / name).write(
            [(resized(im, size), i / 15) for i, im in enumerate(images)], 15
        )
    generated_inputs.write_ball(folder / "ball.glb", 2000)
    generated_inputs.write_national_list(folder / "farm.csv", 3000)
    stickers = [Image.new("RGBA", (64, 64), (255, 0, 0, alpha)) for alpha in (0, 128, 255)]
    stickers[0].save(folder / "sticker.png", save_all=True, append_images=stickers[1:])
    (folder / "broken.mp4").write_text("not a video")
    return [str(path) for path in sorted(folder.iterdir())]


def write_hill(path: Path) -> str:
    latitude, longitude = generated_inputs.VIEWPOINT
    heights_m = 80 * np.outer(*[np.hanning(60)] * 2)
    head = f"ncols 60\nnrows 60\nxllcorner {longitude - 0.06}\nyllcorner {latitude - 0.01}"
    np.savetxt(path, heights_m, "%.1f", header=f"{head}\ncellsize 0.002", comments="")
    return str(path)


def can_pick() -> bool:
    try:
        weights.check_fetched()
    except NotFetchedError:
        return False
    return True


class Soak:
    def __init__(self, folder: Path, files: list[str], stream_url: str) -> None:
        self._stream_url = stream_url
        self._folder, self._files, self._rng = folder, files, random.Random()
        self.launch = Launch(
            {
                "source.name": "demo",
                "output.folder": str(folder / "made"),
                "output.countdown_s": 0,
                "output.sound": "source",
            }
        )
        self.window, self.bridge = window, bridge = self.launch.window, self.launch.bridge
        bridge.editor.may_leave = lambda: True
        rng, terrain = self._rng, write_hill(folder / "hill.asc")
        fills = ["", "", "blur", "#2040c0", str(folder / "wide.mp4"), str(folder / "photo.jpg")]
        playback = window.playback
        moves = [playback.earlier, playback.later, playback.backward, playback.forward]
        moves += [playback.mark_in, playback.mark_out, window.timeline.closer]
        self._acts: list[Callable[[], object]] = [
            *[lambda: window.adding.take([rng.choice(files)])] * 3,
            lambda: bridge.editor.change({"source.name": rng.choice(["demo", "demo-walk"])}),
            lambda: bridge.editor.change({"scene.name": rng.choice(bundled_scenes())}),
            lambda: bridge.editor.change(
                {"model.names": "fast", "model.backend": rng.choice(["auto", "opencv"])}
            ),
            lambda: bridge.editor.change(
                {"view.mode": rng.choice(VIEWS), "view.compare": rng.random() < 0.3}
            ),
            lambda: bridge.editor.change(
                {
                    "model.slow_s": rng.choice([0, 0, 0.7]),
                    "occlusion.timing": rng.choice(["auto", "live", "synced"]),
                }
            ),
            lambda: bridge.editor.change(generated_inputs.AT_THE_VIEWPOINT),
            lambda: window.resize(rng.randint(700, 1500), rng.randint(450, 900)),
            lambda: bridge.session.seek(rng.uniform(0, 2)),
            lambda: window.adding.add(rng.choice(SHELF).obj),
            lambda: window.workspaces.show(rng.choice(list(Workspace))),
            lambda: window.side.setCurrentIndex(rng.randrange(window.side.count())),
            lambda: window.shape.choose(rng.choice(get_args(Framing))),
            lambda: bridge.editor.change({"window.theme": rng.choice(["dark", "light"])}),
            lambda: rng.choice(moves).trigger(),
            window.greet,
            lambda: bridge.editor.step(back=rng.random() < 0.7),
            lambda: bridge.editor.change({"scene.background": rng.choice(fills)}),
            lambda: window.adding.arrive(Arrival(Balloon(id="b", kind="balloon"), (200, 300))),
            lambda: bridge.editor.change({"farm.terrain": rng.choice(["", terrain]), **IN_DEGREES}),
            lambda: bridge.session.press_cue(1),
            lambda: bridge.editor.change({"source.name": stream_url}),
            lambda: rng.choice([bridge.session.passes.stop, bridge.session.passes.resume])(),
            *[self._pick] * 2 * can_pick(),
            window.transport.pause.trigger,
            window.recording.record.trigger,
            window.saving.snapshot.trigger,
        ]
        window.show()

    def _pick(self) -> None:
        """Draws a box, which a pass follows in a file, and a student in a stream."""
        if state := self.window.view.state:
            left, top = (self._rng.uniform(0, 0.6) for _ in range(2))
            box = Prompt(
                point=(left, top), corner=(left + 0.4, top + 0.4), time_s=state.frame.time_s
            )
            self.window.picking.begin()
            self.window.pointer.tool(PickTool).on_prompt(box, state)

    def warm_up(self) -> None:
        """Whatever loads once, such as a library, does so before anything is measured."""
        self._rng.seed(0)
        takes: list[Callable[[], object]] = [
            partial(self.window.adding.take, [file]) for file in self._files
        ]
        for tab in self.window.side.tabs:
            tab.page.ensurePolished()
        walk = {"source.name": str(self._folder / "wide.mp4"), "scene.name": "garden"}
        for act in (*takes, *self._acts):
            act()
            wait(0.3)
        self.window.adding.take([str(self._folder / name) for name in ("farm.csv", "hill.asc")])
        self.bridge.editor.change(generated_inputs.AT_THE_VIEWPOINT | IN_DEGREES)
        self._settle(lambda state: state.survey and state.survey.horizon)
        self.bridge.editor.change(walk | {"model.backend": "opencv", "model.slow_s": 0})
        self._settle(lambda state: state.analysis.pose_estimate)
        if can_pick():
            self.bridge.editor.change({"source.name": self._stream_url})
            self._settle(lambda state: (source := self.bridge.status.source) and source.live)
            self._pick()
            self._await_picking()
            picked = {pick.name for pick in self.bridge.editor.shot.picks}
            self._settle(lambda state: picked <= state.analysis.layers.masks.keys())

    def _await_picking(self) -> None:
        while self.window.picking.busy:
            wait(0.1)

    def _settle(self, is_done: Callable[[FrameState], object]) -> None:
        end_s = time.monotonic() + 60
        while not ((state := self.window.view.state) and is_done(state)):
            if time.monotonic() > end_s:
                raise TimeoutError("The window did not settle")
            self.bridge.session.pause(False)
            wait(0.1)

    def _make_plain(self) -> None:
        self._await_picking()
        self.window.pointer.use()
        self.window.playback.halt()
        self.window.workspaces.show(Workspace.CREATE)
        self.window.library.setCurrentIndex(0)
        self.bridge.editor.change(PLAIN)
        wait(0.5)
        while self.bridge.status.loading or self.bridge.status.opening:
            wait(0.1)

    def round(self, acts: int, seed: int) -> dict[str, float]:
        self._rng.seed(seed)
        self.bridge.session.passes.resume()
        for _ in range(acts):
            self._rng.choice(self._acts)()
            wait(self._rng.uniform(0.02, 0.5))
        self.window.recording.close()
        self.window.saving.close()
        for made in self._folder.glob("made/*"):
            made.unlink()
        self._make_plain()
        # An object that still waited for its ground calls up the depth network, and its thread.
        if (state := self.window.view.state) and "depth" in state.analysis.layers.latest_results:
            self._make_plain()
        self.bridge.session.passes.stop()  # Their processes and pipes would be counted.
        self._settle(lambda state: not any(one.running for one in self.bridge.status.passes))
        timeline = self.window.timeline
        self._settle(
            lambda state: self.window.view.is_whole and not (timeline.film and timeline.film.busy)
        )
        gc.collect()
        wait(0.7)
        own = psutil.Process()
        return {
            "memory_mb": round(own.memory_info().rss / 1e6),
            "threads": threading.active_count(),
            "all_threads": own.num_threads(),
            "files": len(own.open_files()) if sys.platform == "win32" else own.num_fds(),
            "children": len(own.children()),
            "gl_objects": self.window.view.renderer().context.count_data(),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--acts", type=int, default=60, help="in a round")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    process.set_up()
    application = start_qt()
    application.setQuitOnLastWindowClosed(False)
    camera = NumberedStream([resized(Demo().image(index), (640, 360)) for index in range(0, 30, 2)])
    with tempfile.TemporaryDirectory() as name, closing(camera):
        files = made_files(Path(name)) + asked.files
        fetched = resources.added_models() / "weights"
        os.environ["HINTER_CONFIG_DIR"] = str(Path(name, "config"))
        if fetched.is_dir():
            shutil.copytree(fetched, resources.added_models() / "weights")
        rounds: list = []
        with log.kept(logging.NullHandler()):
            soak, end_s = Soak(Path(name), files, camera.url), time.monotonic() + 60 * asked.minutes
            with closing(soak.window):
                soak.warm_up()
                while time.monotonic() < end_s or len(rounds) < 4:
                    rounds.append(soak.round(asked.acts, asked.seed + len(rounds)))
                    print(rounds[-1], flush=True)
        told = resources.log_file().read_text("utf-8") if resources.log_file().exists() else ""
    half = len(rounds) // 2
    grown = [
        key
        for key, allowed in ALLOWED.items()
        if np.median([r[key] for r in rounds[half:]]) > max(r[key] for r in rounds[:half]) + allowed
    ]
    verdict = f"Grew: {', '.join(grown)}" if grown else "All stayed flat."
    print(told if "Traceback" in told else verdict)
    return int(bool(grown) or "Traceback" in told)


if __name__ == "__main__":
    sys.exit(main())
