"""Text in any script as a picture. Pillow shapes each run, in a font that holds it."""

import logging
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, features

from app.core.errors import HinterError
from app.loaders.fonts import characters_of, font_with, is_drawn

ASCENT, LINE = 1.05, 1.4  # in font sizes
EMOJI_PX = (160, 109)  # colour fonts have fixed sizes: Apple's largest, and Noto's only one
log = logging.getLogger(__name__)


def lettered(
    text: str,
    size_px: int,
    colour: Sequence[int],
    bold: bool = False,
    font: Path | None = None,
    centred: bool = False,
) -> Image.Image:
    """RGBA with straight alpha."""
    if font and not (font.is_file() and characters_of(font)):
        raise HinterError(f"Cannot read the font {font}: it is missing, or not a font")
    lines = [_runs(line, bold, font) for line in text.expandtabs(4).splitlines() or [""]]
    drawn = [[_drawn(*run, size_px, colour) for run in runs] for runs in lines]
    widths = [sum(advance for _, advance in line) for line in drawn]
    margin, height = size_px // 4, round(LINE * size_px)
    page = Image.new("RGBA", (max(widths) + 2 * margin, height * len(lines)), (*colour, 0))
    for row, (line, width) in enumerate(zip(drawn, widths, strict=True)):
        left = (max(widths) - width) // 2 if centred else 0
        for picture, advance in line:
            page.alpha_composite(picture, (left, row * height))
            left += advance
    return page


def _runs(line: str, bold: bool, first: Path | None) -> list[tuple[str, Path | None]]:
    """Stretches that one font holds, from left to right."""
    sides = [side for c in line if (side := unicodedata.bidirectional(c)) in ("L", "R", "AL")]
    if not features.check("raqm") and any("\u0590" <= c <= "\u17ff" for c in line):
        log.warning("The letters of %r may be joined or ordered wrongly: install FriBiDi", line)
    if whole := font_with(line, bold, first):
        return [(line, whole)]
    runs: list[tuple[str, Path | None]] = []
    for character in line:
        last = runs[-1][1] if runs else None
        follows = not is_drawn(character) or (last and ord(character) in characters_of(last))
        font = last if runs and follows else font_with(character, bold, first)
        if runs and font == last:
            runs[-1] = runs[-1][0] + character, font
        else:
            runs.append((character, font))
    if lacking := "".join(text for text, font in runs if not font).strip():
        log.warning("No installed font has %s: install one for that script", lacking)
    return runs[::-1] if sides and sides[0] != "L" else runs


def _drawn(
    text: str, file: Path | None, size_px: int, colour: Sequence[int]
) -> tuple[Image.Image, int]:
    """The run with a margin at each side, and how far it advances."""
    used, own_px = _opened(file, size_px) if file else (ImageFont.load_default(size_px), size_px)
    advance, margin = used.getlength(text), own_px // 4
    picture = Image.new("RGBA", (round(advance) + 2 * margin, round(LINE * own_px)), (*colour, 0))
    place = (margin, ASCENT * own_px)
    ImageDraw.Draw(picture).text(place, text, tuple(colour), used, "ls", embedded_color=True)
    scale = size_px / own_px
    size = max(round(picture.width * scale), 1), round(LINE * size_px)
    return picture.resize(size), round(advance * scale)


def _opened(file: Path, size_px: int) -> tuple[ImageFont.FreeTypeFont, int]:
    """The font, and the size that it could be had in."""
    for own_px in (size_px, *EMOJI_PX):
        with suppress(OSError):
            return ImageFont.truetype(file, own_px), own_px
    raise HinterError(f"Cannot read the font {file}: it is damaged, or has only fixed sizes")
