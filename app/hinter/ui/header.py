"""The window's top row: the menus, the workspaces, and the ways in and out."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QGridLayout

from hinter.ui.actions import Segments, button, icon_button, menu_button, row_of
from hinter.ui.icons import give_icon
from hinter.ui.theme import give_role

if TYPE_CHECKING:
    from hinter.ui.window import MainWindow


class Header(QFrame):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        menus = window.menus
        recording = window.recording
        pause_take = icon_button(recording.pause)
        pause_take.hide()
        recording.pause.visibleChanged.connect(
            lambda: pause_take.setVisible(recording.pause.isVisible())
        )
        self.export = button(window.exporting.export)
        give_role(self.export, "primary")
        give_icon(window.exporting.export, "export", "white")
        window.exporting.export.setIconVisibleInMenu(False)
        ways = row_of(
            None,
            button(window.opening.file, flat=True),
            menu_button("camera", window.opening.camera_menu(self), flat=True),
            icon_button(window.saving.snapshot),
            button(recording.record),
            pause_take,
            self.export,
            icon_button(menus.settings),
            spacing=4,
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 6, 8, 7)
        grid.addWidget(row_of(menus.bar, None), 0, 0)
        grid.addWidget(Segments(window.workspaces.switches.values()), 0, 1)
        grid.addWidget(ways, 0, 2)
        for column in (0, 2):
            grid.setColumnStretch(column, 1)
