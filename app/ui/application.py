"""Starts the window, from the saved settings and the command line."""

import logging
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QIcon, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from app import resources
from app.errors import HinterError
from app.inference.recognise import IncompleteError
from app.render.shot import Shot
from app.scene.scene import Movable, Scene
from app.scene.scene_file import load_scene
from app.scene.settings import AUTO, UNAIMED, ModelSettings, Settings
from app.scene.settings_file import load_settings
from app.ui import choices
from app.ui.link import Link
from app.ui.memory import Memory, from_anywhere
from app.ui.surface import check_opengl, surface_format
from app.ui.window import Window

MUST_OPEN = ("source.name", "model.names", "model.backend")
log = logging.getLogger(__name__)


class Launch(QObject):
    """What the command line names must open, or Hinter exits with the cause.

    What was only remembered gives way: to the first camera, then the demo, or the default model.
    """

    def __init__(
        self,
        changes: Mapping[str, Any],
        frames: int | None = None,
        scene: Scene | None = None,
        arriving: Sequence[Movable] = (),
    ) -> None:
        super().__init__()
        self.error: HinterError | None = None
        self._frames_left, self._captured_s = frames, 0.0
        saved, problems = _remembered(changes)
        settings = saved.changed(changes)
        source = settings.source.name
        if from_anywhere("source.name", source) != saved.source.name:
            settings = saved.changed({**UNAIMED, **changes})
        self._must_open = {key.partition(".")[0] for key in changes if key in MUST_OPEN}
        self._wants_demo = source == "demo"
        self._sources = [
            name
            for name in dict.fromkeys([source, *list(choices.cameras())[:1], "demo"])
            if name != AUTO
        ]

        self.link = Link(settings)
        self.window = Window(self.link)
        self.memory = Memory(self.link, saved, resources.settings_file())
        self.link.failed.connect(self._fall_back)
        self.link.shot_ready.connect(self._count)
        for problem in problems:
            log.warning("%s", problem)
            self.window.overlay.alarm(problem)
        self.link.start()
        unsaved = bool(scene and scene != load_scene(settings.scene.name))
        self.link.put({"source.name": self._next_source()}, scene, unsaved)
        self.window.adding.add(*arriving)
        if self.link.scene.farm:
            self.window.tabs.setCurrentWidget(self.window.farm)

    def _next_source(self) -> str:
        name = self._sources.pop(0)
        self.memory.demo_stands_in = name == "demo" and not self._wants_demo
        return name

    def _fall_back(self, part: str, error: HinterError) -> None:
        session = self.link.session
        never_worked = {"source": not session.player, "model": not session.pipeline.models.layers}
        if not never_worked.get(part):
            return
        someone_can_answer = isinstance(error, IncompleteError) and not self._frames_left
        if part in self._must_open and not someone_can_answer:
            self.error = error
            self.window.close()
        elif part == "source" and self._sources:
            self.link.put({"source.name": self._next_source()})
        elif part == "model" and self.link.settings.model != (default := ModelSettings()):
            self._must_open.add("model")
            self.link.put({f"model.{key}": value for key, value in default})

    def _count(self, shot: Shot) -> None:
        if (
            self._frames_left
            and shot.frame.captured_s != self._captured_s
            and not self.link.session.loading
        ):
            self._frames_left, self._captured_s = self._frames_left - 1, shot.frame.captured_s
            if not self._frames_left:
                self.window.view.pixels()
                self.window.close()


def _remembered(changes: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    saved, problem = load_settings(resources.settings_file())
    problems = [problem] if problem else []
    if "scene.name" not in changes and saved.scene.name != AUTO:
        try:
            saved = saved.changed(load_scene(saved.scene.name).settings)
        except HinterError as error:
            saved = saved.changed({"scene.name": AUTO})
            problems.append(str(error))
    return saved, problems


def run_window(
    changes: Mapping[str, Any], frames: int | None, scene: Scene | None, arriving: Sequence[Movable]
) -> None:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise HinterError("Cannot open the window: there is no display. hinter render needs none")
    QSurfaceFormat.setDefaultFormat(surface_format())
    application = QApplication(["hinter"])
    application.setApplicationName("Hinter")
    application.setDesktopFileName("hinter")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    check_opengl()
    launch = Launch(changes, frames, scene, arriving)
    for stop in (signal.SIGINT, signal.SIGTERM):  # so that a recording is finished
        # Python may run the handler in the middle of a drawing, so closing waits its turn.
        signal.signal(stop, lambda *_: QTimer.singleShot(0, launch.window.close))
    room = launch.window.screen().availableSize() * 0.92
    launch.window.resize(launch.window.sizeHint().expandedTo(room * 0.7).boundedTo(room))
    launch.window.show()
    application.exec()
    launch.memory.save()
    if launch.error:
        raise launch.error
