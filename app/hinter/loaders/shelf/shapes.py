"""Smooth surfaces to model with, in a mesh's axes: y is up, and the front faces +z.

Each is a grid of points. Seen from outside, its rows go down and its columns go to the right.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hinter.core.colour import linear_from_srgb
from hinter.loaders.mesh import Material, Part

X, Y, Z = np.eye(3)


@dataclass(frozen=True, eq=False)
class Shape:
    points: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray

    def moved(self, by: ArrayLike) -> "Shape":
        return replace(self, points=self.points + np.asarray(by))

    def turned(self, turn: np.ndarray) -> "Shape":
        return Shape(self.points @ turn.T, self.normals @ turn.T, self.triangles)

    def mirrored(self) -> "Shape":
        """From left to right."""
        flip = np.array([-1, 1, 1])
        return Shape(self.points * flip, self.normals * flip, self.triangles[:, ::-1])


def turn_about(axis: np.ndarray, angle_deg: float) -> np.ndarray:
    return cv2.Rodrigues(axis * np.radians(angle_deg))[0]


def surface(grid: np.ndarray) -> Shape:
    """Points that coincide, as along a seam or at a pole, share one normal."""
    rows, columns = grid.shape[:2]
    points = grid.reshape(-1, 3)
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, columns, 1, 1, columns, columns + 1])).reshape(-1, 3)
    first, second, third = points[triangles.T]
    facets = np.cross(second - first, third - first)
    has_area = np.linalg.norm(facets, axis=1) > 1e-12
    triangles = triangles[has_area]
    facets = _unit(facets[has_area])
    # Weighting by the angle at each corner keeps the grid's diagonals out of the reflections.
    edges = _unit(np.roll(points[triangles], -1, axis=1) - points[triangles])
    angles = np.arccos(np.clip(-(edges * np.roll(edges, 1, axis=1)).sum(axis=2), -1, 1))
    _, welded = np.unique(np.round(points, 6) + 0.0, axis=0, return_inverse=True)
    sums = np.zeros_like(points)
    np.add.at(sums, welded.ravel()[triangles], angles[..., None] * facets[:, None])
    return Shape(points, _unit(sums[welded.ravel()]), triangles)


def lathed(profile: ArrayLike, columns: int = 32) -> Shape:
    """Sweeps rows of radius and height, from the top down, about the y axis."""
    radius, height = np.asarray(profile, float).T[..., None]
    around = np.linspace(0, 2 * np.pi, columns + 1)
    return surface(
        np.dstack([radius * np.sin(around), height + 0 * around, radius * np.cos(around)])
    )


def filleted(corners: ArrayLike, reach: float, steps: int = 4) -> np.ndarray:
    """Rounds each inner corner of a line, from up to `reach` before it to as far after it."""
    points = np.asarray(corners, float)
    along = np.linspace(0, 1, steps + 1)[:, None]
    line = [points[:1]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (
            corner + (other - corner) * min(reach / np.linalg.norm(other - corner), 0.48)
            for other in (before, after)
        )
        line.append((1 - along) ** 2 * start + 2 * along * (1 - along) * corner + along**2 * end)
    return np.vstack([*line, points[-1:]])


def superellipsoid(radii: ArrayLike, power: float = 2.0, rows: int = 12) -> Shape:
    """With a power of 2 it is an ellipsoid, and with more it nears a box."""
    down = np.linspace(0, np.pi, rows + 1)
    ball = lathed(np.column_stack([np.sin(down), np.cos(down)]), 2 * rows)
    points = ball.points / np.linalg.norm(ball.points, power, axis=1, keepdims=True)
    normals = np.sign(points) * np.abs(points) ** (power - 1) / np.asarray(radii)
    return Shape(points * np.asarray(radii), _unit(normals), ball.triangles)


def tube(path: np.ndarray, radius: ArrayLike, across: np.ndarray, columns: int = 12) -> Shape:
    """`across` is a direction that the path never takes."""
    ahead = np.gradient(path, axis=0)
    if np.allclose(path[0], path[-1]):
        ahead[[0, -1]] = path[1] - path[-2]
    first = _unit(np.cross(ahead, across))
    second = np.cross(first, _unit(ahead))
    around = np.linspace(0, 2 * np.pi, columns + 1)[:, None]
    rings = first[:, None] * np.cos(around) + second[:, None] * np.sin(around)
    return surface(path[:, None] + rings * np.reshape(radius, (-1, 1, 1)))


def plate_on(
    body: tuple[Sequence[float], float],
    middle: tuple[float, float],
    radii: tuple[float, float],
    power: float,
    thickness: float,
    rings: int = 5,
) -> Shape:
    """A rounded plate on the front of a superellipsoid, which `body` gives by radii and power."""
    around = np.linspace(0, 2 * np.pi, 8 * rings + 1)
    outline = np.column_stack([np.cos(around), np.sin(around)])
    outline /= np.linalg.norm(outline, power, axis=1, keepdims=True)
    shares = np.append(np.linspace(0, 0.9, rings), (0.97, 1.0))
    lift = thickness * np.append(np.ones(rings), (0.85, -0.2))
    flat = shares[:, None, None] * outline * radii + middle
    front = front_of(body, flat) + lift[:, None]
    return surface(np.dstack([flat, front]))


def front_of(body: tuple[Sequence[float], float], flat: np.ndarray) -> np.ndarray:
    """The z of a superellipsoid's front, at points of x and y."""
    radii, power = body
    return radii[2] * (1 - (np.abs(flat / radii[:2]) ** power).sum(axis=-1)) ** (1 / power)


def finish(colour: Sequence[int], roughness: float, metallic: float = 0.0) -> Material:
    """For closed surfaces, with a colour in sRGB levels."""
    linear = linear_from_srgb(np.divide(colour, 255)).tolist()
    return Material(colour=(*linear, 1.0), metallic=metallic, roughness=roughness, two_sided=False)


def part_of(shapes: Sequence[Shape], material: Material, **more: np.ndarray) -> Part:
    """Joins shapes. `more` are further rows for their vertices."""
    starts = np.cumsum([0, *(len(shape.points) for shape in shapes[:-1])])
    triangles = [shape.triangles + start for shape, start in zip(shapes, starts, strict=True)]
    vertices = {
        "position": np.vstack([shape.points for shape in shapes]),
        "normal": np.vstack([shape.normals for shape in shapes]),
        **more,
    }
    return Part(
        vertices={name: np.ascontiguousarray(rows, np.float32) for name, rows in vertices.items()},
        triangles=np.vstack(triangles).astype(np.uint32),
        material=material,
    )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)
