"""Sends the mouse on the picture to the tool in use, and shows the tools' marks."""

from functools import partial
from typing import TypeVar, cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from hinter.core.discovery import import_all
from hinter.core.marks import AMBER, Mark, line
from hinter.ui.actions import action, switch
from hinter.ui.bridge import SessionBridge
from hinter.ui.tools.selection import SelectTool
from hinter.ui.tools.tool import TOOLS, Outcome, PointerEvent, Tool, ToolContext
from hinter.ui.view.guides import guide_marks
from hinter.ui.view.view import View

NOTCH = 120  # of a wheel's angleDelta
T = TypeVar("T", bound=Tool)

import_all("hinter.ui.tools")


class Pointer(QObject):
    changed = Signal()  # the tool in use

    def __init__(self, view: View, bridge: SessionBridge) -> None:
        super().__init__(view)
        self._view = view
        self._editor = bridge.editor
        self.context = ToolContext(bridge, view)
        kinds: list[type[Tool]] = [SelectTool, *TOOLS]
        self._tools = {kind: kind(self.context) for kind in kinds}
        self.switches = {
            kind: switch(
                self, kind.title, partial(self._switched, kind), kind.keys, kind.icon, kind.tip
            )
            for kind in TOOLS
        }
        for kind, one in self.switches.items():
            one.setIconText(kind.label or kind.title)
        self.select = action(self, "Select", self.use, "V", "select", "Select and move objects")
        self.select.setCheckable(True)
        self.select.setChecked(True)
        self._aim: QPointF | None = None  # where the keyboard points, in the widget
        self.in_use = self._tools[SelectTool]
        self.shows_marks = True
        view.setMouseTracking(True)
        view.installEventFilter(self)
        view.marks = self._marks

    def tool(self, kind: type[T]) -> T:
        return cast(T, self._tools[kind])

    def use(self, chosen: type[Tool] = SelectTool) -> None:
        if self.in_use is not self._tools[chosen]:
            self.in_use.set_in_use(False)
            self.in_use = self._tools[chosen]
            self.in_use.set_in_use(True)
            self._aim = None
        self.select.setChecked(chosen is SelectTool)
        for kind, one in self.switches.items():
            one.setChecked(kind is chosen)
        self.context.bridge.session.want_ground(self, chosen.needs_ground)
        self._view.tints_masks = chosen.tints_masks
        self._view.redraw()
        self.changed.emit()

    def aim(self, right_px: float, down_px: float) -> None:
        """Moves the keyboard's own pointer, which starts in the middle of the picture."""
        rect = self._view.output_rect().adjusted(1, 1, -1, -1)
        point = (self._aim or rect.center()) + QPointF(right_px, down_px)
        self._aim = QPointF(
            min(max(point.x(), rect.left()), rect.right()),
            min(max(point.y(), rect.top()), rect.bottom()),
        )
        if at := self._at(self._aim):
            with self._editor.reporting():
                self.in_use.hover(at)
        self._view.surface.update()

    def click(self) -> None:
        """Clicks where the keyboard points."""
        self.aim(0, 0)
        if self._aim and (at := self._at(self._aim)):
            with self._editor.reporting():
                self._editor.apply(self.in_use.press(at))
                self.in_use.release()

    def nudge(self, right_px: float, down_px: float) -> None:
        if event := self._at(QPointF()):
            with self._editor.reporting():
                self._editor.apply(self.tool(SelectTool).nudge(event, right_px, down_px))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent | QWheelEvent) and (at := self._at(event.position())):
            with self._editor.reporting():
                self._editor.apply(self._handle(event, at))
            self._view.surface.update()
        return False

    def _switched(self, kind: type[Tool], on: bool) -> None:
        self.use(kind if on else SelectTool)

    def _at(self, position: QPointF) -> PointerEvent | None:
        if not (state := self._view.state):
            return None
        point = np.array((position - self._view.picture_rect().topLeft()).toTuple())
        return PointerEvent(self._view.widget_packet(), state, point)

    def _handle(self, event: QMouseEvent | QWheelEvent, at: PointerEvent) -> Outcome:
        if isinstance(event, QWheelEvent):
            shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            turned = event.angleDelta().y() or event.angleDelta().x()
            return self.in_use.wheel(at, turned / NOTCH, shifted)
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.in_use.release()
            self._view.setCursor(self.in_use.hover(at))
            return None
        if event.type() == QEvent.Type.MouseMove:
            return self.in_use.drag(at)
        return self.in_use.press(at) if event.button() == Qt.MouseButton.LeftButton else None

    def _marks(self) -> list[Mark]:
        if not (self.shows_marks and (state := self._view.state)):
            return []
        packet, corner = self._view.widget_packet(), self._view.picture_rect().topLeft()
        marks = guide_marks(packet, state, self.in_use.shows_horizon, self._view.shows_terrain)
        for tool in self._tools.values():
            if tool.marks_always or tool is self.in_use:
                marks += tool.marks(packet, state)

        def placed(point: tuple[float, float]) -> tuple[float, float]:
            return corner.x() + point[0], corner.y() + point[1]

        marks = [mark._replace(start=placed(mark.start), end=placed(mark.end)) for mark in marks]
        if self._aim:
            middle = np.array(self._aim.toTuple())
            marks += [line(middle - arm, middle + arm, 1, AMBER) for arm in 10 * np.eye(2)]
        return marks
