"""The usual tool. It selects and handles objects; elsewhere it drags the divider or the horizon."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from hinter.compose.layout import moves_by
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.marks import Mark
from hinter.editing.editor import Edit, Selection
from hinter.editing.gizmo import Grip, grip_on, handle_marks, handles_of, picked, ring_under
from hinter.scene.scene_object import Placed
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool
from hinter.ui.workspaces import Workspace

Cursor = Qt.CursorShape
GRIP_PX, SLOP_PX = 12, 3
WHEEL_STEP = 1.08


class SelectTool(Tool):
    workspaces = tuple(Workspace)
    _start = np.zeros(2)
    _follow: Callable[[PointerEvent], Outcome] | None = None  # from where the pointer is now
    _moved = False

    def hover(self, event: PointerEvent) -> Cursor:
        if handle := self._handle_at(event):
            is_corner = handle.startswith("corner")
            return Cursor.SizeFDiagCursor if is_corner else Cursor.PointingHandCursor
        if self._on_divider(event):
            return Cursor.SplitHCursor
        if picked(event.packet, event.point) is not None:
            return Cursor.SizeAllCursor
        return Cursor.OpenHandCursor if "world" in event.state.scene.anchors else Cursor.ArrowCursor

    def press(self, event: PointerEvent) -> Outcome:
        self._start = event.point
        self._moved = False
        self._follow = None
        handle, gesture = self._handle_at(event), object()
        if not handle and self._on_divider(event):
            self._follow = partial(_divider_moved, event, gesture)
            return None
        name = self.editor.selected if handle else picked(event.packet, event.point)
        if grip := self._grip(name, event.state):
            self._follow = partial(self._object_moved, event, grip, handle, gesture)
        elif "world" in event.state.scene.anchors:
            self._follow = partial(self._camera_turned, event, gesture)
        return Selection(name)

    def drag(self, event: PointerEvent) -> Outcome:
        self._moved |= bool(np.abs(event.point - self._start).max() > SLOP_PX)
        return self._follow(event) if self._follow and self._moved else None

    def release(self) -> None:
        self._follow = None
        self.shows_horizon = False

    def wheel(self, event: PointerEvent, notches: float, shifted: bool) -> Outcome:
        if not (grip := self._grip(self.editor.selected, event.state)):
            return None
        factor = WHEEL_STEP**notches
        resizes = shifted or grip.obj.anchor == "ground"  # which has no distance of its own
        changed = grip.scaled(factor) if resizes else grip.at_distance(grip.distance_m * factor)
        return self._replacing(changed, f"{changed.id} wheel {shifted}")

    def nudge(self, event: PointerEvent, right_px: float, down_px: float) -> Outcome:
        if not (grip := self._grip(self.editor.selected, event.state)):
            return None
        moved = grip.nudged(event.packet.projection, right_px, down_px)
        return self._replacing(moved, f"{moved.id} nudge")

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        item = packet.item_of(self.editor.selected)
        ring = ring_under(item, packet.projection) if item and item.obj.anchor == "ground" else []
        return ring + handle_marks(handles_of(packet, self.editor.selected))

    def _grip(self, name: str | None, state: FrameState) -> Grip | None:
        return grip_on(self.editor.scene.find_placed(name), state)

    def _replacing(self, obj: Placed, gesture: object) -> Edit:
        return Edit(self.editor.scene.replaced(obj.id, obj), gesture=gesture)

    def _handle_at(self, event: PointerEvent) -> str:
        handles = handles_of(event.packet, self.editor.selected)
        near = [(np.linalg.norm(at - event.point), name) for name, at in handles.items()]
        return min(near)[1] if near and min(near)[0] < GRIP_PX else ""

    def _on_divider(self, event: PointerEvent) -> bool:
        view, width = self.editor.settings.view, event.packet.view.size[0]
        return view.compare and abs(event.point[0] - view.divider * width) < GRIP_PX

    def _object_moved(
        self, start: PointerEvent, grip: Grip, handle: str, gesture: object, now: PointerEvent
    ) -> Outcome:
        to = now.point
        if not handle and grip.obj.anchor == "ground":
            slid = grip.slid(now.state, (to - start.point) / now.packet.view.size)
            return self._replacing(slid, gesture) if slid else None
        if handle:
            moved = grip.handled(handles_of(start.packet, grip.obj.id), handle, start.point, to)
        else:
            item = start.packet.item_of(grip.obj.id)
            if item and start.packet.crop and grip.obj.anchor == "screen":
                gain = moves_by(item, start.state.frame.projection, start.packet.crop[2:])
                to = start.point + (to - start.point) / gain
            moved = grip.dragged(start.packet.projection, start.point, to)
        return self._replacing(moved, gesture)

    def _camera_turned(self, start: PointerEvent, gesture: object, now: PointerEvent) -> Edit:
        """The other way, so that the objects follow the pointer."""
        self.shows_horizon = True
        lens = start.packet.projection
        aim = start.state.alignment
        rays = lens.rays_at(np.array([start.point, now.point]) / lens.size)
        before_deg, now_deg = np.degrees(np.arctan(rays[:, ::2] / rays[:, 1:2]))
        right_deg, up_deg = (now_deg - before_deg).tolist()
        heading_deg = aim.heading_deg + (right_deg if start.state.mirrored else -right_deg)
        changes = {
            "camera.heading_deg": round(math.remainder(heading_deg, 360), 2),
            "camera.pitch_deg": round(min(max(aim.pitch_deg - up_deg, -90), 90), 2),
        }
        return Edit(changes=changes, gesture=gesture)


def _divider_moved(start: PointerEvent, gesture: object, now: PointerEvent) -> Edit:
    share = float(np.clip(now.point[0] / start.packet.view.size[0], 0, 1))
    return Edit(changes={"view.divider": round(share, 3)}, gesture=gesture)
