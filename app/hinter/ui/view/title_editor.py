"""A double click on a title edits it where it stands."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit

from hinter.editing.editor import Editor
from hinter.editing.gizmo import outline, picked
from hinter.scene.objects.card import MAX_CHARACTERS, Text
from hinter.ui.view.view import View

WIDTH_PX, LINES, GAP_PX = 320, 3, 6
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TitleEditor(QPlainTextEdit):
    """It opens just under the title, which changes with each letter."""

    def __init__(self, view: View, editor: Editor) -> None:
        super().__init__(view)
        self._view = view
        self._editor = editor
        self._name = ""
        self._gesture = object()
        self.setAccessibleName("Title")
        self.setPlaceholderText("Shift+Enter starts another line")
        self.resize(WIDTH_PX, LINES * self.fontMetrics().lineSpacing())
        self.textChanged.connect(self._edit)
        self.hide()
        view.covered.add(self)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_double = (
            isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonDblClick
        )
        if watched is self._view and is_double and self._view.newest:
            assert isinstance(event, QMouseEvent)
            point = event.position() - self._view.picture_rect().topLeft()
            return self._open(picked(self._view.widget_packet(), np.array(point.toTuple())))
        return super().eventFilter(watched, event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() == Qt.Key.Key_Escape)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape or (event.key() in ENTER and not shifted):
            self._view.setFocus()
            self.hide()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.hide()
        super().focusOutEvent(event)

    def _open(self, name: str | None) -> bool:
        packet = self._view.widget_packet()
        text = self._editor.scene.find(name)
        item = packet.item_of(name)
        hull = outline(item, packet.projection) if item else None
        if hull is None or not isinstance(text, Text):
            return False
        self._name = text.id
        self._gesture = object()
        with QSignalBlocker(self):
            self.setPlainText(text.text)
        under = np.array([hull[:, 0].mean() - WIDTH_PX / 2, hull[:, 1].max() + GAP_PX])
        room = np.maximum((self._view.size() - self.size()).toTuple(), 0)
        corner = np.clip(under + self._view.picture_rect().topLeft().toTuple(), 0, room)
        self.move(*corner.astype(int).tolist())
        self.show()
        self.setFocus()
        self.selectAll()
        return True

    def _edit(self) -> None:
        if isinstance(text := self._editor.scene.find(self._name), Text):
            changed = text.edited(text=self.toPlainText()[:MAX_CHARACTERS])
            self._editor.edit_object(text.id, changed, self._gesture)
