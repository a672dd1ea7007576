"""Generated skylines, whose masks are exact: haze, far ridges, snow, foliage and overhangs."""

from dataclasses import replace

import cv2
import numpy as np

from models.training.photos import Photo

ROCK, SNOW = np.array([45, 60, 85]), np.array([245, 247, 252])
LEAVES = np.array([(40, 60, 25), (95, 125, 45), (20, 25, 20), (130, 110, 50), (70, 85, 70)])


def with_haze(photo: Photo, rng: np.random.Generator) -> Photo:
    """Land fades toward the sky's colour, the more the nearer it is to the skyline."""
    height = photo.rgb.shape[0]
    sky, air = _sky_and_its_colour(photo)
    below = cv2.distanceTransform((sky < 0.5).astype(np.uint8), cv2.DIST_L2, 3)
    haze = rng.uniform(0.4, 0.88) * np.exp(-below / (height * rng.uniform(0.15, 0.8))) * (1 - sky)
    tinted = air * (1 - rng.uniform(0, 0.15) * np.array([1, 0.6, 0.1]))
    return replace(photo, rgb=_bytes(photo.rgb + (tinted - photo.rgb) * haze[..., None]))


def with_far_ridges(photo: Photo, rng: np.random.Generator) -> Photo:
    """Mountains behind the land, each paler than the one before it. Some have snow."""
    height, width = photo.rgb.shape[:2]
    sky, air = _sky_and_its_colour(photo)
    lowest = np.percentile((sky > 0.5).sum(axis=0), 80)
    rows, snowy = np.arange(height)[:, None], rng.random() < 0.45
    count = int(rng.integers(1, 4))
    rises = np.sort(rng.uniform(0.1, 0.7, count))[::-1] * lowest
    for rise, clearness in zip(rises, np.sort(rng.uniform(0.12, 0.6, count)), strict=True):
        peaks = 1 - np.abs(
            fractal_noise(rng, (width, 1), (3, 6, 12, 24, 48), rng.uniform(0.25, 0.6))
        )
        crest = lowest - rise * peaks
        relief = fractal_noise(rng, (width, height), (8, 16, 32, 64), roughness=0.85)
        surface = ROCK * (1 + 0.5 * relief[..., None])
        if snowy:
            cover = np.clip(4 * (relief + 0.6 - (rows - crest) / (rise + 1)), 0, 1)[..., None]
            shade = np.clip(np.roll(relief, 2, axis=1) - relief, 0, 0.6)[..., None]
            surface = surface + (SNOW * (1 - shade * [1, 0.8, 0.5]) - surface) * cover
        seen = air + (surface - air) * min(clearness + 0.35 * snowy, 1)
        photo = _covered(photo, seen, np.clip(rows - crest, 0, 1) * sky)
    return photo


def with_foliage(photo: Photo, rng: np.random.Generator) -> Photo:
    """Crowns with gaps between their leaves, which labels that are polygons leave out."""
    height, width = photo.rgb.shape[:2]
    rows, columns = np.indices((height, width), np.float32)
    density = np.full((height, width), -9.0, np.float32)
    for _ in range(rng.integers(1, 5)):
        centre = rng.uniform(0, 1, 2)
        centre[rng.integers(2)] = rng.choice([0, 1, 1])
        radius = height * rng.uniform(0.2, 0.6)
        away = np.hypot(columns - centre[0] * width, rows - centre[1] * height) / radius
        density = np.maximum(density, np.minimum(3 * (1 - away), rng.uniform(0.1, 1.2)))
    leaves = fractal_noise(rng, (width, height), (6, 12, 24, 48, 96, 160), rng.uniform(0.85, 1.15))
    light = fractal_noise(rng, (width, height), (8, 32, 128), roughness=1)
    colour = (LEAVES[rng.integers(len(LEAVES))] + rng.normal(0, 8, 3)) * np.exp(0.7 * light - 0.15)[
        ..., None
    ]
    return _covered(photo, colour, np.clip(3 * (density + 2 * leaves) + 0.5, 0, 1))


def with_overhang(photo: Photo, other: Photo, rng: np.random.Generator) -> Photo:
    """The other's land hangs in from above, like eaves or a bridge: sky can be under things."""
    height, width = photo.rgb.shape[:2]
    edge = height * (
        rng.uniform(0.08, 0.3) + 0.2 * fractal_noise(rng, (width, 1), (2, 3), roughness=0.5)
    )
    above = np.clip(edge - np.arange(height)[:, None], 0, 1)
    is_land = 1 - other.truth[::-1].max(axis=2) / 255
    return _covered(photo, other.rgb[::-1], above * is_land)


def _sky_and_its_colour(photo: Photo) -> tuple[np.ndarray, np.ndarray]:
    """The colour is that of the lower sky."""
    sky = photo.truth[..., 0].astype(np.float32) / 255
    weights = (sky > 0.9) * np.arange(len(sky))[:, None] ** 2.0 + 1e-9
    return sky, np.tensordot(weights, photo.rgb, 2) / weights.sum()


def fractal_noise(
    rng: np.random.Generator, size: tuple[int, int], cells: tuple[int, ...], roughness: float
) -> np.ndarray:
    """Octaves with so many cells across. Its spread is about a half."""
    weights = roughness ** np.arange(len(cells))
    total = np.zeros(size[::-1], np.float32)
    for across, weight in zip(cells, 0.55 * weights / np.linalg.norm(weights), strict=True):
        grid = rng.standard_normal((min(across, size[1]), across), np.float32)
        total += weight * cv2.resize(grid, size, interpolation=cv2.INTER_CUBIC)
    return total


def _covered(photo: Photo, colour: np.ndarray, alpha: np.ndarray) -> Photo:
    """With something that is in no layer laid over it."""
    share = alpha.astype(np.float32)[..., None]
    return replace(
        photo,
        rgb=_bytes(photo.rgb + (colour.astype(np.float32) - photo.rgb) * share),
        truth=_bytes(photo.truth * (1 - share)),
    )


def _bytes(values: np.ndarray) -> np.ndarray:
    return np.clip(values, 0, 255).astype(np.uint8)
