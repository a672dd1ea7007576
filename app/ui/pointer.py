"""Sends the mouse on the picture to the tool in use, and shows that tool's marks."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent, QWheelEvent

from app.render.marks import Mark
from app.render.shot import Shot
from app.ui.view import View

WHITE, BLUE, AMBER = (1.0, 1.0, 1.0), (0.25, 0.6, 1.0), (1.0, 0.75, 0.15)


def line(start: object, end: object, radius: float, colour: tuple[float, float, float]) -> Mark:
    (x, y), (to_x, to_y) = np.asarray(start).tolist(), np.asarray(end).tolist()
    return Mark((x, y), (to_x, to_y), radius, colour)


class Tool:
    """Points are pixels of the widget, from the picture's top left corner."""

    def hover(self, shot: Shot, point: np.ndarray) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def press(self, shot: Shot, point: np.ndarray) -> None: ...
    def drag(self, shot: Shot, point: np.ndarray) -> None: ...
    def release(self) -> None: ...
    def wheel(self, shot: Shot, notches: float, shifted: bool) -> None: ...

    def marks(self, shot: Shot) -> Sequence[Mark]:
        return ()


class Pointer(QObject):
    """`always` are tools whose marks show whichever is in use."""

    def __init__(self, view: View, usual: Tool, always: Sequence[Tool]) -> None:
        super().__init__(view)
        self._view, self._usual, self._always = view, usual, always
        self._tools: dict[QAction, Tool] = {}
        self.tool, self.shows_marks = usual, True
        view.setMouseTracking(True)
        view.installEventFilter(self)
        view.markers.append(self._marks)

    def offer(self, switch: QAction, tool: Tool) -> None:
        self._tools[switch] = tool
        switch.triggered.connect(lambda: self.use(switch if switch.isChecked() else None))

    def use(self, chosen: QAction | None) -> None:
        self.tool = self._tools[chosen] if chosen else self._usual
        for switch in self._tools:
            switch.setChecked(switch is chosen)
        self._view.surface.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent) or not (shot := self._view.shot):
            return False
        point = np.array((event.position() - self._view.picture_rect().topLeft()).toTuple())
        held = bool(event.buttons() & Qt.MouseButton.LeftButton)
        if isinstance(event, QWheelEvent):
            shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.tool.wheel(shot, (event.angleDelta().y() or event.angleDelta().x()) / 120, shifted)
        elif held and event.type() == QEvent.Type.MouseMove:
            self.tool.drag(shot, point)
        elif held and event.button() == Qt.MouseButton.LeftButton:
            self.tool.press(shot, point)
        elif not held:
            self.tool.release()
            self._view.setCursor(self.tool.hover(shot, point))
        self._view.surface.update()
        return False

    def _marks(self) -> list[Mark]:
        shot, corner = self._view.shot, self._view.picture_rect().topLeft()
        if not (shot and self.shows_marks):
            return []

        def placed(point: tuple[float, float]) -> tuple[float, float]:
            moved = corner + QPointF(*point)
            return moved.x(), moved.y()

        marks = (m for tool in dict.fromkeys((*self._always, self.tool)) for m in tool.marks(shot))
        return [mark._replace(start=placed(mark.start), end=placed(mark.end)) for mark in marks]
