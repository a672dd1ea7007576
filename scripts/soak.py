"""Runs the real window while it switches sources, models and scenes, resizes, seeks and records.

    xvfb-run -s "-screen 0 1920x1080x24" python scripts/soak.py --minutes 30 [FILES]

FILES are more sources, models and objects to switch between. After each round the window is put
in one plain state and measured. It fails if anything grew, or if Hinter met an unexpected error.
"""

import argparse
import gc
import logging
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer

from app.core import log, process, resources
from app.core.images import resized
from app.measure import generated_inputs
from app.output.export import Export
from app.scene.scene_file import bundled_scenes
from app.sources.demo import Demo
from app.ui.application import Launch
from app.ui.start import start_qt

# How much each may grow from the first half's greatest to the second half's median.
# Qt and Mesa start and end a few threads of their own.
ALLOWED = {"memory_mb": 60, "threads": 0, "all_threads": 4, "files": 2, "gl_objects": 12}
VIEWS = ("composite", "objects", "mask", "ghost", "classes")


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
    (folder / "broken.mp4").write_text("not a video")
    return [str(path) for path in sorted(folder.iterdir())]


class Soak:
    def __init__(self, folder: Path, files: list[str]) -> None:
        self._folder, self._rng = folder, random.Random()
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
        rng = self._rng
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
            lambda: rng.choice(window.adding.menu.actions()[1:4]).trigger(),
            lambda: bridge.editor.step(back=rng.random() < 0.7),
            window.transport.pause.trigger,
            window.recording.record.trigger,
            window.saving.snapshot.trigger,
        ]
        window.show()

    def round(self, acts: int, seed: int) -> dict[str, float]:
        self._rng.seed(seed)
        for _ in range(acts):
            self._rng.choice(self._acts)()
            wait(self._rng.uniform(0.02, 0.5))
        self.window.recording.close()
        self.window.saving.close()
        for made in self._folder.glob("made/*"):
            made.unlink()
        plain = {"source.name": "demo", "scene.name": "wind-farm", "model.names": "fast"}
        self.bridge.editor.change(
            plain | {"view.mode": "composite", "model.slow_s": 0, "model.backend": "auto"}
        )
        wait(0.5)
        while self.bridge.status.loading or self.bridge.status.opening:
            wait(0.1)
        gc.collect()
        wait(0.7)
        own = psutil.Process()
        return {
            "memory_mb": round(own.memory_info().rss / 1e6),
            "threads": threading.active_count(),
            "all_threads": own.num_threads(),
            "files": len(own.open_files()) if sys.platform == "win32" else own.num_fds(),
            "gl_objects": self.window.view.renderer().context.count_data(),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--acts", type=int, default=60, help="in a round")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--replay", action="store_true", help="repeat one round, so that a short run is soon warm"
    )
    asked = parser.parse_args()
    process.set_up()
    application = start_qt()
    application.setQuitOnLastWindowClosed(False)
    with tempfile.TemporaryDirectory() as name:
        os.environ["HINTER_CONFIG_DIR"] = str(Path(name, "config"))
        files, rounds = made_files(Path(name)) + asked.files, []
        with log.kept(logging.NullHandler()):
            soak, end_s = Soak(Path(name), files), time.monotonic() + 60 * asked.minutes
            while time.monotonic() < end_s or len(rounds) < 4:
                seed = asked.seed + (0 if asked.replay else len(rounds))
                rounds.append(soak.round(asked.acts, seed))
                print(rounds[-1], flush=True)
            soak.window.close()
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
