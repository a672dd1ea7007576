"""A line of text over the picture, with an optional button."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton

from hinter.ui.theme import give_role
from hinter.ui.view.view import View

MAX_CHARACTERS = 600
Button = tuple[str, Callable[[], object]]


class Banner(QFrame):
    """`across` and `down` place it in its parent, from 0 to 1."""

    MARGIN_PX = 12

    def __init__(self, parent: View, across: float, down: float) -> None:
        super().__init__(parent)
        self._parent = parent
        self._place = (across, down)
        self.label = QLabel()
        self.button = QPushButton()
        self.label.setTextFormat(Qt.TextFormat.PlainText)
        self._action: Callable[[], object] = self.hide
        self.button.clicked.connect(lambda: self._action())
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 6, 12, 6)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        self._row = row
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()
        parent.covered.add(self)
        parent.laid_out.connect(self.lay_out)

    def add_button(self, caption: str, do: Callable[[], object]) -> QPushButton:
        """Adds one that comes with all that it says."""
        self._row.addWidget(button := QPushButton(caption))
        button.clicked.connect(lambda: do())
        return button

    def say(
        self,
        text: str,
        button: Button | None = None,
        alarm: bool = False,
        for_s: float | None = None,
    ) -> None:
        caption, self._action = button or ("", self.hide)
        if for_s:
            self._timer.start(round(for_s * 1000))
        else:
            self._timer.stop()
        text = text[:MAX_CHARACTERS]
        unchanged = (text, caption) == (self.label.text(), self.button.text())
        if unchanged and self.isHidden() != bool(text):
            return
        self.label.setText(text)
        self.button.setText(caption)
        self.button.setVisible(bool(button))
        give_role(self, "alarm" if alarm else "")
        self.setVisible(bool(text))
        self.lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def lay_out(self) -> None:
        room = self._parent.rect().adjusted(*(self.MARGIN_PX * side for side in (1, 1, -1, -1)))
        self.label.setWordWrap(False)
        self.layout().activate()  # type: ignore[union-attr]
        width, height = self.sizeHint().width(), self.sizeHint().height()
        if width > room.width():
            self.label.setWordWrap(True)
            width, height = room.width(), self.heightForWidth(room.width())
        left = room.left() + round((room.width() - width) * self._place[0])
        top = room.top() + round((room.height() - height) * self._place[1])
        self.setGeometry(left, top, width, height)
