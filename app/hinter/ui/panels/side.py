"""The side panel, whose tabs are those of the workspace and the settings."""

from collections.abc import Callable, Collection
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from hinter.ui.workspaces import Workspace

P = TypeVar("P", bound=QWidget)


class Tab(QWidget, Generic[P]):
    """Its page is made when it is first needed, so that the first picture comes sooner."""

    def __init__(self, make: Callable[[], P], workspaces: Collection[Workspace]) -> None:
        super().__init__()
        self.workspaces = workspaces
        self.made: P | None = None
        self._make = make
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

    @property
    def page(self) -> P:
        if self.made is None:
            self.made = self._make()
            self._column.addWidget(self.made)
        return self.made

    def showEvent(self, event: QShowEvent) -> None:
        self.page.show()


class SidePanel(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tabs: list[Tab] = []
        self.setAccessibleName("Panel")
        self.setUsesScrollButtons(False)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 42))

    def add(self, title: str, make: Callable[[], P], *workspaces: Workspace) -> Tab[P]:
        tab = Tab(make, workspaces)
        self.tabs.append(tab)
        self.addTab(tab, title)
        return tab

    def show_workspace(self, workspace: Workspace) -> None:
        own = [tab for tab in self.tabs if workspace in tab.workspaces]
        self.setTabVisible(self.indexOf(own[0]), True)
        self.setCurrentWidget(own[0])
        for index, tab in enumerate(self.tabs):
            self.setTabVisible(index, tab in own)
