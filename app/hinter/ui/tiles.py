"""A picture with a caption that can be pressed or dragged, and grids of them."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QDrag, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication, QGridLayout, QWidget

from hinter.ui.theme import colours

RADIUS_PX = 7
GAP_PX = 4


class TileButton(QAbstractButton):
    def __init__(
        self, caption: str, picture_size: QSize, lines: int = 1, crops: bool = True
    ) -> None:
        super().__init__()
        self.caption = caption
        self.picture = QPixmap()
        self.payload: tuple[str, bytes] | None = (
            None  # With a MIME type and data, it can be dragged.
        )
        self._picture_size = picture_size
        fits = Qt.AspectRatioMode
        self._fit = fits.KeepAspectRatioByExpanding if crops else fits.KeepAspectRatio
        self._pressed_at = QPoint()
        self.setAccessibleName(caption)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(picture_size + QSize(0, GAP_PX + lines * self.fontMetrics().height()))

    def fitted(self, picture: QPixmap) -> QPixmap:
        """Returns it at the tile's size and density, with round corners, ready to be copied."""
        density = self.devicePixelRatioF()
        size = self._picture_size * density
        scaled = picture.scaled(size, self._fit, Qt.TransformationMode.SmoothTransformation)
        made = QPixmap(size)
        made.fill(Qt.GlobalColor.transparent)
        with QPainter(made) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            spare = (size - scaled.size()) / 2
            painter.setBrushOrigin(spare.width(), spare.height())
            box = scaled.rect().translated(spare.width(), spare.height()) & made.rect()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(scaled)
            painter.drawRoundedRect(box, RADIUS_PX * density, RADIUS_PX * density)
        made.setDevicePixelRatio(density)
        return made

    def show_picture(self, fitted: QPixmap) -> None:
        self.picture = fitted
        self.update(0, 0, self._picture_size.width(), self._picture_size.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        box = QRectF(QPoint(), self._picture_size)
        is_lit = self.isEnabled() and (self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.hover))
            painter.drawRoundedRect(box, RADIUS_PX, RADIUS_PX)
            painter.setOpacity(1.0 if self.isEnabled() else 0.45)
            painter.drawPixmap(0, 0, self.picture)
            painter.setOpacity(1.0)
            if is_lit:
                painter.setPen(QPen(QColor(theme.accent), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), RADIUS_PX - 1, RADIUS_PX - 1)
            if event.rect().bottom() > box.bottom():
                self._paint_caption(painter, box.bottom() + GAP_PX)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved_px = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if not (self.payload and self.isDown() and moved_px > QApplication.startDragDistance()):
            super().mouseMoveEvent(event)
            return
        self.setDown(False)
        data = QMimeData()
        data.setData(*self.payload)
        drag = QDrag(self)
        drag.setMimeData(data)
        drag.setPixmap(self.picture)
        drag.setHotSpot(QPoint(self._picture_size.width() // 2, self._picture_size.height() // 2))
        drag.exec(Qt.DropAction.CopyAction)

    def _paint_caption(self, painter: QPainter, top: float) -> None:
        """Lines after the first are remarks."""
        theme = colours()
        metrics = self.fontMetrics()
        for number, line in enumerate(self.caption.splitlines()):
            painter.setPen(QColor(theme.text if self.isEnabled() and not number else theme.muted))
            short = metrics.elidedText(line, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(QRectF(0, top + number * metrics.height(), self.width(), 99), short)


def grid_of(tiles: Sequence[TileButton], columns: int, spacing: int = 8) -> QWidget:
    holder = QWidget()
    grid = QGridLayout(holder)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(spacing)
    for index, tile in enumerate(tiles):
        grid.addWidget(tile, *divmod(index, columns))
    grid.setColumnStretch(columns, 1)
    return holder
