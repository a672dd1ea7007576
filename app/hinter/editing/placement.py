"""Gives a new object a place in view, a size, and the layers that should hide it there."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from hinter.analysis.camera.marker import MarkerTracker
from hinter.analysis.horizon import pitch_from_skyline
from hinter.analysis.people.head import HEAD_RADIUS_M, find_head
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.core.images import size_of, values_at
from hinter.core.layers import DEPTH, PERSON, SKY
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.editing import standing
from hinter.scene.motions import Orbit, Spin
from hinter.scene.scene import Scene
from hinter.scene.scene_object import AnchorName, Placed

# Shares of the frame's area.
MIN_PERSON, MIN_SKY, SOME_SKY = 0.02, 0.12, 0.03

# Places and sizes in the picture are fractions of it.
MIDDLE = (0.5, 0.5)
PLAIN_DISTANCE_M, PLAIN_SIZE = 2.5, 0.42
ASIDE, MARGIN = 0.2, 0.1  # from one new object to the next; from the picture's edge
BESIDE_A_PERSON = (0.22, 0.36)  # on the side that they leave free
BELOW_THE_CROWN, TITLE_HEIGHTS = 0.08, (0.2, 0.5)
BEFORE_A_PERSON, BEHIND_A_PERSON, BEYOND_THE_SKYLINE = 0.7, 2.0, 1.5  # times their distance
EDGE_PENALTY = 0.6  # how much less open sky counts at the picture's side
SKY_FILL, SKY_SIZES = 1.7, (0.2, 0.36)  # of the open sky's radius; the least and the most
SKY_LIMITS = (0.2, 0.8)
CLEAR_OF_THE_TOP = 0.6  # of its own size

ORBIT_RADII_M, ORBIT_SHARE = (0.16, 0.3), 0.3  # the least and the most; of the picture's width
ORBIT_PERIOD_S, ORBIT_DIP_M = 10.0, 0.13  # in front it passes under the chin
BESIDE_THE_HEAD_DEG = 295  # on its way behind it; or, mirrored, on its way out
GOLDEN_DEG = 137  # so that no two ever meet
BY_THE_HEAD_M, BELOW_THE_EYES_M = 0.17, 0.08  # its size in the widest orbit; the orbit's middle
IN_A_HAND_M, OVER_A_HAND_M, STACK_M = 0.14, 0.1, 0.15
P = TypeVar("P", bound=Placed)


class Spot(NamedTuple):
    size_m: float
    position_m: tuple[float, ...]
    rotation_deg: tuple[float, ...] = (0, 0, 0)
    hidden_by: tuple[str, ...] = (PERSON,)
    orbit: Orbit | None = None
    standing: bool = False
    foot: SurfaceAnchor = SurfaceAnchor()


@dataclass(frozen=True)
class _Placing:
    """An object that is being placed, and what decides where."""

    obj: Placed
    state: FrameState
    earlier: int  # how many others have a spot on the same anchor
    others: Scene
    place: standing.Place | None  # that the user chose

    def mask(self, layer: str) -> np.ndarray:
        return _mask(self.state, layer)

    def view_m(self, distance_m: float) -> np.ndarray:
        """The frame's width and height at a distance."""
        lens = self.state.frame.projection
        return np.multiply(lens.size, distance_m / lens.focal_px)

    def size_m(self, share: float, distance_m: float) -> float:
        view_m = self.view_m(distance_m)
        return float(share * (view_m[0] if self.obj.placement.wide else view_m.min()))

    def position_m(self, place: tuple[float, float], distance_m: float) -> np.ndarray:
        """Before the camera. Later ones stand to each side in turn, and wide ones lower down."""
        across, down = place
        steps = (self.earlier % 5 + 1) // 2 * (-1) ** self.earlier
        if self.obj.placement.wide and self.earlier:
            down = (down + ASIDE * self.earlier - ASIDE) % (1 - 2 * ASIDE) + ASIDE
        elif steps:
            across = (across + ASIDE * steps - MARGIN) % (1 - 2 * MARGIN) + MARGIN
        ray = self.state.frame.projection.rays_at(np.array([(across, down)]))[0]
        return ray * distance_m / ray[1]


def _mask(state: FrameState, layer: str) -> np.ndarray:
    return state.analysis.layers.latest_results.get(layer, np.zeros((1, 1))) > 0.5


def share_of(found: Mapping[str, np.ndarray], layer: str) -> float:
    return float(np.mean(found[layer] > 0.5)) if layer in found else 0.0


def is_of_a_person(found: Mapping[str, np.ndarray]) -> bool:
    return share_of(found, PERSON) > max(MIN_PERSON, share_of(found, SKY) / 2)


def goes_in_the_middle(obj: Placed, state: FrameState) -> bool:
    """Whether there is no marker, person or sky for a new object to go by."""
    found = state.analysis.layers.latest_results
    has_sky = share_of(found, SKY) > MIN_SKY and not obj.placement.stands
    return not (has_sky or is_of_a_person(found) or state.analysis.marker or _shows_marker(state))


def suited_anchor(obj: Placed, state: FrameState) -> AnchorName:
    found = state.analysis.layers.latest_results
    if state.analysis.marker or _shows_marker(state):
        return "marker"
    if is_of_a_person(found):
        has_room = max(_room_beside_the_head_m(found[PERSON] > 0.5)) > ORBIT_RADII_M[0]
        return "head" if has_room and not obj.placement.flat else "screen"
    has_sky = share_of(found, SKY) > MIN_SKY
    if not obj.placement.wide and (obj.placement.stands or not has_sky):
        can_stand = state.analysis.pose_estimate and standing.free_place(state, Scene())
        if can_stand:
            return "ground"
    return "world" if has_sky else "screen"


def placed_in_view(
    obj: P,
    state: FrameState,
    anchor: AnchorName | None = None,
    others: Scene | None = None,
    place: standing.Place | None = None,
    size_m: float | None = None,
) -> P:
    """It keeps clear of the `others`: by default, those of the state's scene."""
    anchor, style = anchor or suited_anchor(obj, state), obj.placement
    others = others or state.scene
    others = others.holding(other for other in others.objects if other != obj)
    earlier = sum(
        isinstance(other, Placed) and other.placement.takes_a_spot and other.anchor == anchor
        for other in others.objects
    )
    spot = SPOTS[anchor](_Placing(obj, state, earlier, others, place))
    picks = others.shot(state.settings.source.name).picks
    at_rest = obj.edited(
        anchor=anchor,
        foot=spot.foot,
        foot_source=standing.source_of(state) if anchor == "ground" else "",
        position_m=spot.position_m,
        rotation_deg=_rounded(np.add(spot.rotation_deg, (style.heading_deg, 0, 0))),
        scale=1,
        hidden_by=(*spot.hidden_by, *(pick.name for pick in picks if not pick.is_correction)),
        orbit=spot.orbit,
        bob=None,
        fly_by=None,
        keys=(),
        path=None,
        spin=obj.spin or (Spin() if spot.orbit and style.spins else None),
    )
    if size_m:
        return at_rest.edited(**at_rest.fitted(size_m, spot.standing))
    sizes = at_rest.fitted(spot.size_m, spot.standing)
    return at_rest.edited(
        **{key: float(f"{v:.3g}") if isinstance(v, float) else v for key, v in sizes.items()}
    )


def _shows_marker(state: FrameState) -> bool:
    tracker = MarkerTracker()
    tracker.update(state.frame, state.settings.scene.marker_size_m, 0)
    return tracker.anchor is not None


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(np.round(values, 3).tolist())


def _on_the_screen(placing: _Placing) -> Spot:
    """Behind a person: a title at their head's height, and anything else beside them."""
    person, place, distance_m = placing.mask(PERSON), MIDDLE, PLAIN_DISTANCE_M
    if person.mean() > MIN_PERSON:
        distance_m = max(BEHIND_A_PERSON * placing.state.layer_distance_m(PERSON), distance_m)
        rows, columns = np.nonzero(person)
        across, down = BESIDE_A_PERSON
        if placing.obj.placement.wide:
            place = 0.5, float(np.clip(rows.min() / len(person) + BELOW_THE_CROWN, *TITLE_HEIGHTS))
        else:
            place = (1 - across if columns.mean() < person.shape[1] / 2 else across), down
            if values_at(person, np.array([place]))[0]:  # who leaves no side free
                distance_m = BEFORE_A_PERSON * placing.state.layer_distance_m(PERSON)
    return Spot(
        placing.size_m(PLAIN_SIZE, distance_m), _rounded(placing.position_m(place, distance_m))
    )


def _in_the_world(placing: _Placing) -> Spot:
    """In the most open sky, beyond the skyline."""
    sky, style = placing.mask(SKY), placing.obj.placement
    place, share, distance_m = MIDDLE, PLAIN_SIZE, PLAIN_DISTANCE_M
    hidden_by: tuple[str, ...] = (PERSON,)
    if sky.mean() > SOME_SKY:
        (across, down), share = _most_open(sky)
        place = (0.5 if style.wide else across), down
        distance_m = BEYOND_THE_SKYLINE * placing.state.layer_distance_m(SKY)
        hidden_by = (SKY, PERSON)
    turn = rotation_once_in_the_world(placing.state)
    return Spot(
        placing.size_m(share, distance_m),
        _rounded(turn @ placing.position_m(place, distance_m)),
        _rounded(space.angles_deg(turn) * (1, style.flat, 0)),
        hidden_by,
    )


def rotation_once_in_the_world(state: FrameState) -> np.ndarray:
    """The camera's. The first object there makes Hinter guess the pitch, which would move it."""
    tracked = state.analysis.camera
    alignment = state.alignment
    sky = _mask(state, SKY)
    if alignment.pitch_origin == "assumed" and DEPTH not in state.scene.needs:
        lens = tracked.projection.resized(size_of(sky))
        if (pitch_deg := pitch_from_skyline(sky, lens, np.empty((0, 3)))) is not None:
            pitch_deg -= space.angles_deg(tracked.rotation)[1]
            state = replace(state, alignment=replace(alignment, pitch_deg=pitch_deg))
    return state.camera.rotation


def _most_open(sky: np.ndarray) -> tuple[tuple[float, float], float]:
    """The place that is farthest from any land, and the size that fits there."""
    height, width = sky.shape
    room_px = cv2.distanceTransform(np.pad(sky, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    central = 1 - EDGE_PENALTY * np.abs(np.linspace(-1, 1, width))
    row, column = np.unravel_index((room_px * central).argmax(), sky.shape)
    share = float(np.clip(SKY_FILL * room_px[row, column] / min(sky.shape), *SKY_SIZES))
    across = np.clip((column + 0.5) / width, *SKY_LIMITS)
    down = np.clip((row + 0.5) / height, CLEAR_OF_THE_TOP * share, SKY_LIMITS[1])
    return (float(across), float(down)), share


def _room_beside_the_head_m(person: np.ndarray) -> tuple[float, float]:
    """From its middle to the picture's left edge, and to its right."""
    if not (head := find_head(person)):
        return 0.0, 0.0
    m_per_px = HEAD_RADIUS_M / head.radius
    return head.x * m_per_px, (person.shape[1] - head.x) * m_per_px


def _around_the_head(placing: _Placing) -> Spot:
    gone_deg = 360 * placing.state.frame.time_s / ORBIT_PERIOD_S
    width_m = placing.view_m(placing.state.layer_distance_m(PERSON))[0]
    radius_m = float(np.clip(ORBIT_SHARE * width_m, *ORBIT_RADII_M))
    left_m, right_m = _room_beside_the_head_m(placing.mask(PERSON))
    radius_m = max(min(radius_m, max(left_m, right_m) or radius_m), ORBIT_RADII_M[0])
    start_deg = BESIDE_THE_HEAD_DEG * (1 if right_m >= min(radius_m, left_m) else -1)
    orbit = Orbit(
        radius_m=round(radius_m, 2),
        period_s=ORBIT_PERIOD_S,
        phase_deg=round((start_deg + GOLDEN_DEG * placing.earlier - gone_deg) % 360),
        plane_deg=(0, round(math.degrees(math.asin(ORBIT_DIP_M / radius_m))), 0),
    )
    size_m = BY_THE_HEAD_M * radius_m / ORBIT_RADII_M[1]
    return Spot(size_m, (0, 0, -BELOW_THE_EYES_M), orbit=orbit)


def _over_a_hand(placing: _Placing) -> Spot:
    return Spot(IN_A_HAND_M, (0, 0, OVER_A_HAND_M + STACK_M * placing.earlier))


def _on_the_marker(placing: _Placing) -> Spot:
    """The first stands on it, and later ones around it."""
    size_m, angle = (
        placing.state.settings.scene.marker_size_m,
        math.radians(GOLDEN_DEG * placing.earlier),
    )
    aside_m = size_m if placing.earlier else 0.0
    up_m = size_m / 2 if placing.obj.placement.centred else 0.0
    position_m = np.array([aside_m * math.cos(angle), aside_m * math.sin(angle), up_m])
    return Spot(size_m, _rounded(position_m), standing=True)


def _on_the_ground(placing: _Placing) -> Spot:
    places = standing.NEAR_PLACES if placing.obj.placement.stands else standing.PLACES
    place = placing.place or standing.free_place(placing.state, placing.others, places)
    place = place or SurfaceAnchor().place
    if not standing.can_stand_at(placing.state, place):
        raise HinterError(f"Cannot stand {placing.obj.id} on the ground: none is in view")
    size_m = standing.believable_size_m(placing.state, place, placing.others)
    size_m *= placing.obj.placement.size_on_the_ground
    foot = standing.foot_at(placing.state, place)
    return Spot(size_m, (0, 0, 0), hidden_by=(DEPTH,), standing=True, foot=foot)


SPOTS: dict[AnchorName, Callable[[_Placing], Spot]] = {
    "screen": _on_the_screen,
    "world": _in_the_world,
    "head": _around_the_head,
    "left_hand": _over_a_hand,
    "right_hand": _over_a_hand,
    "marker": _on_the_marker,
    "ground": _on_the_ground,
}
