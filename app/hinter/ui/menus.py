"""The menu bar, and the actions that belong to the window itself."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from hinter import __version__
from hinter.core import resources
from hinter.scene.settings import DECLARED
from hinter.ui import choices
from hinter.ui.actions import action, fill_menu, switch
from hinter.ui.dialogs.keys import KeysDialog

if TYPE_CHECKING:
    from hinter.ui.window import MainWindow

Keys = QKeySequence.StandardKey
Items = Sequence[QAction | QMenu | None]  # None is a separator
ABOUT = (
    f"Hinter {__version__} puts virtual things behind real ones. No picture leaves this machine."
)
PLAIN_VIEW = {"view.mode": "composite", "view.compare": False, "view.overlay": False}


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._editor = window.bridge.editor
        self._checks: dict[QAction, tuple[str, Any]] = {}
        self.keys: KeysDialog | None = None
        undo, redo = (partial(self._editor.step, back=back) for back in (True, False))
        self.undo = action(window, "&Undo", undo, Keys.Undo, "undo")
        self.redo = action(window, "&Redo", redo, "Ctrl+Shift+Z | Ctrl+Y", "redo")
        self.rename = action(window, "Re&name, or edit the text", window.rename, "F2")
        self.compare = self._setting("view.compare", "Ctrl+D", "compare")
        self.boxes = self._setting("view.overlay", icon="boxes")
        self.views = self._choice("view.mode")
        plain = partial(self._editor.change, PLAIN_VIEW)
        self.plain_view = action(window, "", plain, icon="close", tip="Back to the plain picture")
        self.library = switch(
            window, "S&helf and examples", window.show_library, "Ctrl+B", "library"
        )
        self.panel = switch(window, "Side pa&nel", window.show_panel, "Ctrl+,", "panel")
        self.timings = switch(window, "&Timings", window.show_timings, "Ctrl+T", "timings")
        self.settings = action(window, "&Settings", window.find_setting, Keys.Find, "settings")
        self.present = switch(window, "&Presentation", window.present, "F5", tip="The bare picture")
        self.quit = action(window, "&Quit", window.ask_to_close, "Ctrl+Q")
        self.background = self._backgrounds()
        zooming = window.zooming
        zooms = zooming.closer, zooming.farther, zooming.actual, zooming.fit
        self.zoom = fill_menu(QMenu("&Zoom", window), zooms)
        self.bar = QMenuBar(window)
        self._fill_bar()
        window.addAction(action(window, "Leave", window.escape, "Esc"))
        for number in range(1, 10):
            press = partial(window.bridge.session.press_cue, number)
            window.addAction(action(window, f"Shortcut {number}", press, str(number)))

    def refresh(self) -> None:
        settings = self._editor.settings
        for item, (key, value) in self._checks.items():
            item.setChecked(settings.get(key) == value)
        self.undo.setEnabled(bool(self._editor.history.past))
        self.redo.setEnabled(bool(self._editor.history.future))
        self.rename.setEnabled(bool(self._editor.scene.find(self._editor.selected)))
        view = settings.view
        self.plain_view.setVisible(any(settings.get(k) != v for k, v in PLAIN_VIEW.items()))
        unusual = "Compare" if view.compare else "Boxes"
        self.plain_view.setText(unusual if view.mode == "composite" else choices.worded(view.mode))

    def _fill_bar(self) -> None:
        w = self._window
        opening, document, objects, recording = w.opening, w.document, w.objects, w.recording
        playback, timeline = w.playback, w.timeline
        folder = QUrl.fromLocalFile(resources.log_file().parent)
        tools = fill_menu(QMenu("&Tool", w), [w.pointer.select, *w.pointer.switches.values()])
        menus: dict[str, Items] = {
            "&File": [
                opening.file, opening.recent_menu(w), opening.camera_menu(w), *opening.others,
                action(w, "&Examples", w.greet), None,
                document.new, opening.scenes, document.save, document.save_as, document.recover,
                None, self.quit,
            ],
            "&Edit": [
                self.undo, self.redo, None,
                self.rename, objects.duplicate, objects.hide_it, objects.delete, w.adding.relink,
                None, tools, None, self.settings,
            ],
            "&Add": [*w.adding.menu.actions(), None, self.background],
            "&Play": [
                playback.pause, playback.earlier, playback.later, None,
                playback.backward, playback.stop, playback.forward, None,
                playback.to_start, playback.to_end, None,
                playback.mark_in, playback.mark_out, playback.clear_marks, None,
                timeline.closer, timeline.farther, timeline.whole,
            ],
            "&Network": [
                w.model_help.choose_classes, w.model_help.learn_room, None,
                w.model_help.compare, w.model_help.set_up, w.model_help.forget,
            ],
            "&View": [
                *w.workspaces.switches.values(), None,
                self.views, self.compare, self.boxes, self.zoom, None,
                self.library, self.panel, self.timings,
                action(w, "Ne&xt part of the window", partial(w.focus_part, 1), "F6"),
                action(w, "Part &before", partial(w.focus_part, -1), "Shift+F6"), None,
                self._choice("window.theme"),
                action(w, "&Full screen", w.switch_full_screen, "F11"), self.present,
            ],
            "&Output": [
                w.saving.snapshot, recording.record, recording.pause, w.exporting.export, None,
                w.shape.menu, *map(self._choice, ("output.sound", "output.content")), None,
                recording.virtual_camera, w.saving.marker,
            ],
            "&Help": [
                action(w, "&Keyboard shortcuts", self._show_keys, "F1"),
                action(w, "Show the &log's folder", partial(QDesktopServices.openUrl, folder)),
                action(w, "&About Hinter", partial(QMessageBox.about, w, "Hinter", ABOUT)),
            ],
        }  # fmt: skip
        for title, items in menus.items():
            menu = fill_menu(self.bar.addMenu(title), items)
            w.addActions(menu.actions())  # so that their keys work while the bar is hidden

    def _show_keys(self) -> None:
        self.keys = self.keys or KeysDialog(self._window, self.bar)
        self.keys.show()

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

    def _choice(self, key: str) -> QMenu:
        menu = QMenu(DECLARED[key].title or key, self._window)
        for value in get_args(DECLARED[key].annotation):
            made = action(menu, choices.worded(value), partial(self._editor.change, {key: value}))
            made.setCheckable(True)
            self._checks[made] = key, value
            menu.addAction(made)
        return menu
