"""Says why nothing shows, when nothing does."""

import itertools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from app import space
from app.pipeline.probing import probe
from app.render.placing import Piece, as_shown, far_to_near
from app.render.shot import Shot
from app.windfarm.survey import Survey

MISSING = {"sky": "No sky in view", "person": "Nobody in view"}
MIN_SHARE = 0.002
WITHIN = np.array(list(itertools.product((0.1, 0.5, 0.9), repeat=3)))  # shares of an object's box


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
    if shot.survey and shot.survey.out_of_range:
        return Notice(shot.survey.out_of_range)
    pieces = far_to_near(shot)
    if shot.pending:
        return Notice(f"Loading {min(shot.pending)}…")
    if not pieces and shot.anchors and shot.scene.anchors & {"left_hand", "right_hand"}:
        return Notice("No hand in view: hands need a model that gives keypoints")
    if not pieces:
        return (
            Notice("No marker in view") if shot.anchors and "marker" in shot.scene.anchors else None
        )
    showing = np.concatenate([_probe(shot, piece) for piece in pieces[-30:]])
    if not len(showing):
        if shot.survey and len(shot.survey.drawn):
            return Notice(f"The farm is out of view, at a bearing of {shot.survey.middle_deg:.0f}°")
        if all(getattr(piece.thing, "fly_by", None) for piece in pieces):  # they come back
            return None
        world = "world" in shot.scene.anchors
        return Notice("Every object is out of view" + ": drag the picture to turn" * world)
    return None if showing.any() else Notice("Every object is hidden", ghost_helps=True)


def _probe(shot: Shot, piece: Piece) -> np.ndarray:
    """For each of a few points on the object that lie in the frame: whether it shows."""
    pose = as_shown(piece.camera_from_object, shot.mirrored)
    if isinstance(survey := piece.prop, Survey):
        turbines, drawn = survey.turbines, survey.drawn
        tips_m = turbines.hub_height_m[drawn] + turbines.rotor_diameter_m[drawn] / 2
        points_m = np.vstack(
            [survey.bases_m[drawn] + np.outer(tips_m * s, (0, 0, 1)) for s in (0.3, 1)]
        )
    else:
        points_m = piece.box_m[0] + WITHIN * np.ptp(piece.box_m, axis=0)
    inside, showing = probe(shot, space.moved(points_m, pose), piece.thing.hidden_by)
    return showing[inside]
