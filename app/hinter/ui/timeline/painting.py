"""Paints all of the timeline but its playhead, which moves too often to be part of it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPolygonF

from hinter.core.images import size_of
from hinter.runtime.live.filmstrip import PEAKS_A_SECOND, Filmstrip
from hinter.scene.objects.card import Text
from hinter.scene.scene_object import Placed
from hinter.ui.icons import icon
from hinter.ui.theme import AMBER, GREEN, colours
from hinter.ui.timeline.scale import TimeScale
from hinter.ui.timeline.tracks import Spans, Track

NAMES_PX = 116
RULER_PX = 24
FILM_PX = 36
SOUND_PX = 20
ANALYSIS_PX = 16
TRACK_PX = 22
ICON_PX = 14
TITLE_COLOUR = "#8b5cf6"
OBJECT_COLOUR = "#2f72e4"
PICK_COLOUR = "#d9730d"
SOUND_COLOUR = "#1fa7a0"
DIAMOND = ((-5, 0), (0, -5), (5, 0), (0, 5))
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
NO_TRACKS = "Titles, 3D objects and picks show here"


class Content(NamedTuple):
    """What is painted."""

    scale: TimeScale
    source: str
    has_sound: bool
    tracks: Sequence[Track]
    analysed: Mapping[str, Spans]
    marks_s: tuple[float | None, float | None]
    selected: str | None
    scrolled_px: int

    @property
    def analysis_top(self) -> int:
        return RULER_PX + FILM_PX + (SOUND_PX if self.has_sound else 0)

    @property
    def tracks_top(self) -> int:
        return self.analysis_top + ANALYSIS_PX

    def top_of(self, row: int) -> int:
        return self.tracks_top + row * TRACK_PX - self.scrolled_px


class TimelinePainting:
    def __init__(self, painter: QPainter, size: QSize, content: Content, film: Filmstrip) -> None:
        self._painter = painter
        self._size = size
        self._content = content
        self._scale = content.scale
        self._film = film
        self._theme = colours()

    def paint(self) -> None:
        painter = self._painter
        content = self._content
        height = self._size.height()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.fillRect(QRect(0, 0, self._size.width(), height), self._theme.well)
        painter.fillRect(QRect(0, 0, NAMES_PX, height), self._theme.panel)
        painter.fillRect(QRect(NAMES_PX, 0, 1, height), self._theme.line)
        self._name(RULER_PX, FILM_PX, "film", content.source)
        if content.has_sound:
            self._name(RULER_PX + FILM_PX, SOUND_PX, "sound", "Sound")
        self._name(content.analysis_top, ANALYSIS_PX, "analysis", "Analysed")
        self._clip_to_times(0)
        self._ruler()
        self._thumbnails()
        self._clip_to_times(0)
        if content.has_sound:
            self._waveform()
        self._analysis()
        self._tracks()
        self._clip_to_times(0)
        self._marks()

    def _clip_to_times(self, top: int) -> None:
        self._painter.setClipRect(NAMES_PX + 1, top, self._size.width(), self._size.height())

    def _box(self, start_s: float, end_s: float, top: float, height: float) -> QRectF:
        """Far ends are brought near, since Qt's coordinates are limited."""
        left = max(self._scale.x_of(start_s), -100)
        right = min(self._scale.x_of(end_s), self._size.width() + 100)
        return QRectF(left, top, max(right - left, 0), height)

    def _rounded(self, box: QRectF, colour: str, opacity: float = 1.0) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(_faded(colour, opacity))
        radius = min(4, box.height() / 2)
        self._painter.drawRoundedRect(box, radius, radius)

    def _text(self, box: QRectF, text: str, colour: str) -> None:
        metrics = self._painter.fontMetrics()
        self._painter.setPen(QColor(colour))
        short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
        self._painter.drawText(box, LEFT, short)

    def _name(self, top: int, height: int, symbol: str, text: str, colour: str = "") -> None:
        colour = colour or self._theme.muted
        place = QRect(8, top + (height - ICON_PX) // 2, ICON_PX, ICON_PX)
        icon(symbol, colour).paint(self._painter, place)
        self._text(QRectF(28, top, NAMES_PX - 32, height), text, colour)

    def _ruler(self) -> None:
        painter = self._painter
        usual = painter.font()
        small = QFont(usual)
        small.setPointSizeF(max(usual.pointSizeF() - 1, 7))
        painter.setFont(small)
        for time_s, label in self._scale.ticks():
            x = round(self._scale.x_of(time_s))
            length = 16 if label else 4
            painter.fillRect(QRect(x, RULER_PX - 1 - length, 1, length), self._theme.faint)
            if (
                label
                and x + 5 + painter.fontMetrics().horizontalAdvance(label) < self._size.width()
            ):
                self._text(QRectF(x + 5, 3, 60, 14), label, self._theme.muted)
        painter.setFont(usual)

    def _thumbnails(self) -> None:
        strip = self._box(0, math.inf, RULER_PX + 1, FILM_PX - 2)
        self._rounded(strip, self._theme.field)
        if not (known := self._film.thumbnails):
            return
        outline = QPainterPath()
        outline.addRoundedRect(strip, 4, 4)
        self._painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        across, down = size_of(next(iter(known.values())))
        width = strip.height() * across / down
        origin = self._scale.x_of(0)
        first = origin + width * max((NAMES_PX - origin) // width, 0)
        for left in np.arange(first, strip.right(), width).tolist():
            time_s = self._scale.time_at(left + width / 2)
            pixels = known[min(known, key=lambda one: abs(one - time_s))]
            image = QImage(
                pixels.data, *size_of(pixels), pixels.strides[0], QImage.Format.Format_RGB888
            )
            box = QRectF(round(left), strip.top(), math.ceil(width), strip.height())
            self._painter.drawImage(box, image)

    def _waveform(self) -> None:
        strip = self._box(0, math.inf, RULER_PX + FILM_PX + 1, SOUND_PX - 2)
        self._rounded(strip, SOUND_COLOUR, 0.16)
        peaks = self._film.peaks
        if not peaks.any():
            return
        columns = np.arange(int(max(strip.left(), NAMES_PX)), int(strip.right()), 2)
        times_s = self._scale.start_s + (columns - self._scale.left_px) / self._scale.px_per_s
        firsts = np.clip((times_s * PEAKS_A_SECOND).astype(int), 0, len(peaks) - 1)
        loudest = np.maximum.reduceat(peaks[: firsts[-1] + 1], firsts)
        # By the root, so that quiet speech shows beside a loud clap.
        reaches = np.sqrt(np.minimum(loudest, 1)) * (strip.height() / 2 - 1)
        middle = strip.center().y()
        self._painter.setPen(QColor(SOUND_COLOUR))
        self._painter.drawLines(
            [
                QLineF(x + 0.5, middle - reach, x + 0.5, middle + reach)
                for x, reach in zip(columns.tolist(), reaches.tolist(), strict=True)
            ]
        )

    def _analysis(self) -> None:
        """The line is as strong as the share of the passes that have been there."""
        top = self._content.analysis_top + ANALYSIS_PX / 2 - 2
        self._rounded(self._box(0, math.inf, top, 4), self._theme.field)
        passes = list(self._content.analysed.values())
        ends_s = sorted({end_s for spans_s in passes for span_s in spans_s for end_s in span_s})
        for start_s, end_s in itertools.pairwise(ends_s):
            done = sum(any(a <= start_s and end_s <= b for a, b in spans_s) for spans_s in passes)
            box = self._box(start_s, end_s, top, 4)
            self._painter.fillRect(box, _faded(GREEN, done / len(passes)))

    def _tracks(self) -> None:
        content = self._content
        if not content.tracks:
            box = QRectF(self._scale.left_px, content.tracks_top, self._scale.width_px, TRACK_PX)
            self._text(box.adjusted(2, 0, 0, 0), NO_TRACKS, self._theme.faint)
        for row, track in enumerate(content.tracks):
            top = content.top_of(row)
            if not content.tracks_top - TRACK_PX < top < self._size.height():
                continue
            is_selected = bool(track.obj and track.obj.id == content.selected)
            self._painter.setClipRect(0, content.tracks_top, NAMES_PX, self._size.height())
            if is_selected:
                self._painter.fillRect(QRect(0, top, NAMES_PX, TRACK_PX), self._theme.accent_wash)
            is_off = track.obj and not track.obj.visible
            colour = self._theme.faint if is_off else self._theme.text
            self._name(top, TRACK_PX, "hidden" if is_off else track.icon, track.title, colour)
            self._clip_to_times(content.tracks_top)
            if track.pick:
                self._pick(track, top)
            else:
                self._object(track, top, is_selected)

    def _pick(self, track: Track, top: int) -> None:
        assert track.pick
        self._rounded(self._box(0, math.inf, top + 2, TRACK_PX - 4), PICK_COLOUR, 0.22)
        for span_s in track.done_s:
            self._rounded(self._box(*span_s, top + 2, TRACK_PX - 4), PICK_COLOUR)
        self._painter.setBrush(QColor("white"))
        self._painter.setPen(QColor(PICK_COLOUR))
        for prompt in track.pick.prompts:
            if self._scale.shows(prompt.time_s):
                middle = QPointF(self._scale.x_of(prompt.time_s), top + TRACK_PX / 2)
                self._painter.drawEllipse(middle, 3.5, 3.5)

    def _object(self, track: Track, top: int, is_selected: bool) -> None:
        obj = track.obj
        assert obj
        painter = self._painter
        start_s, end_s = (obj.start_s, obj.end_s) if isinstance(obj, Placed) else (0.0, None)
        bar = self._box(start_s, end_s or math.inf, top + 2, TRACK_PX - 4)
        colour = TITLE_COLOUR if isinstance(obj, Text) else OBJECT_COLOUR
        self._rounded(bar, colour, 0.3 if not obj.visible else 1.0 if is_selected else 0.8)
        if isinstance(obj, Placed):
            self._transitions(obj, bar)
        words = bar.adjusted(8, 0, -6, 0)
        words.setLeft(max(words.left(), self._scale.left_px + 8))
        if words.width() > 12:
            self._text(words, track.title, "white")
        if is_selected:
            painter.setPen(QColor(self._theme.text))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(bar.adjusted(-0.5, -0.5, 0.5, 0.5), 4, 4)
        painter.setPen(_faded("black", 0.5))
        painter.setBrush(QColor(AMBER))
        for key in obj.keys if isinstance(obj, Placed) else ():
            if self._scale.shows(key.time_s):
                middle = QPointF(self._scale.x_of(key.time_s), bar.center().y())
                painter.drawPolygon(QPolygonF([middle + QPointF(*corner) for corner in DIAMOND]))

    def _transitions(self, obj: Placed, bar: QRectF) -> None:
        """Shades a wedge for the entrance, and one for the exit."""
        length_px = min(obj.transition_s * self._scale.px_per_s, bar.width() / 2)
        wedges = []
        if obj.entrance != "none":
            wedges.append((bar.left(), bar.left() + length_px))
        if obj.exit != "none" and obj.end_s:
            wedges.append((bar.right(), bar.right() - length_px))
        self._painter.setBrush(_faded(self._theme.well, 0.5))
        for end, tip in wedges:
            corners = (end, bar.bottom()), (end, bar.top()), (tip, bar.top())
            self._painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))

    def _marks(self) -> None:
        in_s, out_s = self._content.marks_s
        if not (in_s or out_s):
            return
        painter = self._painter
        below = self._size.height() - RULER_PX
        taken = self._box(in_s or 0, out_s or math.inf, 2, RULER_PX - 3)
        painter.fillRect(taken, _faded(self._theme.accent, 0.25))
        for start_s, end_s in ((0, in_s or 0), (out_s or math.inf, math.inf)):
            painter.fillRect(
                self._box(start_s, end_s, RULER_PX, below), _faded(self._theme.well, 0.55)
            )
        for time_s, x, inward in ((in_s, taken.left(), 1), (out_s, taken.right(), -1)):
            if time_s:
                for width, height, top in ((2, RULER_PX - 3, 2), (6, 2, 2), (6, 2, RULER_PX - 3)):
                    part = QRectF(round(x), top, inward * width, height).normalized()
                    painter.fillRect(part, self._theme.accent_text)


def _faded(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded
