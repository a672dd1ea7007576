"""Paints the garden of `demo-walk`: a lawn, a far skyline, and wooden things made of boxes."""

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core import space
from hinter.core.camera import NEAR_M, Camera
from hinter.core.noise import fractal, ramp
from hinter.sources import landscape

LAWN_M, LAWN_PX = 40.0, 3072  # its side
FADE_M = (11.0, 17.0)  # from the middle: over these it gives way to the far meadow
SKYLINE_SIZE, SKYLINE_ROW, SKYLINE_FOCAL_PX = (2800, 700), 0.68, 700
WOOD_PX_PER_M = 220
TO_SUN = space.rotation(235, 55)[:, 1]
SHADE = 0.55
LEVELS = 3  # of a face's texture
BANDS = 6  # of the lawn, each read from a texture of its own fineness


class Box(NamedTuple):
    low: tuple[float, float, float]
    high: tuple[float, float, float]
    tint: tuple[float, float, float] = (1, 1, 1)


class Face(NamedTuple):
    corners: np.ndarray  # 4 × 4: a homogeneous column for each, from its top left
    plane: np.ndarray  # positive on its outer side
    # Each half the size of the last, with its world-from-texel.
    levels: list[tuple[np.ndarray, np.ndarray]]


def _bench(x: float, y: float) -> list[Box]:
    legs = [
        Box((x + side, y + back, 0), (x + side + 0.09, y + back + 0.09, 0.95 if back else 0.42))
        for side in (0.05, 1.46)
        for back in (0, 0.42)
    ]
    seat = Box((x, y - 0.03, 0.42), (x + 1.6, y + 0.42, 0.49))
    return [*legs, seat, Box((x, y + 0.37, 0.6), (x + 1.6, y + 0.42, 0.95))]


BOXES = [
    *_bench(0.55, 3.0),
    Box((-2.3, 3.4, 0), (-1.5, 4.2, 0.8), (0.75, 0.9, 1.1)),
    Box((-3.4, 6.4, 0), (-2.2, 7.4, 1.1), (1.1, 0.8, 0.7)),
    Box((2.6, 7.0, 0), (3.6, 8.0, 0.9), (0.9, 1.0, 0.8)),
    *(Box((x, 9.5, 0), (x + 0.14, 9.64, 1.2), (1.2, 1.3, 1.4)) for x in np.arange(-7.0, 7.5, 2)),
]


def seen_by(camera: Camera) -> np.ndarray:
    lens, size = camera.projection, camera.projection.size
    pixel_from_world = lens.pixel_from_ray @ camera.camera_from_world[:3]
    middle, horizon = SKYLINE_SIZE[0] / 2, SKYLINE_SIZE[1] * SKYLINE_ROW
    ray_from_skyline = np.array([[1, 0, -middle], [0, 0, SKYLINE_FOCAL_PX], [0, -1, horizon]])
    warp = pixel_from_world[:, :3] @ ray_from_skyline
    image = cv2.warpPerspective(_skyline(), warp, size, borderMode=cv2.BORDER_REPLICATE)
    _lay_lawn(image, camera, pixel_from_world)
    eye = np.append(camera.position, 1)
    lows, highs = np.array([(box.low, box.high) for box in BOXES]).transpose(1, 0, 2)
    nearest_m = np.linalg.norm(np.clip(camera.position, lows, highs) - camera.position, axis=1)
    for index in np.argsort(-nearest_m):
        for face in _faces(BOXES[index]):
            if face.plane @ eye > 0:
                _paint(image, face, pixel_from_world)
    return image


def _lay_lawn(image: np.ndarray, camera: Camera, pixel_from_world: np.ndarray) -> None:
    height, width = image.shape[:2]
    far = camera.position + camera.rotation[:, 1] * (1, 1, 0) * 2 * FADE_M[1]
    top = int(np.clip(camera.pixels(far[None] * (1, 1, 0))[0, 1], 0, height - BANDS))
    edges = np.unique((top + (height - top) * np.linspace(0, 1, BANDS + 1) ** 2).astype(int))
    for start, end in pairwise(edges):
        ray = camera.rotation @ camera.projection.rays(np.array([[width / 2, end]]))[0]
        pixel_m = camera.position[2] / max(-ray[2], 0.02) ** 1.5 / camera.projection.focal_px
        level = int(np.clip(np.log2(pixel_m * LAWN_PX / LAWN_M) + 0.5, 0, len(_lawns()) - 1))
        texel_m = LAWN_M / LAWN_PX * 2**level
        world_from_texel = [
            [texel_m, 0, -LAWN_M / 2],
            [0, texel_m, 4 - LAWN_M / 2],
            [0] * 3,
            [0, 0, 1],
        ]
        warp = (
            np.array([[1, 0, 0], [0, 1, -start], [0, 0, 1]]) @ pixel_from_world @ world_from_texel
        )
        _lay(
            image[start:end], cv2.warpPerspective(_lawns()[level], warp, (width, int(end - start)))
        )


def _paint(image: np.ndarray, face: Face, pixel_from_world: np.ndarray) -> None:
    scaled, (height, width) = pixel_from_world @ face.corners, image.shape[:2]
    if scaled[2].min() < NEAR_M:
        return
    x, y = (scaled[:2] / scaled[2]).tolist()
    left, right = max(int(min(x)) - 1, 0), min(int(max(x)) + 2, width)
    top, bottom = max(int(min(y)) - 1, 0), min(int(max(y)) + 2, height)
    if right <= left or bottom <= top:
        return
    # A texture of about its size in the picture, so that its grain does not shimmer.
    shrunk = face.levels[0][0].shape[1] / max(math.hypot(x[1] - x[0], y[1] - y[0]), 1)
    texture, world_from_texel = face.levels[min(int(math.log2(max(shrunk, 1))), LEVELS - 1)]
    warp = pixel_from_world @ world_from_texel
    warp[:2] -= [[left], [top]] * warp[2]
    area = right - left, bottom - top
    _lay(image[top:bottom, left:right], cv2.warpPerspective(texture, warp, area))


def _lay(under: np.ndarray, over: np.ndarray) -> None:
    """`over` has its alpha multiplied in."""
    clear = cv2.cvtColor(255 - over[..., 3], cv2.COLOR_GRAY2RGB)
    under[:] = cv2.add(
        cv2.multiply(under, clear, scale=1 / 255), cv2.cvtColor(over, cv2.COLOR_RGBA2RGB)
    )


@cache
def _skyline() -> np.ndarray:
    land, is_sky = landscape.paint_land(SKYLINE_SIZE)
    share = is_sky.astype(np.float32) / 255
    return cv2.blendLinear(landscape.paint_sky(SKYLINE_SIZE), land, share, 1 - share)


@cache
def _lawns() -> list[np.ndarray]:
    """Each half the size of the last, with the things' shadows on it."""
    rng, size = np.random.default_rng(5), (LAWN_PX, LAWN_PX)
    patches = fractal(rng, (LAWN_PX // 4, LAWN_PX // 4), (14, 14), 6, 0.75)
    greens = ramp(patches, {-1.8: (52, 82, 40), 0: (88, 120, 50), 1.8: (136, 146, 70)})
    lawn = cv2.resize(greens.astype(np.uint8), size)
    blades = cv2.resize(rng.integers(92, 165, (LAWN_PX // 3,) * 2, np.uint8), size)
    for x, y in rng.integers(LAWN_PX, size=(5000, 2)).tolist():
        cv2.circle(lawn, (x, y), 1, (225, 220, 170), -1, cv2.LINE_AA)
    light: np.ndarray = np.full(size, 255, np.uint8)
    for box in BOXES:
        corners = np.array(np.meshgrid(*zip(box.low, box.high, strict=True))).reshape(3, -1).T
        cast = (corners - TO_SUN * corners[:, 2:] / TO_SUN[2])[:, :2] + (LAWN_M / 2, LAWN_M / 2 - 4)
        outline = cv2.convexHull((cast * LAWN_PX / LAWN_M).astype(np.int32))
        cv2.fillConvexPoly(light, outline, 255 * SHADE)
    light = cv2.multiply(cv2.blur(light, (7, 7)), blades, scale=1 / 255)
    away_m = np.hypot(*np.meshgrid(*[np.linspace(-LAWN_M / 2, LAWN_M / 2, 256)] * 2))
    alpha = cv2.resize(np.interp(away_m, FADE_M, (255, 0)).astype(np.uint8), size)
    lit = cv2.multiply(
        lawn, cv2.merge([cv2.multiply(light, alpha, scale=1 / 255)] * 3), scale=1 / 128
    )
    levels = [np.dstack([lit, alpha])]
    while len(levels) < 5:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


@cache
def _faces(box: Box) -> list[Face]:
    """Its four sides and its top."""
    rng = np.random.default_rng(BOXES.index(box))
    (west, south, _), (east, north, top) = box.low, box.high
    x, y, z = np.diag(np.subtract(box.high, box.low))
    sides = [
        ((west, south, top), x, -z),
        ((east, south, top), y, -z),
        ((east, north, top), -x, -z),
        ((west, north, top), -y, -z),
        ((west, north, top), x, -y),
    ]
    faces = []
    for corner, across, down in sides:
        width, height = (
            max(round(np.linalg.norm(side) * WOOD_PX_PER_M), 8) for side in (across, down)
        )
        grain = fractal(rng, (width, height), (width // 60 + 2, height // 8 + 2), 3, 0.7)
        wood = ramp(grain, {-2: (104, 70, 42), 2: (190, 146, 98)})
        wood[28::32] *= 0.45
        for nail in (
            (rng.random((width * height // 2500, 2)) * (width, height)).astype(int).tolist()
        ):
            cv2.circle(wood, nail, 3, (60, 42, 30), -1, cv2.LINE_AA)
        normal = np.cross(down, across)
        light = SHADE + 0.6 * max(normal @ TO_SUN / np.linalg.norm(normal), 0)
        rgb = (wood * box.tint * light).clip(0, 255).astype(np.uint8)
        texture, levels = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), []
        for level in range(LEVELS):
            size = max(width >> level, 2), max(height >> level, 2)
            steps = np.column_stack([across / size[0], down / size[1]])
            world_from_texel = np.r_[np.c_[steps, corner + steps.mean(axis=1)], [[0, 0, 1]]]
            levels.append(
                (cv2.resize(texture, size, interpolation=cv2.INTER_AREA), world_from_texel)
            )
        corners = corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ (across, down)
        faces.append(
            Face(np.c_[corners, np.ones(4)].T, np.append(normal, -normal @ corner), levels)
        )
    return faces
