"""Paints the garden of `demo-walk`: a lawn, a far skyline, and wooden things made of boxes."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from app.core import space
from app.core.camera import NEAR_M, Camera
from app.core.noise import fractal, ramp
from app.sources import landscape

LAWN_M, LAWN_PX = 40.0, 3072  # its side
FADE_M = (11.0, 17.0)  # from the middle: over these it gives way to the far meadow
SKYLINE_SIZE, SKYLINE_ROW, SKYLINE_FOCAL_PX = (2800, 700), 0.68, 700
WOOD_PX_PER_M = 220
TO_SUN = space.rotation(235, 55)[:, 1]
SHADE = 0.55
BANDS = 6  # of the lawn, each read from a texture of its own fineness


class Box(NamedTuple):
    low: tuple[float, float, float]
    high: tuple[float, float, float]
    tint: tuple[float, float, float] = (1, 1, 1)


class Face(NamedTuple):
    corner: np.ndarray
    across: np.ndarray
    down: np.ndarray
    texture: np.ndarray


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
    *(Box((x, 9.5, 0), (x + 0.14, 9.64, 1.2), (1.2, 1.3, 1.4)) for x in np.arange(-7.0, 7.5, 1.4)),
]


def seen_by(camera: Camera) -> np.ndarray:
    lens, size = camera.projection, camera.projection.size
    pixel_from_world = lens.pixel_from_ray @ camera.camera_from_world[:3]
    middle, horizon = SKYLINE_SIZE[0] / 2, SKYLINE_SIZE[1] * SKYLINE_ROW
    ray_from_skyline = np.array([[1, 0, -middle], [0, 0, SKYLINE_FOCAL_PX], [0, -1, horizon]])
    warp = pixel_from_world[:, :3] @ ray_from_skyline
    image = cv2.warpPerspective(_skyline(), warp, size, borderMode=cv2.BORDER_REPLICATE)
    _lay_lawn(image, camera, pixel_from_world)
    for box in sorted(BOXES, key=lambda box: -_nearest_m(box, camera.position)):
        for face in _faces(box):
            _paint(image, face, camera, pixel_from_world)
    return image


def _nearest_m(box: Box, eye: np.ndarray) -> float:
    return float(np.linalg.norm(np.clip(eye, box.low, box.high) - eye))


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


def _paint(image: np.ndarray, face: Face, camera: Camera, pixel_from_world: np.ndarray) -> None:
    corners = face.corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ (face.across, face.down)
    looks_away = np.cross(face.down, face.across) @ (camera.position - face.corner) <= 0
    if looks_away or space.moved(corners, camera.camera_from_world)[:, 1].min() < NEAR_M:
        return
    pixels = camera.pixels(corners)
    reach = np.clip([pixels.min(axis=0) - 1, pixels.max(axis=0) + 2], 0, camera.projection.size)
    (left, top), (right, bottom) = reach.astype(int).tolist()
    if right <= left or bottom <= top:
        return
    # Shrunk to about its size in the picture, so that its grain does not shimmer.
    sides_px = np.linalg.norm(pixels[[1, 3]] - pixels[0], axis=1)
    size = np.clip(np.round(sides_px), 2, face.texture.shape[1::-1]).astype(int)
    texture = cv2.resize(face.texture, size.tolist(), interpolation=cv2.INTER_AREA)
    across, down = face.across / size[0], face.down / size[1]
    world_from_texel = np.r_[np.c_[across, down, face.corner + (across + down) / 2], [[0, 0, 1]]]
    warp = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ pixel_from_world @ world_from_texel
    _lay(
        image[top:bottom, left:right],
        cv2.warpPerspective(texture, warp, (right - left, bottom - top)),
    )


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
        faces.append(Face(np.array(corner), across, down, cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)))
    return faces
