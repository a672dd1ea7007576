"""The panel left of the picture in Create: the shelf, and the examples."""

from collections.abc import Callable

from PySide6.QtWidgets import QTabWidget

from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.adding import Adding
from hinter.ui.controllers.opening import Opening
from hinter.ui.panels.examples import Examples
from hinter.ui.panels.shelf import Shelf
from hinter.ui.panels.side import Tab
from hinter.ui.workspaces import Workspace

WIDTH_PX = 168


class Library(QTabWidget):
    def __init__(
        self,
        bridge: SessionBridge,
        adding: Adding,
        opening: Opening,
        on_camera: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setAccessibleName("Library")
        self.setFixedWidth(WIDTH_PX)
        self.setUsesScrollButtons(False)
        self.shelf = Tab(lambda: Shelf(adding), [Workspace.CREATE])
        self.examples = Tab(lambda: Examples(bridge, opening, on_camera), [Workspace.CREATE])
        self.addTab(self.shelf, "Shelf")
        self.addTab(self.examples, "Examples")
        opening.opened.connect(lambda: self.setCurrentWidget(self.shelf))

    def refresh(self, is_recording: bool) -> None:
        if self.examples.isVisible():
            self.examples.page.moves = not is_recording
            self.examples.page.refresh()
