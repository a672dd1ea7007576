"""What every object has, and what each kind must say of itself for the rest of Hinter.

An object's `asset` is what its loader gave for the present time, or None.
"""

import itertools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args

import numpy as np
from pydantic import Field, field_validator, model_validator

from hinter.core import space
from hinter.core.files import Record
from hinter.core.layers import BY_DEFAULT, LayerName
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.scene.anchor_view import AnchorView
from hinter.scene.fields import editable
from hinter.scene.motions import Bob, FlyBy, Length, Offset, Orbit, Spin
from hinter.scene.paths import GroundPath, Walk
from hinter.scene.shot import ANY_SOURCE, SourceName
from hinter.scene.timing import (
    MAX_KEYS,
    SAME_TIME_S,
    Key,
    Presence,
    Span,
    Time,
    Transition,
    between,
    presence,
)

AnchorName = Literal["screen", "world", "head", "left_hand", "right_hand", "marker", "ground"]
Level = Annotated[int, Field(ge=0, le=255)]
Colour = tuple[Level, Level, Level]
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
WITHIN = np.array(list(itertools.product((0.1, 0.5, 0.9), repeat=3)))  # shares of a box
CIRCLE = np.array([(np.cos(a), np.sin(a), 0) for a in np.radians(range(0, 360, 15))])
UPRIGHT_CIRCLE = CIRCLE[:, [0, 2, 1]]
KEYED = ("position_m", "rotation_deg", "scale")
NEAREST_M, FARTHEST_M = 0.1, 50_000.0
TRANSITIONS = {name: name.capitalize() for name in get_args(Transition)}
TRANSITIONS["rise"] = "Rise from behind"
CUES = {None: "None"} | {number: str(number) for number in range(1, 10)}
KINDS: list[type["SceneObject"]] = []


class FollowedLayer(NamedTuple):
    """The screen's anchor, shifted so that a point this far ahead lies on a layer's middle."""

    layer: str
    ahead_m: float


AnchorKey = str | SurfaceAnchor | FollowedLayer


class SceneObject(Record):
    """A subclass that declares `kind` as a Literal is a kind that scene files may name."""

    id: str
    visible: bool = True
    hidden_by: tuple[LayerName, ...] = editable(
        (BY_DEFAULT,), "Hidden behind", "Each of these hides it only where that is the nearer."
    )

    if TYPE_CHECKING:

        @property
        def kind(self) -> str: ...
        @property
        def anchor(self) -> AnchorName: ...

    needs_asset: ClassVar[bool] = False
    lit_by_picture: ClassVar[bool] = True
    is_solid: ClassVar[bool] = True  # so that where it meets another, the nearer surface shows
    # With (1, -1) a far half and a near half are drawn apart, so that others can come between.
    halves: ClassVar[tuple[int, ...]] = (0,)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" in cls.model_fields:
            KINDS.append(cls)

    @property
    def anchor_key(self) -> AnchorKey:
        """Objects with the same move as one."""
        return self.anchor

    @property
    def is_on_a_surface(self) -> bool:
        """Whether it lies flat on a real wall, floor or screen, with its back to that."""
        return False

    @property
    def casts_shadow(self) -> bool:
        return not self.is_on_a_surface

    def walk(self, time_s: float) -> Walk | None:
        """How far it has come, if it has a path."""
        return None

    def presence(self, time_s: float, cues: Mapping[str, Span]) -> Presence:
        """`cues` take the place of the objects' own starts and ends, by id."""
        return Presence()

    def at(self, time_s: float) -> Self:
        """With the pose that its keys give it then."""
        return self

    def anchor_from_object(self, time_s: float) -> np.ndarray:
        return np.eye(4)

    def fitting_scale(self, asset: Any, view_width_m: float) -> float:
        """For one whose size follows the picture's width at its distance."""
        return 1.0

    def lift_m(self, asset: Any) -> float:
        """How far it is raised, to rest on its anchor."""
        return 0.0

    def box_m(self, asset: Any) -> np.ndarray:
        """The lowest and the highest corner, in its own axes."""
        raise NotImplementedError

    def can_draw(self, asset: Any) -> bool:
        return asset is not None or not self.needs_asset

    def distance_m(self, camera_from_object: np.ndarray, asset: Any) -> float:
        """By which objects are painted from far to near."""
        return math.hypot(*camera_from_object[:3, 3])

    def corners_m(self, asset: Any, grown: float = 1.0) -> np.ndarray:
        box_m = self.box_m(asset)
        middle_m = box_m.mean(axis=0)
        return (middle_m + (box_m - middle_m) * grown)[CORNERS, (0, 1, 2)]

    def outline_m(self, camera_from_object: np.ndarray, asset: Any) -> np.ndarray | None:
        """Points before the camera whose hull is what a click selects. None if none does."""
        return space.moved(self.corners_m(asset), camera_from_object)

    def probes_m(self, asset: Any) -> np.ndarray:
        """A few points, in its own axes, that tell whether any of it shows."""
        box_m = self.box_m(asset)
        return box_m[0] + WITHIN * np.ptp(box_m, axis=0)

    def footprint_m(self, asset: Any) -> np.ndarray:
        """How far the part that darkens the ground reaches from its middle, along each axis."""
        return np.ptp(self.box_m(asset), axis=0) / 2


class PlacementStyle(NamedTuple):
    """How a new object of a kind likes to be placed."""

    flat: bool = False  # it faces the camera, and goes behind a person rather than around them
    wide: bool = False  # it is sized by the picture's width, and centred across it
    spins: bool = False  # in an orbit
    centred: bool = False  # its origin is in its middle, so on a marker it must be lifted
    takes_a_spot: bool = False  # so that the next one keeps clear of it
    heading_deg: float = 0.0
    stands: bool = False  # it takes the ground before the sky
    size_on_the_ground: float = 1.0  # over what other objects get there


class Placed(SceneObject):
    """An object that the user can move, turn and resize."""

    anchor: AnchorName = editable("world", "Fixed to", "What it moves with.")
    follows: LayerName | None = editable(
        None, "Follows", "It moves over the screen with a picked thing, and shows while that does."
    )
    foot: SurfaceAnchor = SurfaceAnchor()  # with the anchor "ground"
    foot_source: SourceName = ANY_SOURCE  # that shows its foot. By default, the scene's
    position_m: tuple[Offset, Offset, Offset] = editable(
        (0, 0, 0),
        "Distance",
        "From the camera. The wheel changes it too.",
        (NEAREST_M, FARTHEST_M),
        "m",
    )
    scale: Length = editable(1.0, "Scale", "The corner handles change it too.", (0.01, 100))
    rotation_deg: tuple[float, float, float] = editable(
        (0, 0, 0), "Heading, pitch and roll", "The round handles turn it too.", (-180, 180), "°"
    )
    start_s: Time = editable(0.0, "Start", "When it comes in, by the source's time.")
    entrance: Transition = editable("none", "Entrance", "How it comes in.", choices=TRANSITIONS)
    end_s: Time | None = editable(None, "End", "When it is gone.")
    exit: Transition = editable("none", "Exit", "How it leaves.", choices=TRANSITIONS)
    transition_s: Annotated[float, Field(ge=0.01, le=600)] = editable(
        0.8,
        "Transition",
        "How long its entrance and its exit each take.",
        (0.05, 5),
        "s",
        shown_if=lambda obj: obj.entrance != "none" or obj.exit != "none",
    )
    cue: Annotated[int, Field(ge=1, le=9)] | None = editable(
        None,
        "Shortcut",
        "This number key brings it in and takes it out. With a camera, it waits for the key.",
        choices=CUES,
    )
    keys: Annotated[tuple[Key, ...], Field(max_length=MAX_KEYS)] = editable(
        (),
        "Keyframe",
        "Holds its place, turn and size at this time. From then on, each change makes another.",
    )
    path: GroundPath | None = editable(
        None,
        "Path",
        "It walks along the ground, facing its way. Its turn counts from there.",
        shown_if=lambda obj: obj.walks,
    )
    spin: Spin | None = editable(None, "Spin", "It turns on the spot.")
    bob: Bob | None = editable(None, "Bob", "It floats up and down.")
    orbit: Orbit | None = editable(None, "Orbit", "It circles its place.")
    fly_by: FlyBy | None = editable(None, "Fly-by", "It crosses the picture, again and again.")
    # From edits that were made before the file's camera was known. They are kept only until it is.
    provisional: tuple[AnchorView, ...] = Field((), max_length=MAX_KEYS)

    placement: ClassVar[PlacementStyle] = PlacementStyle()
    ready_made: ClassVar[dict[str, Any] | None] = None  # with values, the Add menu offers one

    @field_validator("keys")
    @classmethod
    def _in_order(cls, keys: tuple[Key, ...]) -> tuple[Key, ...]:
        return tuple(sorted(keys, key=lambda key: key.time_s))

    @model_validator(mode="after")
    def _starts_before_it_ends(self) -> Self:
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError("end_s must be later than start_s")
        return self

    @property
    def is_timed(self) -> bool:
        return bool(self.start_s or self.end_s or self.keys or self.path or self.entrance != "none")

    @property
    def walks(self) -> bool:
        return self.path is not None and self.anchor == "ground"

    def walk(self, time_s: float) -> Walk | None:
        if not (self.path and self.walks):
            return None
        return self.path.walk(self.start_s, self.end_s, time_s)

    def presence(self, time_s: float, cues: Mapping[str, Span]) -> Presence:
        span = cues.get(self.id) or Span(self.start_s, self.end_s or math.inf)
        return presence(span, self.entrance, self.exit, self.transition_s, time_s)

    def at(self, time_s: float) -> Self:
        if not self.keys:
            return self
        return self.model_copy(
            update={name: getattr(between(self.keys, time_s), name) for name in KEYED}
        )

    def keyed(self, time_s: float) -> Self:
        """With its own position, rotation and scale as the key at that time."""
        others = [key for key in self.keys if abs(key.time_s - time_s) > SAME_TIME_S]
        pose = {name: getattr(self, name) for name in KEYED}
        return self.edited(keys=[*others, Key(time_s=round(time_s, 3), **pose)])

    def posed(self, time_s: float, **pose: Any) -> Self:
        """One that has keys gets the change as a key at that time."""
        changed = self.at(time_s).edited(**pose)
        return changed.keyed(time_s) if self.keys else changed

    @property
    def anchor_key(self) -> AnchorKey:
        if self.follows and self.anchor == "screen":
            first = self.keys[0] if self.keys else self
            return FollowedLayer(self.follows, first.position_m[1])
        return self.foot if self.anchor == "ground" else self.anchor

    def lift_m(self, asset: Any) -> float:
        if self.anchor != "ground" or self.is_on_a_surface:
            return 0.0
        upward = space.rotation(*self.rotation_deg)[2] * self.scale
        return -float((self.corners_m(asset) @ upward).min())

    def anchor_from_object(self, time_s: float) -> np.ndarray:
        position_m = np.array(self.position_m, float)
        for motion in (self.orbit, self.bob, self.fly_by):
            if motion:
                position_m += motion.offset_m(time_s)
        turn = space.rotation(*self.rotation_deg) * self.scale
        if walk := self.walk(time_s):
            position_m += walk.position_m
            turn = space.rotation(walk.heading_deg + 180) @ turn  # Its front faces -y.
        return space.pose(turn @ self.spin.turn(time_s) if self.spin else turn, position_m)

    def suited_to(self, image: np.ndarray) -> Self:
        """Returns it with a look that can be seen on the picture that it is added to."""
        return self

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        """The changes that make it about `size_m` across, and stand on its origin if it can."""
        return {"scale": size_m / float(np.ptp(self.box_m(None), axis=0).max())}


def ready_made_objects() -> list[Placed]:
    """Returns one of each kind that needs no file."""
    made = []
    for kind in KINDS:
        if issubclass(kind, Placed) and kind.ready_made is not None:
            (name,) = get_args(kind.model_fields["kind"].annotation)
            made.append(kind.model_validate({"id": name, "kind": name, **kind.ready_made}))
    return made
