"""The menu bar and the toolbar: where each action is found."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QToolBar

from hinter.core import resources
from hinter.scene.settings import DECLARED
from hinter.ui import choices
from hinter.ui.actions import action, described, menu_button, switch

if TYPE_CHECKING:
    from hinter.ui.window import MainWindow

Keys = QKeySequence.StandardKey
Items = Sequence[QAction | QMenu | None]  # None is a separator
ABOUT = "Hinter puts virtual things behind real ones. No picture leaves this machine."


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._editor = window, window.bridge.editor
        self._checks: dict[QAction, tuple[str, Any]] = {}
        undo, redo = (partial(self._editor.step, back=back) for back in (True, False))
        self.undo = action(window, "&Undo", undo, Keys.Undo, "undo")
        self.redo = action(window, "&Redo", redo, "Ctrl+Shift+Z | Ctrl+Y", "redo")
        self.compare = self._setting("view.compare", "Ctrl+D", "compare")
        self.present = switch(window, "&Presentation", window.present, "F5", tip="The bare picture")
        self.quit = action(window, "&Quit", window.ask_to_close, "Ctrl+Q")
        self.toolbar = QToolBar("Tools", movable=False, iconSize=QSize(20, 20))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)
        self._panel = described(window.dock.toggleViewAction(), "Ctrl+,", "settings")
        self.background = self._backgrounds()
        self._fill_bar()
        self._fill_toolbar()
        window.addAction(action(window, "Leave", window.escape, "Esc"))
        for number in range(1, 10):
            press = partial(window.bridge.session.press_cue, number)
            window.addAction(action(window, f"Shortcut {number}", press, str(number)))

    def refresh(self) -> None:
        for item, (key, value) in self._checks.items():
            item.setChecked(self._editor.settings.get(key) == value)
        self.undo.setEnabled(bool(self._editor.history.past))
        self.redo.setEnabled(bool(self._editor.history.future))

    def _fill_bar(self) -> None:
        w = self._window
        opening, document, objects, recording = w.opening, w.document, w.objects, w.recording
        folder = QUrl.fromLocalFile(resources.log_file().parent)
        menus: dict[str, Items] = {
            "&File": [
                opening.file, opening.recent_menu(w), opening.camera_menu(w), *opening.others,
                w.start_screen.action, None,
                document.new, opening.scenes, document.save, document.save_as, document.recover,
                None, self.quit,
            ],
            "&Edit": [
                self.undo, self.redo, None,
                objects.duplicate, objects.hide_it, objects.delete, w.adding.relink, None,
                self._tools(), action(w, "&Find a setting", w.find_setting, Keys.Find),
            ],
            "&Add": [*w.adding.menu.actions(), None, self.background],
            "&Model": [
                w.model_help.choose_classes, w.model_help.learn_room, None,
                w.model_help.compare, w.model_help.set_up, w.model_help.forget,
            ],
            "&View": [
                self._choice("view.mode"), self.compare, self._setting("view.overlay"),
                w.transport.pause, None,
                w.zooming.closer, w.zooming.farther, w.zooming.actual, w.zooming.fit, None,
                self._panel, described(w.timings.toggleViewAction(), "Ctrl+T", "timings"),
                self._choice("window.theme"), None,
                action(w, "&Full screen", w.switch_full_screen, "F11"), self.present,
            ],
            "&Output": [
                w.saving.snapshot, recording.record, recording.pause, w.exporting.export, None,
                *map(self._choice, ("output.sound", "output.content", "output.framing")), None,
                recording.virtual_camera, w.saving.marker,
            ],
            "&Help": [
                action(w, "Show the &log's folder", partial(QDesktopServices.openUrl, folder)),
                action(w, "&About Hinter", partial(QMessageBox.about, w, "Hinter", ABOUT)),
            ],
        }  # fmt: skip
        for title, items in menus.items():
            menu = w.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            _add(menu, items)
            w.addActions(menu.actions())  # so that their keys work while the bar is hidden

    def _fill_toolbar(self) -> None:
        w, bar = self._window, self.toolbar
        bar.addAction(w.opening.file)
        cameras = w.opening.camera_menu(bar)
        menus = {"camera": cameras, "add": w.adding.menu, "background": self.background}
        for name, menu in menus.items():
            bar.addWidget(menu_button(name, menu))
        outputs = w.saving.snapshot, w.recording.record, w.recording.pause, w.exporting.export
        _add(bar, [w.opening.scenes, None, self.undo, self.redo, None])
        _add(
            bar, [*(on for tool, on in w.pointer.switches.items() if tool.icon), self.compare, None]
        )
        _add(bar, [*outputs, None, self._panel])
        for small in (self.undo, self.redo, self._panel):
            bar.widgetForAction(small).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)  # type: ignore[attr-defined]

    def _setting(self, key: str, keys: str = "", icon: str = "") -> QAction:
        declared = DECLARED[key]
        made = switch(
            self._window,
            f"&{declared.title}",
            lambda on: self._editor.change({key: on}),
            keys,
            icon,
            declared.description or "",
        )
        self._checks[made] = key, True
        return made

    def _backgrounds(self) -> QMenu:
        key, menu = "scene.background", QMenu("&Background", self._window)

        def ask(way: str) -> None:
            if answer := choices.ask(self._window, key, way, self._editor.settings.get(key)):
                self._editor.change({key: answer})

        for value, title in choices.offered(key).items():
            menu.addAction(made := action(menu, title, partial(self._editor.change, {key: value})))
            made.setCheckable(True)
            self._checks[made] = key, value
        for way, title in ((choices.COLOUR, "A colour…"), (choices.FILE, "A picture or video…")):
            menu.addAction(action(menu, title, partial(ask, way)))
        return menu

    def _tools(self) -> QMenu:
        menu = QMenu("&Tool", self._window, toolTipsVisible=True)
        menu.addActions(list(self._window.pointer.switches.values()))
        return menu

    def _choice(self, key: str) -> QMenu:
        menu = QMenu(DECLARED[key].title or key, self._window)
        for value in get_args(DECLARED[key].annotation):
            made = action(menu, choices.worded(value), partial(self._editor.change, {key: value}))
            made.setCheckable(True)
            self._checks[made] = key, value
            menu.addAction(made)
        return menu


def _add(holder: QMenu | QToolBar, items: Items) -> None:
    for item in items:
        if item is None:
            holder.addSeparator()
        else:
            holder.addAction(item.menuAction() if isinstance(item, QMenu) else item)
