"""When each object shows, and its keys, along the video's length."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from hinter.clip.picks.pick_pass import PickPass
from hinter.editing import retiming
from hinter.scene.scene_object import Placed
from hinter.ui.bridge import SessionBridge
from hinter.ui.icons import RED

ROWS, REACH_PX, MARGIN_PX = 3, 6, 8
PICK_LINES = 4
PICK_LINE_PX = 3
DIAMOND = ((-5, 0), (0, -5), (5, 0), (0, 5))
KEY_COLOUR = QColor(255, 190, 40)
TIP = (
    "<p>Drag a bar, or its ends, to say when the object shows. Double-click to add a key, which "
    "holds its place, turn and size at that time, or to take one away.</p>"
)


class Timeline(QWidget):
    """Its height is fixed, so that the picture does not shift under the pointer."""

    def __init__(self, bridge: SessionBridge) -> None:
        super().__init__()
        self._bridge, self._editor = bridge, bridge.editor
        self._time_s, self._duration_s = 0.0, 1.0
        self._rows: list[Placed] = []
        self._drag: Callable[[float], object] | None = None  # to a time
        self.setAccessibleName("Timeline")
        self.setToolTip(TIP)
        self.setFixedHeight(ROWS * (self.fontMetrics().height() + 2))
        self.hide()

    def refresh(self, time_s: float) -> None:
        source = self._bridge.status.source
        self.setVisible(bool(source and source.duration_s))
        self._time_s, self._duration_s = time_s, (source and source.duration_s) or 1.0
        placed = [obj for obj in self._editor.scene.objects if isinstance(obj, Placed)]
        chosen = sorted(placed, key=lambda obj: (obj.id != self._editor.selected, not obj.is_timed))
        names = {obj.id for obj in chosen[:ROWS]}
        self._rows = [obj for obj in placed if obj.id in names]
        self.update()

    def point_of(self, row: int, time_s: float) -> QPointF:
        across = min(time_s / self._duration_s, 1) * (self.width() - 2 * MARGIN_PX)
        return QPointF(MARGIN_PX + across, (row + 0.5) * self.height() / ROWS)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            for row, obj in enumerate(self._rows):
                self._paint_row(painter, row, obj)
            if not self._rows:
                painter.setPen(self.palette().placeholderText().color())
                hint = "Add an object, and its time shows here"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
            self._paint_picks(painter)
            now = self.point_of(0, self._time_s).x()
            painter.fillRect(QRectF(now - 1, 0, 2, self.height()), QColor(RED))

    def _paint_picks(self, painter: QPainter) -> None:
        """A thin line for each pick that is not yet followed everywhere shows how far it is."""
        passes = self._bridge.status.passes
        unfinished = [p for p in passes if isinstance(p.of, PickPass) and (p.running or p.stopped)]
        for place, one in enumerate(unfinished[:PICK_LINES], 1):
            top = self.height() - place * (PICK_LINE_PX + 1)
            whole = ((0.0, self._duration_s),)
            for spans_s, colour in ((whole, self.palette().mid()), (one.done_s, KEY_COLOUR)):
                for span_s in spans_s:
                    left, right = (self.point_of(0, time_s).x() for time_s in span_s)
                    painter.fillRect(QRectF(left, top, right - left, PICK_LINE_PX), colour)

    def _paint_row(self, painter: QPainter, row: int, obj: Placed) -> None:
        end_s, half = obj.end_s or self._duration_s, QPointF(0, self.height() / ROWS / 2 - 1)
        start, end = self.point_of(row, obj.start_s), self.point_of(row, end_s)
        full, faint = self.palette().highlight().color(), self.palette().highlight().color()
        full.setAlpha(170 if obj.id == self._editor.selected else 80)
        faint.setAlpha(20)
        share = min(obj.transition_s / max(end_s - obj.start_s, 1e-3), 0.5)
        ramps = QLinearGradient(start, end)
        ramps.setStops(
            [
                (0, full if obj.entrance == "none" else faint),
                (share, full),
                (1 - share, full),
                (1, faint if obj.exit != "none" and obj.end_s else full),
            ]
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ramps)
        painter.drawRoundedRect(bar := QRectF(start - half, end + half), 3, 3)
        painter.setPen(self.palette().text().color())
        painter.drawText(bar.adjusted(10, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, obj.id)
        painter.setBrush(KEY_COLOUR)
        for key in obj.keys:
            middle = self.point_of(row, key.time_s)
            painter.drawPolygon(QPolygonF([middle + QPointF(*corner) for corner in DIAMOND]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        obj, time_s, reach_s = self._under(event)
        move = obj and retiming.grip_at(obj, time_s, reach_s, self._duration_s)
        if obj:
            self._editor.select(obj.id)
        self._drag = partial(self._edit, move, object()) if move else self._bridge.session.seek
        self._bridge.session.seek(time_s)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag(self._under(event)[1])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        obj, time_s, reach_s = self._under(event)
        if obj:
            self._bridge.session.pause(True)
            self._edit(partial(retiming.key_switched, obj, reach_s=reach_s), None, time_s)

    def _edit(self, make: Callable[[float], Placed], gesture: object, time_s: float) -> None:
        with self._editor.reporting():
            changed = make(time_s)
            self._editor.edit_object(changed.id, changed, gesture)
        self.refresh(self._time_s)

    def _under(self, event: QMouseEvent) -> tuple[Placed | None, float, float]:
        """The row's object, the time, and how far the pointer reaches in time."""
        per_px = self._duration_s / (self.width() - 2 * MARGIN_PX)
        row = int(event.position().y() * ROWS // self.height())
        time_s = min(max((event.position().x() - MARGIN_PX) * per_px, 0), self._duration_s)
        name = self._rows[row].id if 0 <= row < len(self._rows) else None
        return self._editor.scene.find_placed(name), round(time_s, 2), REACH_PX * per_px
