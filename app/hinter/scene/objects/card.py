"""Flat objects in their own x-z plane: a picture, a video or text. They face -y."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from hinter.core.files import LocalPath
from hinter.scene.motions import Length
from hinter.scene.scene_object import Colour, Placed, PlacementStyle

MAX_CHARACTERS = 1000
MIN_FITTED_EM = 3.0  # so that the first letters that are typed do not fill the picture
FIRST_WIDE, NARROW_EM = "\u2e80", 0.62  # East Asian letters are square; the others' mean width


class Card(Placed):
    size_m: Length = 1.0  # the longer side of a picture or a video; the font size of text
    lit: bool = True  # by the picture's exposure and tint

    needs_asset: ClassVar[bool] = True
    placement: ClassVar[PlacementStyle] = PlacementStyle(flat=True, centred=True, takes_a_spot=True)

    def box_m(self, asset: Any) -> np.ndarray:
        reach_m = np.array([asset.size[0], 0, asset.size[1]]) * self.size_m / 2
        return np.array([-reach_m, reach_m])

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        return {"size_m": size_m}


class Picture(Card):
    kind: Literal["picture"]
    file: LocalPath


class Video(Card):
    kind: Literal["video"]
    file: LocalPath


class Text(Card):
    kind: Literal["text"]
    text: str = Field(max_length=MAX_CHARACTERS)
    colour: Colour = (255, 255, 255)
    font: LocalPath | None = None
    family: str = Field("", max_length=200)  # an installed font, if no file is given
    weight: int = Field(700, ge=100, le=900)
    align: Literal["left", "centre", "right"] = "centre"
    outline: float = Field(0.0, ge=0, le=0.2)  # in font sizes
    outline_colour: Colour = (0, 0, 0)
    shadow: float = Field(0.0, ge=0, le=1)  # its opacity
    fit_width: float | None = Field(None, ge=0.05, le=2)  # of the picture's, in place of a size
    lit: bool = False

    placement: ClassVar[PlacementStyle] = Card.placement._replace(wide=True)

    @property
    def style(self) -> tuple[Any, ...]:
        font = self.weight, self.family, self.font
        return self.colour, *font, self.align, self.outline, self.outline_colour, self.shadow

    def fitting_scale(self, asset: Any, view_width_m: float) -> float:
        if not self.fit_width:
            return 1.0
        return self.fit_width * view_width_m / (max(asset.ink_width, MIN_FITTED_EM) * self.size_m)

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        """A line may be twice as long as that, and a letter a little less high."""
        lines_em = (
            sum(1 if character >= FIRST_WIDE else NARROW_EM for character in line)
            for line in self.text.splitlines()
        )
        longest_em = max([1.0, *lines_em])
        return {"size_m": min(0.8 * size_m, 2 * size_m / longest_em)}
