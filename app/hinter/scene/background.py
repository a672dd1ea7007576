"""What takes the place of all that is not a person."""

import re
from pathlib import Path
from typing import Literal

NONE, BLUR = "none", "blur"
Fill = Literal["blur"] | tuple[int, ...] | Path


def fill_of(text: str) -> Fill | None:
    """`blur`, `#RRGGBB` or a file. It raises ValueError for a bad colour."""
    word = text.strip().lower()
    if word in ("", NONE):
        return None
    if word == BLUR:
        return "blur"
    if re.fullmatch("#[0-9a-f]{6}", word):
        return tuple(bytes.fromhex(word[1:]))
    if re.fullmatch(r"#\w*", word):
        raise ValueError(f"{text} is no colour: write it as #RRGGBB")
    return Path(text)
