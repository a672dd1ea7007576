"""A new object, with what the user said of where it goes and how large it is."""

from dataclasses import dataclass

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.editing.placement import goes_in_the_middle, placed_in_view
from hinter.editing.standing import Place, can_stand_at
from hinter.scene.scene import Scene
from hinter.scene.scene_object import AnchorName, Placed


@dataclass(frozen=True)
class Arrival:
    obj: Placed
    pixel: tuple[float, float] | None = None  # of the unmirrored file, to stand on
    frame: int = 0  # that shows that pixel
    size_m: float | None = None
    anchor: AnchorName | None = None  # for one that is in the scene already, and changes to this
    seen_in: FrameState | None = None  # that frame's state, if it is not the one that is shown

    def needs_ground(self, state: FrameState) -> bool:
        """Whether it can be placed only once the state has depth and travel."""
        if self.pixel or self.anchor:
            return not self.seen_in and self.anchor in (None, "ground")
        return not self.obj.placement.wide and goes_in_the_middle(state)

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
        return placed_in_view(self.obj, state, anchor, others, place, self.size_m)

    def place_in(self, state: FrameState) -> Place:
        """Raises unless something can stand there."""
        assert self.pixel
        frame = state.frame
        what = "Cannot stand {} at {:g},{:g}".format(self.obj.id, *self.pixel)
        x, y = frame.from_file(*self.pixel)
        width, height = frame.size
        if not (0 <= x < width and 0 <= y < height):
            raise HinterError(f"{what}: that is outside the picture, which is {frame.extent}")
        if not state.analysis.depth:
            raise HinterError(f"{what}: that needs depth, which the model does not give")
        place = min((x + 0.5) / width, 1.0), min((y + 0.5) / height, 1.0)
        if not can_stand_at(state, place):
            raise HinterError(f"{what}: that is sky, in frame {self.frame}")
        return place
