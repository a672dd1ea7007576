"""Each kind of object as plain triangles, for programs that lack Hinter's painters."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, singledispatch

import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core import space
from hinter.core.colour import linear_from_srgb, with_straight_alpha
from hinter.loaders.mesh import CLAMP, Material, Part, Placement, Texture
from hinter.render.painters import turbine_mesh
from hinter.render.painters.turbine import turbines_of
from hinter.scene.objects.card import Card, Video
from hinter.scene.objects.farm import Farm
from hinter.scene.objects.model import MeshObject
from hinter.scene.objects.planet import Planet
from hinter.scene.objects.ring import Ring
from hinter.scene.objects.turbine import Turbine
from hinter.scene.scene_object import SceneObject

Shape = Callable[[DrawItem, float], Sequence[Placement]]
FONT_PX = 256
AROUND = np.linspace(0, 2 * np.pi, 65)
SHAFT_TILT_DEG = 5.0  # as in turbine.vert
WHITE = (1.0, 1.0, 1.0, 1.0)
log = logging.getLogger(__name__)


def shape_of(item: DrawItem) -> Shape | None:
    """Returns what places an object's triangles in its own axes, at any time."""
    return _shape_of(item.obj, item)


@singledispatch
def _shape_of(obj: SceneObject, first: DrawItem) -> Shape | None:
    log.warning("%s is left out of the 3D scene: a %s has no triangles", obj.id, obj.kind)
    return None


@_shape_of.register
def _(obj: MeshObject, first: DrawItem) -> Shape:
    return lambda item, time_s: [
        one._replace(mesh_from_part=item.asset.object_from_mesh @ one.mesh_from_part)
        for one in item.asset.placements
    ]


@_shape_of.register
def _(obj: Card, first: DrawItem) -> Shape:
    if isinstance(obj, Video):
        log.info("%s is a still picture in the 3D scene", obj.id)
    pixels = with_straight_alpha(first.asset.face(FONT_PX, True).pixels.copy())
    material = Material(
        colour=WHITE,
        roughness=1.0,
        maps={"colour_map": Texture(pixels, (CLAMP, CLAMP))},
        alpha="BLEND" if pixels[..., 3].min() < 255 else "OPAQUE",
        unlit=not obj.lit,
    )
    corners = np.array([[(-1, 0, 1), (1, 0, 1)], [(-1, 0, -1), (1, 0, -1)]])
    placed = [Placement(_sheet(corners * first.box_m[1], material), np.eye(4))]
    return lambda item, time_s: placed


@_shape_of.register
def _(obj: Planet, first: DrawItem) -> Shape:
    from_the_pole = AROUND[:33, None]
    across = np.sin(from_the_pole)
    normals = np.dstack(
        np.broadcast_arrays(across * np.cos(AROUND), across * np.sin(AROUND), np.cos(from_the_pole))
    )
    opaque = Texture(np.ascontiguousarray(first.asset.pixels[..., :3]), first.asset.wrap)
    material = Material(WHITE, roughness=0.8, maps={"colour_map": opaque})
    part = _sheet(normals * obj.radius_m, material, normals)
    return lambda item, time_s: [
        Placement(part, space.pose(space.rotation(-360 * time_s / obj.day_s)))
    ]


@_shape_of.register
def _(obj: Ring, first: DrawItem) -> Shape:
    circle = np.column_stack([np.cos(AROUND), np.sin(AROUND), 0 * AROUND])
    colour = (*linear_from_srgb(np.divide(obj.colour, 255)).tolist(), 0.8)
    rims_m = np.array([circle * obj.inner_radius_m, circle * obj.outer_radius_m])
    placed = [Placement(_sheet(rims_m, Material(colour, alpha="BLEND")), np.eye(4))]
    return lambda item, time_s: placed


@_shape_of.register
def _(obj: Turbine | Farm, first: DrawItem) -> Shape:
    tower, nacelle, rotor = _turbine_parts()

    def placements(item: DrawItem, time_s: float) -> list[Placement]:
        found = []
        for pose, hub_m, rotor_m, angle_deg in zip(*turbines_of(item, time_s), strict=True):
            shaft = pose @ space.pose(space.rotation(0, SHAFT_TILT_DEG) * rotor_m, (0, 0, hub_m))
            found += [
                Placement(tower, pose @ np.diag([rotor_m, rotor_m, hub_m, 1])),
                Placement(nacelle, shaft),
                Placement(rotor, shaft @ space.pose(space.rotation(0, 0, -angle_deg))),
            ]
        return found

    return placements


@cache
def _turbine_parts() -> tuple[Part, ...]:
    paint = Material((0.8, 0.8, 0.8, 1.0))
    turns = np.column_stack([np.ones(17), np.cos(AROUND[::4]), np.sin(AROUND[::4])])
    parts = []
    for solids in turbine_mesh.solid_sections():
        sheets = [_sheet(turns @ sections, paint) for sections in solids]
        points = [sheet.vertices["position"] for sheet in sheets]
        starts = np.cumsum([0, *map(len, points)])
        triangles = [one.triangles + start for one, start in zip(sheets, starts, strict=False)]
        parts.append(Part({"position": np.vstack(points)}, np.vstack(triangles), paint))
    return tuple(parts)


def _sheet(points: np.ndarray, material: Material, normals: np.ndarray | None = None) -> Part:
    """Of rows × columns × 3 points. A texture is stretched over it, from the first corner."""
    rows, columns, _ = points.shape
    uv = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)))
    vertices = {"position": points.reshape(-1, 3), "uv0": uv.reshape(-1, 2)}
    if normals is not None:
        vertices["normal"] = normals.reshape(-1, 3)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    cell = np.array([0, columns, columns + 1, 0, columns + 1, 1])
    return Part(vertices, (corners + cell).reshape(-1, 3), material)
