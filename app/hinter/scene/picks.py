"""Real things that the user has picked. A scene keeps only the prompts that find them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from hinter.core.files import Record
from hinter.core.layers import BY_DEFAULT, LAYERS, Distance, Hides, LayerName, LayerSpec
from hinter.core.prompts import Prompt

MAX_PICKS = 8  # for one source, besides the corrections of Hinter's own layers
MAX_PROMPTS = 64
MAX_CORRECTING_PROMPTS = 24  # The thing at each of these is followed by itself.
FAR_LAND = "far land"  # A pick of this name hides nothing: it is as far as a farm's terrain says.


class PickedLayer(NamedTuple):
    """One thing for SAM 2 to follow."""

    prompts: tuple[Prompt, ...]
    spec: LayerSpec


class Pick(Record):
    """With the name of one of Hinter's own layers, it corrects that layer."""

    name: LayerName
    prompts: tuple[Prompt, ...] = Field(min_length=1, max_length=MAX_PROMPTS)
    in_front: bool = True  # Otherwise it hides only what is farther than depth says that it is.
    foreground: bool = True  # It stays when the background is blurred or replaced.

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        if self.name == BY_DEFAULT or "#" in self.name:
            raise ValueError(f"a pick's name cannot be {BY_DEFAULT}, or have a # in it")
        if self.is_correction and len(self.prompts) > MAX_CORRECTING_PROMPTS:
            raise ValueError(f"{self.name} can have at most {MAX_CORRECTING_PROMPTS} corrections")
        if not (self.is_correction or self.prompts[0].inside):
            raise ValueError(f"{self.name} needs a prompt on the thing before one that is not")
        return self

    @property
    def is_correction(self) -> bool:
        return self.name in LAYERS

    @property
    def layers(self) -> dict[str, PickedLayer]:
        """By name. The last is the one that its last prompt belongs to."""
        if self.name == FAR_LAND:
            spec = LayerSpec(hides=Hides.NOTHING, moves=False, distance=Distance.GIVEN)
            return {self.name: PickedLayer(self.prompts, spec)}
        if not self.is_correction:
            distance = Distance.IN_FRONT if self.in_front else Distance.ONE_BODY
            spec = LayerSpec(distance=distance, foreground=self.foreground)
            return {self.name: PickedLayer(self.prompts, spec)}
        return {
            f"{self.name} #{number}": PickedLayer(
                prompts=(prompt.model_copy(update={"inside": True}),),
                spec=LayerSpec(distance=Distance.GIVEN, corrects=self.name, adds=prompt.inside),
            )
            for number, prompt in enumerate(self.prompts, 1)
        }


def picked_layers(picks: Iterable[Pick]) -> dict[str, PickedLayer]:
    return {name: layer for pick in picks for name, layer in pick.layers.items()}


def checked_picks(picks: tuple[Pick, ...]) -> tuple[Pick, ...]:
    if len({pick.name for pick in picks}) < len(picks):
        raise ValueError("each pick needs a name of its own")
    if sum(not pick.is_correction for pick in picks) > MAX_PICKS:
        raise ValueError(f"a source can have at most {MAX_PICKS} picks")
    return picks
