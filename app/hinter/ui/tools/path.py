"""Draws and edits the path that the selected object walks along."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import OUTSIDE_PX
from hinter.core.errors import HinterError
from hinter.core.marks import AMBER, BLUE, WHITE, Mark, line
from hinter.editing import paths, standing
from hinter.editing.editor import Edit
from hinter.editing.path_editing import PathEditing
from hinter.editing.placement import placed_in_view
from hinter.scene.scene_object import Placed
from hinter.ui.tools.stand import object_to_place
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool, ToolContext
from hinter.ui.view.overhead import OverheadView
from hinter.ui.view.view import View

EVERY = 2  # of the curve's points are drawn


class PathTool(Tool):
    title = "Draw a path"
    tip = (
        "Click points on the ground, and the object walks through them. Drag a point to move it, "
        "or Shift-click it to remove it"
    )
    icon = "path"
    label = "Path"
    keys = "T"
    places_objects = True
    needs_ground = True
    marks_always = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        assert isinstance(context.parent, View)
        self._editing = PathEditing(self.editor)
        self.overhead = OverheadView(context.parent, self._editing, self._source_end_s)
        self._is_in_use = False

    def set_in_use(self, on: bool) -> None:
        self._is_in_use = on
        self.overhead.switch(on)

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        to_pixels = partial(self._pixels, event.packet, event.state)
        if self._editing.point_at(event.point, to_pixels) is not None:
            return Qt.CursorShape.SizeAllCursor
        can_stand = standing.can_stand_at(event.state, event.place)
        return Qt.CursorShape.CrossCursor if can_stand else Qt.CursorShape.ForbiddenCursor

    def press(self, event: PointerEvent) -> Outcome:
        self.check_depth(event.state)
        scene = self.editor.scene
        obj = object_to_place(self.editor)
        self.editor.select(obj.id)
        if not self._editing.walker:  # The first click stands it.
            if not standing.can_stand_at(event.state, event.place):
                raise HinterError("A path cannot go through the sky")
            stood = placed_in_view(obj, event.state, "ground", scene, event.place)
            return Edit(scene.replaced(obj.id, stood), gesture=object())
        self._editing.press(
            event.point,
            partial(self._pixels, event.packet, event.state),
            partial(self._ground_m, event, obj),
            self._source_end_s(),
            removes=bool(QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier),
        )
        return None

    def drag(self, event: PointerEvent) -> None:
        obj = self._editing.walker
        if obj and self._editing.is_dragging and standing.can_stand_at(event.state, event.place):
            self._editing.drag(self._ground_m(event, obj))

    def release(self) -> None:
        self._editing.release()

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        """The line shows whenever its object is selected, and the points while they can be held."""
        obj = self._editing.walker
        if not (obj and (obj.path or self._is_in_use)):
            return ()
        curve_px = self._pixels(packet, state, paths.curve_of(obj)[::EVERY])
        steps = (both for both in itertools.pairwise(curve_px) if np.min(both) > OUTSIDE_PX / 2)
        marks = [line(start, end, 1.2, AMBER) for start, end in steps]
        points_px = self._pixels(packet, state, paths.points_of(obj))
        for index, point in enumerate(points_px if self._is_in_use else ()):
            marks.append(line(point, point, 5, BLUE if index == self._editing.chosen else WHITE))
        return marks

    def _ground_m(self, event: PointerEvent, obj: Placed) -> np.ndarray:
        level_m = float(np.median(paths.points_of(obj)[:, 2]))
        return paths.ground_at_m(event.state, event.place, obj.foot, level_m)

    def _pixels(self, packet: RenderPacket, state: FrameState, points_m: np.ndarray) -> np.ndarray:
        obj = self._editing.walker
        if not obj or (pose := paths.camera_from_foot(state, obj.foot)) is None:
            return np.full((len(points_m), 2), OUTSIDE_PX)
        pose = space.MIRROR @ pose if state.mirrored else pose
        return packet.projection.pixels(space.moved(points_m, pose)) + 0.5

    def _source_end_s(self) -> float | None:
        source = self.context.bridge.status.source
        return round(source.duration_s, 3) if source and source.duration_s else None
