"""Draws in millimetres, on a PDF or a picture. Lines stay vectors, and text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QPolygonF,
    QTextOption,
)

from hinter.core.errors import HinterError
from hinter.core.images import size_of
from hinter.core.writing import write_bytes
from hinter.loaders.text.lettering import start_fonts

Colour = tuple[int, ...]
Align = Literal["left", "centre", "right"]
DPI = 600
MM_PER_PT = 25.4 / 72
SMALLEST_PT = 4.0
INK, FAINT_INK, PAPER = (20, 20, 24), (84, 84, 92), (255, 255, 255)
STATUS_COLOURS = {"proposed": (170, 24, 32), "consented": (24, 90, 190), "built": (40, 40, 44)}
_ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "centre": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> np.ndarray:
        return np.array([self.left + self.width / 2, self.top + self.height / 2])


class Page:
    def __init__(self, painter: QPainter, dots_per_mm: float) -> None:
        self._painter = painter
        self._dots_per_mm = dots_per_mm

    def line(self, points: ArrayLike, colour: Colour, width: float = 0.2) -> None:
        self._style(outline=colour, width=width)
        self._painter.drawPolyline(self._polygon(points))

    def fill(self, points: ArrayLike, colour: Colour) -> None:
        self._style(fill=colour)
        self._painter.drawPolygon(self._polygon(points))

    def dot(self, middle: ArrayLike, radius: float, colour: Colour) -> None:
        self._style(fill=colour)
        dots = radius * self._dots_per_mm
        self._painter.drawEllipse(self._polygon(np.reshape(middle, (1, 2))).at(0), dots, dots)

    def box(
        self, area: Area, outline: Colour | None = FAINT_INK, fill: Colour | None = None
    ) -> None:
        self._style(outline=outline, width=0.15, fill=fill)
        self._painter.drawRect(self._rect(area))

    def picture(self, pixels: np.ndarray, area: Area, lossless: bool = False) -> None:
        """A PDF holds it as a JPEG, unless it is to be lossless."""
        pixels = np.ascontiguousarray(pixels)
        width, height = size_of(pixels)
        image = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
        self._painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering, lossless)
        self._painter.drawImage(self._rect(area), image.copy())

    def write(
        self, text: str, area: Area, size_pt: float, ink: Colour = INK, align: Align = "left"
    ) -> None:
        """Wraps the text, and makes it smaller until it fits."""
        options = QTextOption(_ALIGNMENTS[align])
        options.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        room = self._rect(area)
        self._painter.setPen(QColor(*ink))
        while True:
            self._painter.setFont(self._font(size_pt))
            needed = self._painter.boundingRect(room, text, options)
            if needed.height() <= room.height() or size_pt <= SMALLEST_PT:
                break
            size_pt -= 0.5
        self._painter.drawText(room, text, options)

    def label(self, text: str, middle: ArrayLike, size_pt: float, ink: Colour = INK) -> None:
        """Writes one line, centred on a point."""
        width, height = self.size_of(text, size_pt)
        x, y = np.asarray(middle)
        area = Area(x - width, y - height, 2 * width, 2 * height)
        self._painter.setPen(QColor(*ink))
        self._painter.setFont(self._font(size_pt))
        self._painter.drawText(self._rect(area), text, QTextOption(Qt.AlignmentFlag.AlignCenter))

    def size_of(self, text: str, size_pt: float) -> tuple[float, float]:
        metrics = QFontMetricsF(self._font(size_pt), self._painter.device())
        return metrics.horizontalAdvance(text) / self._dots_per_mm, size_pt * MM_PER_PT

    @contextmanager
    def clipped(self, area: Area) -> Iterator[None]:
        self._painter.save()
        self._painter.setClipRect(self._rect(area))
        yield
        self._painter.restore()

    def _style(
        self, outline: Colour | None = None, width: float = 0.0, fill: Colour | None = None
    ) -> None:
        pen = QPen(Qt.PenStyle.NoPen)
        if outline:
            pen = QPen(QColor(*outline), max(width * self._dots_per_mm, 1))
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        self._painter.setPen(pen)
        self._painter.setBrush(QColor(*fill) if fill else Qt.BrushStyle.NoBrush)

    def _font(self, size_pt: float) -> QFont:
        font = QFont()
        font.setFeature(QFont.Tag("liga"), 0)  # or a search of the PDF would miss "fi" and "fl"
        font.setPixelSize(max(round(size_pt * MM_PER_PT * self._dots_per_mm), 1))
        return font

    def _polygon(self, points: ArrayLike) -> QPolygonF:
        dots = np.asarray(points, float) * self._dots_per_mm
        return QPolygonF([QPointF(x, y) for x, y in dots.tolist()])

    def _rect(self, area: Area) -> QRectF:
        return QRectF(*(side * self._dots_per_mm for side in area))


class PdfPages:
    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self._writer = writer
        self._painter = painter

    def new(self, size_mm: tuple[float, float]) -> Page:
        paper = QPageSize(QSizeF(*sorted(size_mm)), QPageSize.Unit.Millimeter)
        self._writer.setPageLayout(
            QPageLayout(paper, QPageLayout.Orientation.Landscape, QMarginsF())
        )
        started = (
            self._writer.newPage()
            if self._painter.isActive()
            else self._painter.begin(self._writer)
        )
        if not started:
            raise HinterError("Cannot start a page of the PDF")
        return Page(self._painter, DPI / 25.4)


@contextmanager
def pdf_pages(path: Path, title: str) -> Iterator[PdfPages]:
    """The file is written only once all its pages are drawn."""
    start_fonts()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DPI)
    writer.setCreator("Hinter")
    writer.setTitle(title)
    painter = QPainter()
    try:
        yield PdfPages(writer, painter)
    finally:
        if painter.isActive():
            painter.end()
    write_bytes(path, bytes(buffer.data().data()))


@contextmanager
def drawing_on(pixels: np.ndarray, dots_per_mm: float) -> Iterator[Page]:
    """Draws into an RGB array."""
    start_fonts()
    width, height = size_of(pixels)
    image = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield Page(painter, dots_per_mm)
