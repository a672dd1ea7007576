"""Starts the window, from the saved settings and the command line."""

import logging
import signal
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.editing.arrival import Arrival
from hinter.editing.startup import start_up
from hinter.inference.recognise import IncompleteError
from hinter.runtime.live.status import Update
from hinter.runtime.offline.typed_picks import NamedPrompt
from hinter.scene.scene import Scene
from hinter.scene.settings import AUTO, Home, ModelSettings, home_of
from hinter.sources.player import FrameNumber
from hinter.ui import choices
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.saved_settings import SavedSettings
from hinter.ui.start import start_qt
from hinter.ui.window import MainWindow
from hinter.ui.workspaces import Workspace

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
        new_objects: Sequence[Arrival] = (),
    ) -> None:
        super().__init__()
        self.error: HinterError | None = None
        self._frames_left = frames
        self._counted: FrameNumber | None = None
        startup = start_up(changes, scene)
        source = startup.settings.source.name
        self._shot_options = {k: v for k, v in changes.items() if home_of(k) is Home.SHOT}
        self._must_open = {key.partition(".")[0] for key in changes if key in MUST_OPEN}
        self._wants_demo = source == "demo"
        self._sources = [
            name
            for name in dict.fromkeys([source, *list(choices.cameras())[:1], "demo"])
            if name != AUTO
        ]

        self.bridge = SessionBridge(startup.settings)
        self.window = MainWindow(self.bridge)
        self.saved_settings = SavedSettings(
            self.bridge, startup.remembered, resources.settings_file()
        )
        self.bridge.failed.connect(self._fall_back)
        self.bridge.updated.connect(self._count)
        for problem in startup.problems:
            log.warning("%s", problem)
            self.window.overlay.alarm(problem)
        self.bridge.start()
        self.bridge.editor.options = changes
        self.bridge.editor.put(self._next_source(), startup.scene, startup.unsaved)
        self.window.adding.arrive(*new_objects)
        self.window.workspaces.begin()

    def _next_source(self) -> dict[str, Any]:
        """Returns the changes that open the next source that is worth trying."""
        name = self._sources.pop(0)
        self.saved_settings.demo_stands_in = name == "demo" and not self._wants_demo
        editor = self.bridge.editor
        editor.options = {**editor.options, "source.name": name}
        return self._shot_options | {"source.name": name}

    def _fall_back(self, part: str, error: HinterError) -> None:
        status = self.bridge.status
        never_worked = {"source": not status.source, "model": not status.pipeline.layers}
        if not never_worked.get(part):
            return
        someone_can_answer = isinstance(error, IncompleteError) and not self._frames_left
        if part in self._must_open and not someone_can_answer:
            self.error = error
            self.window.close()
        elif part == "source" and self._sources:
            self.bridge.editor.put(self._next_source())
        elif part == "model" and self.bridge.editor.settings.model != (default := ModelSettings()):
            self._must_open.add("model")
            self.bridge.editor.put({f"model.{key}": value for key, value in default})

    def _count(self, update: Update) -> None:
        if self._frames_left and update.number != self._counted and not self.bridge.status.loading:
            self._frames_left = self._frames_left - 1
            self._counted = update.number
            if not self._frames_left:
                self.window.view.paint_now()
                self.window.close()


def run_window(
    changes: Mapping[str, Any],
    frames: int | None,
    scene: Scene | None,
    new_objects: Sequence[Arrival],
    prompts: Sequence[NamedPrompt] = (),
) -> None:
    application = start_qt()
    launch = Launch(changes, frames, scene, new_objects)
    launch.window.picking.arrive(prompts)
    for stop in (signal.SIGINT, signal.SIGTERM):  # so that a recording is finished
        # Python may run the handler in the middle of a drawing, so closing waits its turn.
        signal.signal(stop, lambda *_: QTimer.singleShot(0, launch.window.close))
    room = launch.window.screen().availableSize() * 0.92
    launch.window.resize(launch.window.sizeHint().expandedTo(room * 0.7).boundedTo(room))
    is_bare = not (frames or new_objects or scene or "source.name" in changes)
    if is_bare and launch.window.workspaces.current is Workspace.CREATE:
        launch.window.greet()
    launch.window.show()
    application.exec()
    launch.saved_settings.save()
    if launch.error:
        raise launch.error
