"""Text in any script as a picture. Qt lays it out, on any thread and with no display."""

import logging
import math
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QGuiApplication,
    QImage,
    QPainter,
    QTextLayout,
    QTextOption,
)

from hinter.core.errors import HinterError
from hinter.core.files import read_bytes
from hinter.loaders.text import looks
from hinter.scene.objects.card import Look

ASCENT, CAPITALS, LINE, MARGIN = 1.05, 0.715, 1.4, 0.25  # in font sizes
MEASURED_PX = 200
FAMILIES = ["Noto Sans", "Segoe UI", "Arial", "Helvetica", "DejaVu Sans"]
SERIF_FAMILIES = ["Noto Serif", "Georgia", "Times New Roman", "DejaVu Serif"]
JOINED = re.compile("[\u0600-\u109f\u1780-\u18af]")  # scripts that spacing would tear apart
ALIGNMENTS = {"left": 0.0, "centre": 0.5, "right": 1.0}
MAX_FONT_BYTES = 200_000_000
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextStyle:
    colour: tuple[int, ...] = (255, 255, 255)
    weight: int = 400
    family: str = ""
    font: Path | None = None  # a file, which wins over the family
    align: str = "left"
    outline: float = 0.0  # in font sizes
    outline_colour: tuple[int, ...] = (0, 0, 0)
    shadow: float = 0.0  # its opacity
    look: Look = "plain"
    accent: tuple[int, ...] = (0, 0, 0)  # the look's second colour


@cache
def start_fonts() -> object:
    """The main thread must be the first to call it. Only Linux finds its fonts offscreen."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication.instance() or QGuiApplication(["hinter", *platform])


class Lettering:
    """A text that has been measured, and can be drawn at any size."""

    def __init__(self, text: str, style: TextStyle) -> None:
        start_fonts()
        self._style, self._lines = style, text.expandtabs(4).splitlines() or [""]
        self._recipe = looks.RECIPES[style.look]
        self._spacing = 0.0 if JOINED.search(text) else self._recipe.spacing
        self._inset = style.outline + self._recipe.reach
        serif = SERIF_FAMILIES if self._recipe.serif else []
        self._families = [*filter(None, [_family_of(style)]), *serif, *FAMILIES]
        layouts = [self._laid_out(line, MEASURED_PX) for line in self._lines]
        self._widths = [one.lineAt(0).horizontalAdvance() / MEASURED_PX for one in layouts]
        self.ink_width = max(self._widths) + 2 * self._inset  # in font sizes, as is the size
        self.size = self.ink_width + 2 * MARGIN, LINE * len(self._lines) + 2 * self._inset
        if any(map(_lacks_a_glyph, layouts)):
            lacking = (c for c in dict.fromkeys(text) if _lacks_a_glyph(self._laid_out(c, 12)))
            log.warning("No installed font has %s: install one for that script", "".join(lacking))

    def drawn(self, size_px: int) -> Image.Image:
        """RGBA with straight alpha."""
        style, (width, height) = self._style, (math.ceil(side * size_px) for side in self.size)
        image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.setPen(QColor(*style.colour))
            for row, (line, line_width) in enumerate(zip(self._lines, self._widths, strict=True)):
                layout = self._laid_out(line, size_px)
                left = MARGIN + (max(self._widths) - line_width) * ALIGNMENTS[style.align]
                start = QPointF(left + self._inset, ASCENT + LINE * row + self._inset) * size_px
                layout.draw(painter, start - QPointF(0, layout.lineAt(0).ascent()))
        image.convertTo(QImage.Format.Format_RGBA8888)
        page = Image.frombytes("RGBA", (width, height), bytes(image.constBits()))
        page = self._recipe.finish(self._letters(page, size_px))
        if style.outline:
            page = looks.outlined(page, style.outline * size_px, style.outline_colour)
        return looks.shadowed(page, size_px, style.shadow) if style.shadow else page

    def _letters(self, page: Image.Image, size_px: int) -> looks.Letters:
        downs = (np.arange(page.height) + 0.5) / size_px - self._inset
        in_its_line = downs - LINE * np.clip(downs // LINE, 0, len(self._lines) - 1)
        left = MARGIN + self._inset
        top = ASCENT - CAPITALS + self._inset
        bottom = ASCENT + LINE * (len(self._lines) - 1) + self._inset
        return looks.Letters(
            page=page,
            size_px=size_px,
            down=1 + (in_its_line - ASCENT) / CAPITALS,
            box=(left, top, left + max(*self._widths, 0.01), bottom),
            colour=self._style.colour,
            accent=self._style.accent,
        )

    def _laid_out(self, line: str, size_px: int) -> QTextLayout:
        """Each line takes its direction from its own first letter."""
        font = QFont(self._families)
        font.setPixelSize(size_px)
        font.setWeight(QFont.Weight(round(self._style.weight, -2)))
        font.setItalic(self._recipe.italic)
        if self._spacing:
            font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, self._spacing * size_px)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        option.setUseDesignMetrics(True)
        option.setTextDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        layout = QTextLayout(line.upper() if self._recipe.capitals else line, font)
        layout.setTextOption(option)
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        return layout


def _family_of(style: TextStyle) -> str:
    if style.font:
        return _installed(style.font)
    if style.family and not QFontDatabase.hasFamily(style.family):
        log.warning("The font %s is not installed, so another stands in", style.family)
    return style.family


@cache
def _installed(file: Path) -> str:
    what = f"Cannot read the font {file}"
    number = QFontDatabase.addApplicationFontFromData(read_bytes(file, MAX_FONT_BYTES, what))
    if not (families := QFontDatabase.applicationFontFamilies(number)):
        raise HinterError(f"{what}: it is damaged, or not a font")
    return families[0]


def _lacks_a_glyph(layout: QTextLayout) -> bool:
    return any(0 in run.glyphIndexes() for run in layout.glyphRuns())
