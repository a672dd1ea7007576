"""Where in a frame the layers matter: where something virtual is, or soon will be, and can hide."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from hinter.analysis.layers.carry import FAINT
from hinter.compose.draw_items import draw_items
from hinter.compose.land import land_factors
from hinter.compose.packet import DrawItem, Lighting
from hinter.compose.state import FrameState
from hinter.core.camera import NEAR_M, Projection
from hinter.core.images import resized
from hinter.core.layers import SKY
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
    items = defaultdict(list)
    for one in (state, replace(state, analysis=replace(state.analysis, frame=later))):
        for item in draw_items(one, (0, 0, *state.frame.size), Lighting(), shutter_s=0.0):
            if item.obj.hidden_by and state.settings.occlusion.enabled:
                items[item.obj.id].append(item)
    region, behind_land = np.zeros((2, size[1], size[0]), np.uint8)
    lens = state.frame.projection.resized(size)
    # Land that hides an object stays land, whatever moves on it.
    has_one_distance = state.alignment.paint is None and land_factors(state) is None
    sky = state.analysis.layers.masks.get(SKY) if has_one_distance else None
    for poses in items.values():
        is_behind = sky and all(_is_behind_the_land(item, state) for item in poses)
        cv2.rectangle(behind_land if is_behind else region, *_box(poses, lens), 1, cv2.FILLED)
    if sky:
        is_sky = resized(sky.confidence, size) > FAINT
        region |= behind_land & (cv2.dilate(is_sky.view(np.uint8), AROUND) > 0)
    return region


def _is_behind_the_land(item: DrawItem, state: FrameState) -> bool:
    hiders = state.analysis.layers.table.expanded(item.obj.hidden_by)
    return SKY in hiders and item.distance_m > state.layer_distance_m(SKY)


def _box(poses: list[DrawItem], lens: Projection) -> tuple[list[int], list[int]]:
    """Gives two corners around one object in all of its poses, and around its shadow."""
    size = lens.size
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
    corners += np.array([[-margin_px], [margin_px]])
    # One that is out of view marks the border, since a pan may bring it in there.
    first, last = np.clip(corners, 0, np.subtract(size, 1)).astype(int).tolist()
    return first, last
