"""The toolbar: open, camera, scene, compare, snapshot and record."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from app.ui import choices
from app.ui.icons import icon
from app.ui.link import Link
from app.ui.saving import Saving


class Toolbar(QToolBar):
    def __init__(
        self, link: Link, saving: Saving, panel_switch: QAction, timings_switch: QAction
    ) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(20, 20))
        self._link, self._marker = link, saving.marker
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self.open_file = QAction(
            choices.FILE, self, shortcut=QKeySequence(QKeySequence.StandardKey.Open)
        )
        self.open_file.triggered.connect(lambda: self._ask("source.name", choices.FILE))
        self._add_menu("open", self._fill_open)
        self._add_menu("camera", self._fill_cameras)
        self._add_menu("scene", self._fill_scenes)
        self.compare = QAction(
            icon("compare"), "Compare", self, shortcut=QKeySequence("Ctrl+D"), checkable=True
        )
        self.compare.triggered.connect(lambda on: link.change({"view.compare": on}))
        panel_switch.setIcon(icon("settings"))
        panel_switch.setShortcut("Ctrl+,")
        timings_switch.setIcon(icon("timings"))
        timings_switch.setShortcut("Ctrl+T")
        for group in (
            [self.compare],
            [saving.snapshot, saving.record],
            [panel_switch, timings_switch],
        ):
            self.addSeparator()
            self.addActions(group)
            for action in group:
                action.setToolTip(f"{action.text()} ({action.shortcut().toString()})")

    def refresh(self) -> None:
        self.compare.setChecked(self._link.settings.view.compare)

    def _add_menu(self, name: str, fill: Callable[[QMenu], None]) -> None:
        """Filled each time that it opens, since cameras come and go."""
        menu = QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(partial(fill, menu))
        button = QToolButton()
        button.setIcon(icon(name))
        button.setText(f"{name.capitalize()} ")
        button.setToolButtonStyle(self.toolButtonStyle())
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(menu)
        self.addWidget(button)

    def _fill_open(self, menu: QMenu) -> None:
        menu.addAction(self.open_file)
        for way in (choices.FOLDER, choices.STREAM):
            menu.addAction(way, partial(self._ask, "source.name", way))
        self._add_choices(menu, "source.name", {"demo": "Demo landscape"})

    def _fill_cameras(self, menu: QMenu) -> None:
        self._add_choices(menu, "source.name", choices.cameras())
        if menu.isEmpty():
            menu.addAction("No camera found").setEnabled(False)

    def _fill_scenes(self, menu: QMenu) -> None:
        self._add_choices(menu, "scene.name", choices.offered("scene.name"))
        menu.addAction(choices.FILE, partial(self._ask, "scene.name", choices.FILE))
        menu.addSeparator()
        menu.addAction(self._marker)

    def _add_choices(self, menu: QMenu, key: str, titles: dict[str, str]) -> None:
        for value, title in titles.items():
            action = menu.addAction(
                title.replace("&", "&&"), partial(self._link.change, {key: value})
            )
            action.setCheckable(True)
            action.setChecked(value == self._link.settings.get(key))

    def _ask(self, key: str, way: str) -> None:
        if answer := choices.ask(self, key, way, self._link.settings.get(key)):
            self._link.change({key: answer})
