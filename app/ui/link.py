"""Between the session and Qt's thread: the user's changes one way, and news the other."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from app.errors import HinterError
from app.pipeline.session import Session
from app.render.shot import Shot
from app.scene.scene import Scene, Thing
from app.scene.scene_file import bundled_scenes
from app.scene.settings import AUTO, DECLARED, IN_A_SCENE, UNAIMED, Settings
from app.ui.history import History, State


class Link(QObject):
    shot_ready = Signal(object)
    settings_changed = Signal()  # or the scene, or the selection
    refused = Signal()
    failed = Signal(str, object)  # as Listener.on_failure
    _shot_waits = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._shot: Shot | None = None
        self._lock = threading.Lock()
        self._shot_waits.connect(self._pass_on, Qt.ConnectionType.QueuedConnection)
        self._warnings = _Warnings(self)
        self.session, self.history = Session(settings, self), History()
        self.selected: str | None = None
        self.unsaved = False
        self.may_leave: Callable[[], bool] = lambda: True  # the scene, with its unsaved work

    def start(self) -> None:
        """Call it once the signals are connected."""
        logging.getLogger("app").addHandler(self._warnings)
        self.session.start()

    def close(self) -> None:
        logging.getLogger("app").removeHandler(self._warnings)
        self.session.close()

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def scene(self) -> Scene:
        return self.session.shown_scene

    @property
    def state(self) -> State:
        return State(self.settings, self.session.scene, self.unsaved)

    @property
    def scene_file(self) -> Path | None:
        name = self.settings.scene.name
        return None if name == AUTO or name in bundled_scenes() else Path(name)

    def change(self, changes: Mapping[str, Any], gesture: object = None) -> None:
        """Changes settings, as the user. One step of undo takes back a whole `gesture`."""
        leaves = "scene.name" in changes
        if leaves and not self.may_leave():
            self.refused.emit()
            return
        kept_in_file = self.scene_file and changes.keys() & {*IN_A_SCENE, *UNAIMED}
        unsaved = not leaves and (self.unsaved or bool(kept_in_file))
        self._record(changes, None, unsaved, gesture or " ".join(changes))

    def edit(
        self, scene: Scene, gesture: object = None, changes: Mapping[str, Any] | None = None
    ) -> None:
        self._record(changes or {}, scene, True, gesture)

    def edit_object(self, name: str, thing: Thing | None, gesture: object = None) -> None:
        with self.reporting():
            self.edit(self.scene.replaced(name, thing), gesture)

    def select(self, name: str | None) -> None:
        if name != self.selected:
            self.selected = name
            self.settings_changed.emit()

    def step(self, back: bool) -> None:
        """Undoes, or redoes."""
        now = self.state
        if not (state := self.history.step(now, back)):
            return
        keys = [key for key in DECLARED if state.settings.get(key) != now.settings.get(key)]
        keys += UNAIMED if "source.name" in keys else ()
        keys += ["scene.name"] if now.scene and not state.scene else []
        self.put({key: state.settings.get(key) for key in keys}, state.scene, state.unsaved)

    def put(
        self, changes: Mapping[str, Any], scene: Scene | None = None, unsaved: bool | None = None
    ) -> bool:
        """The one way to the session. By itself it is no step of undo."""
        before = self.unsaved
        self.unsaved = before if unsaved is None else unsaved
        try:
            self.session.change(changes, scene)
        except HinterError as error:
            self.unsaved = before
            self.on_failure("running", error)
            return False
        return True

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except HinterError as error:
            self.on_failure("running", error)

    def _record(
        self, changes: Mapping[str, Any], scene: Scene | None, unsaved: bool, gesture: object
    ) -> None:
        before = self.state
        if self.put(changes, scene, unsaved):
            self.history.note(before, gesture)

    def on_shot(self, shot: Shot) -> None:
        """The newest wins, so a busy window never builds up a backlog."""
        with self._lock:
            waiting, self._shot = self._shot, shot
        if not waiting:
            self._shot_waits.emit()

    def on_settings(self) -> None:
        self.settings_changed.emit()

    def on_failure(self, part: str, error: HinterError) -> None:
        self.failed.emit(part, error)

    def _pass_on(self) -> None:
        with self._lock:
            shot, self._shot = self._shot, None
        self.shot_ready.emit(shot)


class _Warnings(logging.Handler):
    def __init__(self, link: Link) -> None:
        super().__init__(logging.WARNING)
        self._link = link

    def emit(self, record: logging.LogRecord) -> None:
        self._link.failed.emit("running", HinterError(record.getMessage()))
