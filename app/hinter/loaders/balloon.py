"""A hot-air balloon, generated: an envelope of coloured gores, ropes and a basket."""

from collections.abc import Sequence

import numpy as np

from hinter.core.colour import linear_from_srgb
from hinter.loaders.mesh import Material, Mesh, Part

GORES, STEPS = 16, 3


def balloon(colours: Sequence[tuple[int, int, int]]) -> Mesh:
    # A sphere's cap, and the cone that touches it and narrows to the mouth.
    down = np.linspace(0, np.radians(122), 13)
    cap = np.column_stack([np.sin(down), np.cos(down)])
    outline = np.vstack([cap, np.linspace(cap[-1], (0.23, -1.38), 5)[1:]])
    parts = []
    for gore in range(GORES):
        across = np.linspace(0, 1, STEPS + 1)
        bulge = 1 + 0.025 * np.sin(np.pi * across)
        colour = colours[gore % len(colours)]
        parts.append(_turned(outline, (gore + across) * 2 * np.pi / GORES, colour, bulge))
    round_, square = np.linspace(0, 2 * np.pi, 17), np.linspace(0, 2 * np.pi, 5)
    parts.append(_turned(np.array([(0.24, -1.37), (0.17, -1.5)]), round_, (50, 44, 48)))
    basket = np.array([(0.13, -1.69), (0.13, -1.71), (0.12, -1.84), (0, -1.84)])
    parts.append(_turned(basket, square, (128, 88, 48)))
    rope = np.array([(0.18, -1.48), (0.12, -1.7)])
    parts += [_turned(rope, a + np.array([-0.05, 0.05]), (40, 36, 32)) for a in square[:4]]
    starts = np.cumsum([0, *(len(part.vertices["position"]) for part in parts)])
    whole = Part(
        {name: np.concatenate([p.vertices[name] for p in parts]) for name in parts[0].vertices},
        np.concatenate([p.triangles + n for p, n in zip(parts, starts, strict=False)]).astype("u4"),
        Material(colour=(1, 1, 1, 1), roughness=0.6),
    )
    return Mesh.of([whole])


def _turned(
    outline: np.ndarray, angles: np.ndarray, colour: Sequence[int], bulge: np.ndarray | float = 1.0
) -> Part:
    """Sweeps rows of radius and height, from the top down, about the y axis."""
    radius = np.maximum(outline[:, :1], 1e-3) * bulge
    height = np.broadcast_to(outline[:, 1:], (len(outline), len(angles)))
    grid = np.dstack([radius * np.sin(angles), height, radius * np.cos(angles)])
    normals = np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    paint = np.broadcast_to([*linear_from_srgb(np.divide(colour, 255)), 1], (*height.shape, 4))
    corner = np.arange(height.size).reshape(height.shape)[:-1, :-1].reshape(-1, 1)
    below = len(angles)
    triangles = (corner + np.array([0, below, 1, 1, below, below + 1])).reshape(-1, 3)
    rows = {"position": grid, "normal": normals, "paint": paint}
    return Part(
        {n: v.reshape(height.size, -1).astype(np.float32) for n, v in rows.items()}, triangles
    )
