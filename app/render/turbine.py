"""Draws turbines, single or a whole farm, as instances of two levels of detail."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import moderngl
import numpy as np

from app.render.lens import Lens
from app.render.placing import MIRROR, Piece
from app.render.program import Program, Uniforms
from app.render.shot import Shot
from app.render.turbine_mesh import turbine_mesh
from app.scene.turbine import Turbine, rated_rpm
from app.windfarm.survey import Survey

DETAILED_PX = 48  # of the rotor's diameter
UNCUT_M = -1e6
# An instance is a matrix by columns; then hub height, rotor diameter, rotor angle and cut.
INSTANCE = "16f 4f/i", "camera_from_object", "build"
GOLDEN_DEG = 137.508  # so that no two rotors turn in step


class Turbines(Program):
    def __init__(self, gl: moderngl.Context, name: str = "turbine") -> None:
        super().__init__(gl, f"{name}.vert", f"{name}.frag")
        self._instances = gl.buffer(reserve=4, dynamic=True)
        self._meshes: dict[bool, list[moderngl.Buffer]] = {}

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        rows, rotors_px = _in_view(pieces, shot, lens)
        # They come from far to near, so the small ones are first.
        plain = int(np.argmax(np.append(rotors_px > DETAILED_PX, True)))
        for detailed, run in ((False, rows[:plain]), (True, rows[plain:])):
            if len(run):
                if detailed not in self._meshes:
                    self._meshes[detailed] = [self._gl.buffer(a) for a in turbine_mesh(detailed)]
                vertices, triangles = self._meshes[detailed]
                names = "part_kind", "corner", "centre", "axis", "wide", "thin"
                layout = [(vertices, "1f 2f 3f 3f 3f 3f", *names), self._written(run)]
                variant = (*uniforms["variant"], ("IS_SMALL", int(not detailed)))
                self.set(**uniforms | {"variant": variant})
                self.array(layout, triangles).render(instances=len(run))

    def _written(self, rows: np.ndarray) -> tuple[object, ...]:
        self._instances.orphan(rows.nbytes)
        self._instances.write(rows)
        return self._instances, *INSTANCE

    def release(self) -> None:
        super().release()
        for owned in (self._instances, *(b for mesh in self._meshes.values() for b in mesh)):
            owned.release()


class Beacons(Turbines):
    """The red light on each nacelle."""

    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "beacon")

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        if len(rows := _in_view(pieces, shot, lens)[0]):
            self.set(**uniforms)
            array = self.array([self._written(rows)])
            array.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(rows))


def _in_view(pieces: Sequence[Piece], shot: Shot, lens: Lens) -> tuple[np.ndarray, np.ndarray]:
    """The instances, and the size of each one's rotor in pixels."""
    rows = np.concatenate([_farm(p, shot) if p.prop else _single(p, shot) for p in pieces])
    scale = np.linalg.norm(rows[:, :3], axis=1)
    hubs_m, reach_m = rows[:, 12:15] + rows[:, 8:11] * rows[:, 16:17], rows[:, 17] * scale
    sides = lens.clip_from_camera[3, :3] + np.outer((1, -1), lens.clip_from_camera[0, :3])
    inside_m = hubs_m @ (sides / np.linalg.norm(sides, axis=1, keepdims=True)).T
    seen = inside_m.min(axis=1) > -(reach_m + rows[:, 16] * scale)
    rotors_px = reach_m * lens.focal_px / np.maximum(np.linalg.norm(hubs_m, axis=1), 1e-6)
    return rows[seen].astype(np.float32), rotors_px[seen]


def _single(piece: Piece, shot: Shot) -> np.ndarray:
    turbine = cast(Turbine, piece.thing)
    angle = np.radians(turbine.rotor_angle_deg(shot.frame.time_s))
    build = turbine.hub_height_m, turbine.rotor_diameter_m, angle, UNCUT_M
    return np.append(piece.camera_from_object.T, build)[None]


def _farm(piece: Piece, shot: Shot) -> np.ndarray:
    survey = cast(Survey, piece.prop)
    drawn, turbines, poses = survey.drawn, survey.turbines, _standing(survey)
    poses = piece.camera_from_object @ (MIRROR @ poses @ MIRROR if shot.mirrored else poses)
    rotors_m = turbines.rotor_diameter_m[drawn]
    angles_deg = turbines.rows[drawn] * GOLDEN_DEG + 6 * shot.frame.time_s * rated_rpm(rotors_m)
    hides = shot.settings.occlusion.enabled and shot.settings.view.mode != "ghost"
    cuts_m = np.where(hides & (survey.cut_m[drawn] > 0), survey.cut_m[drawn], UNCUT_M)
    build = turbines.hub_height_m[drawn], rotors_m, np.radians(angles_deg % 360), cuts_m
    return np.column_stack([poses.transpose(0, 2, 1).reshape(-1, 16), *build])


@lru_cache(maxsize=1)
def _standing(survey: Survey) -> np.ndarray:
    """Each turbine's pose in the world, facing the wind."""
    drawn, wind_deg = survey.drawn, survey.wind_from_deg
    facing = np.radians(survey.bearing_deg[drawn] + 180 if wind_deg is None else wind_deg)
    poses = np.tile(np.eye(4), (len(drawn), 1, 1))
    poses[:, 0, 0] = poses[:, 1, 1] = np.cos(facing)
    poses[:, 0, 1], poses[:, 1, 0] = np.sin(facing), -np.sin(facing)
    poses[:, :3, 3] = survey.bases_m[drawn]
    return poses
