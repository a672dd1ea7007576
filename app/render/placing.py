"""Puts a scene's objects in front of the camera, in the order in which they are painted."""

from dataclasses import dataclass

import numpy as np

from app import space
from app.render.shot import Shot
from app.scene.ring import Ring
from app.scene.scene import Thing

MIRROR = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class Piece:
    """An object, or one half of a ring, in camera-relative metres."""

    thing: Thing
    camera_from_object: np.ndarray
    to_sun: np.ndarray
    opacity: float
    half: int = 0  # +1 for the far half, -1 for the near one

    @property
    def distance_m(self) -> float:
        return float(np.linalg.norm(self.camera_from_object[:3, 3]))


def far_to_near(shot: Shot) -> list[Piece]:
    """Each piece is a depth slice of its own, so no depth buffer limits the range of distances."""
    light = shot.settings.light
    sun = space.rotation(light.sun_azimuth_deg, light.sun_elevation_deg)[:, 1]
    pieces = []
    for thing in shot.scene.objects:
        anchor = shot.anchors.get(thing.anchor)
        if not anchor or anchor.opacity <= 0:
            continue
        pose = anchor.camera_from_anchor @ thing.anchor_from_object(shot.frame.time_s)
        to_sun = anchor.camera_from_anchor[:3, :3] @ sun if thing.anchor == "world" else sun
        if shot.mirrored:  # an object moves with the picture, but keeps its handedness
            pose, to_sun = MIRROR @ pose @ MIRROR, MIRROR[:3, :3] @ to_sun
        halves = (1, -1) if isinstance(thing, Ring) else (0,)
        pieces += [Piece(thing, pose, to_sun, anchor.opacity, half) for half in halves]
    return sorted(pieces, key=lambda piece: -piece.distance_m * (1 + 1e-6 * piece.half))
