"""The benchmark's pictures: a user's clip, or generated ones in which no stage can be skipped."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.noise import fractal
from hinter.scene.settings import AUTO, Settings, SourceSettings
from hinter.sources.demo import Demo
from hinter.sources.opening import open_source

SIZE, RATE_HZ = (1280, 720), 30
HORIZON, TRAVEL_PX = 0.6, 2.5  # of the height; how far the nearest ground moves in a frame
SHAKE_PX, NOISE_LEVELS = 3.0, 2.5
SKIN, HAIR, SHIRT = (214, 162, 134), (58, 40, 30), (150, 44, 52)


def footage(clip: str | None, count: int) -> list[Frame]:
    """Up to `count` frames at the benchmark's size."""
    if clip is None:
        images = itertools.islice(_generated(), count)
        return [Frame(image, i, i / RATE_HZ, epoch=1) for i, image in enumerate(images)]
    with open_source(SourceSettings(name=clip)) as source:
        played = itertools.islice(source.frames(), count)
        return [replace(frame, image=resized(frame.image, SIZE)) for frame in played]


def clip_of(settings: Settings) -> str | None:
    return None if settings.source.name == AUTO else settings.source.name


def forth_and_back(images: Sequence[np.ndarray]) -> list[np.ndarray]:
    """A loop with no cut in it."""
    return [*images, *images[-2:0:-1]]


def _generated() -> Iterator[np.ndarray]:
    """A shaky camera travels sideways past the demo's landscape, while someone sways and waves."""
    landscape, rng = Demo().image(0), np.random.default_rng(0)
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))
    nearness = np.maximum(rows / SIZE[1] - HORIZON, 0) / (1 - HORIZON)
    cloth = 1 + 0.1 * fractal(rng, SIZE, (40, 24), 3)[..., None]
    noise = rng.normal(0, NOISE_LEVELS, (2 * SIZE[1], SIZE[0], 3)).astype(np.int16)
    for index in itertools.count():
        time_s = index / RATE_HZ
        shake_x, shake_y = (SHAKE_PX * math.sin(hz * math.tau * time_s) for hz in (1.1, 1.7))
        across = columns + shake_x + TRAVEL_PX * index * nearness
        image = cv2.remap(
            landscape, across, rows + shake_y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )
        figure = _figure(time_s)
        image = np.where(figure.any(axis=2, keepdims=True), figure * cloth, image)
        grain = noise[rng.integers(SIZE[1]) :][: SIZE[1]]
        yield (image + grain).clip(0, 255).astype(np.uint8)


def _figure(time_s: float) -> np.ndarray:
    """Head and shoulders on black."""
    canvas = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    x, y = round(860 + 50 * math.sin(1.9 * time_s)), round(300 + 8 * math.sin(3.1 * time_s))
    elbow, hand = (x - 240, y + 330), (round(x - 270 + 60 * math.sin(6 * time_s)), y + 110)
    cv2.rectangle(canvas, (x - 34, y), (x + 34, y + 170), SKIN, -1)
    cv2.ellipse(canvas, (x, y + 400), (190, 280), 0, 0, 360, SHIRT, -1)
    cv2.polylines(canvas, [np.array([(x - 110, y + 210), elbow, hand])], False, SHIRT, 64)
    cv2.ellipse(canvas, hand, (36, 48), 0, 0, 360, SKIN, -1)
    cv2.ellipse(canvas, (x, y - 16), (82, 96), 0, 0, 360, HAIR, -1)
    cv2.ellipse(canvas, (x, y + 14), (68, 88), 0, 0, 360, SKIN, -1)
    for side in (-1, 1):
        cv2.ellipse(canvas, (x + 28 * side, y - 2), (12, 6), 0, 0, 360, HAIR, -1)
    cv2.ellipse(canvas, (x, y + 54), (24, 7), 0, 0, 360, SHIRT, -1)
    return canvas
