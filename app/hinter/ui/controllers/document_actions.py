"""The File menu's questions about the scene: where to save it, and what to do with unsaved work."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from hinter.core.errors import blaming
from hinter.core.writing import unused
from hinter.editing.document import Document, orphans
from hinter.sources.opening import path_of
from hinter.ui.actions import action, take_what_is_typed
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.overlay import Overlay

Answer = QMessageBox.StandardButton
SETTLE_MS = 1500


class DocumentActions(QObject):
    def __init__(self, window: QWidget, bridge: SessionBridge, overlay: Overlay) -> None:
        super().__init__(window)
        self._window = window
        self._bridge = bridge
        self._overlay = overlay
        self._editor = editor = bridge.editor
        self._document = Document(editor)
        keys = QKeySequence.StandardKey
        self.new = action(
            self, "&New scene", lambda: editor.change({"scene.name": "empty"}), keys.New
        )
        self.save = action(self, "&Save scene", self._save, keys.Save)
        self.save_as = action(self, "Save scene &as…", self._save_as, "Ctrl+Shift+S")
        self.recover = action(self, "Recover &unsaved work", self._recover)
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._keep)
        bridge.settings_changed.connect(self._changed)
        editor.may_leave = self.may_leave
        self.discard = overlay.offer.add_button("Discard it", self._discard_orphan)
        self._offer_recovery()

    @property
    def recent(self) -> list[str]:
        return self._document.recent

    def may_leave(self) -> bool:
        take_what_is_typed()
        if not self._editor.unsaved:
            return True
        answers = Answer.Save | Answer.Discard | Answer.Cancel
        answer = QMessageBox.question(
            self._window, "Hinter", "Save the changes to this scene?", answers
        )
        return answer == Answer.Discard or (answer == Answer.Save and self._save())

    def close(self, discard: bool) -> None:
        """Unless the user chose to `discard` it, unsaved work is offered at the next start."""
        self._bridge.settings_changed.disconnect(self._changed)
        self._timer.stop()
        self._editor.unsaved &= not discard
        self._keep()
        self._document.close()

    def _source(self) -> Path | None:
        return path_of(self._editor.settings.source.name) if self._bridge.status.source else None

    def _save(self) -> bool:
        if not (path := self._editor.scene_file):
            return self._save_as()
        if self._editor.seen_on_disk.has_changed(path):
            box = QMessageBox(QMessageBox.Icon.Warning, "Hinter", "", Answer.Cancel, self._window)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText(f"{path.name} has changed on disk since you opened it.")
            both = box.addButton("&Keep both…", QMessageBox.ButtonRole.AcceptRole)
            replace = box.addButton("&Replace it", QMessageBox.ButtonRole.DestructiveRole)
            box.exec()
            if box.clickedButton() is not replace:
                return box.clickedButton() is both and self._save_as()
        return self._write(path)

    def _save_as(self) -> bool:
        offered = str(self._editor.scene_file or "scene.toml")
        name, _ = QFileDialog.getSaveFileName(
            self._window, "Save the scene", offered, "Scenes (*.toml)"
        )
        is_whole = name.lower().endswith(".toml")
        return bool(name) and self._write(Path(name) if is_whole else unused(Path(f"{name}.toml")))

    def _write(self, path: Path) -> bool:
        with self._editor.reporting():
            if self._document.save(path):
                self._overlay.news(f"Saved {path}.")
                return True
        return False

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        self._document.note_open_files(self._source())

    def _keep(self) -> None:
        with self._editor.reporting():
            self._document.keep_a_copy()

    def _offer_recovery(self) -> None:
        """The offer stays until the user answers it, or clicks it away."""
        self.recover.setEnabled(bool(found := orphans()))
        text = "Hinter ended with unsaved work." if found else ""
        self._overlay.offer.say(text, ("Recover it", self._recover))

    def _recover(self) -> None:
        with self._editor.reporting():
            if (found := orphans()) and self.may_leave():
                self._document.recover(found[-1])
                self._overlay.offer.hide()
        self.recover.setEnabled(bool(orphans()))

    def _discard_orphan(self) -> None:
        with self._editor.reporting(), blaming("Cannot discard the unsaved work"):
            for newest in orphans()[-1:]:
                newest.unlink()
        self._offer_recovery()
