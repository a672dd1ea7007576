"""A column of the side panel that scrolls, and its sections that fold."""

from typing import cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFrame,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from hinter.ui.actions import literal
from hinter.ui.icons import ICON_SIZE, give_icon
from hinter.ui.theme import give_role

MARGIN_PX = 12


class Section(QFrame):
    """A title that folds its widgets away."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self.button = QPushButton(literal(title), self)
        self.button.setCheckable(True)
        self.button.setIconSize(ICON_SIZE)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.toggled.connect(self._open)
        give_role(self.button, "section")
        self._body = QWidget(self)
        self.column = QVBoxLayout(self._body)
        self.column.setContentsMargins(0, 0, 0, 6)
        for widget in widgets:
            self.column.addWidget(widget)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 3, 0, 0)
        whole.setSpacing(2)
        whole.addWidget(self.button)
        whole.addWidget(self._body)
        self._open(False)

    def _open(self, opened: bool) -> None:
        self._body.setVisible(opened)
        give_icon(self.button, "opened" if opened else "folded")


class PanelPage(QScrollArea):
    """It scrolls only when the user does, or moves on with the Tab key."""

    def __init__(self) -> None:
        super().__init__()
        body = QWidget()
        self.column = QVBoxLayout(body)
        self.column.setContentsMargins(MARGIN_PX, 8, MARGIN_PX - 4, 8)
        self.column.setSpacing(5)
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def event(self, event: QEvent) -> bool:
        """Space pauses the picture, except where it is the key that presses a control."""
        pressed = event.type() == QEvent.Type.ShortcutOverride
        if pressed and isinstance(self.focusWidget(), QAbstractButton | QComboBox):
            event.setAccepted(cast(QKeyEvent, event).key() == Qt.Key.Key_Space)
            return True
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt also calls it when the focused row is hidden, and would then scroll to the next."""
        return QFrame.focusNextPrevChild(self, forward)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        moves = Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Up, Qt.Key.Key_Down
        if focused and event.key() in moves:
            self.ensureWidgetVisible(focused, 0, MARGIN_PX)
        super().keyReleaseEvent(event)

    def add_section(self, title: str, *widgets: QWidget, opened: bool = False) -> Section:
        section = Section(title, *widgets)
        if not self.column.count():
            give_role(section, "first")
        self.column.addWidget(section)
        section.button.setChecked(opened)
        return section
