"""What a layer is: a name, and a spec that says how it hides. No other code knows more of one."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, StrEnum, auto
from typing import Annotated, NamedTuple, Self

from pydantic import Field, StringConstraints

from hinter.core.files import Record

# A name may be typed in any letter case. A scene may name a layer that nothing gives yet.
LayerName = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=100)
]
BY_DEFAULT = "default"  # Among an object's layers, it stands for all that hide by default.


class _Keyword(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """Files may give it in any letter case."""
        return next((member for member in cls if member == str(value).lower()), None)


class Hides(_Keyword):
    """Where a layer hides what is farther than itself."""

    NOTHING = auto()
    OUTSIDE = auto()  # all but the class, which is a backdrop: the land before the sky
    INSIDE = auto()  # the class itself, which is a body
    BY_DEPTH = auto()  # everywhere, by each pixel's own distance


class Distance(_Keyword):
    """Where a layer's distance comes from. While that gives none, its `distance_m` counts."""

    GIVEN = auto()  # `distance_m` itself
    SKYLINE = auto()  # the skyline's settings, the terrain and the user's paint
    HEADS = auto()  # the size of each person's head
    EACH_BODY = auto()  # depth, for each connected part of the mask
    ONE_BODY = auto()  # depth, for the whole mask, however many parts of it show
    IN_FRONT = auto()  # it has none, and is always in front


class CarriedBy(Enum):
    """Whose optical flow moves a late mask."""

    LAND = auto()  # that of what is outside the class
    BODIES = auto()  # that of each part of the class, which moves nearly as one piece
    EVERYTHING = auto()


class Refining(NamedTuple):
    sigma: float  # of the guided filter's window, in cells of 4 × 4 pixels of the working image
    darkness: float = 0.0  # the weight of the belief that what is much darker is not the class
    wary: bool = False  # of colour, where it does not tell the two sides apart


_CARRIED_BY = {Hides.INSIDE: CarriedBy.BODIES, Hides.BY_DEPTH: CarriedBy.EVERYTHING}
_REFINING = {
    Hides.NOTHING: Refining(1.5),
    Hides.OUTSIDE: Refining(1.8, darkness=0.01),
    Hides.INSIDE: Refining(1.5, wary=True),
}


class LayerSpec(Record):
    """The defaults suit a class of things, such as cars."""

    title: str = Field("", max_length=100)  # of what hides, in the window. If empty, its name
    hides: Hides = Hides.INSIDE
    moves: bool = True  # The camera's tracker keeps clear of a class that moves by itself.
    distance: Distance = Distance.EACH_BODY
    distance_m: float = Field(1.5, gt=0)
    hides_by_default: bool = True  # It hides every object whose `hidden_by` has `BY_DEFAULT`.
    foreground: bool = False  # It stays when the background is blurred or replaced.
    when_absent: str = Field("", max_length=200)  # the notice, if a scene needs it
    corrects: str = ""  # With another layer's name, it only changes that one, and hides nothing.
    adds: bool = True  # to the layer that it corrects. Otherwise it is taken out of that.

    @property
    def is_mask(self) -> bool:
        return self.hides is not Hides.BY_DEPTH

    @property
    def is_backdrop(self) -> bool:
        return self.hides is Hides.OUTSIDE

    @property
    def is_body(self) -> bool:
        return self.hides is Hides.INSIDE

    @property
    def needs_depth(self) -> bool:
        return self.is_body and self.distance in (Distance.EACH_BODY, Distance.ONE_BODY)

    @property
    def panoramic(self) -> bool:
        """A backdrop is fixed to the world, so what has left the view is remembered."""
        return self.is_backdrop

    @property
    def carried_by(self) -> CarriedBy:
        return _CARRIED_BY.get(self.hides, CarriedBy.LAND)

    @property
    def refining(self) -> Refining | None:
        return _REFINING.get(self.hides)


class LayerTable(Mapping[str, LayerSpec]):
    """Specs by name. It never changes: `table | more` is another table, in which `more` wins."""

    def __init__(self, rows: Mapping[str, LayerSpec]) -> None:
        self._rows = dict(rows)

    def __getitem__(self, name: str) -> LayerSpec:
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __hash__(self) -> int:
        return hash(frozenset(self._rows.items()))

    def __or__(self, more: Mapping[str, LayerSpec]) -> "LayerTable":
        return LayerTable({**self._rows, **more})

    def spec(self, name: str) -> LayerSpec:
        """A name that has no row is a class of things."""
        return self._rows.get(name, _THINGS)

    def title(self, name: str) -> str:
        return self.spec(name).title or name[:1].upper() + name[1:]

    @property
    def masks(self) -> tuple[str, ...]:
        return tuple(name for name, spec in self.items() if spec.is_mask)

    @property
    def hiders(self) -> tuple[str, ...]:
        own = (name for name, spec in self.items() if not spec.corrects)
        return tuple(name for name in own if self[name].hides is not Hides.NOTHING)

    def expanded(self, names: Iterable[str]) -> set[str]:
        """With the layers that hide by default in the place of `BY_DEFAULT`."""
        named = set(names)
        if BY_DEFAULT in named:
            named.update(name for name in self.hiders if self[name].hides_by_default)
        return named - {BY_DEFAULT}


_THINGS = LayerSpec()
# For code that is about that very thing, such as the horizon, a head or the sea's level.
SKY, PERSON, WATER, DEPTH = "sky", "person", "water", "depth"
# The layers of the bundled models. Manifests, functions and picks bring more.
LAYERS = LayerTable(
    {
        SKY: LayerSpec(
            title="Land",
            hides=Hides.OUTSIDE,
            distance=Distance.SKYLINE,
            when_absent="No sky in view",
        ),
        PERSON: LayerSpec(distance=Distance.HEADS, foreground=True, when_absent="Nobody in view"),
        WATER: LayerSpec(hides=Hides.NOTHING, distance=Distance.GIVEN),
        DEPTH: LayerSpec(
            hides=Hides.BY_DEPTH, moves=False, distance=Distance.GIVEN, hides_by_default=False
        ),
    }
)
