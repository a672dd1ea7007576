"""Loads the window's models in the background, and remembers which have worked."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from hinter.core.errors import HinterError, as_hinter_error
from hinter.pipeline.models import Models
from hinter.runtime.live.changes import Changes, model_choice
from hinter.scene.settings import Settings

REMEMBERED = 2  # choices that worked, besides the default


class LoadedModels(NamedTuple):
    choice: Changes
    outcome: Models | HinterError


class ModelLoader:
    """The newest request wins. `on_loaded` is called on the loading thread, for every request."""

    def __init__(
        self, on_loaded: Callable[[LoadedModels], object], on_result: Callable[[], object]
    ) -> None:
        self.awaited: Changes | None = None
        self.count = 0  # of the choices that have come into use
        self.closed = False
        self._on_loaded = on_loaded
        self._on_result = on_result
        self._worked = [model_choice(Settings())]  # the newest last

    def load(self, choice: Changes, settings: Settings) -> None:
        def load() -> None:
            try:
                models = Models(settings.changed(choice).model, True, on_result=self._on_result)
            except Exception as error:
                self._on_loaded(LoadedModels(choice, as_hinter_error(error)))
                return
            if self.closed:
                models.close()
            self._on_loaded(LoadedModels(choice, models))

        self.awaited = choice
        threading.Thread(target=load, name="model loader").start()

    def note_in_use(self, choice: Changes) -> None:
        default, *others = self._worked
        self._worked = [default, *[*others, choice][-REMEMBERED:]]
        self.count += 1

    def fallback_for(self, failed: Changes) -> Changes | None:
        """Returns the choice that worked before it, or else the default."""
        if not (others := [choice for choice in self._worked if choice != failed]):
            return None
        self._worked = others
        return others[-1]


def discard(models: Models) -> None:
    """Closing waits for the frame in a model's hands, so that has a thread of its own."""
    threading.Thread(target=models.close, name="model closer").start()
