"""Objects made of triangles. Their front faces -y, toward a camera that looks along +y."""

from typing import Literal

from pydantic import Field

from app.files import LocalPath
from app.scene.motions import Length
from app.scene.placed import Colour, Placed


class Solid(Placed):
    size_m: Length = 1.0  # of its longest side, whatever units its file is in
    standing: bool = False  # its origin is under it, rather than in its middle


class Model(Solid):
    kind: Literal["model"]
    file: LocalPath
    animation: str | None = None  # a clip's name; "" for none; by default, the first


class Balloon(Solid):
    kind: Literal["balloon"]
    colours: tuple[Colour, ...] = Field(
        ((214, 48, 40), (250, 190, 40), (246, 242, 232), (30, 96, 180)), min_length=1, max_length=24
    )
