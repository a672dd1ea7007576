"""The PDF that a planner hands in: for each viewpoint, the photo, the montage and a wireline.

Qt writes it, so that its text stays text. It needs no display.
"""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextOption,
)

from hinter.core.camera import Projection
from hinter.core.errors import HinterError
from hinter.core.images import resized, size_of, size_within
from hinter.core.writing import write_bytes
from hinter.loaders.text.lettering import start_fonts
from hinter.output import wireline
from hinter.windfarm.survey import Survey

DPI = 300
DOTS_PER_MM = DPI / 25.4
# In millimetres, on A3.
MARGIN, PICTURE_ROOM, FOOT_TOP, PLAN_SIDE, PAGE_WIDTH = 12.0, (396.0, 208.0), 232.0, 54.0, 420.0
INK, FAINT_INK, WEDGE = QColor(20, 20, 24), QColor(84, 84, 92), QColor(210, 226, 250)
MAX_NUMBERED = 40  # on the plan


class Viewpoint(NamedTuple):
    name: str
    photo: np.ndarray
    montage: np.ndarray
    wireline: wireline.Parts
    lens: Projection
    survey: Survey
    heading_deg: float
    facts: Mapping[str, str]
    remarks: str


def write_sheets(path: Path, viewpoints: Iterable[Viewpoint]) -> None:
    """Three pages for each."""
    start_fonts()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DPI)
    writer.setCreator("Hinter")
    paper = QPageSize(QPageSize.PageSizeId.A3)
    writer.setPageLayout(QPageLayout(paper, QPageLayout.Orientation.Landscape, QMarginsF()))
    with QPainter() as painter:
        if not painter.begin(writer):
            raise HinterError(f"Cannot write {path}")
        for number, view in enumerate(viewpoints, 1):
            lines, labels = wireline.unlabelled(view.wireline)
            ground = "bare earth" if view.survey.horizon else "the photo's land, with no terrain"
            pages = {
                "The photo": view.photo,
                "Montage": view.montage,
                f"Wireline over {ground}": lines,
            }
            for title, pixels in pages.items():
                if number > 1 or pixels is not view.photo:
                    writer.newPage()
                area = _page(painter, f"Viewpoint {number}: {view.name}  ·  {title}", pixels, view)
            _number(painter, labels, area, view.wireline)
    write_bytes(path, buffer.data().data())


def _page(painter: QPainter, title: str, pixels: np.ndarray, view: Viewpoint) -> QRectF:
    """Gives the picture's place, in millimetres."""
    width_px, height_px = size_of(pixels)
    width = math.floor(min(PICTURE_ROOM[0], PICTURE_ROOM[1] * width_px / height_px))
    area = QRectF((PAGE_WIDTH - width) / 2, 20, width, width * height_px / width_px)
    dots = round(area.width() * DOTS_PER_MM), round(area.height() * DOTS_PER_MM)
    pixels = np.ascontiguousarray(
        resized(pixels, min(size_of(pixels), size_within(size_of(pixels), dots)))
    )
    image = QImage(pixels.data, *size_of(pixels), pixels.strides[0], QImage.Format.Format_RGB888)
    painter.drawImage(_in_dots(area), image.copy())
    _write(painter, title, QRectF(MARGIN, 9, PICTURE_ROOM[0], 9), 14)

    distance = width * view.lens.focal_px / view.lens.size[0]
    shape = "curved around the eye" if view.lens.spherical else "flat"
    printed = f"{width:.0f} × {area.height():.0f} mm on A3 at 100%. "
    printed += f"Hold it {shape}, {distance:.0f} mm away"
    facts = [f"{name}: {value}" for name, value in {**view.facts, "Print": printed}.items()]
    half, column = (len(facts) + 1) // 2, (PICTURE_ROOM[0] - PLAN_SIDE) / 2 - 4
    for index, some in enumerate((facts[:half], facts[half:])):
        _write(
            painter, "\n".join(some), QRectF(MARGIN + index * (column + 4), FOOT_TOP, column, 36), 9
        )
    _write(painter, view.remarks, QRectF(MARGIN, FOOT_TOP + 36, 2 * column, 24), 8, FAINT_INK)
    _plan(painter, view, QRectF(PAGE_WIDTH - MARGIN - PLAN_SIDE, FOOT_TOP, PLAN_SIDE, PLAN_SIDE))
    return area


def _number(
    painter: QPainter, labels: Iterable[wireline.Label], area: QRectF, parts: wireline.Parts
) -> None:
    mm_per_px = area.width() / parts.size[0]
    size_pt = 0.9 * wireline.label_px(parts) * mm_per_px * 72 / 25.4
    for text, colour, (left, top) in labels:
        box = QRectF(area.left() + left * mm_per_px, area.top() + top * mm_per_px, 30, 10)
        _write(painter, text, box, size_pt, QColor(*colour))
    statuses = dict.fromkeys(figure.status for figure in parts.figures)
    for index, status in enumerate(statuses):
        box = QRectF(area.left() + 2 + 28 * index, area.bottom() - 7, 28, 6)
        _write(painter, f"▬ {status}", box, 9, QColor(*wireline.STATUS_COLOURS[status]))


def _plan(painter: QPainter, view: Viewpoint, area: QRectF) -> None:
    """North is up."""
    survey, drawn = view.survey, view.survey.drawn
    points_m = np.vstack([survey.bases_m[drawn, :2], (0, 0)])
    span_m = 1.3 * max(float(np.ptp(points_m, axis=0).max()), 500)
    from_middle_m = (points_m - (points_m.min(axis=0) + points_m.max(axis=0)) / 2) * (1, -1)
    *turbines, eye = from_middle_m * area.width() / span_m + (area.center().x(), area.center().y())
    painter.save()
    painter.setClipRect(_in_dots(area))
    fov_deg = 2 * math.degrees(view.lens.size[0] / 2 / view.lens.focal_px)
    fov_deg = fov_deg if view.lens.spherical else 2 * float(view.lens.half_fov_deg[0])
    around = QRectF(eye[0] - 2 * PLAN_SIDE, eye[1] - 2 * PLAN_SIDE, 4 * PLAN_SIDE, 4 * PLAN_SIDE)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(WEDGE)
    painter.drawPie(
        _in_dots(around), round(16 * (90 - view.heading_deg - fov_deg / 2)), round(16 * fov_deg)
    )
    for index, (x, y) in zip(drawn, turbines, strict=True):
        colour = QColor(*wireline.STATUS_COLOURS[survey.farms[survey.farm_of[index]].status])
        _dot(painter, x, y, 0.45, colour)
        if len(drawn) <= MAX_NUMBERED:
            _write(painter, str(index + 1), QRectF(x + 0.5, y - 1.6, 8, 3), 3.5, colour)
    _dot(painter, eye[0], eye[1], 1.0, QColor(70, 140, 255))
    painter.restore()
    painter.setPen(QPen(FAINT_INK, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(_in_dots(area))
    _write(painter, f"N ↑   {span_m / 1000:.1f} km across", area.adjusted(1.5, 0.5, 0, 0), 7)


def _dot(painter: QPainter, x: float, y: float, radius: float, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(QPointF(x, y) * DOTS_PER_MM, radius * DOTS_PER_MM, radius * DOTS_PER_MM)


def _write(painter: QPainter, text: str, area: QRectF, size_pt: float, ink: QColor = INK) -> None:
    font = QFont()
    font.setPointSizeF(size_pt)
    painter.setFont(font)
    painter.setPen(ink)
    painter.drawText(_in_dots(area), text, QTextOption())


def _in_dots(area: QRectF) -> QRectF:
    return QRectF(area.topLeft() * DOTS_PER_MM, area.size() * DOTS_PER_MM)
