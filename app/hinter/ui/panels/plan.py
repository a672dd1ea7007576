"""The farm from above, north up, with the viewpoint and its field of view."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from hinter.core.images import size_of
from hinter.ui.icons import RED
from hinter.windfarm import earth
from hinter.windfarm.survey import Survey
from hinter.windfarm.visibility_map import UNKNOWN, VisibilityMap

REACH_PX = 9
MAX_LABELLED = 80
MAP_CELL_PX = 2
# Nothing shows; tips do; hubs do too; there is no terrain.
MAP_COLOURS = np.array(
    [(0, 0, 0, 0), (255, 215, 60, 130), (245, 120, 40, 130), (128, 128, 128, 60)], np.uint8
)
MAP_KEY = "Yellow sees tips, orange hubs too"
WEDGE = QColor(70, 140, 255, 60)


class Plan(QWidget):
    """A turbine is named by its `farm`, an index into the survey's, and its `row` there."""

    moved = Signal(int, object, object)  # with its new place, and the gesture
    placed = Signal(object)
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(250)
        self.setAccessibleName("Plan")
        self.setToolTip("Double-click to place a turbine, and drag to move one. The wheel zooms.")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.farm = 0
        self.row: int | None = None
        self.seen_from: VisibilityMap | None = None
        self._survey: Survey | None = None
        self._look_deg = (0.0, 0.0)
        self._middle_m = np.zeros(2)
        self._span_m = 6000.0
        self._held: tuple[np.ndarray, object] | None = None
        self._fitted_for: object = None

    def show_survey(
        self, survey: Survey | None, heading_deg: float, fov_deg: float, layout: object
    ) -> None:
        if survey and self._fitted_for != (subject := (layout, survey.place)):
            self._fitted_for = subject
            near = survey.drawn[-MAX_LABELLED:]
            if len(near):  # a far outlier would shrink the farm to a dot
                near = near[survey.distance_m[near] <= 3 * np.median(survey.distance_m[near])]
            points_m = np.vstack([survey.bases_m[near, :2], (0, 0)])
            self._middle_m = (points_m.min(axis=0) + points_m.max(axis=0)) / 2
            self._span_m = 1.25 * float(np.ptp(points_m, axis=0).max()) or 6000.0
        if (survey, (heading_deg, fov_deg)) != (self._survey, self._look_deg):
            self._survey = survey
            self._look_deg = (heading_deg, fov_deg)
            self.update()

    def pixels(self, points_m: np.ndarray) -> np.ndarray:
        size = np.array([self.width(), self.height()])
        return (points_m[..., :2] - self._middle_m) * (1, -1) * size.min() / self._span_m + size / 2

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            if not (survey := self._survey):
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No farm yet")
                return
            if self.seen_from:
                self._paint_map(painter, survey, self.seen_from)
            eye, (heading_deg, fov_deg) = QPointF(*self.pixels(np.zeros(2))), self._look_deg
            far = min(2 * (abs(eye.x()) + abs(eye.y()) + self.width()), 30_000)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(WEDGE)
            around = QRectF(eye.x() - far, eye.y() - far, 2 * far, 2 * far)
            painter.drawPie(
                around, round(16 * (90 - heading_deg - fov_deg / 2)), round(16 * fov_deg)
            )
            painter.setBrush(QColor(WEDGE.rgb()))
            painter.drawEllipse(eye, 5, 5)
            self._paint_turbines(painter, survey)
            self._paint_scale(painter)

    def _paint_map(self, painter: QPainter, survey: Survey, seen_from: VisibilityMap) -> None:
        size = np.array([self.width(), self.height()])
        cells = np.dstack(np.meshgrid(*(np.arange(0, side, MAP_CELL_PX) for side in size)))
        from_middle_px = (cells + MAP_CELL_PX / 2 - size / 2) * (1, -1)
        east_m, north_m = (from_middle_px * self._span_m / size.min() + self._middle_m).transpose(
            2, 0, 1
        )
        places = earth.places_at(
            survey.place, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m)
        )
        tips, hubs = seen_from.at(*places)
        pixels = MAP_COLOURS[np.where(tips == UNKNOWN, 3, (tips > 0).astype(int) + (hubs > 0))]
        image = QImage(pixels.data, *size_of(pixels), QImage.Format.Format_RGBA8888)
        painter.drawImage(QRectF(0, 0, *(MAP_CELL_PX * np.array(tips.shape[::-1])).tolist()), image)
        painter.setPen(self.palette().text().color())
        painter.drawText(self.rect().adjusted(0, 4, -6, 0), Qt.AlignmentFlag.AlignRight, MAP_KEY)

    def _paint_turbines(self, painter: QPainter, survey: Survey) -> None:
        points = self.pixels(survey.bases_m[survey.drawn])
        seen = ((points > 0) & (points < (self.width(), self.height()))).all(axis=1)
        ink, labelled = self.palette().text().color(), np.empty((0, 2))
        for index, (x, y) in zip(survey.drawn[seen], points[seen].tolist(), strict=True):
            chosen = (survey.farm_of[index], survey.turbines.rows[index]) == (self.farm, self.row)
            painter.setPen(
                QPen(QColor(RED) if chosen else ink, 8 if chosen else 5, c=Qt.PenCapStyle.RoundCap)
            )
            painter.drawPoint(QPointF(x, y))
            crowded = (
                (np.abs(points[seen] - (x + 11, y - 5)) < (10, 8)).all(axis=1).any()
                if seen.sum() <= MAX_LABELLED
                else True
            )
            if chosen or not (crowded or (np.abs(labelled - (x, y)) < (18, 12)).all(axis=1).any()):
                labelled = np.vstack([labelled, (x, y)])
                painter.drawText(QPointF(x + 4, y - 2), str(index + 1))

    def _paint_scale(self, painter: QPainter) -> None:
        length_m = 10 ** math.floor(math.log10(self._span_m / 2))
        left, bottom = 10, self.height() - 10
        painter.setPen(QPen(self.palette().text().color(), 1.5))
        right = left + length_m * min(self.width(), self.height()) / self._span_m
        painter.drawLine(QPointF(left, bottom), QPointF(right, bottom))
        painter.drawText(left, bottom - 5, f"{length_m / 1000:g} km")
        painter.drawText(left, 18, "N ↑")

    def _metres(self, point: QPointF) -> np.ndarray:
        size = np.array([self.width(), self.height()])
        from_middle_px = (np.array(point.toTuple()) - size / 2) * (1, -1)
        return from_middle_px * self._span_m / size.min() + self._middle_m

    def _place(self, point_m: np.ndarray) -> earth.Place:
        assert self._survey
        lat, lon = earth.reached(
            self._survey.place, math.degrees(math.atan2(*point_m)), math.hypot(*point_m)
        )
        return round(lat, 7), round(lon, 7)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (survey := self._survey):
            return
        self.row, grip_m = None, self._metres(event.position())
        away = np.linalg.norm(
            self.pixels(survey.bases_m[survey.drawn]) - event.position().toTuple(), axis=1
        )
        if away.min(initial=math.inf) < REACH_PX:
            index = survey.drawn[away.argmin()]
            self.farm = int(survey.farm_of[index])
            self.row = int(survey.turbines.rows[index])
            grip_m = grip_m - survey.bases_m[index, :2]
        self._held = grip_m, object()
        self.chosen.emit()
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held and self.row is not None:
            self.moved.emit(
                self.row, self._place(self._metres(event.position()) - self._held[0]), self._held[1]
            )
        elif self._held:
            self._middle_m = self._middle_m + self._held[0] - self._metres(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._survey and self.row is None:
            self.placed.emit(self._place(self._metres(event.position())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        under_m = self._metres(event.position())
        self._span_m = min(max(self._span_m * 0.8 ** (event.angleDelta().y() / 120), 200), 500_000)
        self._middle_m = self._middle_m + under_m - self._metres(event.position())
        self.update()
