"""Objects that a presenter brings in and takes out, with the keys 1 to 9."""

import math
from collections.abc import Mapping

from hinter.core.frame import Frame
from hinter.scene.scene import Scene
from hinter.scene.scene_object import Placed
from hinter.scene.timing import Span

WAITING = Span(math.inf)


class Cues:
    """Live, an object waits for its key. In a file it keeps its own times until that is pressed."""

    def __init__(self, live: bool) -> None:
        self._live = live
        self._pressed: dict[str, Span] = {}
        self._epoch: int | None = None

    def press(self, number: int, scene: Scene, frame: Frame) -> None:
        spans = self.at(scene, frame)
        time_s = frame.time_s
        for obj in (obj for obj in _cued(scene) if obj.cue == number):
            span = spans.get(obj.id) or Span(obj.start_s, obj.end_s or math.inf)
            leaving_s = obj.transition_s * (obj.exit != "none")
            is_in = span.start_s <= time_s < span.end_s - leaving_s
            self._pressed[obj.id] = (
                Span(span.start_s, time_s + leaving_s) if is_in else Span(time_s)
            )

    def at(self, scene: Scene, frame: Frame) -> Mapping[str, Span]:
        """By id. A file that seeks or loops forgets what was pressed."""
        if frame.epoch != self._epoch and not self._live:
            self._epoch = frame.epoch
            self._pressed = {}
        cued = (obj.id for obj in _cued(scene) if self._live or obj.id in self._pressed)
        return {name: self._pressed.get(name, WAITING) for name in cued}


def _cued(scene: Scene) -> list[Placed]:
    return [obj for obj in scene.objects if isinstance(obj, Placed) and obj.cue]
