"""Draws turbines, single or a whole farm, as instances of two levels of detail."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.compose.probing import probe
from hinter.core import space
from hinter.render.context import Context, release_all
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter, paints
from hinter.render.painters.turbine_mesh import turbine_mesh
from hinter.render.program import Program, Uniforms, with_constants
from hinter.scene.objects.farm import Farm
from hinter.scene.objects.turbine import Turbine, rated_rpm
from hinter.windfarm.survey import Survey

DETAILED_PX = 48  # of the rotor's diameter
UNCUT_M = -1e6
# An instance is a matrix by columns; then hub height, rotor diameter, rotor angle and cut.
INSTANCE = "16f 4f/i", "camera_from_object", "build"
VERTEX = "1f 2f 3f 3f 3f 3f", "part_kind", "corner", "centre", "axis", "wide", "thin"
# For the worst case. Before a backdrop above that sRGB level, a turbine is dark; these are linear.
MIDDLE_LEVEL, LIGHT_PAINT, DARK_PAINT = 185, 1.0, 0.04
GOLDEN_DEG = 137.508  # so that no two rotors turn in step


@paints(Turbine, Farm)
class TurbinePainter(Painter):
    shaders = "turbine.vert", "turbine.frag"

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        super().__init__(context, gpu_cache)
        self._beacons = Program(context.gl, "beacon.vert", "beacon.frag")
        self._instances = context.gl.buffer(reserve=4, dynamic=True)
        self._meshes: dict[bool, list[moderngl.Buffer]] = {}

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        rows, rotors_px = _in_view(items, packet)
        # They come from far to near, so the small ones are first.
        plain = int(np.argmax(np.append(rotors_px > DETAILED_PX, True)))
        for detailed, run in ((False, rows[:plain]), (True, rows[plain:])):
            if len(run) and packet.lighting.worst_case:
                is_dark = _backdrop_levels(run, packet, items[0].obj.hidden_by) > MIDDLE_LEVEL
                for own, paint in ((run[~is_dark], LIGHT_PAINT), (run[is_dark], DARK_PAINT)):
                    lit = {"stand_out": paint, "visibility_m": math.inf}
                    self._draw(own, detailed, {**uniforms, **lit})
            else:
                self._draw(run, detailed, {**uniforms, "stand_out": 0.0})
        farms = [item for item in items if item.asset]
        if farms and packet.lighting.aviation_lights:
            self._draw_beacons(_in_view(farms, packet)[0], uniforms)

    def release(self) -> None:
        super().release()
        buffers = (buffer for mesh in self._meshes.values() for buffer in mesh)
        release_all(self._beacons, self._instances, *buffers)

    def _draw(self, rows: np.ndarray, detailed: bool, uniforms: Uniforms) -> None:
        if not len(rows):
            return
        if detailed not in self._meshes:
            self._meshes[detailed] = [self.context.gl.buffer(a) for a in turbine_mesh(detailed)]
        vertices, triangles = self._meshes[detailed]
        self.program.set(**with_constants(uniforms, IS_SMALL=not detailed))
        layout = [(vertices, *VERTEX), self._written(rows)]
        array = self.program.array(layout, triangles)
        self.program.render(array, moderngl.TRIANGLES, array.vertices, len(rows))

    def _draw_beacons(self, rows: np.ndarray, uniforms: Uniforms) -> None:
        """The red light on each nacelle."""
        if len(rows):
            self._beacons.set(**uniforms)
            array = self._beacons.array([self._written(rows)])
            self._beacons.render(array, moderngl.TRIANGLE_STRIP, 4, len(rows))

    def _written(self, rows: np.ndarray) -> tuple[object, ...]:
        self._instances.orphan(rows.nbytes)
        self._instances.write(rows)
        return self._instances, *INSTANCE


def _in_view(items: Sequence[DrawItem], packet: RenderPacket) -> tuple[np.ndarray, np.ndarray]:
    """The instances, and the size of each one's rotor in pixels."""
    rows = np.concatenate([_instances(item, packet) for item in items])
    lens, scale = packet.projection, np.linalg.norm(rows[:, :3], axis=1)
    hubs_m, reach_m = rows[:, 12:15] + rows[:, 8:11] * rows[:, 16:17], rows[:, 17] * scale
    sides = lens.clip_from_camera[3, :3] + np.outer((1, -1), lens.clip_from_camera[0, :3])
    inside_m = lens.straightened(hubs_m) @ (sides / np.linalg.norm(sides, axis=1, keepdims=True)).T
    seen = inside_m.min(axis=1) > -(reach_m + rows[:, 16] * scale)
    if lens.spherical:  # one that lies across the seam would be smeared all round
        seen &= (hubs_m[:, 1] > 0) | (np.abs(hubs_m[:, 0]) > 0.6 * reach_m)
    rotors_px = reach_m * lens.focal_px / np.maximum(np.linalg.norm(hubs_m, axis=1), 1e-6)
    return rows[seen].astype(np.float32), rotors_px[seen]


def _backdrop_levels(
    rows: np.ndarray, packet: RenderPacket, hidden_by: Sequence[str]
) -> np.ndarray:
    """How light the picture is behind what shows of each turbine, from its foot to its tip."""
    heights_m = (rows[:, 16:17] + rows[:, 17:18] / 2) * np.linspace(0.1, 1, 10)
    points_m = rows[:, None, 12:15] + rows[:, None, 8:11] * heights_m[..., None]
    if packet.view.mirrored:
        points_m = points_m * (-1, 1, 1)
    places = packet.camera.projection.places(points_m.reshape(-1, 3)).clip(0, 0.9999)
    x, y = (places * packet.image.shape[1::-1]).astype(int).T
    levels = packet.image[y, x].mean(axis=1).reshape(len(rows), -1)
    shows = probe(packet, points_m.reshape(-1, 3), hidden_by)[1].reshape(levels.shape)
    shows |= ~shows.any(axis=1, keepdims=True)  # A blade may still show beside what hides it.
    return np.nanmedian(np.where(shows, levels, np.nan), axis=1)


def turbines_of(item: DrawItem, time_s: float) -> tuple[np.ndarray, ...]:
    """Returns each one's pose in the object's axes, hub height, rotor diameter and rotor angle."""
    if not item.asset:
        turbine = cast(Turbine, item.obj)
        build = turbine.hub_height_m, turbine.rotor_diameter_m, turbine.rotor_angle_deg(time_s)
        return np.eye(4)[None], *np.array(build)[:, None]
    survey = cast(Survey, item.asset)
    drawn, turbines = survey.drawn, survey.turbines
    rotors_m = turbines.rotor_diameter_m[drawn]
    angles_deg = turbines.rows[drawn] * GOLDEN_DEG + 6 * time_s * rated_rpm(rotors_m)
    return _standing(survey), turbines.hub_height_m[drawn], rotors_m, angles_deg % 360


def _instances(item: DrawItem, packet: RenderPacket) -> np.ndarray:
    poses, hubs_m, rotors_m, angles_deg = turbines_of(item, packet.time_s)
    poses = item.camera_from_object @ (space.mirrored(poses) if packet.view.mirrored else poses)
    cuts_m = np.full(len(poses), UNCUT_M)
    if item.asset and packet.occlusion.enabled and packet.style.mode != "ghost":
        hidden_m = item.asset.cut_m[item.asset.drawn]
        cuts_m = np.where(hidden_m > 0, hidden_m, UNCUT_M)
    build = hubs_m, rotors_m, np.radians(angles_deg), cuts_m
    return np.column_stack([poses.transpose(0, 2, 1).reshape(-1, 16), *build])


@lru_cache(maxsize=8)
def _standing(survey: Survey) -> np.ndarray:
    """Each turbine's pose in the world, facing the wind."""
    drawn, wind_deg = survey.drawn, survey.wind_from_deg
    facing = np.radians(survey.bearing_deg[drawn] + 180 if wind_deg is None else wind_deg)
    poses = np.tile(np.eye(4), (len(drawn), 1, 1))
    poses[:, 0, 0] = poses[:, 1, 1] = np.cos(facing)
    poses[:, 0, 1], poses[:, 1, 0] = np.sin(facing), -np.sin(facing)
    poses[:, :3, 3] = survey.bases_m[drawn]
    return poses
