"""Turns an object's declared fields into the inspector's rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
from pydantic.fields import FieldInfo

from hinter.core.files import Record
from hinter.core.layers import BY_DEFAULT, LAYERS, LayerTable
from hinter.editing import picking, retiming
from hinter.editing.editor import Editor
from hinter.editing.gizmo import Grip, grip_on
from hinter.editing.motions import suited_motion
from hinter.scene.fields import editable_fields, hints_of
from hinter.scene.scene_object import KEYED, AnchorName, Colour, Placed, SceneObject
from hinter.ui import editors, words
from hinter.ui.editors import OnEdit, ValueEditor
from hinter.ui.view.view import View

HIDDEN = object()  # what a row reads when it does not apply
ANGLES = ("heading", "pitch", "roll")
ANGLE_TITLES = ("Turn", "Tilt", "Roll")
INDENT = "   "
HIDING, TEXT, POSITION, STYLE, TIME, MOTION = SECTIONS = (
    "Hidden behind", "Text", "Position", "Style", "Time", "Motion",
)  # fmt: skip
FIELDS_OF = {
    HIDING: ("hidden_by",),
    TEXT: ("text",),
    POSITION: ("anchor", "follows", "lies_flat", "position_m", "scale", "rotation_deg"),
    TIME: ("start_s", "entrance", "end_s", "exit", "transition_s", "cue", "keys"),
    MOTION: ("animation",),
}
ANCHORS = {
    "screen": "The screen",
    "world": "The scenery",
    "ground": "The ground",
    "head": "A head",
    "left_hand": "The left hand",
    "right_hand": "The right hand",
    "marker": "A printed marker",
}
PLACE_TIP = "From what it is fixed to: X to the right, Y away, and Z up. Dragging it changes these."


class Row(NamedTuple):
    key: str
    title: str
    tip: str
    editor: ValueEditor
    read: Callable[[Any], Any]  # from the object as it is posed now
    is_wide: bool = False  # It has no label beside it.


class Inspected:
    """The selected object, as it shows now, and the way to change it."""

    def __init__(
        self, editor: Editor, view: View, place_again: Callable[[Placed, AnchorName], None]
    ) -> None:
        self._editor = editor
        self._view = view
        self._place_again = place_again

    @property
    def selected(self) -> SceneObject | None:
        return self._editor.scene.find(self._editor.selected)

    @property
    def now_s(self) -> float:
        return self._view.state.frame.time_s if self._view.state else 0.0

    def distance_m(self) -> float | None:
        """Returns None for one that stands, since its foot gives its distance."""
        grip = self._grip()
        return grip.distance_m if grip and grip.obj.anchor != "ground" else None

    def has_key_now(self) -> bool:
        obj = self.selected
        return isinstance(obj, Placed) and retiming.has_key_at(obj, self.now_s)

    def clips(self) -> tuple[str, ...]:
        state = self._view.state
        asset = state and state.assets.ready.get(self._editor.selected or "")
        return getattr(asset, "clips", ())

    def clip_titles(self) -> dict[str | None, str]:
        return {None: "The file's first", "": "None", **{one: one[:60] for one in self.clips()}}

    def followable(self) -> dict[str | None, str]:
        names = [pick.name for pick in self._editor.shot.picks if not pick.is_correction]
        return {None: "Nothing", **{name: name for name in names}}

    def set_followed(self, name: str | None) -> None:
        if state := self._view.state:
            self.change("follows", lambda obj: picking.following(obj, name, state))

    def hiders(self) -> dict[str, str]:
        """Returns the title of each layer that can hide it, or that it names."""
        names = *self._table().hiders, *sorted(self.hidden_by())
        return {name: words.hider_title(self._table(), name) for name in names}

    def hidden_by(self) -> set[str]:
        return self._table().expanded(self.selected.hidden_by if self.selected else ())

    def set_hidden_by(self, names: list[str]) -> None:
        """While all that hide by default are chosen, layers that come later will hide it too."""
        usual = self._table().expanded([BY_DEFAULT])
        if self.selected and BY_DEFAULT in self.selected.hidden_by and usual <= {*names}:
            names = [BY_DEFAULT, *(name for name in names if name not in usual)]
        self.set("hidden_by", names)

    def change(self, gesture: str, make: Callable[[Any], SceneObject]) -> None:
        with self._editor.reporting():
            if obj := self.selected:
                self._editor.edit_object(obj.id, make(obj), f"{obj.id} {gesture}")

    def set(self, name: str, value: Any) -> None:
        if name in KEYED:
            self.change(name, lambda obj: obj.posed(self.now_s, **{name: value}))
        else:
            self.change(name, lambda obj: obj.edited(**{name: value}))

    def set_inner(self, name: str, inner: str, value: Any) -> None:
        """Changes a field of one of its motions."""

        def make(obj: Placed) -> Placed:
            return obj.edited(**{name: getattr(obj, name).edited(**{inner: value})})

        self.change(f"{name} {inner}", make)

    def set_angle(self, index: int, angle_deg: float) -> None:
        def make(obj: Placed) -> Placed:
            angles_deg = list(obj.at(self.now_s).rotation_deg)
            angles_deg[index] = angle_deg
            return obj.posed(self.now_s, rotation_deg=angles_deg)

        self.change(ANGLES[index], make)

    def set_distance(self, distance_m: float) -> None:
        if grip := self._grip():
            self.change("distance", lambda _: grip.at_distance(distance_m))

    def set_anchor(self, anchor: AnchorName) -> None:
        """Its old place would mean nothing on another anchor, so it is placed afresh."""
        if isinstance(obj := self.selected, Placed) and anchor != obj.anchor:
            self._place_again(obj.edited(follows=None), anchor)

    def set_font(self, family: str) -> None:
        self.change("family", lambda text: text.edited(family=family, font=None))

    def retime(self, how: Callable[[Placed, float], Placed], time_s: float) -> None:
        self.change(how.__name__, lambda obj: how(obj, time_s))

    def switch_motion(self, name: str, on: bool) -> None:
        newest = self._view.newest
        item = newest.packet.item_of(self._editor.selected) if newest else None
        self.set(name, suited_motion(name, item) if on else None)

    def _table(self) -> LayerTable:
        return self._view.state.analysis.layers.table if self._view.state else LAYERS

    def _grip(self) -> Grip | None:
        obj = self._editor.scene.find_placed(self._editor.selected)
        return grip_on(obj, self._view.state) if self._view.state else None


def rows_of(kind: type[SceneObject], inspected: Inspected) -> dict[str, list[Row]]:
    """Returns the rows of each section. A field that none of them names is a part of its style."""
    sections: dict[str, list[Row]] = {title: [] for title in SECTIONS}
    for name, declared in editable_fields(kind).items():
        usual = MOTION if _record_in(declared) else STYLE
        title = next((title for title, names in FIELDS_OF.items() if name in names), usual)
        sections[title] += _rows_for(name, declared, inspected)
    return sections


def _rows_for(name: str, declared: FieldInfo, inspected: Inspected) -> Iterator[Row]:
    if name == "position_m":
        place = editors.Coordinates(partial(inspected.set, name))
        yield Row("place", "Position", PLACE_TIP, place, lambda obj: obj.position_m, is_wide=True)
    if name == "rotation_deg":
        yield from _angle_rows(declared, inspected)
    elif motion := _record_in(declared):
        yield from _motion_rows(name, declared, motion, inspected)
    else:
        yield Row(
            key=name,
            title=str(declared.title),
            tip=str(declared.description),
            editor=_editor(name, declared, inspected),
            read=partial(_read, name, declared, inspected),
            is_wide=name in ("hidden_by", "text"),
        )


def _editor(name: str, declared: FieldInfo, inspected: Inspected) -> ValueEditor:
    """Some of the fields that all objects have are changed in ways of their own."""
    edit: OnEdit = partial(inspected.set, name)
    match hints_of(declared).widget or name:
        case "hidden_by":
            return editors.Checks(inspected.set_hidden_by, inspected.hiders)
        case "position_m":
            return editors.Number(inspected.set_distance, declared)
        case "start_s":
            edit = partial(inspected.retime, retiming.starting)
            return editors.Moment(edit, lambda: inspected.now_s)
        case "end_s":
            edit = partial(inspected.retime, retiming.ending)
            return editors.Moment(edit, lambda: inspected.now_s, at_zero="Never")
        case "keys":
            return editors.Switch(
                lambda _: inspected.retime(retiming.key_switched, inspected.now_s)
            )
        case "font":
            return editors.FontFamily(inspected.set_font)
        case "animation":
            return editors.ChangingChoice(edit, inspected.clip_titles)
        case "follows":
            return editors.ChangingChoice(inspected.set_followed, inspected.followable)
        case "anchor":
            return editors.Choice(inspected.set_anchor, ANCHORS)
    return _plain_editor(declared, edit)


def _plain_editor(declared: FieldInfo, edit: OnEdit) -> ValueEditor:
    hints = hints_of(declared)
    if hints.choices:
        return editors.Choice(edit, dict(hints.choices))
    if hints.widget == "lines":
        return editors.TextLines(edit)
    if hints.widget == "length":
        return editors.VectorLength(edit, declared)
    if declared.annotation == Colour:
        return editors.ColourButton(edit)
    return editors.plain_editor(declared, edit)


def _read(name: str, declared: FieldInfo, inspected: Inspected, obj: SceneObject) -> Any:
    hints = hints_of(declared)
    if hints.shown_if and not hints.shown_if(obj):
        return HIDDEN
    if hints.widget == "animation" and not inspected.clips():
        return HIDDEN
    if name == "hidden_by":
        return inspected.hidden_by()
    if name == "follows" and isinstance(obj, Placed):
        followed = obj.follows if obj.anchor == "screen" else None
        return followed if followed or len(inspected.followable()) > 1 else HIDDEN
    if name == "position_m":
        # While its anchor is out of view the row stays, so that those below it do not jump.
        return HIDDEN if obj.anchor == "ground" else inspected.distance_m()
    return inspected.has_key_now() if name == "keys" else getattr(obj, name)


def _angle_rows(declared: FieldInfo, inspected: Inspected) -> Iterator[Row]:
    def read(index: int, obj: Placed) -> float:
        return float(np.mod(obj.rotation_deg[index] + 180, 360) - 180)

    for index, name in enumerate(ANGLES):
        editor = editors.Number(partial(inspected.set_angle, index), declared)
        yield Row(
            name, ANGLE_TITLES[index], str(declared.description), editor, partial(read, index)
        )


def _record_in(declared: FieldInfo) -> type[Record] | None:
    """Returns the class of a field that is a record or None, as a motion is."""
    kinds = [kind for kind in get_args(declared.annotation) if isinstance(kind, type)]
    if type(None) not in kinds:
        return None
    return next((kind for kind in kinds if issubclass(kind, Record)), None)


def _motion_rows(
    name: str, declared: FieldInfo, motion: type[Record], inspected: Inspected
) -> Iterator[Row]:
    """A switch, and while that is on, the motion's own fields."""

    shown_if = hints_of(declared).shown_if

    def is_on(obj: Placed) -> Any:
        return HIDDEN if shown_if and not shown_if(obj) else getattr(obj, name) is not None

    def read(inner: str, obj: Placed) -> Any:
        return getattr(getattr(obj, name), inner) if is_on(obj) is True else HIDDEN

    switch = editors.Switch(partial(inspected.switch_motion, name))
    yield Row(name, str(declared.title), str(declared.description), switch, is_on)
    for inner, field in editable_fields(motion).items():
        editor = _plain_editor(field, partial(inspected.set_inner, name, inner))
        title = f"{INDENT}{field.title}"
        yield Row(f"{name} {inner}", title, str(field.description), editor, partial(read, inner))
