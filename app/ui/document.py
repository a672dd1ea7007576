"""The scene as a document: saving, recent files, unsaved work, and recovery after a crash."""

import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from app import resources
from app.errors import HinterError
from app.files import Record, make_folder, read_toml, unused, write_toml
from app.scene.scene import Scene
from app.scene.scene_file import load_scene, opening_changes, save_scene, with_settings
from app.scene.settings import AUTO
from app.sources.opening import path_of
from app.ui.actions import action
from app.ui.link import Link
from app.ui.overlay import Overlay

Answer = QMessageBox.StandardButton
RECENT_FORMAT, MAX_RECENT = 1, 10
SETTLE_MS = 1500


class _Recent(Record):
    files: tuple[str, ...] = ()


class Document(QObject):
    def __init__(self, window: QWidget, link: Link, overlay: Overlay) -> None:
        super().__init__(window)
        self._window, self._link, self._overlay = window, link, overlay
        keys = QKeySequence.StandardKey
        self.new = action(
            self, "&New scene", lambda: link.change({"scene.name": "empty"}), keys.New
        )
        self.save = action(self, "&Save scene", self._save, keys.Save)
        self.save_as = action(self, "Save scene &as…", self._save_as, "Ctrl+Shift+S")
        self.recover = action(self, "Recover &unsaved work", self._recover)
        self.recent: list[str] = []
        self._open: set[str] = set()
        with suppress(HinterError):  # a list of shortcuts is not worth an alarm
            self.recent = [
                *read_toml(resources.recent_file(), _Recent, RECENT_FORMAT, "list").files
            ]
        self._kept = unused(resources.recovery_folder() / f"{os.getpid()}.toml")
        self._lock = _lock_of(self._kept)
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._keep)
        link.settings_changed.connect(self._changed)
        link.may_leave = self.may_leave
        self.recover.setEnabled(bool(_orphans()))
        if self.recover.isEnabled():
            overlay.offer.say(
                "Hinter ended with unsaved work.", ("Recover it", self._recover), for_s=60
            )

    def may_leave(self) -> bool:
        if not self._link.unsaved:
            return True
        answers = Answer.Save | Answer.Discard | Answer.Cancel
        answer = QMessageBox.question(
            self._window, "Hinter", "Save the changes to this scene?", answers
        )
        return answer == Answer.Discard or (answer == Answer.Save and self._save())

    def close(self, discard: bool) -> None:
        """Unless the user chose to `discard` it, unsaved work is offered at the next start."""
        self._link.settings_changed.disconnect(self._changed)
        self._timer.stop()
        self._link.unsaved &= not discard
        self._keep()
        self._lock.unlock()

    def _whole(self) -> Scene:
        source = path_of(self._link.settings.source.name) if self._link.session.player else None
        return with_settings(self._link.scene, self._link.settings, source and source.absolute())

    def _save(self) -> bool:
        return self._write(path) if (path := self._link.scene_file) else self._save_as()

    def _save_as(self) -> bool:
        offered = str(self._link.scene_file or "scene.toml")
        name = QFileDialog.getSaveFileName(
            self._window, "Save the scene", offered, "Scenes (*.toml)"
        )[0]
        is_whole = name.lower().endswith(".toml")
        return bool(name) and self._write(Path(name) if is_whole else unused(Path(f"{name}.toml")))

    def _write(self, path: Path) -> bool:
        with self._link.reporting():
            save_scene(scene := self._whole(), path)
            self._link.history.forget_saves()
            self._overlay.news(f"Saved {path}.")
            return self._link.put({"scene.name": str(path.absolute())}, scene, unsaved=False)
        return False

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        source = path_of(self._link.settings.source.name) if self._link.session.player else None
        now = {str(path.absolute()) for path in (source, self._link.scene_file) if path}
        opened, self._open = now - self._open, now
        if opened:
            self.recent = list(dict.fromkeys([*sorted(opened), *self.recent]))[:MAX_RECENT]
            with suppress(HinterError):
                write_toml(resources.recent_file(), {"files": self.recent}, RECENT_FORMAT)

    def _keep(self) -> None:
        with self._link.reporting():
            if self._link.unsaved:
                make_folder(self._kept.parent)
                self._lock.tryLock(0)
                save_scene(self._whole(), self._kept)
            elif self._lock.isLocked():
                self._kept.unlink(missing_ok=True)

    def _recover(self) -> None:
        self._overlay.offer.hide()
        with self._link.reporting():
            if (orphans := _orphans()) and self.may_leave():
                scene = load_scene(orphans[-1])
                changes = opening_changes(scene, self._link.settings, keep_source=False)
                self._link.edit(scene, changes=changes | {"scene.name": AUTO})
                self._lock.tryLock(0)
                orphans[-1].replace(self._kept)
        self.recover.setEnabled(bool(_orphans()))


def _lock_of(kept: Path) -> QLockFile:
    lock = QLockFile(str(kept.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # so only the end of its process frees it
    return lock


def _orphans() -> list[Path]:
    """Kept scenes that no running Hinter owns, the newest last."""
    kept = (
        path
        for path in resources.recovery_folder().glob("[0-9]*.toml")
        if _lock_of(path).tryLock(0)
    )
    return sorted(kept, key=lambda path: path.stat().st_mtime)
