"""The usual tool. It selects and handles objects; elsewhere it drags the divider or the horizon."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt

from app.pipeline.handling import Grip, outline, picked
from app.render.marks import Mark
from app.render.placing import far_to_near
from app.render.shot import Shot
from app.scene.farm import Farm
from app.scene.scene import Movable
from app.ui.link import Link
from app.ui.pointer import AMBER, BLUE, WHITE, Tool, line
from app.ui.view import View

Cursor = Qt.CursorShape
GRIP_PX, STEM_PX, SLOP_PX = 12, 26, 3
TURN_DEG_PER_PX, WHEEL_STEP = 0.6, 1.08


class Selecting(Tool):
    def __init__(self, view: View, link: Link) -> None:
        self._view, self._link = view, link
        self._start = np.zeros(2)
        self._follow: Callable[[np.ndarray], None] | None = None
        self._moved = self.turning = False

    def hover(self, shot: Shot, point: np.ndarray) -> Cursor:
        if handle := self._handle_at(shot, point):
            return (
                Cursor.SizeFDiagCursor if handle.startswith("corner") else Cursor.PointingHandCursor
            )
        if self._on_divider(shot, point):
            return Cursor.SplitHCursor
        if picked(shot, self._view.lens(), point) is not None:
            return Cursor.SizeAllCursor
        return Cursor.OpenHandCursor if "world" in shot.scene.anchors else Cursor.ArrowCursor

    def press(self, shot: Shot, point: np.ndarray) -> None:
        self._start, self._moved, self._follow = point, False, None
        handle, gesture = self._handle_at(shot, point), object()
        if not handle and self._on_divider(shot, point):
            width = self._view.lens().size[0]
            self._follow = lambda to: self._link.change(
                {"view.divider": round(float(np.clip(to[0] / width, 0, 1)), 3)}, gesture
            )
            return
        if not handle:
            self._link.select(picked(shot, self._view.lens(), point))
        if thing := self._chosen(shot):
            make = self._handler(shot, Grip(thing, shot), handle, point)
            self._follow = lambda to: self._link.edit_object(thing.id, make(to), gesture)
        elif "world" in shot.scene.anchors:
            anchors = self._link.session.pipeline.anchors
            aim = anchors.heading_deg, anchors.pitch_deg(self._link.settings)
            self._follow = lambda to: self._turn(shot, to, aim, gesture)

    def drag(self, shot: Shot, point: np.ndarray) -> None:
        self._moved |= bool(np.abs(point - self._start).max() > SLOP_PX)
        if self._follow and self._moved:
            self._follow(point)

    def release(self) -> None:
        self._follow, self.turning = None, False

    def wheel(self, shot: Shot, notches: float, shifted: bool) -> None:
        if thing := self._chosen(shot):
            grip, factor = Grip(thing, shot), WHEEL_STEP**notches
            changed = grip.scaled(factor) if shifted else grip.at_distance(grip.distance_m * factor)
            self._link.edit_object(thing.id, changed, f"{thing.id} wheel {shifted}")

    def nudge(self, right_px: float, down_px: float) -> None:
        if (shot := self._view.shot) and (thing := self._chosen(shot)):
            lens = self._view.lens()
            middle = np.divide(lens.size, 2)
            moved = Grip(thing, shot).dragged(lens, middle, middle + np.array([right_px, down_px]))
            self._link.edit_object(thing.id, moved, f"{thing.id} nudge")

    def marks(self, shot: Shot) -> Sequence[Mark]:
        if not (handles := self.handles(shot)):
            return ()
        corners = [handles[f"corner {i}"] for i in range(4)]
        marks = [line(corners[i - 1], corners[i], 0.6, WHITE) for i in range(4)]
        for name, side in (("roll", corners[:2]), ("turn", corners[2:])):
            marks += [line(np.mean(side, axis=0), handles[name], 0.6, WHITE)]
            marks += [line(handles[name], handles[name], 6, BLUE if name == "turn" else AMBER)]
        return marks + [line(corner, corner, 4.5, WHITE) for corner in corners]

    def handles(self, shot: Shot) -> dict[str, np.ndarray]:
        """They stay within the picture, however large the object is."""
        pieces = far_to_near(shot) if self._link.selected is not None else []
        piece, lens = (
            next((p for p in pieces if p.thing.id == self._link.selected), None),
            self._view.lens(),
        )
        if not piece or (hull := outline(piece, lens)) is None:
            return {}
        low, high, margin = hull.min(axis=0) - 4, hull.max(axis=0) + 4, np.array([8, STEM_PX + 8])
        if (high < 0).any() or (low > lens.size).any():
            return {}
        (left, top), (right, bottom) = np.clip(
            [low, high], margin, np.maximum(lens.size - margin, margin)
        )
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        return {f"corner {i}": corner for i, corner in enumerate(corners)} | {
            "roll": np.array([(left + right) / 2, top - STEM_PX]),
            "turn": np.array([(left + right) / 2, bottom + STEM_PX]),
        }

    def _chosen(self, shot: Shot) -> Movable | None:
        thing = self._link.scene.find(self._link.selected)
        return (
            thing
            if thing and not isinstance(thing, Farm) and thing.anchor in shot.anchors
            else None
        )

    def _handle_at(self, shot: Shot, point: np.ndarray) -> str:
        near = [(np.linalg.norm(at - point), name) for name, at in self.handles(shot).items()]
        return min(near)[1] if near and min(near)[0] < GRIP_PX else ""

    def _on_divider(self, shot: Shot, point: np.ndarray) -> bool:
        view = self._link.settings.view
        return view.compare and abs(point[0] - view.divider * self._view.lens().size[0]) < GRIP_PX

    def _handler(
        self, shot: Shot, grip: Grip, handle: str, start: np.ndarray
    ) -> Callable[[np.ndarray], Movable]:
        if not handle:
            lens = self._view.lens()
            return lambda to: grip.dragged(lens, start, to)
        if handle == "turn":
            return lambda to: grip.turned(*((to - start) * TURN_DEG_PER_PX))
        handles = self.handles(shot)
        middle = (handles["corner 0"] + handles["corner 2"]) / 2

        def change(to: np.ndarray) -> complex:
            return complex(*(to - middle)) / (complex(*(start - middle)) or 1)

        if handle == "roll":
            return lambda to: grip.turned(0, 0, float(np.angle(change(to), deg=True)))
        return lambda to: grip.scaled(max(abs(change(to)), 0.02))

    def _turn(
        self, shot: Shot, point: np.ndarray, aim: tuple[float, float], gesture: object
    ) -> None:
        """Turns the camera the other way, so that the objects follow the pointer."""
        lens, self.turning = self._view.lens(), True
        now, before = (
            np.arctan((p - np.divide(lens.size, 2)) / lens.focal_px) for p in (point, self._start)
        )
        right_deg, down_deg = np.degrees(now - before).tolist()
        heading_deg = aim[0] + (right_deg if shot.mirrored else -right_deg)
        changes = {
            "camera.heading_deg": round(math.remainder(heading_deg, 360), 2),
            "camera.pitch_deg": round(min(max(aim[1] + down_deg, -90), 90), 2),
        }
        self._link.change(changes, gesture)
