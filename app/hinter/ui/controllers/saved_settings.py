"""Keeps this machine's settings, as the user changes them in the window, for the next start."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer

from hinter.core.errors import HinterError
from hinter.inference import catalogue
from hinter.scene.scene_file import is_scene_file
from hinter.scene.settings import AUTO, DEFAULTS, IN_A_SCENE, Home, Settings
from hinter.scene.settings_file import save_settings
from hinter.sources.opening import is_camera, path_of
from hinter.ui.bridge import SessionBridge

SETTLE_MS = 500


class SavedSettings(QObject):
    """Options on the command line hold for one run, and are not kept. The source is."""

    def __init__(self, bridge: SessionBridge, saved: Settings, path: Path) -> None:
        super().__init__(bridge)
        self._editor = bridge.editor
        self._bridge = bridge
        self._saved = saved
        self._path = path
        self._seen = bridge.editor.settings
        self.demo_stands_in = False  # for a camera, which the next start is to try again
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self.save)
        bridge.settings_changed.connect(self._save_soon)

    def _save_soon(self) -> None:
        # A signal may still be queued at closing. Any thread's garbage collection may then delete
        # the bridge, and Qt crashes if that happens to a timer that runs.
        if not self._bridge.is_closed:
            self._timer.start()

    def save(self) -> None:
        self._timer.stop()
        now = self._editor.settings
        keys = [key for key in DEFAULTS[Home.MACHINE] if now.get(key) != self._seen.get(key)]
        if self._bridge.status.source:
            keys.append("source.name")
        changes = {key: _from_anywhere(key, now.get(key)) for key in keys}
        if self.demo_stands_in and now.source.name == "demo":
            changes.pop("source.name", None)
            if not is_camera(self._saved.source.name):
                changes["source.name"] = AUTO
        elif self._seen.source.name == "demo":  # the user has left it
            self.demo_stands_in = False
        wanted = self._saved.changed(IN_A_SCENE | changes)
        try:
            if wanted != self._saved:
                save_settings(wanted, self._path)
        except HinterError as error:
            self._editor.report(error)
        self._saved = wanted
        self._seen = now


def _from_anywhere(key: str, value: Any) -> Any:
    """Relative paths would mean something else in the next start's folder."""
    if key == "model.names":
        return [name if name in catalogue.named() else str(Path(name).absolute()) for name in value]
    is_path = (key == "source.name" and path_of(value)) or (
        key == "scene.name" and is_scene_file(value)
    )
    return str(Path(value).absolute()) if is_path and value != AUTO else value
