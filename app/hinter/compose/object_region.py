"""Where in a frame the layers matter: where something virtual is, or soon will be, and can hide."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from hinter.compose.compose import compose
from hinter.compose.packet import DrawItem, RenderPacket
from hinter.compose.state import FrameState
from hinter.core.camera import NEAR_M
from hinter.core.images import resized
from hinter.scene.background import fill_of

MARGIN_PX = 8  # of the working image
SHADOW_REACH = 0.5  # of a standing object's size in the picture
WITHOUT_LAYERS = {"screen", "world", "ground", "marker"}  # the anchors that no layer moves
AROUND = np.ones((2 * MARGIN_PX + 1,) * 2, np.uint8)


def object_region(state: FrameState, ahead_s: float, size: tuple[int, int]) -> np.ndarray:
    """Gives 1 where a layer can change the picture, now or within `ahead_s`, and 0 elsewhere."""
    scene = state.scene
    follows_a_layer = any(getattr(obj, "follows", None) for obj in scene.objects)
    if (
        follows_a_layer
        or scene.anchors - WITHOUT_LAYERS
        or fill_of(state.settings.scene.background)
    ):
        return np.ones(size[::-1], np.uint8)
    state = replace(state, mirrored=False)
    later = replace(state.frame, time_s=state.frame.time_s + ahead_s)
    now = compose(state)
    then = compose(replace(state, analysis=replace(state.analysis, frame=later)))
    items = defaultdict(list)
    for item in (*now.items, *then.items):
        if item.obj.hidden_by and now.occlusion.enabled:
            items[item.obj.id].append(item)
    region, behind_land = np.zeros((2, size[1], size[0]), np.uint8)
    land = _land(now, size)
    for poses in items.values():
        # Land that hides an object stays land, whatever moves on it.
        is_behind = land and all(_is_behind(item, land[0], now) for item in poses)
        cv2.rectangle(behind_land if is_behind else region, *_box(poses, now, size), 1, cv2.FILLED)
    return region | (behind_land & land[1]) if land else region


def _land(packet: RenderPacket, size: tuple[int, int]) -> tuple[str, np.ndarray] | None:
    """Gives the backdrop's name and where it or its edge is, if the land has one distance."""
    for name, layer in packet.occlusion.layers.items():
        is_plain = layer.distance_factors is None and packet.occlusion.paint is None
        if packet.occlusion.table.spec(name).is_backdrop and is_plain:
            sky = resized(layer.mask.confidence, size) > 0.2
            return name, cv2.dilate(sky.view(np.uint8), AROUND)
    return None


def _is_behind(item: DrawItem, backdrop: str, packet: RenderPacket) -> bool:
    occlusion = packet.occlusion
    is_farther = item.distance_m > occlusion.layers[backdrop].distance_m
    return is_farther and backdrop in occlusion.table.expanded(item.obj.hidden_by)


def _box(
    poses: list[DrawItem], packet: RenderPacket, size: tuple[int, int]
) -> tuple[list[int], list[int]]:
    """Gives two corners around one object in all of its poses, and around its shadow."""
    lens = packet.camera.projection.resized(size)
    pixels = []
    for item in poses:
        points_m = item.obj.outline_m(item.camera_from_object, item.asset)
        if points_m is None:
            return [0, 0], list(size)
        is_ahead = lens.straightened(points_m)[:, 1] > NEAR_M
        if is_ahead.all():
            pixels.append(lens.pixels(points_m))
        elif is_ahead.any():
            return [0, 0], list(size)
    if not pixels:
        return [-1, -1], [-1, -1]
    every = np.concatenate(pixels)
    corners = np.array([every.min(axis=0), every.max(axis=0)])
    margin_px = MARGIN_PX
    if poses[0].obj.anchor == "ground":
        margin_px += SHADOW_REACH * np.ptp(corners, axis=0).max()
    first, last = (
        np.clip(corners + np.array([[-margin_px], [margin_px]]), -1, size).astype(int).tolist()
    )
    return first, last
