"""The geometry of direct editing. Points are pixels of the picture as a lens shows it."""

from typing import Any

import cv2
import numpy as np

from app import space
from app.render.lens import NEAR_M, Lens
from app.render.placing import Piece, as_shown, far_to_near
from app.render.shot import Shot
from app.scene.farm import Farm
from app.scene.planet import Planet
from app.scene.ring import Ring
from app.scene.scene import Movable
from app.scene.turbine import Turbine

REACH_PX = 5.0
NEAREST_M, FARTHEST_M = 0.1, 50_000.0
CIRCLE = np.array([(np.cos(a), np.sin(a), 0) for a in np.radians(range(0, 360, 15))])


def outline(piece: Piece, lens: Lens) -> np.ndarray | None:
    """A convex polygon around the object, if it is all before the camera."""
    thing, pose = piece.thing, piece.camera_from_object
    if isinstance(thing, Farm):
        return None
    if isinstance(thing, Planet):
        points_m = pose[:3, 3] + CIRCLE[:, [0, 2, 1]] * thing.radius_m * thing.scale
    elif isinstance(thing, Ring):
        points_m = space.moved(CIRCLE * thing.outer_radius_m, pose)
    elif isinstance(thing, Turbine):
        rotor_m = CIRCLE[:, [0, 2, 1]] * thing.rotor_diameter_m / 2 + (0, 0, thing.hub_height_m)
        points_m = space.moved(np.vstack([rotor_m, (0, 0, 0)]), pose)
    else:
        points_m = piece.corners_m()
    if not points_m[:, 1].min() > NEAR_M:
        return None
    return cv2.convexHull(lens.pixels(points_m).clip(-1e6, 1e6).astype(np.float32))[:, 0]


def picked(shot: Shot, lens: Lens, point: np.ndarray) -> str | None:
    """The id of the smallest object there, so that each can be reached."""
    under = [
        (cv2.contourArea(hull), piece.thing.id)
        for piece in far_to_near(shot)
        if (hull := outline(piece, lens)) is not None
        and cv2.pointPolygonTest(hull, point.tolist(), True) > -REACH_PX
    ]
    return min(under)[1] if under else None


class Grip:
    """An object as it was when it was taken hold of. Each method gives a changed copy."""

    def __init__(self, thing: Movable, shot: Shot) -> None:
        self._thing, self._mirrored = thing, shot.mirrored
        self._anchor = shot.anchors[thing.anchor].camera_from_anchor
        self._now_m = (self._anchor @ thing.anchor_from_object(shot.frame.time_s))[:3, 3]
        self._home_m = space.moved(np.array([thing.position_m], float), self._anchor)[0]

    @property
    def distance_m(self) -> float:
        """Of its position, which its motions go around."""
        return float(np.linalg.norm(self._home_m))

    def dragged(self, lens: Lens, start: np.ndarray, end: np.ndarray) -> Movable:
        """Along a marker's plane, and otherwise across the view."""
        rays = np.array([lens.ray(start), lens.ray(end)]) * ((-1, 1, 1) if self._mirrored else 1)
        normal = np.array([0.0, 1, 0])
        if self._thing.anchor == "marker":
            slopes = rays @ self._anchor[:3, 2] * np.sign(self._now_m @ self._anchor[:3, 2])
            normal = self._anchor[:3, 2] if slopes.min() > 0.1 else normal
        hits_m = rays * (self._now_m @ normal / (rays @ normal))[:, None]
        return self._shifted(hits_m[1] - hits_m[0])

    def at_distance(self, distance_m: float) -> Movable:
        along = self._home_m / self.distance_m if self.distance_m else np.array([0, 1, 0])
        return self._shifted(along * np.clip(distance_m, NEAREST_M, FARTHEST_M) - self._home_m)

    def scaled(self, factor: float) -> Movable:
        return self._thing.edited(
            scale=float(f"{np.clip(self._thing.scale * factor, 1e-6, 1e6):.4g}")
        )

    def turned(self, right_deg: float, down_deg: float = 0, clockwise_deg: float = 0) -> Movable:
        """As the viewer sees it: its near side goes right or down, or it turns in the picture."""
        turn, anchor = (
            as_shown(space.pose(space.rotation(0, down_deg, clockwise_deg)), self._mirrored),
            self._anchor[:3, :3],
        )
        heading, pitch, roll = self._thing.rotation_deg
        about_up = space.rotation(
            heading + (right_deg if self._mirrored else -right_deg), pitch, roll
        )
        return self._edited(
            rotation_deg=space.angles_deg(anchor.T @ turn[:3, :3] @ anchor @ about_up).round(2)
        )

    def _shifted(self, by_m: np.ndarray) -> Movable:
        position_m = self._thing.position_m + self._anchor[:3, :3].T @ by_m
        return self._edited(position_m=position_m.clip(-1e9, 1e9).round(4))

    def _edited(self, **arrays: Any) -> Movable:
        return self._thing.edited(**{name: tuple((a + 0.0).tolist()) for name, a in arrays.items()})
