"""The tool that picks a real thing by a click or a box, and outlines what is picked."""

import itertools
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.marks import AMBER, BLUE, WHITE, Mark, line
from hinter.core.prompts import Prompt
from hinter.ui.tools.tool import PointerEvent, Tool, ToolContext
from hinter.ui.workspaces import Workspace

LEAST_BOX_PX = 6  # A shorter drag is a click.
TAKING_AWAY = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier
RED = (1.0, 0.3, 0.25)
MOST_OUTLINES = 40


class PickTool(Tool):
    title = "Pick foreground"
    tip = "Click a real thing, or drag a box round it, and it hides what is behind it"
    icon = "pick"
    label = "Pick"
    workspaces = (Workspace.CREATE, Workspace.FARM)
    keys = "P"

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.on_prompt: Callable[[Prompt, FrameState], None] = lambda *_: None
        self.on_hover: Callable[[Frame], None] = lambda _: None
        self.takes_away = False
        self.target = ""  # the name of the pick that prompts go to. If it is empty, a new one
        self.preview: np.ndarray | None = None  # a matte to outline in the place of the layer's
        self._first: PointerEvent | None = None
        self._last: PointerEvent | None = None

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        self.on_hover(event.state.frame)
        return super().hover(event)

    def press(self, event: PointerEvent) -> None:
        source = self.context.bridge.status.source
        if source and source.duration_s and not source.paused:
            self.context.bridge.session.pause(True)
            self.context.bridge.session.seek(event.state.frame.time_s)
        self._first = self._last = event

    def drag(self, event: PointerEvent) -> None:
        self._last = event

    def release(self) -> None:
        first, last = self._first, self._last
        self._first = self._last = None
        if not (first and last):
            return
        inside = self.takes_away == bool(QGuiApplication.keyboardModifiers() & TAKING_AWAY)
        time_s = self._time_of(first.state)
        low, high = np.sort([first.place, last.place], axis=0)
        if ((high - low) * first.packet.view.size).min() >= LEAST_BOX_PX:
            prompt = Prompt(point=low.tolist(), corner=high.tolist(), inside=inside, time_s=time_s)
        elif (first.point >= 0).all() and (first.point < first.packet.view.size).all():
            prompt = Prompt(point=first.place, inside=inside, time_s=time_s)
        else:
            raise HinterError("That is outside the picture: click on the thing to pick")
        self.on_prompt(prompt, first.state)

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        def in_view(places: object) -> np.ndarray:
            places = np.asarray(places, float)
            return np.abs(places - (state.mirrored, 0)) * packet.view.size

        marks = []
        matte = self._matte(state) if self.preview is None else self.preview
        for outline in _outlines(matte) if matte is not None else ():
            marks += [line(*ends, 0.75, AMBER) for ends in itertools.pairwise(in_view(outline))]
        pick = self.editor.shot.pick(self.target)
        for prompt in pick.prompts if pick else ():
            if prompt.time_s == self._time_of(state) and not prompt.corner:
                point = in_view(prompt.point)
                marks.append(line(point, point, 4, BLUE if prompt.inside else RED))
        if self._first and self._last:
            (left, top), (right, bottom) = self._first.point, self._last.point
            corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
            marks += [line(*ends, 0.5, WHITE) for ends in itertools.pairwise(corners)]
        return marks

    def _matte(self, state: FrameState) -> np.ndarray | None:
        layers = state.analysis.layers
        mask = layers.masks.get(self.target)
        if not mask or not layers.table.spec(self.target).is_mask:
            return None
        return mask.finest

    def _time_of(self, state: FrameState) -> float:
        source = self.context.bridge.status.source
        return 0.0 if source and source.still else state.frame.time_s


def _outlines(matte: np.ndarray) -> list[np.ndarray]:
    """Returns the longest outlines as closed polygons, in fractions of the frame."""
    is_inside = matte > (127 if matte.dtype == np.uint8 else 0.5)
    found, _ = cv2.findContours(is_inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    longest = sorted(found, key=len, reverse=True)[:MOST_OUTLINES]
    polygons = (cv2.approxPolyDP(outline, 0.8, closed=True)[:, 0] for outline in longest)
    return [(np.vstack([one, one[:1]]) + 0.5) / size_of(matte) for one in polygons]
