"""Generated pictures, whose masks are exact: other skies, thin things, and bare walls."""

from dataclasses import replace

import cv2
import numpy as np

from models.training.photos import Photo

# From the zenith to the horizon: noon, haze, overcast, storm, two sunsets, dusk.
SKIES = np.array([
    [(50, 110, 200), (170, 205, 235)], [(190, 205, 225), (235, 238, 240)],
    [(225, 226, 230), (250, 250, 250)], [(85, 90, 105), (160, 165, 170)],
    [(70, 90, 150), (255, 160, 70)], [(200, 110, 90), (255, 205, 110)],
    [(20, 30, 70), (120, 100, 130)],
], np.float32)  # fmt: skip


def with_other_sky(photo: Photo, rng: np.random.Generator) -> Photo:
    height, width = photo.rgb.shape[:2]
    sky = photo.truth[..., 0].astype(np.float32) / 255
    rows = np.flatnonzero(sky.max(1) > 0.5)
    if not len(rows):
        return photo
    zenith, horizon = SKIES[rng.integers(len(SKIES))] + rng.normal(0, 10, (2, 3))
    down = np.clip(np.arange(height) / (rows[-1] + 1), 0, 1)[:, None, None] ** rng.uniform(1, 2.5)
    clouds = sum(
        cv2.resize(rng.normal(0, 1 / n, (3 * n, n)), (width, height), interpolation=cv2.INTER_CUBIC)
        for n in (2, 4, 8, 16)
    )
    cover = np.clip(clouds + rng.uniform(-0.8, 0.3), 0, 1)[..., None]
    cloud = (horizon + horizon.mean()) / 2 * rng.uniform(0.6, 1.25)
    painted = (zenith + (horizon - zenith) * down) * (1 - cover) + cloud * cover
    light = 0.25 * horizon / 255 + 0.75 * min((zenith + horizon).mean() / 400, 1)
    land = photo.rgb * light
    rgb = land + (painted - land) * sky[..., None]
    return replace(photo, rgb=np.clip(rgb, 0, 255).astype(np.uint8))


def with_thin_things(photo: Photo, rng: np.random.Generator) -> Photo:
    """Masts, wires and a bare tree."""
    height, width = photo.rgb.shape[:2]
    drawn = np.zeros((2 * height, 2 * width), np.uint8)

    def limb(start: np.ndarray, angle: float, length: float, girth: float, forks: int) -> None:
        end = start + length * np.array([np.sin(angle), -np.cos(angle)])
        ends = start.astype(int).tolist(), end.astype(int).tolist()
        cv2.line(drawn, *ends, 255, max(round(girth), 1))
        for turn in rng.normal((-0.45, 0.45), 0.25) if forks else ():
            limb(end, angle + turn, length * rng.uniform(0.55, 0.8), girth * 0.65, forks - 1)

    for _ in range(rng.integers(1, 4)):
        foot = np.array([rng.uniform(0, 2 * width), 2 * height * rng.uniform(0.75, 1)])
        kind = rng.random()
        if kind < 0.5:
            limb(foot, rng.normal(0, 0.03), height * rng.uniform(1, 2), rng.uniform(3, 12), 0)
        elif kind < 0.8:
            limb(foot, rng.normal(0, 0.1), height * rng.uniform(0.5, 0.8), rng.uniform(7, 16), 4)
        else:
            limb(np.array([0, rng.uniform(0, height)]), rng.normal(1.57, 0.15), 3 * width, 2, 0)
    alpha = cv2.resize(drawn, (width, height), interpolation=cv2.INTER_AREA)[..., None] / 255
    colour = rng.uniform(15, 150) + rng.normal(0, 8, 3)
    rgb = np.clip(photo.rgb + (colour - photo.rgb) * alpha, 0, 255)
    truth = photo.truth * (1 - alpha)
    return replace(photo, rgb=rgb.astype(np.uint8), truth=truth.astype(np.uint8))


def as_a_wall(photo: Photo, rng: np.random.Generator) -> Photo:
    """In the photo's place: a bare wall or a covered lens, and perhaps a room's corner."""
    height, width = photo.rgb.shape[:2]
    warmth = rng.uniform(0, 0.15) * np.array([0, 0.4, 1]) * (rng.random() < 0.6)
    paint = rng.choice([rng.uniform(0, 255), rng.uniform(170, 255), 0]) * (1 - warmth)
    falloff = rng.normal(1, rng.choice([0, 0.04, 0.1]), (2, 3)).astype(np.float32)
    shade = cv2.resize(falloff, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(3)):
        across = np.indices((height, width)).T @ rng.permutation([1, rng.normal(0, 0.15)])
        shade *= np.where(rng.uniform(0, width) < across.T, rng.uniform(0.75, 1.1), 1)
    rgb = np.clip(shade[..., None] * paint, 0, 255).astype(np.uint8)
    return Photo(rgb, np.zeros_like(rgb), np.full_like(rgb, 255))
