"""The ways to open something, as actions and as menus that are filled each time they show."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from hinter.ui import choices
from hinter.ui.actions import action, literal
from hinter.ui.bridge import SessionBridge
from hinter.ui.dialogs.gallery import Gallery
from hinter.ui.view.view import View

WALK = {"source.name": "demo-walk", "scene.name": "garden"}


class Opening(QObject):
    opened = Signal()  # The user has chosen files of their own.

    def __init__(
        self,
        view: View,
        bridge: SessionBridge,
        take: Callable[[Sequence[str]], None],
        recent: Callable[[], list[str]],
    ) -> None:
        super().__init__(view)
        self._view = view
        self._bridge = bridge
        self._take = take
        self.recent = recent
        self._editor = editor = bridge.editor
        self.gallery: Gallery | None = None
        tip = "A video, a photo, a scene, a 3D object, a network or a layout"
        self.file = action(
            self, "&Open…", self._ask_files, QKeySequence.StandardKey.Open, "open", tip
        )
        self.others = [
            action(self, "Open a &folder of frames…", partial(self._ask, choices.FOLDER)),
            action(self, "Open a s&tream…", partial(self._ask, choices.STREAM)),
            action(self, "&Demo landscape", partial(editor.change, {"source.name": "demo"})),
            action(
                self, "Demo &walk", partial(editor.change, WALK), tip="Things stand in a garden"
            ),
        ]
        tip = "Ready-made scenes, shown on your picture"
        self.scenes = action(self, "S&cenes…", self._show_gallery, "Ctrl+G", "scene", tip)
        self.file.setIconText("Open")
        self.scenes.setIconText("All scenes…")

    def camera_menu(self, parent: QWidget) -> QMenu:
        return _filled_when_shown(QMenu("Ca&mera", parent), self._fill_cameras)

    def recent_menu(self, parent: QWidget) -> QMenu:
        return _filled_when_shown(QMenu("Open &recent", parent), self._fill_recent)

    def take(self, names: Sequence[str]) -> None:
        if names:
            self._take(names)
            self.opened.emit()

    def reopen(self, name: str) -> None:
        self.opened.emit()
        self._editor.change(
            {"scene.name" if name.lower().endswith(".toml") else "source.name": name}
        )

    def _fill_cameras(self, menu: QMenu) -> None:
        for value, title in choices.cameras().items():
            item = menu.addAction(
                literal(title), partial(self._editor.change, {"source.name": value})
            )
            item.setCheckable(True)
            item.setChecked(value == self._editor.settings.source.name)
        if menu.isEmpty():
            menu.addAction("No camera found").setEnabled(False)

    def _fill_recent(self, menu: QMenu) -> None:
        for name in self.recent():
            title = f"{Path(name).name}  ({Path(name).parent.name})"
            menu.addAction(literal(title), partial(self.reopen, name))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _ask_files(self) -> None:
        self.take(QFileDialog.getOpenFileNames(self._view, "Open")[0])

    def _ask(self, way: str) -> None:
        if answer := choices.ask(self._view, "source.name", way, self._editor.settings.source.name):
            self._editor.change({"source.name": answer})

    def _show_gallery(self) -> None:
        if self.gallery:
            self.gallery.deleteLater()
        self.gallery = Gallery(self._view, self._editor, self._bridge.status.pipeline.layers)
        self.gallery.open()


def _filled_when_shown(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(partial(fill, menu))
    return menu
