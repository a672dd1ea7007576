"""A new object that the user has dropped at a place in the picture."""

from dataclasses import dataclass

import numpy as np

from hinter.compose.layout import moves_by
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.images import values_at
from hinter.core.layers import SKY
from hinter.editing.arrival import Arrival
from hinter.editing.gizmo import grip_on, points_of
from hinter.editing.placement import (
    is_of_a_person,
    placed_in_view,
    rotation_once_in_the_world,
    suited_anchor,
)
from hinter.editing.standing import Place, can_stand_at
from hinter.editing.surfaces import laid_flat, surface_at
from hinter.scene.objects.card import Card
from hinter.scene.scene import Scene
from hinter.scene.scene_object import AnchorName, Placed


@dataclass(frozen=True)
class Dropped(Arrival):
    """It stands or lies where it lands, unless that is sky, or a person fills the view.

    Text lies only on what is built. On a hedge or a lawn it is meant as a title.
    """

    place: Place = (0.5, 0.5)  # in the unmirrored frame
    on_screen: Place = (0.5, 0.5)  # in the output, which may be a crop of that

    def needs_ground(self, state: FrameState) -> bool:
        found = state.analysis.layers.latest_results
        return not (self._is_in_the_sky(state) or is_of_a_person(found))

    def placed(self, state: FrameState, others: Scene) -> Placed:
        if self.needs_ground(state) and state.analysis.depth and can_stand_at(state, self.place):
            stood = placed_in_view(self.obj, state, "ground", others, self.place)
            if not stood.placement.flat:
                return stood
            surface = surface_at(state, self.place)
            is_meant = surface.has_straight_edges or not stood.placement.wide
            if isinstance(stood, Card) and is_meant and (surface.is_a_wall or surface.is_a_floor):
                return laid_flat(stood, state, self.place)
        is_outdoors = self._is_in_the_sky(state) or suited_anchor(self.obj, state) == "world"
        is_before_a_person = is_of_a_person(state.analysis.layers.latest_results)
        anchor: AnchorName = "world" if is_outdoors and not is_before_a_person else "screen"
        placed = placed_in_view(self.obj, state, anchor, others)
        rotation = rotation_once_in_the_world(state) if anchor == "world" else np.eye(3)
        ahead_m = (rotation.T @ placed.position_m)[1]
        place = self.place if anchor == "world" else self.on_screen
        (ray,) = state.frame.projection.rays_at(np.array([place]))
        position_m = rotation @ ray * abs(ahead_m / ray[1])
        return placed.edited(position_m=position_m.round(3).tolist())

    def _is_in_the_sky(self, state: FrameState) -> bool:
        sky = state.analysis.layers.latest_results.get(SKY)
        return sky is not None and bool(values_at(sky, np.array([self.place]))[0] > 0.5)


def landed(obj: Placed, packet: RenderPacket, state: FrameState, place: Place) -> Placed:
    """Returns it at that place of the frame, once it has been drawn.

    Where a crop lays out what is on the screen depends on its size, which only its asset gives.
    """
    item = packet.item_of(obj.id)
    grip = grip_on(obj, state)
    if not (item and grip and packet.crop and obj.anchor == "screen"):
        return obj
    lens = state.frame.projection.mirrored() if state.mirrored else state.frame.projection
    (now_px,) = points_of(lens, item.camera_from_object[None, :3, 3])
    wanted_px = np.abs(np.subtract(place, (state.mirrored, 0))) * lens.size
    by_px = (wanted_px - now_px) / moves_by(item, lens, packet.crop[2:])
    return grip.dragged(lens, now_px, now_px + by_px)
