"""Pictures of the widgets that lie on the view. A native surface covers them, so it draws them."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QImage, QRegion
from PySide6.QtWidgets import QWidget

from hinter.render.screen import Sprite

CHANGES = (QEvent.Type.Paint, QEvent.Type.Hide, QEvent.Type.Move)


def pixels_of(image: QImage) -> np.ndarray:
    """RGBA with alpha multiplied in."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888_Premultiplied)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


class CoveredWidgets(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._widgets: list[QWidget] = []
        self._sprites: list[Sprite] | None = []
        self.copying = False  # the widgets are being painted for a copy, not because they changed

    def add(self, widget: QWidget, at_the_back: bool = False) -> None:
        if at_the_back and self._widgets:
            widget.stackUnder(self._widgets[0])
        self._widgets.insert(0 if at_the_back else len(self._widgets), widget)
        for part in (widget, *widget.findChildren(QWidget)):
            part.installEventFilter(self)

    def sprites(self) -> list[Sprite]:
        if self._sprites is None:
            self.copying = True
            self._sprites = [_sprite(widget) for widget in self._widgets if widget.isVisible()]
            self.copying = False
        return self._sprites

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in CHANGES and not self.copying:
            self._sprites = None
            self.changed.emit()
        return False


def _sprite(widget: QWidget) -> Sprite:
    scale = widget.devicePixelRatioF()
    image = QImage(widget.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    widget.render(image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    corner = widget.pos() * scale
    return Sprite(pixels_of(image), corner.x(), corner.y())
