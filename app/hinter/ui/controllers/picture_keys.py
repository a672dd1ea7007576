"""What the arrow keys and Enter do while the picture has the keyboard."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from hinter.editing.editor import Editor
from hinter.ui.controllers.playback import Playback
from hinter.ui.tools.pointer import Pointer
from hinter.ui.view.view import View

Key = Qt.Key
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
STEP_PX = 4
LONG_STEP_PX = 32  # with Shift


class PictureKeys(QObject):
    """They aim and click a tool; or else move the selected object; or else step through a file."""

    def __init__(self, view: View, editor: Editor, pointer: Pointer, playback: Playback) -> None:
        super().__init__(view)
        self._view = view
        self._editor = editor
        self._pointer = pointer
        self._playback = playback
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if self._view.focusWidget() not in (self._view, None):  # something that lies on it
            return False
        key = Key(event.key())
        has_a_tool = bool(self._pointer.in_use.title)
        if has_a_tool and key in (Key.Key_Return, Key.Key_Enter):
            self._pointer.click()
            return True
        if key not in ARROWS:
            return False
        right, down = ARROWS[key]
        is_long = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        step_px = LONG_STEP_PX if is_long else STEP_PX
        if has_a_tool:
            self._pointer.aim(right * step_px, down * step_px)
        elif self._editor.scene.find_placed(self._editor.selected):
            self._pointer.nudge(right * step_px, down * step_px)
        elif right:
            (self._playback.step_seconds if is_long else self._playback.step)(right)
        return True
