"""Sets depth's scale by a known length: the user clicks its two ends, and types how long it is."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QInputDialog

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.marks import AMBER, Mark, line
from hinter.editing import standing
from hinter.ui.tools.tool import PointerEvent, Tool

LENGTHS_M = (0.01, 10_000)


class LengthTool(Tool):
    title = "Set the scale by a length"
    tip = "Click both ends of something whose length you know, such as a bench"
    needs_ground = True
    dialog: QInputDialog | None = None
    _ends: tuple[standing.Place, ...] = ()

    def press(self, event: PointerEvent) -> None:
        self.check_depth(event.state)
        if not standing.can_stand_at(event.state, event.place):
            raise HinterError("The sky has no distance to measure")
        self.context.bridge.session.pause(True)
        self._ends = (*self._ends, event.place) if len(self._ends) == 1 else (event.place,)
        if len(self._ends) == 2:
            self._ask(event.state)

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        shown = [(1 - x if state.mirrored else x, y) for x, y in self._ends]
        ends = np.reshape(shown, (-1, 2)) * packet.view.size
        joined = [line(ends[0], ends[1], 1, AMBER)] if len(ends) == 2 else []
        return joined + [line(end, end, 4, AMBER) for end in ends]

    def _ask(self, state: FrameState) -> None:
        first_m, second_m = standing.points_at_m(state, self._ends)
        measured_m = float(np.linalg.norm(second_m - first_m))
        if not measured_m > 0:
            self._ends = ()
            raise HinterError("Click two different places")
        per_metre = state.settings.occlusion.depth_scale / measured_m
        self.dialog = dialog = QInputDialog(self.context.parent)
        dialog.setWindowTitle("Set the scale")
        dialog.setLabelText("How long is it, in metres?")
        dialog.setDoubleRange(*LENGTHS_M)
        dialog.setDoubleValue(measured_m)
        dialog.doubleValueSelected.connect(
            lambda length_m: self.editor.change(
                {"occlusion.depth_scale": round(per_metre * length_m, 4)}, object()
            )
        )
        dialog.finished.connect(lambda: setattr(self, "_ends", ()))
        dialog.open()
