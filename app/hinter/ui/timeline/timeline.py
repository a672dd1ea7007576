"""The timeline: it keeps its painting until that changes, and turns the pointer into edits."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from hinter.editing import retiming
from hinter.runtime.live.filmstrip import Filmstrip
from hinter.runtime.live.status import SourceStatus
from hinter.scene.marked_range import marked_range_s
from hinter.scene.scene_object import Placed
from hinter.ui import choices
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.playback import Playback
from hinter.ui.theme import RED, colours
from hinter.ui.timeline.painting import (
    ANALYSIS_PX,
    FILM_PX,
    NAMES_PX,
    RULER_PX,
    TRACK_PX,
    Content,
    TimelinePainting,
)
from hinter.ui.timeline.scale import TimeScale
from hinter.ui.timeline.tracks import Track, analysed, tracks_of

MARGIN_PX = 10
REACH_PX = 6
THUMBNAIL_PX = 40
ZOOM_STEP = 1.6
NOTCH = 120  # of a wheel's angleDelta
NOTCH_PX = 60
PLAYHEAD = ((-5, 0), (6, 0), (6, 6), (0.5, 11), (-5, 6))
PLAYHEAD_PX = 7  # to each side
ON_THE_RULER = "Drag to scrub. I and O mark what is exported. Ctrl and the wheel zoom."
ON_A_PICK = "It is solid where it has been followed. A dot is a frame that you clicked in."
ON_AN_OBJECT = (
    "Drag the bar, or its ends, to say when it shows. Double-click to add a keyframe, which holds "
    "its place, turn and size at that time, or to take one away."
)


class Timeline(QAbstractScrollArea):
    menu_wanted = Signal(object, object)  # for a track or None, at a point of the screen
    pick_chosen = Signal(str)

    def __init__(self, bridge: SessionBridge, playback: Playback) -> None:
        super().__init__()
        self._bridge = bridge
        self._editor = bridge.editor
        self._playback = playback
        self.scale = TimeScale()
        self.film: Filmstrip | None = None
        self.content: Content | None = None
        self._film_of: object = None
        self._painted: QPixmap | None = None
        self._painted_from: object = None
        self._cells_s: list[float] = []  # of the thumbnails
        self._time_s = 0.0
        self._drag: Callable[[float], object] | None = None  # to a time
        self.closer = action(self, "Zoom &in on time", partial(self._zoom, 1), "= | +", "zoom_in")
        self.farther = action(self, "Zoom o&ut on time", partial(self._zoom, -1), "-", "zoom_out")
        self.whole = action(
            self, "Show the w&hole clip", partial(self._zoom, -99), "Shift+Z", "fit"
        )
        self.setAccessibleName("Timeline")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(RULER_PX + FILM_PX + ANALYSIS_PX + TRACK_PX)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setSingleStep(TRACK_PX)
        self.verticalScrollBar().valueChanged.connect(lambda: self.refresh())
        self.horizontalScrollBar().actionTriggered.connect(self._scrolled)

    def sizeHint(self) -> QSize:
        return QSize(600, RULER_PX + FILM_PX + ANALYSIS_PX + 4 * TRACK_PX)

    def refresh(self) -> None:
        """Paints again if anything but the time has changed."""
        status = self._bridge.status
        source = status.source
        if not (source and source.duration_s):
            self.forget()
            return
        editor = self._editor
        film = self._film_for(source)
        size = self.viewport().size()
        width_px = max(size.width() - NAMES_PX - 2 * MARGIN_PX, 1)
        if width_px != self.scale.width_px:
            self.scale = replace(self.scale, left_px=NAMES_PX + MARGIN_PX, width_px=width_px)
        scrolled_px = self.verticalScrollBar().value()
        done_s = [(one.of, one.done_s) for one in status.passes]
        shown = editor.scene, marked_range_s(editor.settings), editor.selected, done_s
        look = self.scale, scrolled_px, size, colours(), self.devicePixelRatioF()
        if not self.content or (shown, look, film.version) != self._painted_from:
            self._painted_from = shown, look, film.version
            self._painted = None
            self.content = Content(
                scale=self.scale,
                source=choices.title_of(editor.settings.source.name),
                has_sound=bool(source.sound),
                tracks=tracks_of(editor.scene, editor.shot.picks, status.passes),
                analysed=analysed(status.passes),
                marks_s=marked_range_s(editor.settings),
                selected=editor.selected,
                scrolled_px=scrolled_px,
            )
            self._cells_s = self.scale.cells_s(THUMBNAIL_PX)
            self._set_scroll_bars(self.content)
            self.viewport().update()
        if self.isVisible():
            film.want(self._cells_s)

    def show_time(self, time_s: float) -> None:
        """Paints only where the playhead was and is. If that leaves the view, the view follows."""
        before_s = self._time_s
        self._time_s = time_s
        if self.scale.shows(before_s) and not (self.scale.shows(time_s) or self._drag):
            self._use(self.scale.starting_at(time_s - 0.05 * self.scale.span_s))
        before = self._playhead_box(before_s)
        now = self._playhead_box(time_s)
        if before.intersects(now) and before != now:
            self.viewport().update(before | now)
        elif before != now:
            self.viewport().update(before)
            self.viewport().update(now)

    def forget(self, wait_s: float = 0.0) -> None:
        """Stops reading the source."""
        if self.film:
            self.film.close(wait_s)
        self.film = self.content = self._film_of = None

    def point_of(self, row: int | None, time_s: float) -> QPointF:
        """Returns a point in the viewport: in that track, or else on the ruler."""
        assert self.content
        y = RULER_PX / 2 if row is None else self.content.top_of(row) + TRACK_PX / 2
        return QPointF(self.scale.x_of(time_s), y)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.content and self.film):
            return
        if not self._painted:
            self._painted = self._painting(self.content, self.film)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._painted)
            if self.scale.shows(self._time_s):
                painter.translate(round(self.scale.x_of(self._time_s)), 0)
                painter.fillRect(0, 0, 1, self.height(), RED)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(RED))
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in PLAYHEAD]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tip = self._tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip and f"<p>{tip}</p>", self)
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if direction := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key):
            is_far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (self._playback.step_seconds if is_far else self._playback.step)(direction)
        elif direction := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key):
            self._select_next(direction)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, down = (
            turned / NOTCH for turned in (event.angleDelta().x(), event.angleDelta().y())
        )
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom(down, self.scale.time_at(event.position().x()))
        elif across or event.modifiers() or not self.verticalScrollBar().maximum():
            by_s = (across or down) * NOTCH_PX / self.scale.px_per_s
            self._use(self.scale.starting_at(self.scale.start_s - by_s))
        else:
            super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        tracks = self.content.tracks if self.content else ()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            track = self._track_at(QPointF(event.pos()))
        else:
            selected = self._editor.selected
            track = next((one for one in tracks if one.obj and one.obj.id == selected), None)
        self._choose(track)
        self.menu_wanted.emit(track, event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        self._choose(self._track_at(point))
        if point.x() <= NAMES_PX:
            return
        self._drag = self._grip_at(point)
        if not self._drag:
            self._playback.halt()
            self._drag = self._playback.seek
            self._drag(self.scale.time_at(point.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag(self.scale.time_at(event.position().x()))
        else:
            self.viewport().setCursor(self._cursor_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if point.x() > NAMES_PX and (obj := self._object_at(point)):
            time_s = self._playback.frame_time_s(self.scale.time_at(point.x()))
            self._playback.halt()
            self._playback.seek(time_s)
            self._edit(partial(retiming.key_switched, obj, reach_s=self._reach_s), None, time_s)
        else:
            self.mousePressEvent(event)

    @property
    def _reach_s(self) -> float:
        return REACH_PX / self.scale.px_per_s

    def _film_for(self, source: SourceStatus) -> Filmstrip:
        settings = self._editor.settings.source
        duration_s = source.duration_s or 1.0
        subject = settings.name, duration_s
        if not self.film or subject != self._film_of:
            self.forget()
            self._film_of = subject
            self.film = Filmstrip(settings, duration_s, source.sound)
            self.scale = TimeScale(duration_s, source.rate_hz)
        return self.film

    def _painting(self, content: Content, film: Filmstrip) -> QPixmap:
        size = self.viewport().size()
        pixmap = QPixmap(size * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(pixmap) as painter:
            painter.setFont(self.font())
            TimelinePainting(painter, size, content, film).paint()
        return pixmap

    def _playhead_box(self, time_s: float) -> QRect:
        x = round(min(max(self.scale.x_of(time_s), -100), self.width() + 100))
        return QRect(x - PLAYHEAD_PX, 0, 2 * PLAYHEAD_PX + 1, self.height())

    def _set_scroll_bars(self, content: Content) -> None:
        scale = content.scale
        across = self.horizontalScrollBar()
        across.setRange(0, round(scale.width_px * (scale.zoom - 1)))
        across.setPageStep(scale.width_px)
        across.setSingleStep(NOTCH_PX)
        across.setValue(round(scale.start_s * scale.px_per_s))
        room_px = self.viewport().height() - content.tracks_top
        self.verticalScrollBar().setPageStep(room_px)
        self.verticalScrollBar().setRange(0, max(len(content.tracks) * TRACK_PX - room_px, 0))

    def _scrolled(self) -> None:
        start_s = self.horizontalScrollBar().sliderPosition() / self.scale.px_per_s
        self._use(self.scale.starting_at(start_s))

    def _zoom(self, steps: float, about_s: float | None = None) -> None:
        about_s = self._time_s if about_s is None else about_s
        self._use(self.scale.zoomed(ZOOM_STEP**steps, about_s))

    def _use(self, scale: TimeScale) -> None:
        self.scale = scale
        self.refresh()

    def _track_at(self, point: QPointF) -> Track | None:
        content = self.content
        if not content or point.y() < content.tracks_top:
            return None
        row = int((point.y() - content.top_of(0)) // TRACK_PX)
        return content.tracks[row] if row < len(content.tracks) else None

    def _object_at(self, point: QPointF) -> Placed | None:
        track = self._track_at(point)
        return self._editor.scene.find_placed(track.obj.id) if track and track.obj else None

    def _choose(self, track: Track | None) -> None:
        if track and track.obj:
            self._editor.select(track.obj.id)
        elif track and track.pick:
            self.pick_chosen.emit(track.pick.name)

    def _select_next(self, direction: int) -> None:
        tracks = self.content.tracks if self.content else ()
        rows = {track.obj.id: row for row, track in enumerate(tracks) if track.obj}
        if not (names := list(rows)):
            return
        selected = self._editor.selected
        place = (names.index(selected) + direction) % len(names) if selected in rows else 0
        self._editor.select(names[place])
        bar = self.verticalScrollBar()
        top = rows[names[place]] * TRACK_PX
        bar.setValue(min(max(bar.value(), top + TRACK_PX - bar.pageStep()), top))

    def _grip_at(self, point: QPointF) -> Callable[[float], object] | None:
        """Returns what a drag from there does with a time, unless it only scrubs."""
        time_s = self.scale.time_at(point.x())
        playback = self._playback
        gesture = object()
        if point.y() < RULER_PX:
            marks_s = marked_range_s(self._editor.settings)
            for mark_s, move in zip(marks_s, (playback.set_in, playback.set_out), strict=True):
                if mark_s and abs(mark_s - time_s) < self._reach_s:
                    return lambda to_s: move(playback.frame_time_s(to_s), gesture)
        obj = self._object_at(point)
        changed = obj and retiming.grip_at(obj, time_s, self._reach_s, self.scale.duration_s)
        return partial(self._edit, changed, gesture) if changed else None

    def _cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if point.x() <= NAMES_PX or not self._grip_at(point):
            return Qt.CursorShape.ArrowCursor
        obj = self._object_at(point)
        time_s = self.scale.time_at(point.x())
        ends_s = (obj.start_s, obj.end_s or self.scale.duration_s) if obj else (time_s,)
        is_at_an_end = any(abs(end_s - time_s) < self._reach_s for end_s in ends_s)
        return Qt.CursorShape.SizeHorCursor if is_at_an_end else Qt.CursorShape.OpenHandCursor

    def _edit(self, make: Callable[[float], Placed], gesture: object, time_s: float) -> None:
        """The time snaps to the nearest frame's."""
        if time_s < self.scale.duration_s:
            time_s = round(time_s * self.scale.rate_hz) / self.scale.rate_hz
        with self._editor.reporting():
            changed = make(time_s)
            self._editor.edit_object(changed.id, changed, gesture)
        self.refresh()

    def _tip_at(self, point: QPointF) -> str:
        if not (content := self.content):
            return ""
        if track := self._track_at(point):
            advice = ON_A_PICK if track.pick else ON_AN_OBJECT
            return f"<b>{html.escape(track.title)}</b><br>{advice}"
        if point.y() < content.analysis_top:
            return ON_THE_RULER
        if point.y() >= content.tracks_top:
            return ""
        length_s = self.scale.duration_s
        shares = {
            title: sum(min(end_s, length_s) - max(start_s, 0) for start_s, end_s in spans_s)
            / length_s
            for title, spans_s in content.analysed.items()
        }
        lines = [f"{html.escape(title)}: {share:.0%}" for title, share in shares.items()]
        return "<br>".join(lines) or "Nothing in this scene needs the clip to be analysed."
