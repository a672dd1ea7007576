"""Sets the sun: the user drags from a real thing's top to the tip of its shadow."""

from collections.abc import Sequence

import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.marks import AMBER, WHITE, Mark, line
from hinter.editing.editor import Edit
from hinter.editing.standing import Place
from hinter.editing.sun import Gnomon, gnomon_of, sun_settings
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool

GRIP_PX = 10  # around the foot's dot; and a shorter drag is only a click


class SunTool(Tool):
    """Depth only guesses where the thing stands, so its foot can be dragged afterwards."""

    title = "Set the sun by a shadow"
    tip = "Drag from a thing's top to the tip of its shadow. Then drag the white dot to its foot"
    label = "Sun"
    icon, keys = "sun", "S"
    needs_ground = True
    _top: Place = (0.0, 0.0)
    _tip: Place = (0.0, 0.0)
    _pressed_at = np.zeros(2)
    _moves_foot = False
    _gesture: object = None
    _gnomon: Gnomon | None = None
    _trouble: HinterError | None = None
    _seen_in: np.ndarray | None = None  # the picture that it holds for

    def press(self, event: PointerEvent) -> None:
        self.check_depth(event.state)
        self.context.bridge.session.pause(True)
        corners = self._corners(event.packet, event.state)
        self._moves_foot = bool(len(corners) and np.hypot(*corners[1] - event.point) < GRIP_PX)
        self._pressed_at = event.point
        self._gesture = object()
        if not self._moves_foot:
            self._top = event.place
            self._gnomon = None

    def drag(self, event: PointerEvent) -> Outcome:
        has_begun = self._gnomon or np.hypot(*event.point - self._pressed_at) > GRIP_PX
        if not (self._gesture and has_begun):
            return None
        foot = event.place if self._moves_foot else None
        if not foot:
            self._tip = event.place
        try:
            self._gnomon = gnomon_of(event.state, self._top, self._tip, foot)
        except HinterError as error:  # On its way to the ground, a drag may well cross the sky.
            self._trouble = error
            return None
        self._trouble = None
        self._seen_in = event.state.frame.image
        return Edit(changes=sun_settings(event.state, self._gnomon), gesture=self._gesture)

    def release(self) -> None:
        self._gesture = None
        trouble = self._trouble
        self._trouble = None
        if trouble:
            raise trouble

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        if not len(corners := self._corners(packet, state)):
            return ()
        top, foot, tip = corners
        return [
            line(top, foot, 1, WHITE),
            line(foot, tip, 1, WHITE),
            line(top, tip, 1.5, AMBER),
            line(top, top, 4, AMBER),
            line(tip, tip, 4, AMBER),
            line(foot, foot, 5, WHITE),
        ]

    def _corners(self, packet: RenderPacket, state: FrameState) -> np.ndarray:
        """Returns the top, the foot and the tip in the view's pixels, or none."""
        if not self._gnomon or state.frame.image is not self._seen_in:
            return np.empty((0, 2))
        places = state.frame.projection.places(np.array(self._gnomon))
        if state.mirrored:
            places[:, 0] = 1 - places[:, 0]
        return places * packet.view.size
