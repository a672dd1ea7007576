"""The gestures that edit the selected object's path, in the picture and in the view from above."""

from collections.abc import Callable

import numpy as np

from hinter.editing import paths
from hinter.editing.editor import Editor
from hinter.scene.paths import SAMPLES
from hinter.scene.scene_object import Placed

GRIP_PX, LINE_PX = 10, 5
ToPixels = Callable[[np.ndarray], np.ndarray]  # from N × 3 points in the foot's axes


class PathEditing:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._chosen = 0
        self._gesture: object = None

    @property
    def walker(self) -> Placed | None:
        """The selected object, if it stands on the ground."""
        obj = self._editor.scene.find_placed(self._editor.selected)
        return obj if obj and obj.anchor == "ground" and not obj.is_on_a_surface else None

    @property
    def chosen(self) -> int:
        """The index of the point that was touched last."""
        return min(self._chosen, len(paths.points_of(self.walker)) - 1) if self.walker else 0

    @property
    def is_dragging(self) -> bool:
        return self._gesture is not None

    def point_at(self, at_px: np.ndarray, to_pixels: ToPixels) -> int | None:
        if not self.walker:
            return None
        apart_px = np.linalg.norm(to_pixels(paths.points_of(self.walker)) - at_px, axis=1)
        return int(apart_px.argmin()) if apart_px.min() < GRIP_PX else None

    def press(
        self,
        at_px: np.ndarray,
        to_pixels: ToPixels,
        ground_m: Callable[[], np.ndarray],
        until_s: float | None,
        removes: bool = False,
    ) -> None:
        """Takes hold of a point. On the line it puts one in, and elsewhere adds one at the end."""
        if not (obj := self.walker):
            return
        with self._editor.reporting():
            if (index := self.point_at(at_px, to_pixels)) is not None:
                self._chosen = index
                if removes:
                    self.remove_chosen()
                else:
                    self._gesture = object()
                return
            points_m = paths.points_of(obj)
            index = _index_on_the_line(obj, at_px, to_pixels) or len(points_m)
            longer = paths.with_points(obj, np.insert(points_m, index, ground_m(), axis=0), until_s)
            self._chosen = index
            self._gesture = object()
            self._editor.edit_object(obj.id, longer, self._gesture)

    def drag(self, point_m: np.ndarray) -> None:
        if self._gesture:
            self._move_chosen(point_m, self._gesture)

    def release(self) -> None:
        self._gesture = None

    def nudge(self, by_m: np.ndarray) -> None:
        if obj := self.walker:
            point_m = paths.points_of(obj)[self.chosen] + by_m
            self._move_chosen(point_m, f"{obj.id} point {self.chosen}")

    def choose_next(self, step: int) -> None:
        if obj := self.walker:
            self._chosen = (self.chosen + step) % len(paths.points_of(obj))

    def extend(self, by_m: float, until_s: float | None) -> None:
        """Adds a point so far beyond the last, or to the right of a lone one."""
        if not (obj := self.walker):
            return
        points_m = paths.points_of(obj)
        way_m = (points_m[-1] - points_m[-2:][0]) * (1, 1, 0)
        way = way_m / np.linalg.norm(way_m) if way_m.any() else np.array([1.0, 0, 0])
        with self._editor.reporting():
            longer = paths.with_points(obj, [*points_m, points_m[-1] + way * by_m], until_s)
            self._chosen = len(points_m)
            self._editor.edit_object(obj.id, longer, object())

    def remove_chosen(self) -> None:
        if (obj := self.walker) and obj.path and len(obj.path.points_m) > 1:
            points_m = np.delete(paths.points_of(obj), self.chosen, axis=0)
            self._editor.edit_object(obj.id, paths.with_points(obj, points_m), object())

    def _move_chosen(self, point_m: np.ndarray, gesture: object) -> None:
        if obj := self.walker:
            points_m = paths.points_of(obj)
            points_m[self.chosen] = point_m
            self._editor.edit_object(obj.id, paths.with_points(obj, points_m), gesture)


def _index_on_the_line(obj: Placed, at_px: np.ndarray, to_pixels: ToPixels) -> int | None:
    """Returns the index that a point would get there, if the line passes through that pixel."""
    curve_px = to_pixels(paths.curve_of(obj))
    steps_px = np.diff(curve_px, axis=0)
    if not len(steps_px):
        return None
    offsets_px = at_px - curve_px[:-1]
    along = (offsets_px * steps_px).sum(axis=1) / np.maximum((steps_px**2).sum(axis=1), 1e-9)
    apart_px = np.linalg.norm(offsets_px - along.clip(0, 1)[:, None] * steps_px, axis=1)
    return int(apart_px.argmin()) // SAMPLES + 1 if apart_px.min() < LINE_PX else None
