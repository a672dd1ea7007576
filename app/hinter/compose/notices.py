"""Says why nothing shows, when nothing does."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.compose.farm_notices import farm_doubts, foreground_doubt
from hinter.compose.packet import DrawItem, RenderPacket
from hinter.compose.probing import probe
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.layers import DEPTH, LAYERS, PERSON
from hinter.loaders.background import BACKGROUND
from hinter.scene.background import fill_of
from hinter.scene.scene_object import Placed
from hinter.scene.settings import AUTO
from hinter.scene.shot import is_same_source

MIN_SHARE = 0.002
LEGIBLE = 0.7  # the share of a title that must show for it to be read
PROBED_ITEMS = 30  # the nearest
TROUBLES = {
    "lost": "The camera's track is lost. It returns with a view that it knows",
    "bare": "The picture has too little detail to follow the camera's travel",
    "zoom": "The lens seems to zoom. That is taken for a walk, so distances may be wrong",
}


class Notice(NamedTuple):
    text: str
    ghost_helps: bool = False
    turning_helps: bool = False
    model: str | None = None  # that would help. It is empty if the user must find its file


def scene_notice(
    state: FrameState, packet: RenderPacket, layers_given: Collection[str]
) -> Notice | None:
    if notice := _of_layers(state, layers_given):
        return notice
    if failure := state.assets.failures.get(BACKGROUND):
        return Notice(str(failure))
    if fill_of(state.settings.scene.background) and PERSON not in layers_given:
        return _lacking("The background", PERSON)
    if state.survey and state.survey.out_of_range:
        return Notice(state.survey.out_of_range)
    if state.assets.pending:
        return Notice(f"Loading {min(state.assets.pending)}…")
    if (survey := state.survey) and len(survey.drawn) and not state.awaits_masks:
        tips_m = survey.turbines.hub_height_m + survey.turbines.rotor_diameter_m / 2
        if state.settings.occlusion.enabled and (survey.hidden_m > tips_m)[survey.drawn].all():
            return Notice("The terrain hides every turbine from here", ghost_helps=True)
        if doubts := farm_doubts(survey, packet) + foreground_doubt(state, packet):
            return Notice(". ".join(doubts))
    if notice := _of_feet(state):
        return notice
    if state.scene.standing and (notice := _of_travel(state, layers_given)):
        return notice
    return _of_items(state, packet) if packet.items else _of_anchors(state)


def _of_feet(state: FrameState) -> Notice | None:
    """A foot is a pixel of one source's frame, and means nothing in another source."""
    playing = state.settings.source.name
    for obj in state.scene.standing:
        stood_in = obj.foot_source or state.scene.source
        if stood_in and playing != AUTO and not is_same_source(stood_in, playing):
            return Notice(
                f"{obj.id} was stood on the ground of {Path(stood_in).name}, "
                "so here it may land anywhere. Stand it again"
            )
    return None


def _lacking(what: str, layer: str) -> Notice:
    if layer not in LAYERS:
        return Notice(
            f"{what} needs a layer named {layer}, which no network or pick gives", model=""
        )
    text = f"{what} needs a {layer} layer, which the network does not give. The network fast does"
    return Notice(text, model="fast")


def _of_travel(state: FrameState, given: Collection[str]) -> Notice | None:
    if DEPTH not in given:
        return _lacking("Standing on the ground", DEPTH)
    if not (travel := state.analysis.pose_estimate):
        return None
    if travel.trouble:
        return Notice(TROUBLES[travel.trouble])
    anchor_poses = {obj.id: travel.anchor_poses.get(obj.foot) for obj in state.scene.standing}
    if travel.solved and (afloat := [name for name, found in anchor_poses.items() if not found]):
        return Notice(f"{afloat[0]} has nothing to stand on: its foot is in the sky")
    shots = {found.shot for found in anchor_poses.values() if found}
    if shots and travel.shot not in shots:
        return Notice("Nothing stands in this shot. The objects return with their own view")
    return None


def _of_layers(state: FrameState, given: Collection[str]) -> Notice | None:
    masks = state.analysis.layers.masks
    for name in state.scene.needs:
        if name not in given:
            return _lacking("This scene", name)
        if name not in masks:
            return Notice("Waiting for the first mask")
        spec = state.analysis.layers.table.spec(name)
        absent = np.mean(masks[name].confidence > 0.5) < MIN_SHARE
        hides_all = spec.is_backdrop
        if absent and spec.when_absent and (state.settings.occlusion.enabled or not hides_all):
            return Notice(spec.when_absent, ghost_helps=hides_all)
    picks = state.scene.shot(state.settings.source.name).picks
    if unknown := state.scene.layers.difference(given, LAYERS, (pick.name for pick in picks)):
        return Notice(f"No network or pick gives a layer named {min(unknown)}, so it hides nothing")
    return None


def _of_anchors(state: FrameState) -> Notice | None:
    wanted = set() if state.awaits_masks else state.scene.anchors
    if wanted & {"left_hand", "right_hand"}:
        return Notice(
            "No hand in view: hands need a pose network, such as YOLO pose or MoveNet", model=""
        )
    return Notice("No marker in view") if "marker" in wanted else None


def _of_items(state: FrameState, packet: RenderPacket) -> Notice | None:
    is_any_in_view = False
    for item in packet.items[: -PROBED_ITEMS - 1 : -1]:
        if (showing := _probe(packet, item)).any():
            return None
        is_any_in_view |= len(showing) > 0
    if is_any_in_view:
        is_coming = any(
            item.obj.presence(packet.time_s, state.cues).share < 1 for item in packet.items
        )
        return None if is_coming else Notice("Every object is hidden", ghost_helps=True)
    if state.survey and len(state.survey.drawn):
        return Notice(f"The farm is out of view, at a bearing of {state.survey.middle_deg:.0f}°")
    placed = [item.obj for item in packet.items if isinstance(item.obj, Placed)]
    if placed and all(
        obj.fly_by or obj.is_timed or obj.exit == "slide" for obj in placed
    ):  # on their way
        return None
    return Notice("Every object is out of view", turning_helps="world" in state.scene.anchors)


def mostly_hidden_titles(packet: RenderPacket) -> list[str]:
    titles = (item for item in packet.items[-PROBED_ITEMS:] if item.obj.kind == "text")
    probed = ((item, _probe(packet, item)) for item in titles if item.opacity == 1)
    return [item.obj.id for item, showing in probed if showing.sum() <= LEGIBLE * len(showing)]


def _probe(packet: RenderPacket, item: DrawItem) -> np.ndarray:
    """For each of a few points on the object that lie in the frame: whether it shows."""
    pose = item.camera_from_object
    support = item.support
    if packet.view.mirrored:
        pose = space.mirrored(pose)
        support = None if support is None else support * (-1, 1, 1)
    points_m = space.moved(item.obj.probes_m(item.asset), pose) * item.depth_bias
    inside, showing = probe(packet, points_m, item.obj.hidden_by, support)
    return showing[inside]
