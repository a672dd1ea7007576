"""The table of layers. A row here, and a model that gives the layer, are all that one needs."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple


class Hides(IntEnum):
    """Where a layer hides what is farther than itself. layers.glsl numbers masks the same."""

    NOTHING = 0
    OUTSIDE = 1  # all but the class: the land before the sky
    INSIDE = 2  # the class itself
    BY_DEPTH = 3  # everywhere, by each pixel's own distance. Only `depth` does


class CarriedBy(Enum):
    """Whose optical flow moves a late mask."""

    LAND = auto()  # that of what is outside the class
    BODIES = auto()  # that of each part of the class, which moves nearly as one piece
    EVERYTHING = auto()


class Refining(NamedTuple):
    sigma: float  # of the guided filter's window, in cells of 4 × 4 pixels of the working image
    darkness: float = 0.0  # the weight of the belief that what is much darker is not the class
    wary: bool = False  # of colour, where it does not tell the two sides apart


@dataclass(frozen=True)
class LayerSpec:
    title: str  # of what hides, as the window names it
    hides: Hides
    carried_by: CarriedBy
    refining: Refining | None = None
    # It is fixed to the world, so what has left the view is remembered, and new view is unknown.
    panoramic: bool = False
    # The setting wins if it has a value, and next what the analysis measured.
    distance_m: float = 1.0
    distance_setting: str = ""
    when_absent: str = ""  # the notice, if a scene needs it

    @property
    def is_mask(self) -> bool:
        """The camera's tracker keeps clear of every mask's class, since it may move by itself."""
        return self.hides is not Hides.BY_DEPTH


LAYERS: dict[str, LayerSpec] = {
    "sky": LayerSpec(
        "Land",
        Hides.OUTSIDE,
        CarriedBy.LAND,
        Refining(1.8, darkness=0.01),
        panoramic=True,
        distance_setting="occlusion.skyline_distance_m",
        when_absent="No sky in view",
    ),
    "person": LayerSpec(
        "Person",
        Hides.INSIDE,
        CarriedBy.BODIES,
        Refining(1.5, wary=True),
        distance_m=1.5,
        distance_setting="occlusion.person_distance_m",
        when_absent="Nobody in view",
    ),
    "water": LayerSpec("Water", Hides.NOTHING, CarriedBy.LAND, Refining(1.5)),
    "depth": LayerSpec(
        "Depth", Hides.BY_DEPTH, CarriedBy.EVERYTHING, distance_setting="occlusion.depth_scale"
    ),
}
MASKS = tuple(name for name, spec in LAYERS.items() if spec.is_mask)
HIDERS = tuple(name for name, spec in LAYERS.items() if spec.hides)

if TYPE_CHECKING:
    LayerName = str
    MaskName = str
    HiderName = str
else:  # files and commands are checked against the table
    LayerName, MaskName, HiderName = Literal[tuple(LAYERS)], Literal[MASKS], Literal[HIDERS]
