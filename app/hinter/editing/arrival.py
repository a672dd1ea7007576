"""A new object, with what the user said of where it goes and how large it is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.editing import paths, standing
from hinter.editing.placement import goes_in_the_middle, placed_in_view
from hinter.editing.standing import Place, can_stand_at
from hinter.editing.surfaces import laid_flat, surface_at
from hinter.scene.objects.card import Card
from hinter.scene.scene import Scene
from hinter.scene.scene_object import AnchorName, Placed


class Waypoint(NamedTuple):
    pixel: tuple[float, float]  # of the unmirrored file
    frame: int = 0
    seen_in: FrameState | None = None  # that frame's state, if it is not the one that is shown


@dataclass(frozen=True)
class Arrival:
    obj: Placed
    pixel: tuple[float, float] | None = None  # of the unmirrored file, to stand on
    frame: int = 0  # that shows that pixel
    size_m: float | None = None
    anchor: AnchorName | None = None  # for one that is in the scene already, and changes to this
    seen_in: FrameState | None = None  # that frame's state, if it is not the one that is shown
    lies_flat: bool = False  # On a wall a card always does. With this, it does on a floor too.
    path: tuple[Waypoint, ...] = ()  # of which `pixel` is one
    until_s: float | None = None  # when it reaches its path's end. With None, it goes round

    @property
    def flag(self) -> str:
        """The option that gave its pixels."""
        return "--path" if self.path else "--at"

    @property
    def waypoints(self) -> tuple[Waypoint, ...]:
        """All the pixels that it names."""
        own = (Waypoint(self.pixel, self.frame, self.seen_in),) if self.pixel else ()
        return self.path or own

    @property
    def times_s(self) -> list[float]:
        """Those of its frames that have been looked up."""
        return [one.seen_in.frame.time_s for one in self.waypoints if one.seen_in]

    def needs_ground(self, state: FrameState) -> bool:
        """Whether it can be placed only once the state has depth and travel."""
        if self.pixel or self.anchor:
            return not self.seen_in and self.anchor in (None, "ground")
        return not self.obj.placement.wide and goes_in_the_middle(self.obj, state)

    def put_in(self, scene: Scene, state: FrameState) -> Scene:
        """Returns the scene with the object in its place. The window and the export both use it."""
        placed = self.placed(state, scene)
        if self.anchor:
            return scene.replaced(placed.id, placed)
        return scene.added(placed.suited_to(state.frame.image))

    def placed(self, state: FrameState, others: Scene) -> Placed:
        state = self.seen_in or state
        place = self.place_in(state) if self.pixel else None
        anchor = "ground" if place else self.anchor
        placed = placed_in_view(self.obj, state, anchor, others, place, self.size_m)
        if self.path:
            lowest = Waypoint(self.pixel or self.path[0].pixel, self.frame, state)
            level_m = float(self._ground_m(lowest, state, placed.foot, 0.0)[2])
            points_m = [self._ground_m(one, state, placed.foot, level_m) for one in self.path]
            return paths.as_drawn_in(paths.with_points(placed, points_m, self.until_s), state)
        if not (place and isinstance(placed, Card)):
            return placed
        lies_flat = self.lies_flat or surface_at(state, place, by_lines=False).is_a_wall
        return laid_flat(placed, state, place) if lies_flat else placed

    def place_in(self, state: FrameState, waypoint: Waypoint | None = None) -> Place:
        """Raises unless something can stand there: at its own pixel, or at one of its path's."""
        assert self.pixel
        pixel, number, _ = waypoint or Waypoint(self.pixel, self.frame)
        frame = state.frame
        doing = "walk {} through" if self.path else "stand {} at"
        what = f"Cannot {doing.format(self.obj.id)} {pixel[0]:g},{pixel[1]:g}"
        x, y = frame.from_file(*pixel)
        width, height = frame.size
        if not (0 <= x < width and 0 <= y < height):
            raise HinterError(f"{what}: that is outside the picture, which is {frame.extent}")
        if not state.analysis.depth:
            raise HinterError(f"{what}: that needs depth, which the model does not give")
        place = min((x + 0.5) / width, 1.0), min((y + 0.5) / height, 1.0)
        if not can_stand_at(state, place):
            raise HinterError(f"{what}: that is sky, in frame {number}")
        return place

    def lowest_waypoint(self) -> Waypoint:
        """Returns the first that is about as low as any, since others may be on what hides them.

        Each must have been looked up.
        """
        drops_m = []
        for one in self.path:
            state = one.seen_in
            assert state
            (point_m,) = standing.points_at_m(state, [self.place_in(state, one)])
            drops_m.append(-point_m @ standing.up_of(state))
        is_low = np.array(drops_m) >= max(drops_m) - paths.ON_THE_GROUND * abs(max(drops_m))
        return self.path[is_low.argmax()]

    def _ground_m(
        self, waypoint: Waypoint, shown: FrameState, foot: SurfaceAnchor, level_m: float
    ) -> np.ndarray:
        state = waypoint.seen_in or shown
        place = self.place_in(state, waypoint)
        if paths.camera_from_foot(state, foot) is None:
            raise HinterError(
                f"Cannot walk {self.obj.id} from frame {self.frame} to frame {waypoint.frame}: "
                "the camera is not tracked from one to the other"
            )
        return paths.ground_at_m(state, place, foot, level_m)
