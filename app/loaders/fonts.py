"""Finds installed fonts that hold given characters."""

import logging
import os
import unicodedata
from functools import cache
from pathlib import Path

FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts", "~/.local/share/fonts",
    "/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts",
    "$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)  # fmt: skip
# Tried in this order, before all the others.
FAMILIES = (
    "notosans-", "segoeui", "arial", "helvetica", "notosans", "dejavusans", "wqy", "msyh",
    "yugoth", "malgun", "nirmala", "pingfang", "hiragino", "notocoloremoji", "seguiemj",
    "apple color emoji",
)  # fmt: skip
STYLED = ("italic", "oblique", "condensed", "mono", "serif", "light", "thin", "lastresort")
logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # other people's fonts have many quirks


def is_drawn(character: str) -> bool:
    """Whether it needs a glyph of its own, unlike spaces, joiners and variation selectors."""
    selector = "\ufe00" <= character <= "\ufe0f"
    return not unicodedata.category(character).startswith(("Cc", "Cf", "Z")) and not selector


def font_with(text: str, bold: bool, first: Path | None = None) -> Path | None:
    wanted = {ord(character) for character in text if is_drawn(character)}
    fonts = (*([first] if first else []), *_installed(bold))
    return next((font for font in fonts if wanted <= characters_of(font)), None)


@cache
def characters_of(font: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    try:
        with font.open("rb") as file:
            return frozenset(TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ())
    except Exception:  # a font that cannot be read holds nothing of use
        return frozenset()


@cache
def _installed(bold: bool) -> list[Path]:
    def rank(font: Path) -> tuple[bool, int, bool, str]:
        name = font.stem.lower()
        family = next((i for i, start in enumerate(FAMILIES) if name.startswith(start)), 99)
        heavy = "bold" in name or name in ("segoeuib", "arialbd")
        return any(style in name for style in STYLED), family, heavy != bold, name

    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in FOLDERS]
    files = (file for folder in folders if folder.is_absolute() for file in folder.rglob("*"))
    return sorted((f for f in files if f.suffix.lower() in (".ttf", ".otf", ".ttc")), key=rank)
