"""The row above the picture, which holds one workspace's tools."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from hinter.ui.actions import Segments, menu_button
from hinter.ui.icons import ICON_SIZE
from hinter.ui.workspaces import Workspace

if TYPE_CHECKING:
    from hinter.ui.window import MainWindow

HEIGHT_PX = 36  # as high as the tabs beside it


class ToolStrip(QToolBar):
    def __init__(self, window: "MainWindow", workspace: Workspace) -> None:
        super().__init__(workspace.title, movable=False, iconSize=ICON_SIZE)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFixedHeight(HEIGHT_PX)
        menus = window.menus
        if workspace is Workspace.CREATE:
            self._add(menus.library, with_text=False)
        for one in (menus.undo, menus.redo):
            self._add(one, with_text=False)
        self.addSeparator()
        if workspace is Workspace.MODELS:
            self.addWidget(Segments(menus.views.actions()))
            for one in (menus.compare, menus.boxes, menus.timings):
                self._add(one)
        else:
            self._add(window.pointer.select, with_text=workspace is Workspace.FARM)
            for tool, switch in window.pointer.switches.items():
                if tool.icon and workspace in tool.workspaces:
                    self._add(switch)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        if workspace is not Workspace.MODELS:
            self._add(menus.plain_view)
        if workspace is Workspace.CREATE:
            self.addWidget(window.shape.button)
        zoom = menu_button("zoom_in", menus.zoom, flat=True, text="")
        zoom.setToolTip("Zoom the picture")
        zoom.setAccessibleName(zoom.toolTip())
        self.addWidget(zoom)
        self._add(menus.panel, with_text=False)

    def _add(self, one: QAction, with_text: bool = True) -> None:
        self.addAction(one)
        made = self.widgetForAction(one)
        assert isinstance(made, QToolButton)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if not with_text:
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
