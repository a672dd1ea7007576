"""What a tool in the view is: it gets the pointer's events, and gives edits and marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.layers import DEPTH
from hinter.core.marks import Mark
from hinter.editing.editor import Edit, Selection
from hinter.ui.bridge import SessionBridge
from hinter.ui.workspaces import Workspace

Outcome = Edit | Selection | None
TOOLS: list[type["Tool"]] = []


@dataclass
class ToolContext:
    bridge: SessionBridge
    parent: QWidget  # for a dialog
    radius_px: float = 12.0  # of the tools that have a size
    distance_m: float | None = None  # of the land that they paint


class PointerEvent(NamedTuple):
    """The packet's output is the picture as the widget shows it, and `point` is in its pixels."""

    packet: RenderPacket
    state: FrameState
    point: np.ndarray

    @property
    def place(self) -> tuple[float, float]:
        """In fractions of the unmirrored frame."""
        across, down = np.clip(self.point / self.packet.view.size, 0, 1).tolist()
        return round(1 - across if self.state.mirrored else across, 5), round(down, 5)


class Tool:
    """A subclass with a title gets a switch under Edit. It may raise a HinterError."""

    title: ClassVar[str] = ""
    tip: ClassVar[str] = ""
    icon: ClassVar[str] = ""  # with one, it is above the picture too
    label: ClassVar[str] = ""  # there, if its title is too long
    workspaces: ClassVar[tuple[Workspace, ...]] = (Workspace.CREATE,)
    keys: ClassVar[str] = ""
    places_objects: ClassVar[bool] = False  # Then an object's own menu offers it.
    needs_ground: ClassVar[bool] = False  # depth and travel run while it is in use
    marks_always: ClassVar[bool] = False  # whichever tool is in use
    tints_masks: ClassVar[bool] = False
    shows_horizon = False

    def __init_subclass__(cls) -> None:
        if cls.title:
            TOOLS.append(cls)

    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.editor = context.bridge.editor

    def check_depth(self, state: FrameState) -> None:
        if DEPTH not in self.context.bridge.status.pipeline.layers:
            raise HinterError("That needs depth, which the network does not give")
        if not state.analysis.pose_estimate:
            raise HinterError("Depth is not ready yet. Click again in a moment")

    def set_in_use(self, on: bool) -> None:
        """It is called when the tool is taken up, and when it is put down."""

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def press(self, event: PointerEvent) -> Outcome:
        return None

    def drag(self, event: PointerEvent) -> Outcome:
        return None

    def release(self) -> None: ...

    def wheel(self, event: PointerEvent, notches: float, shifted: bool) -> Outcome:
        return None

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        return ()
