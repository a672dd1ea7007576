"""Lays out finished pictures: before and after, and a caption beneath."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from hinter.loaders.titles import lettered

INK, FAINT_INK = (20, 20, 24), (84, 84, 92)
COLUMNS_PER_EM = 1.85


def pair(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """One above the other if they are wide, so that bearings line up. Else side by side."""
    return np.concatenate([before, after], axis=int(before.shape[0] > before.shape[1]))


def with_caption(picture: np.ndarray, facts: Sequence[str], remarks: str) -> np.ndarray:
    return np.vstack([picture, _caption(picture.shape[1], tuple(facts), remarks)])


@lru_cache(maxsize=1)
def _caption(width: int, facts: tuple[str, ...], remarks: str) -> np.ndarray:
    size_px = max(width // 96, 12)
    room_px = max(width - 2 * size_px, 8 * size_px)
    columns = int(room_px / size_px * COLUMNS_PER_EM)
    lines = [""]
    for fact in facts:  # a fact is broken only if it is longer than a line
        joined = f"{lines[-1]}   ·   {fact}" if lines[-1] else fact
        lines[-1:] = (
            [joined] if len(joined) <= columns else [lines[-1], *textwrap.wrap(fact, columns)]
        )
    texts = "\n".join(filter(None, lines)), textwrap.fill(remarks, columns)
    blocks = [
        lettered(text, size_px, ink) for text, ink in zip(texts, (INK, FAINT_INK), strict=True)
    ]
    for block in blocks:
        block.thumbnail((max(width - size_px, 1), block.height))
    height = sum(block.height for block in blocks) + 2 * size_px
    page = Image.new("RGB", (width, height + height % 2), "white")
    top = size_px * 3 // 4
    for block in blocks:
        page.paste(block, (size_px * 3 // 4, top), block)
        top += block.height + size_px // 2
    return np.asarray(page)
