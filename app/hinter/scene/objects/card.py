"""Flat objects in their own x-z plane: a picture, a video or text. They face -y."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from hinter.core.files import LocalPath
from hinter.scene.fields import editable
from hinter.scene.motions import Length
from hinter.scene.scene_object import Colour, Placed, PlacementStyle

Look = Literal["plain", "headline", "cinema", "gold", "neon", "retro", "label"]
MAX_CHARACTERS = 1000
MIN_FITTED_EM = 3.0  # so that the first letters that are typed do not fill the picture
# A new title's font size, and its room's width and height, over the size that others would get.
NEW_FONT = 0.32
NEW_ROOM = (2.0, 0.5)
BRIGHT = 175  # the level of a picture on which white letters are lost
ON_BRIGHT = (16, 52, 130)
LIT = "By the picture's exposure and tint."
WEIGHTS = {
    100: "Thin", 200: "Extra light", 300: "Light", 400: "Regular", 500: "Medium", 600: "Semibold",
    700: "Bold", 800: "Extra bold", 900: "Black",
}  # fmt: skip


class Card(Placed):
    size_m: Length = 1.0  # the longer side of a picture or a video; the font size of text
    lit: bool = editable(True, "Match the light", LIT)
    lies_flat: bool = editable(
        False,
        "Lies flat",
        "On a real surface, which never hides it. It then casts no shadow.",
        shown_if=lambda card: card.anchor == "ground",
    )

    needs_asset: ClassVar[bool] = True
    placement: ClassVar[PlacementStyle] = PlacementStyle(flat=True, centred=True, takes_a_spot=True)

    @property
    def is_on_a_surface(self) -> bool:
        return self.lies_flat and self.anchor == "ground"

    def box_m(self, asset: Any) -> np.ndarray:
        reach_m = np.array([asset.size[0], 0, asset.size[1]]) * self.size_m / 2
        return np.array([-reach_m, reach_m])

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        return {"size_m": size_m, "lies_flat": False}


class Picture(Card):
    kind: Literal["picture"]
    file: LocalPath


class Video(Card):
    kind: Literal["video"]
    file: LocalPath


class Text(Card):
    kind: Literal["text"]
    text: Annotated[str, Field(max_length=MAX_CHARACTERS)] = editable(
        ..., "Text", "In any script.", widget="lines"
    )
    look: Look = editable("plain", "Look", "How its letters are set and finished.")
    colour: Colour = editable((255, 255, 255), "Colour", "Of its letters.")
    accent: Colour = editable(
        (255, 132, 36),
        "Accent",
        "Of its rules, its stripes or its plate.",
        shown_if=lambda text: text.look in ("cinema", "retro", "label"),
    )
    font: LocalPath | None = None
    # An installed font, if no file is given.
    family: Annotated[str, Field(max_length=200)] = editable(
        "", "Font", "Others fill in what it lacks.", widget="font"
    )
    weight: Annotated[int, Field(ge=100, le=900)] = editable(
        700, "Weight", "The nearest in the font.", choices=WEIGHTS
    )
    align: Literal["left", "centre", "right"] = editable("centre", "Alignment", "Of several lines.")
    outline: Annotated[float, Field(ge=0, le=0.2)] = editable(
        0.0, "Outline", "Its width, in font sizes.", (0, 0.2)
    )
    outline_colour: Colour = editable(
        (0, 0, 0), "Outline colour", "Of the outline.", shown_if=lambda text: text.outline
    )
    shadow: Annotated[float, Field(ge=0, le=1)] = editable(0.0, "Shadow", "How dark it is.", (0, 1))
    fit_width: Annotated[float, Field(ge=0.05, le=2)] | None = editable(
        None,
        "Fit to width",
        "Its width over the picture's, in any shape. It takes the place of a size.",
        (0.05, 2),
        unset=("Off", 0.9),
    )
    room_m: tuple[Length, Length] | None = None  # a width and a height that it shrinks to fit
    lit: bool = editable(False, "Match the light", LIT)

    ready_made: ClassVar[dict[str, Any]] = {"text": "Your title", "shadow": 0.5}
    placement: ClassVar[PlacementStyle] = Card.placement._replace(wide=True)

    @property
    def style(self) -> tuple[Any, ...]:
        font = self.weight, self.family, self.font
        edge = self.outline, self.outline_colour, self.shadow
        return self.colour, *font, self.align, *edge, self.look, self.accent

    def suited_to(self, image: np.ndarray) -> Self:
        if self.look in ("retro", "label"):  # They bring their own background.
            return self
        is_lost = min(self.colour) > BRIGHT and np.median(image[::8, ::8]) > BRIGHT
        return self.edited(colour=ON_BRIGHT, shadow=0) if is_lost else self

    def probes_m(self, asset: Any) -> np.ndarray:
        """Several in each letter's width, since a few hidden letters spoil a word."""
        across, up = np.meshgrid(np.linspace(-0.48, 0.48, 33), (-0.2, 0, 0.2))
        shares = np.column_stack([across.ravel(), np.zeros(across.size), up.ravel()])
        return shares * (asset.ink_width, 0, asset.size[1]) * self.size_m

    def fitting_scale(self, asset: Any, view_width_m: float) -> float:
        if self.fit_width:
            width_m = max(asset.ink_width, MIN_FITTED_EM) * self.size_m
            return self.fit_width * view_width_m / width_m
        if self.room_m:
            needed_m = np.multiply((asset.ink_width, asset.size[1]), self.size_m)
            return 1 / max(1.0, float((needed_m / self.room_m).max()))
        return 1.0

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        """Whatever is typed later keeps within the room that it gets now."""
        width_m, height_m = (float(f"{size_m * share:.3g}") for share in NEW_ROOM)
        return super().fitted(NEW_FONT * size_m, standing) | {"room_m": (width_m, height_m)}
