"""Square foregrounds with alpha, and backgrounds to put them on."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from models.training import drawn
from models.training.depth.sample import filled
from models.training.hardware import HAS_GPU
from models.training.matting import shapes
from models.training.matting.real import Matte, Subject
from models.training.matting.strands import with_strands
from models.training.photos import Photo
from models.training.skylines import LEAVES, fractal_noise

SIDE = 288 if HAS_GPU else 160
Rng = np.random.Generator


class Cutout(NamedTuple):
    rgba: np.ndarray
    subject: Subject
    is_photo: bool = False  # it keeps its own background, so its alpha is only model-labelled


class Cutouts:
    def __init__(self, mattes: Sequence[Matte], scenery: Sequence[np.ndarray]) -> None:
        self._scenery = scenery
        self._mattes = {kind: [m for m in mattes if m.subject is kind] for kind in Subject}

    def draw(self, rng: Rng) -> Cutout:
        ways = (
            (0.17, lambda: self._photo(rng, Subject.PERSON)),
            (0.03, lambda: self._photo(rng, Subject.THING)),
            (0.05, lambda: self._photo(rng, Subject.LAND)),
            (0.41, lambda: self._cut_out(rng, Subject.PERSON)),
            (0.06, lambda: self._cut_out(rng, Subject.THING)),
            (0.05, lambda: self._cut_out(rng, Subject.LAND)),
            (0.08, lambda: self._textured(rng, shapes.body(rng, SIDE), furry=rng.random() < 0.4)),
            (0.06, lambda: self._textured(rng, shapes.openwork(rng, SIDE), furry=False)),
            (0.09, lambda: self._trees(rng)),
        )
        return ways[rng.choice(len(ways), p=[share for share, _ in ways])][1]()

    def background(self, rng: Rng) -> np.ndarray:
        rgb = self._scenery[int(rng.integers(len(self._scenery)))]
        zoom = np.exp(rng.uniform(np.log(0.55), np.log(2.2)))
        return _window(rgb, rng.uniform(0.3, 0.7, 2) * rgb.shape[1::-1], zoom)

    def sky(self, rng: Rng) -> np.ndarray:
        matte = self._any(rng, Subject.LAND)
        if rng.random() < 0.5:
            everywhere = np.full((SIDE, SIDE, 3), 255, np.uint8)
            return drawn.with_other_sky(Photo(everywhere, everywhere, everywhere), rng).rgb
        sky = _extended(matte.rgb, cv2.erode(255 - matte.alpha, np.ones((3, 3))) > 250)
        return cv2.resize(sky[: len(sky) // 2], (SIDE, SIDE)).clip(0, 255).astype(np.uint8)

    def _any(self, rng: Rng, subject: Subject) -> Matte:
        return self._mattes[subject][rng.integers(len(self._mattes[subject]))]

    def _photo(self, rng: Rng, subject: Subject) -> Cutout:
        matte = self._any(rng, subject)
        rgba = _around_outline(np.dstack([matte.rgb, matte.alpha]), rng, most_zoom=2.2)
        return Cutout(rgba, subject, is_photo=True)

    def _cut_out(self, rng: Rng, subject: Subject) -> Cutout:
        matte = self._any(rng, subject)
        rgba = np.dstack([_own_colour(matte), matte.alpha])
        rgba = _around_outline(rgba, rng, most_zoom=2 if subject is Subject.LAND else 3.5)
        rgb = rgba[..., :3].astype(np.float32)
        alpha = rgba[..., 3].astype(np.float32) / 255
        if subject is not Subject.LAND and rng.random() < 0.6:
            alpha = _crisp(alpha, rng)
        if subject is not Subject.LAND and rng.random() < 0.3:
            rgb, alpha = with_strands(rgb, alpha, rng, upper_only=subject is Subject.PERSON)
        return Cutout(_packed(rgb, alpha), subject)

    def _textured(self, rng: Rng, alpha: np.ndarray, furry: bool) -> Cutout:
        rgb = self.background(rng).astype(np.float32)
        if rng.random() < 0.7:  # most things are mainly of one colour, and shaded at their rim
            paint = rgb[rng.integers(SIDE), rng.integers(SIDE)] * rng.uniform(0.3, 1.3)
            rgb = paint + (rgb - rgb.mean((0, 1))) * rng.uniform(0.05, 0.5)
            inner = cv2.GaussianBlur(alpha, (0, 0), rng.uniform(1.5, 8))
            inner = np.roll(inner, rng.integers(-3, 4, 2), (0, 1))
            rgb *= 1 - rng.uniform(-0.5, 0.9) * (1 - inner[..., None])
        if furry:
            rgb, alpha = with_strands(rgb, alpha, rng, upper_only=False)
        return Cutout(_packed(rgb, alpha), Subject.THING)

    def _trees(self, rng: Rng) -> Cutout:
        light = fractal_noise(rng, (SIDE, SIDE), (6, 24, 64, 140), rng.uniform(0.7, 1.3))
        tint = np.dstack([fractal_noise(rng, (SIDE, SIDE), (4, 32), 1) for _ in range(3)])
        colour = LEAVES[rng.integers(len(LEAVES))] * rng.uniform(0.4, 1.4) + rng.normal(0, 8, 3)
        rgb = colour * np.exp(rng.uniform(0.3, 1.1) * light[..., None] + 0.1 * tint)
        return Cutout(_packed(rgb, shapes.trees(rng, SIDE)), Subject.LAND)


def _packed(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return np.dstack([rgb, 255 * alpha]).round().clip(0, 255).astype(np.uint8)


def _extended(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.dstack([filled(channel, known) for channel in cv2.split(rgb)])


def _own_colour(matte: Matte) -> np.ndarray:
    """The subject's colour without the old background, carried on beyond its outline."""
    alpha = matte.alpha[..., None] / np.float32(255)
    solid = _extended(matte.rgb, cv2.erode(matte.alpha, np.ones((2, 2))) > 240)
    behind = _extended(matte.rgb, matte.alpha < 8)
    unmixed = solid + alpha * (matte.rgb - alpha * solid - (1 - alpha) * behind)
    return unmixed.clip(0, 255).astype(np.uint8)


def _crisp(alpha: np.ndarray, rng: Rng) -> np.ndarray:
    """An outline one pixel wide, with small bumps, in place of one that enlarging has blurred."""
    smooth = cv2.GaussianBlur(alpha, (0, 0), rng.uniform(0.8, 2.5))
    bumps = fractal_noise(rng, (SIDE, SIDE), (16, 40, 90), 0.6) * rng.uniform(0, 0.15)
    slope = np.hypot(*np.gradient(smooth)) + 0.02
    return np.clip(0.5 + (smooth + bumps - 0.55) / slope / rng.uniform(1, 2), 0, 1)


def _around_outline(rgba: np.ndarray, rng: Rng, most_zoom: float) -> np.ndarray:
    outline = np.argwhere(np.diff(rgba[..., 3] > 127, axis=0))[:, ::-1]
    size = np.array(rgba.shape[1::-1])
    zoom = np.exp(rng.uniform(np.log(0.9), np.log(most_zoom)))
    reach = np.minimum(SIDE / 2 / zoom, size / 2)
    centre = rng.choice(outline) if len(outline) else size / 2
    return _window(rgba, np.clip(centre, reach, size - reach), zoom)


def _window(picture: np.ndarray, centre: np.ndarray, zoom: float) -> np.ndarray:
    warp = np.column_stack([zoom * np.eye(2), SIDE / 2 - zoom * centre])
    return cv2.warpAffine(
        picture, warp, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
