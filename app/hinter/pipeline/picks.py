"""The pipeline's picks: which there are, and their masks until a file's pass has them."""

from collections.abc import Mapping
from dataclasses import replace

from hinter.analysis.stored import StoredFrame
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.layers import LayerSpec
from hinter.core.prompts import Prompt
from hinter.pipeline.live_picks import LivePicks, PromptAnswer
from hinter.pipeline.models import Models
from hinter.scene.picks import PickedLayer
from hinter.sources.source import Source

REMEMBERED = 6  # answers of the window, so that undo finds the mask of the earlier prompts


class Picks:
    """Follows one source. A camera's picks are followed here, and so are a file's under a lag."""

    def __init__(self, source: Source | None) -> None:
        self.layers: Mapping[str, PickedLayer] = {}
        self._source = source
        self._answers: dict[tuple[Prompt, ...], PromptAnswer] = {}
        self._live = LivePicks(is_file=not (source and source.live))

    @property
    def specs(self) -> dict[str, LayerSpec]:
        return {name: layer.spec for name, layer in self.layers.items()}

    def note(self, answer: PromptAnswer) -> None:
        self._answers = dict([*self._answers.items(), (answer.prompts, answer)][-REMEMBERED:])

    def offer(self, frame: Frame, models: Models) -> None:
        """Takes each frame before the models do."""
        if models.lag or (self._source and self._source.live):
            self._live.offer(frame, models, self.layers, self._answers)

    def take_error(self) -> HinterError | None:
        return self._live.take_error()

    def previewed(self, stored: StoredFrame, time_s: float) -> StoredFrame:
        """A frame that was just clicked shows the window's own answer, while its pass starts."""
        if not self._source or self._source.live:
            return stored
        mattes = {
            name: answer.matte
            for name, layer in self.layers.items()
            if (answer := self._answers.get(layer.prompts))
            and (self._source.still or layer.prompts[-1].time_s == time_s)
            and (stored.pending or name not in stored.mattes)
        }
        return replace(stored, mattes={**stored.mattes, **mattes}) if mattes else stored

    def close(self) -> None:
        self._live.stop()
