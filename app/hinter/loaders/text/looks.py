"""The looks of titles: how their letters are set, and what is then done to their picture.

Lengths are in font sizes. Pictures are RGBA with straight alpha.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from hinter.scene.objects.card import Look

Colour = tuple[int, ...]
SHADOW_OFFSET, SHADOW_BLUR = 0.04, 0.045
INK = (38, 18, 46)


class Letters(NamedTuple):
    page: Image.Image
    size_px: int
    down: np.ndarray  # for each row: 0 at the top of its line's capitals, and 1 at their baseline
    box: tuple[float, float, float, float]  # left, top, right and bottom of all capitals
    colour: Colour
    accent: Colour

    @property
    def coverage(self) -> np.ndarray:
        return np.asarray(self.page.getchannel("A"))


class Recipe(NamedTuple):
    finish: Callable[[Letters], Image.Image] = lambda letters: letters.page
    capitals: bool = False
    italic: bool = False
    serif: bool = False
    spacing: float = 0.0  # added between letters
    reach: float = 0.0  # how much more room its finish needs on each side


def outlined(page: Image.Image, by_px: float, colour: Colour) -> Image.Image:
    return _over(page, _widened(np.asarray(page.getchannel("A")), by_px), colour)


def shadowed(page: Image.Image, size_px: int, opacity: float) -> Image.Image:
    offset_px = round(SHADOW_OFFSET * size_px)
    moved = page.getchannel("A").crop(
        (-offset_px, -offset_px, page.width - offset_px, page.height - offset_px)
    )
    return _over(page, _blurred(np.asarray(moved), 2 * SHADOW_BLUR * size_px) * opacity, (0, 0, 0))


def _headline(letters: Letters) -> Image.Image:
    """Heavy capitals, which darken a little toward their feet."""
    heavier = letters._replace(page=outlined(letters.page, 0.016 * letters.size_px, letters.colour))
    return _shaded(heavier, np.interp(letters.down, (0.3, 1), (1, 0.86))[:, None])


def _cinema(letters: Letters) -> Image.Image:
    """Wide capitals between two fine rules, which fade toward their ends."""
    left, top, right, bottom = letters.box
    height, width = letters.coverage.shape
    across = np.abs((np.arange(width) / letters.size_px - left) / (right - left) * 2 - 1)
    half_px = max(0.011 * letters.size_px, 0.5)
    rows = np.arange(height) + 0.5
    from_rules_px = np.abs(rows[:, None] - np.array([top - 0.3, bottom + 0.3]) * letters.size_px)
    rules = np.clip(half_px + 0.5 - from_rules_px.min(axis=1), 0, 1)
    alpha = 255 * np.outer(rules, np.clip(2.5 * (1 - across), 0, 1))
    return _over(letters.page, alpha, letters.accent)


def _gold(letters: Letters) -> Image.Image:
    """Bevelled metal, which mirrors a bright sky above a dark horizon."""
    size_px = letters.size_px
    heavier = letters._replace(page=outlined(letters.page, 0.01 * size_px, letters.colour))
    inward_px = _distance_px(heavier.coverage >= 128)
    height = cv2.GaussianBlur(np.minimum(inward_px, 0.035 * size_px), (0, 0), 0.7 + 0.004 * size_px)
    rightward, downward = (cv2.Sobel(height, -1, *order) / 8 for order in ((1, 0), (0, 1)))
    face = np.interp(letters.down, (0, 0.45, 0.58, 1, 1.3), (1.45, 1.05, 0.72, 1.1, 0.8))
    level = face[:, None].astype(np.float32) + 0.62 * downward + 0.36 * rightward
    dark = tuple(part // 4 for part in letters.colour)
    return outlined(_shaded(heavier, level), 0.006 * size_px, dark)


def _neon(letters: Letters) -> Image.Image:
    """Glass tubes with a white-hot core, in their own glow."""
    size_px = letters.size_px
    tubes = _widened(letters.coverage, 0.008 * size_px)
    core = _blurred(tubes, 0.04 * size_px) / 255
    lit = letters._replace(page=_over(letters.page, tubes, letters.colour))
    page = _shaded(lit, 1 + np.clip(2.6 * core - 1.3, 0, 0.92))
    near, far = _blurred(tubes, 0.1 * size_px), _blurred(tubes, 0.4 * size_px)
    page = _over(page, np.minimum(1.1 * near + 1.2 * far, 235), letters.colour)
    # In daylight a glow shows only against something darker.
    return _over(page, np.minimum(1.1 * far, 120), tuple(part // 5 for part in letters.colour))


def _retro(letters: Letters) -> Image.Image:
    """Slanted letters on a deep block, in stripes that darken toward its back."""
    size_px = letters.size_px
    page = outlined(letters.page, 0.012 * size_px, letters.colour)
    page = outlined(page, 0.022 * size_px, INK)
    depth_px = max(round(0.055 * size_px), 1) + 1
    diagonal = np.eye(depth_px, dtype=np.uint8)
    for tint in ((1, 1, 1), (0.9, 0.42, 1.6), (0.45, 0.22, 2.2)):
        block = cv2.dilate(np.asarray(page.getchannel("A")), diagonal, anchor=(depth_px - 1,) * 2)
        stripe = np.minimum(np.multiply(letters.accent, tint), 255).astype(int)
        page = _over(page, block, tuple(stripe.tolist()))
    return outlined(page, 0.014 * size_px, INK)


def _label(letters: Letters) -> Image.Image:
    """Letters on a plate with round corners."""
    left, top, right, bottom = np.multiply(letters.box, letters.size_px)
    height, width = letters.coverage.shape
    radius_px = 0.24 * letters.size_px
    across = np.abs(np.arange(width, dtype="f4") + 0.5 - (left + right) / 2) - (right - left) / 2
    down = np.abs(np.arange(height, dtype="f4") + 0.5 - (top + bottom) / 2) - (bottom - top) / 2
    beyond = np.hypot(
        np.maximum(across - 0.2 * letters.size_px, 0),
        np.maximum(down - 0.14 * letters.size_px, 0)[:, None],
    )
    return _over(letters.page, 255 * np.clip(radius_px + 0.5 - beyond, 0, 1), letters.accent)


def _shaded(letters: Letters, level: np.ndarray) -> Image.Image:
    """Below 1 the letters get darker and richer, and at 2 they are white. Emoji are left."""
    pixels = np.array(letters.page)
    levels = np.linspace(0, 2, 256)[:, None]
    colour = np.divide(letters.colour, 255)
    darker = np.minimum(levels, 1) ** (1.9 - colour) * colour
    ramp = (255 * (darker + (1 - colour) * np.maximum(levels - 1, 0))).round().astype(np.uint8)
    steps = np.broadcast_to(np.clip(level * 127.5, 0, 255).astype(np.uint8), pixels.shape[:2])
    is_letter = np.abs(pixels[..., :3] - np.array(letters.colour, np.int16)).max(axis=2) < 24
    np.copyto(pixels[..., :3], ramp[steps], where=is_letter[..., None])
    return Image.fromarray(pixels)


def _distance_px(inside: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def _widened(coverage: np.ndarray, by_px: float) -> np.ndarray:
    """From the letters' own coverage, so that colour emoji get an outline too."""
    away_px = _distance_px(coverage < 128)
    return 255 * np.clip(by_px + 1 - cv2.GaussianBlur(away_px, (3, 3), 0), 0, 1)


def _blurred(alpha: np.ndarray, reach_px: float) -> np.ndarray:
    return cv2.stackBlur(alpha.astype(np.uint8), (2 * round(reach_px) + 1,) * 2).astype(np.float32)


def _over(page: Image.Image, alpha: np.ndarray, colour: Colour) -> Image.Image:
    under = Image.new("RGBA", page.size, colour)
    under.putalpha(Image.fromarray(alpha.round().astype(np.uint8)))
    return Image.alpha_composite(under, page)


RECIPES: dict[Look, Recipe] = {
    "plain": Recipe(),
    "headline": Recipe(_headline, capitals=True, spacing=0.02, reach=0.06),
    "cinema": Recipe(_cinema, capitals=True, serif=True, spacing=0.2, reach=0.12),
    "gold": Recipe(_gold, capitals=True, serif=True, spacing=0.03, reach=0.06),
    "neon": Recipe(_neon, italic=True, spacing=0.05, reach=0.3),
    "retro": Recipe(_retro, italic=True, spacing=0.03, reach=0.22),
    "label": Recipe(_label, reach=0.44),
}
