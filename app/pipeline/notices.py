"""Says why nothing shows, when nothing does."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from app import space
from app.frame import size_of
from app.render.placing import MIRROR, Piece, far_to_near
from app.render.shot import Shot
from app.scene.ring import Ring
from app.scene.turbine import Turbine
from app.tracking.miniature import scaled

MISSING = {"sky": "No sky in view", "person": "Nobody in view"}
MIN_SHARE = 0.002
AROUND = np.array([(np.cos(a), np.sin(a), 0) for a in np.radians(range(0, 360, 30))])


class Notice(NamedTuple):
    text: str
    ghost_helps: bool = False


def scene_notice(shot: Shot, layers_given: Collection[str]) -> Notice | None:
    hiding = shot.settings.occlusion.enabled
    for layer in shot.scene.needs:
        if layer not in layers_given:
            return Notice(f"This scene needs a {layer} layer, which the model does not give")
        if layer not in shot.masks:
            return Notice("Waiting for the first mask")
        absent = np.mean(shot.masks[layer].confidence > 0.5) < MIN_SHARE
        if absent and layer in MISSING and (hiding or layer == "person"):
            return Notice(MISSING[layer], ghost_helps=layer == "sky")
    pieces = far_to_near(shot)
    if not pieces and shot.anchors and shot.scene.anchors & {"left_hand", "right_hand"}:
        return Notice("No hand in view: hands need a model that gives keypoints")
    if not pieces:
        return (
            Notice("No marker in view") if shot.anchors and "marker" in shot.scene.anchors else None
        )
    showing = np.concatenate([_probe(shot, piece, hiding) for piece in pieces[-200:]])
    if not len(showing):
        world = "world" in shot.scene.anchors
        return Notice("Every object is out of view" + ": drag the picture to turn" * world)
    return None if showing.any() else Notice("Every object is hidden", ghost_helps=True)


def _probe(shot: Shot, piece: Piece, hiding: bool) -> np.ndarray:
    """For each of a few points on the object that lie in the frame: whether it shows."""
    thing = piece.thing
    if isinstance(thing, Turbine):
        points = AROUND[:, [0, 2, 1]] * thing.rotor_diameter_m / 2 + (0, 0, thing.hub_height_m)
    else:
        points = AROUND * (thing.outer_radius_m if isinstance(thing, Ring) else thing.radius_m)
    pose = MIRROR @ piece.camera_from_object if shot.mirrored else piece.camera_from_object
    points = points @ pose[:3, :3].T + pose[:3, 3]
    lens = shot.frame.intrinsics.pixel_from_ray(shot.frame.size)
    places = space.project(points, scaled(lens, 1 / np.array(shot.frame.size))) + 0.5
    inside = ((places >= 0) & (places < 1)).all(axis=1)
    showing = np.ones(inside.sum(), bool)
    for layer in shot.masks.keys() & thing.hidden_by if hiding else ():
        confidence = shot.masks[layer].confidence
        columns, rows = (places[inside] * size_of(confidence)).astype(int).T
        levels, distance_m = confidence[rows, columns], shot.distances_m[layer]
        distances_m = np.linalg.norm(points[inside], axis=1)
        if layer == "depth":
            showing &= levels * (distances_m + distance_m) < distance_m
        else:
            covered = (levels > shot.settings.occlusion.threshold) != (layer == "sky")
            showing &= ~covered | (distances_m < distance_m)
    return showing
