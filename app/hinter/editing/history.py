"""Undo and redo. A state is whole and immutable, so undoing is only going back to one."""

import time
from collections import deque
from typing import NamedTuple

from hinter.scene.scene import Scene
from hinter.scene.settings import Settings

KEPT = 500
TOGETHER_S = 0.7


class State(NamedTuple):
    settings: Settings
    scene: Scene | None  # None while the masks choose
    unsaved: bool


class History:
    def __init__(self) -> None:
        self.past: deque[State] = deque(maxlen=KEPT)
        self.future: deque[State] = deque()
        self._last: tuple[object, float] = (None, 0.0)

    def note(self, before: State, gesture: object) -> bool:
        """Changes of one gesture are one step. A name stands for changes that follow closely.

        True if it begins a step.
        """
        (last, then_s), now_s = self._last, time.monotonic()
        close = not isinstance(gesture, str) or now_s < then_s + TOGETHER_S
        if begins := gesture is None or gesture != last or not close:
            self.past.append(before)
        self._last = gesture, now_s
        self.future.clear()
        return begins

    def step(self, now: State, back: bool) -> State | None:
        """Passes over steps that changed nothing, such as a source that did not open."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        self._last = None, 0.0
        while source:
            if (state := source.pop())[:2] != now[:2]:
                target.append(now)
                return state
        return None

    def note_save(self, old_name: str, new_name: str) -> None:
        """Every other state now differs from the file. Those of this document take its new name."""
        for states in (self.past, self.future):
            is_this_document = True
            for index, (settings, scene, unsaved) in reversed(list(enumerate(states))):
                is_this_document &= settings.scene.name == old_name and scene is not None
                if is_this_document:
                    settings = settings.changed({"scene.name": new_name})
                states[index] = State(settings, scene, unsaved or scene is not None)
