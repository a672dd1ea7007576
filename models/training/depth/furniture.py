"""Generated furniture, as flat faces in metres: x is right, y is back, and z is up."""

from collections.abc import Callable

import numpy as np

Faces = list[np.ndarray]  # each is corners × 3, anticlockwise from outside
Rng = np.random.Generator


def prism(base: np.ndarray, lid: np.ndarray) -> Faces:
    sides = np.stack([base, np.roll(base, -1, 0), np.roll(lid, -1, 0), lid], 1)
    return [*sides, lid, base[::-1]]


def box(x: float, y: float, z: float, width: float, depth: float, height: float) -> Faces:
    """The place is the middle of its base."""
    base = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (width / 2, depth / 2, 0)
    return prism(np.add(base, (x, y, z)), np.add(base, (x, y, z + height)))


def drum(z: float, base_radius: float, lid_radius: float, height: float, sides: int) -> Faces:
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    return prism(
        np.add(ring * base_radius, (0, 0, z)), np.add(ring * lid_radius, (0, 0, z + height))
    )


def _legs(width: float, depth: float, height: float, girth: float) -> Faces:
    corners = [(x * (width - girth), y * (depth - girth)) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    return [face for x, y in corners for face in box(x, y, 0, girth, girth, height)]


def _slats(rng: Rng, y: float, z: float, width: float, height: float) -> Faces:
    """An upright panel: solid, of rails, or of bars."""
    style, fill = rng.random(), rng.uniform(0.4, 0.8)
    faces = box(0, y, z + height - 0.07, width, 0.04, 0.07)
    if style < 0.3:
        return box(0, y, z, width, 0.04, height)
    if style < 0.7:
        count = int(rng.integers(2, 5))
        for rail in range(count):
            faces += box(0, y, z + rail * height / count, width, 0.03, fill * height / count)
        return faces
    count = int(np.clip(width / rng.uniform(0.1, 0.22), 3, 12))
    for x in np.linspace(-0.45, 0.45, count) * width:
        faces += box(x, y, z, fill * width / count * 0.8, 0.03, height)
    return faces


def _seat(rng: Rng, width: float) -> Faces:
    depth, height, girth, back = rng.uniform((0.4, 0.4, 0.035, 0.35), (0.6, 0.5, 0.08, 0.6))
    faces = _legs(width, depth, height, girth) + box(0, 0, height, width, depth, 0.05)
    faces += _slats(rng, depth / 2, height + 0.1, width, back - 0.1)
    has_arms = rng.random() < 0.5
    for x in (girth - width) / 2, (width - girth) / 2:
        faces += box(x, depth / 2, height, girth, girth, back)
        if has_arms:
            faces += box(x, 0, height + 0.22, girth, depth, girth)
            faces += box(x, (girth - depth) / 2, height, girth, girth, 0.22)
    return faces


def bench(rng: Rng) -> Faces:
    return _seat(rng, rng.uniform(1.1, 1.9))


def chair(rng: Rng) -> Faces:
    return _seat(rng, rng.uniform(0.4, 0.6))


def table(rng: Rng) -> Faces:
    width, depth, height = rng.uniform((0.7, 0.6, 0.45), (2, 1.1, 0.85))
    if rng.random() < 0.2:
        return drum(0, 0.07, 0.05, height, 6) + drum(height, depth / 1.6, depth / 1.6, 0.04, 16)
    legs = _legs(0.92 * width, 0.92 * depth, height, rng.uniform(0.04, 0.09))
    return legs + box(0, 0, height, width, depth, rng.uniform(0.03, 0.08))


def sofa(rng: Rng) -> Faces:
    width = rng.uniform(0.8, 2.1)
    faces = box(0, 0, 0.05, width, 0.8, 0.4) + box(0, 0.35, 0.05, width, 0.22, 0.85)
    return faces + box(-width / 2, 0, 0, 0.2, 0.85, 0.62) + box(width / 2, 0, 0, 0.2, 0.85, 0.62)


def cabinet(rng: Rng) -> Faces:
    return box(0, 0, 0, *rng.uniform((0.3, 0.1, 0.3), (1.3, 0.7, 1.8)))


def barrel(rng: Rng) -> Faces:
    radius, height = rng.uniform((0.13, 0.3), (0.33, 1.0))
    return drum(0, radius * rng.uniform(0.7, 1), radius, height, int(rng.choice([4, 12])))


def post(rng: Rng) -> Faces:
    radius, height = rng.uniform((0.025, 0.9), (0.14, 4))
    sign = box(0, -radius, height - 0.3, *rng.uniform((0.3, 0.03, 0.3), (0.8, 0.3, 0.6)))
    return drum(0, radius, 0.8 * radius, height, 6) + (sign if rng.random() < 0.4 else [])


def fence(rng: Rng) -> Faces:
    width, height = rng.uniform((1.5, 0.7), (3.5, 1.3))
    return _legs(width, 0.09, height, 0.08) + _slats(rng, 0, 0.2, width, height - 0.2)


def clutter(rng: Rng) -> Faces:
    """What stands on a table: a cup or a bottle, a screen, or a box."""
    kind = rng.random()
    if kind < 0.35:
        radius = rng.uniform(0.03, 0.09)
        return drum(0, radius, radius * rng.uniform(0.5, 1.4), rng.uniform(0.08, 0.3), 8)
    if kind < 0.6:
        width = rng.uniform(0.3, 0.6)
        return box(0, 0.04, 0, 0.1, 0.05, 0.15) + box(0, 0, 0.1, width, 0.04, 0.65 * width)
    return box(0, 0, 0, *rng.uniform((0.08, 0.08, 0.02), (0.4, 0.25, 0.25)))


Maker = Callable[[Rng], Faces]
INDOORS: tuple[Maker, ...] = (chair, chair, chair, table, table, sofa, cabinet, cabinet, barrel)
OUTDOORS: tuple[Maker, ...] = (bench, bench, bench, chair, table, barrel, barrel, post, post, fence)
