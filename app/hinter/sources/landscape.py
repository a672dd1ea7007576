"""Paints the built-in landscape: a sky with clouds, and hills with fields and trees."""

import cv2
import numpy as np

from hinter.core.noise import fractal, ramp, smoothstep

MARGIN = (200, 56)  # pixels beyond the frame that the pan uncovers
HAZE = np.array([176, 196, 214], np.float32)
# Far to near: the crest's row and its swing as shares of the height, haze, and trees.
RIDGES = ((0.575, 0.034, 0.52, 0), (0.62, 0.028, 0.26, 420), (0.69, 0.026, 0.10, 170))
MEADOW_ROW = 0.80


def paint_sky(size: tuple[int, int]) -> np.ndarray:
    rng = np.random.default_rng(4)
    half = (size[0] // 2, size[1] // 2)
    down = np.linspace(0, 1, half[1], dtype=np.float32)[:, None]
    clear = ramp(down, {0: (58, 118, 196), 0.3: (104, 158, 216), 0.6: (186, 208, 228)})
    # Seen from below, a flat cloud layer is squeezed toward the horizon.
    depth = 0.25 / (0.85 - np.minimum(down, 0.64))
    across = np.linspace(-1, 1, half[0], dtype=np.float32)[None]
    where = (512 + across * depth * 420, np.broadcast_to(depth * 420, half[::-1]).copy())
    thickness = cv2.remap(fractal(rng, (1024, 512), (14, 9), 7, 0.52), *where, cv2.INTER_LINEAR)
    cover = smoothstep(0.35, 1.3, thickness) * smoothstep(0.66, 0.4, down)
    shade = smoothstep(-0.3, 1.6, np.roll(cv2.GaussianBlur(thickness, (0, 0), 3) - 0.8, 5, 0))
    cloud = ramp(shade, {0: (248, 249, 251), 1: (188, 196, 212)})
    sky = clear + (cloud - clear) * cover[..., None] * 0.94
    return cv2.resize(sky, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


def paint_land(size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The land's colours, and a mask that is 255 where the sky shows instead."""
    rng = np.random.default_rng(11)
    width, height = size
    land = np.full((height, width, 3), HAZE * 0.6, np.uint8)
    is_sky = np.full((height, width), 255, np.uint8)
    for row, swing, haze, trees in (*RIDGES, (MEADOW_ROW, 0.012, 0.0, 26)):
        crest = height * (row + swing * fractal(rng, (width, 1), (6, 1), 8, 0.46)[0])
        _paint_hill(rng, land, is_sky, crest, haze)
        groves = np.exp(1.6 * fractal(rng, (width, 1), (16, 1), 2)[0].astype(float))
        for x in rng.choice(width, trees, p=groves / groves.sum()):
            tall = rng.uniform(0.6, 1.3) * 17 / (haze + 0.3) ** 1.1
            _paint_tree(rng, land, is_sky, (x, crest[x] + rng.uniform(0.1, 1.1) * tall), tall, haze)
    for across, tall in ((0.17, 330), (0.235, 250), (0.70, 345), (0.765, 270), (0.93, 300)):
        _paint_tree(rng, land, is_sky, (across * width, 0.88 * height), tall, 0.0)
    return land, is_sky


def _paint_hill(
    rng: np.random.Generator, land: np.ndarray, is_sky: np.ndarray, crest: np.ndarray, haze: float
) -> None:
    top = int(crest.min())
    size = (land.shape[1], land.shape[0] - top)
    fields = ramp(
        fractal(rng, size, (12, 14), 6),
        {-1.6: (44, 74, 40), -0.4: (78, 110, 48), 0.6: (112, 134, 58), 1.8: (158, 154, 84)},
    )
    fields *= 1 + 0.1 * fractal(rng, size, (size[0] // 9, size[1] // 5), 3, 0.9)[..., None]
    colour = (fields + (HAZE - fields) * haze).clip(0, 255).astype(np.uint8)
    cover = np.clip(np.arange(top, land.shape[0])[:, None] - crest, 0, 1).astype(np.float32)
    np.copyto(land[top:], colour, where=(cover > 0)[..., None])
    is_sky[top:] = is_sky[top:] * (1 - cover)


def _paint_tree(
    rng: np.random.Generator,
    land: np.ndarray,
    is_sky: np.ndarray,
    foot: tuple[float, float],
    tall: float,
    haze: float,
) -> None:
    x, y = foot
    trunk = np.array([(-0.022, 0), (0.022, 0), (0.008, -0.6), (-0.008, -0.6)]) * tall + foot
    for canvas, paint in ((land, (np.array([52, 42, 32]) + HAZE * haze).tolist()), (is_sky, 0)):
        cv2.fillConvexPoly(canvas, trunk.astype(np.int32), paint, cv2.LINE_AA)
    leaves = int(8 + tall**2 / 40)
    boughs = rng.normal(0, 1, (int(4 + tall / 9), 2))
    boughs *= rng.uniform(0.3, 1, (len(boughs), 1)) / np.linalg.norm(boughs, axis=1, keepdims=True)
    spray = rng.uniform(-1, 1, (leaves, 2)) * rng.uniform(0.1, 0.3, (leaves, 1))
    places = boughs[rng.integers(len(boughs), size=leaves)] + spray
    light = 1 - (places + 2.5 * spray) @ (0.14, 0.24) + rng.normal(0, 0.14, leaves)
    colours = np.outer(light.clip(0.3, 1.9), (48, 76, 34)) * (1 - haze) + HAZE * haze
    centres = (places * (0.24, 0.3) * tall + (x, y - 0.62 * tall)).astype(int)
    radius = 2 + int(tall > 20) + int(tall > 200)
    for centre, colour in zip(centres.tolist(), colours.tolist(), strict=True):
        cv2.circle(land, centre, radius, colour, -1, cv2.LINE_AA)
        cv2.circle(is_sky, centre, radius, 0, -1, cv2.LINE_AA)
