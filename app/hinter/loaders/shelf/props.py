"""Props that show off a place's light: mirrors, polished metal and lacquer."""

from collections.abc import Callable

import numpy as np

from hinter.loaders.mesh import Mesh, Part
from hinter.loaders.shelf.shapes import (
    Shape,
    Z,
    filleted,
    finish,
    lathed,
    part_of,
    superellipsoid,
    surface,
    tube,
)
from hinter.scene.objects.shelf import PropShape
from hinter.scene.scene_object import Colour

STONE = finish((30, 30, 34), roughness=0.3)
MIRROR_ROWS, GROUT, MIRROR_TILT = 22, 0.07, 0.035  # The last two are shares of a tile, and slopes.


def prop(shape: PropShape, colour: Colour) -> Mesh:
    return Mesh.of(MAKERS[shape](colour))


def _chrome_ball(colour: Colour) -> list[Part]:
    return [part_of([superellipsoid((1, 1, 1), rows=36)], finish(colour, 0.03, metallic=1))]


def _disco_ball(colour: Colour) -> list[Part]:
    """Each mirror is glued on a little askew, as on a real one."""
    random = np.random.default_rng(0)
    step = np.pi / MIRROR_ROWS
    corners = (0.5 - GROUT) * np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
    rows = []
    for down in (np.arange(MIRROR_ROWS) + 0.5) * step:
        count = round(2 * np.pi * np.sin(down) / step)
        middles = np.arange(count)[:, None] + random.random()
        around = (middles + corners[:, 1]) * 2 * np.pi / count
        downs = down + corners[:, 0] * step + 0 * around
        radius = np.sin(downs)
        rows.append(np.dstack([radius * np.sin(around), np.cos(downs), radius * np.cos(around)]))
    tiles = np.vstack(rows)
    normals = tiles.mean(axis=1) + random.normal(0, MIRROR_TILT, (len(tiles), 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    triangles = 4 * np.arange(len(tiles))[:, None] + (0, 1, 2, 2, 1, 3)
    mirrors = Shape(tiles.reshape(-1, 3), normals.repeat(4, axis=0), triangles.reshape(-1, 3))
    return [
        part_of([mirrors], finish(colour, 0.06, metallic=1)),
        part_of([superellipsoid((0.985,) * 3, rows=20)], finish((44, 44, 48), 0.8)),
    ]


def _trophy(colour: Colour) -> list[Part]:
    inside = [(0, 0.62), (0.16, 0.66), (0.205, 0.82), (0.205, 0.96), (0.235, 1.0)]
    bowl = [(0.255, 0.985), (0.225, 0.95), (0.228, 0.8), (0.19, 0.63), (0.05, 0.545)]
    stem = [(0.03, 0.49), (0.075, 0.46), (0.028, 0.43), (0.035, 0.31), (0.13, 0.265)]
    foot = [(0.15, 0.24), (0.15, 0.21)]
    cup = lathed(filleted([*inside, *bowl, *stem, *foot], reach=0.1), 48)
    course = [(0.21, 0.87), (0.29, 0.97), (0.41, 0.92), (0.38, 0.75), (0.24, 0.67), (0.14, 0.62)]
    path = np.pad(filleted(course, reach=0.2, steps=6), [(0, 0), (0, 1)])
    handle = tube(path, np.linspace(0.022, 0.012, len(path)), Z)
    band = lathed(filleted([(0.17, 0.145), (0.197, 0.145), (0.2, 0.08), (0.17, 0.08)], 0.006), 48)
    steps = [(0, 0.22), (0.185, 0.22), (0.195, 0.05), (0.225, 0.04), (0.225, 0), (0, 0)]
    return [
        part_of([cup, handle, handle.mirrored(), band], finish(colour, 0.14, metallic=1)),
        part_of([lathed(filleted(steps, reach=0.012), 48)], STONE),
    ]


def _knot(colour: Colour) -> list[Part]:
    """A trefoil that stands on two of its lobes."""
    along = np.linspace(0, 2 * np.pi, 145)
    path = np.column_stack(
        [
            np.sin(along) + 2 * np.sin(2 * along),
            2 * np.cos(2 * along) - np.cos(along),
            -1.15 * np.sin(3 * along),
        ]
    )
    knot = tube(path, 0.62, Z, columns=20)
    top = knot.points[:, 1].min() + 0.05
    plinth = filleted([(0, top), (2.7, top), (2.7, top - 0.6), (0, top - 0.6)], reach=0.12)
    return [part_of([knot], finish(colour, 0.2, metallic=1)), part_of([lathed(plinth, 56)], STONE)]


def _heart(colour: Colour) -> list[Part]:
    """A ball whose sides are lifted into two lobes, and which is pinched toward its tip."""
    down = np.linspace(0, np.pi, 37)[:, None]
    evenly = np.linspace(0, 2 * np.pi, 73)
    around = evenly - 0.35 * np.sin(2 * evenly)  # closer together along the crease
    x, y, z = (
        np.sin(down) * np.sin(around),
        np.sin(down) * np.cos(around),
        np.cos(down) + 0 * around,
    )
    rounding = 0.05 + 0.6 * z**2  # The crease fades toward the middle of each face.
    aside = np.hypot(x, rounding) - rounding
    lifted = 0.9 * y + 0.85 * aside * np.sqrt(1 - aside / 1.5)
    grid = np.dstack([1.08 * x, lifted, z * (0.5 + 0.12 * y)])
    return [part_of([surface(grid[:, ::-1])], finish(colour, 0.1))]


def _map_pin(colour: Colour) -> list[Part]:
    """The surface between a round hole and a drop's outline, swollen to a tube."""
    around = np.linspace(0, 2 * np.pi, 81)
    around -= 0.8 * np.sin(around)  # closer together at the tip
    outward = np.column_stack([np.sin(around), -np.cos(around)])
    tangent = np.radians(58)  # from the tip to where its straight sides touch the circle
    from_tip = np.hypot(np.pi - np.abs(np.pi - around), 0.03)
    outer = 1 / np.cos(np.minimum(from_tip, tangent) - tangent)
    inner = 0.4
    section = np.linspace(0, 2 * np.pi, 25)[:, None]
    radius = inner + (outer - inner) * (1 + np.cos(section)) / 2
    grid = np.dstack([radius[..., None] * outward, -0.27 * np.sin(section) + 0 * around])
    return [part_of([surface(grid)], finish(colour, 0.16))]


MAKERS: dict[PropShape, Callable[[Colour], list[Part]]] = {
    "chrome-ball": _chrome_ball,
    "disco-ball": _disco_ball,
    "trophy": _trophy,
    "knot": _knot,
    "heart": _heart,
    "map-pin": _map_pin,
}
