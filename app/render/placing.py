"""Puts a scene's objects in front of the camera, in the order in which they are painted."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app import space
from app.props.faces import Face
from app.props.reading import Posed
from app.render.shot import Prop, Shot
from app.scene.card import Flat
from app.scene.farm import Farm
from app.scene.model import Solid
from app.scene.planet import Planet
from app.scene.ring import Ring
from app.scene.scene import Thing
from app.scene.turbine import Turbine
from app.windfarm.survey import Survey

MIRROR = np.diag([-1.0, 1, 1, 1])
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Piece:
    """An object, or one half of a ring, in camera-relative metres, as the canvas shows it."""

    thing: Thing
    camera_from_object: np.ndarray
    to_sun: np.ndarray
    opacity: float
    prop: Prop | None = None
    half: int = 0  # +1 for the far half, -1 for the near one

    @cached_property
    def distance_m(self) -> float:
        if isinstance(self.prop, Survey):
            return float(self.prop.distance_m[self.prop.drawn[-1]])
        return float(np.linalg.norm(self.camera_from_object[:3, 3]))

    @property
    def box_m(self) -> np.ndarray:
        """The lowest and highest corner, in the object's own axes. A farm has none."""
        thing, prop = self.thing, self.prop
        if isinstance(prop, Posed):
            return prop.box_m
        if isinstance(thing, Turbine):
            radius_m = thing.rotor_diameter_m / 2
            top_m = thing.hub_height_m + radius_m
            return np.array([(-radius_m, -radius_m / 8, 0), (radius_m, radius_m / 8, top_m)])
        if isinstance(thing, Flat) and isinstance(prop, Face):
            reach_m = np.array([prop.size[0], 0, prop.size[1]]) * thing.size_m / 2
        elif isinstance(thing, Ring):
            reach_m = np.array([1, 1, 0]) * thing.outer_radius_m
        else:
            assert isinstance(thing, Planet)
            reach_m = np.full(3, thing.radius_m)
        return np.array([-reach_m, reach_m])

    def corners_m(self, grown: float = 1.0) -> np.ndarray:
        box_m = self.box_m
        box_m = box_m.mean(axis=0) + (box_m - box_m.mean(axis=0)) * grown
        return space.moved(box_m[CORNERS, (0, 1, 2)], self.camera_from_object)


def as_shown(pose: np.ndarray, mirrored: bool) -> np.ndarray:
    """An object moves with a mirrored picture, but keeps its handedness."""
    return MIRROR @ pose @ MIRROR if mirrored else pose


def far_to_near(shot: Shot) -> list[Piece]:
    """Each piece is a depth slice of its own, so no depth buffer limits the range of distances."""
    sun, pieces = space.rotation(*shot.sun_deg)[:, 1], []
    for thing in shot.scene.objects:
        anchor, prop = shot.anchors.get(thing.anchor), shot.props.get(thing.id)
        if not (thing.visible and anchor and anchor.opacity > 0) or thing.id in shot.pending:
            continue
        if isinstance(thing, Solid | Flat | Farm) and not prop:
            continue
        if isinstance(prop, Survey) and not len(prop.drawn):
            continue
        pose = anchor.camera_from_anchor
        to_sun = pose[:3, :3] @ sun if thing.anchor == "world" else sun
        if not isinstance(thing, Farm):
            pose = pose @ thing.anchor_from_object(shot.frame.time_s)
        pose = as_shown(pose, shot.mirrored)
        to_sun = MIRROR[:3, :3] @ to_sun if shot.mirrored else to_sun
        halves = (1, -1) if isinstance(thing, Ring) else (0,)
        pieces += [Piece(thing, pose, to_sun, anchor.opacity, prop, half) for half in halves]
    return sorted(pieces, key=lambda piece: -piece.distance_m * (1 + 1e-6 * piece.half))
