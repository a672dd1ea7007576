"""Flat objects in their own x-z plane: a picture, a video or text. They face -y."""

from typing import Literal

from pydantic import Field

from app.files import LocalPath
from app.scene.motions import Length
from app.scene.placed import Colour, Placed

MAX_CHARACTERS = 1000


class Flat(Placed):
    size_m: Length = 1.0  # the longer side of a picture or a video; the font size of text
    lit: bool = True  # by the picture's exposure and tint


class Picture(Flat):
    kind: Literal["picture"]
    file: LocalPath


class Video(Flat):
    kind: Literal["video"]
    file: LocalPath


class Text(Flat):
    kind: Literal["text"]
    text: str = Field(max_length=MAX_CHARACTERS)
    colour: Colour = (255, 255, 255)
    font: LocalPath | None = None
    lit: bool = False
