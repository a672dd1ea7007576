"""Declares the fields of an object that a user may edit. The inspector follows from them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

# For a field whose type does not say how it is edited.
Widget = Literal["lines", "font", "animation", "length"]


@dataclass(frozen=True)
class Hints:
    widget: Widget | None
    choices: Mapping[Any, str] | None
    shown_if: Callable[[Any], object] | None


def editable(
    default: Any,
    title: str,
    description: str,
    slider: tuple[float, float] | None = None,
    unit: str = "",
    *,
    widget: Widget | None = None,
    choices: Mapping[Any, str] | None = None,
    shown_if: Callable[[Any], object] | None = None,
    unset: tuple[str, float] | None = None,
) -> Any:
    """Declares a field that has a row in the inspector. With `...` as its default, it is required.

    The field's type limits its values. `slider` is only the range that the inspector offers.
    `choices` gives a title to each value, and `shown_if` is asked with the object. For a number
    that may be None, `unset` is what to call that, and the number to start from.
    """
    hints = Hints(widget, choices, shown_if)
    extra: dict[str, Any] = {"limits": slider, "unit": unit, "unset": unset, "hints": hints}
    return Field(default, title=title, description=description, json_schema_extra=extra)


def hints_of(declared: FieldInfo) -> Hints:
    hints: Hints = cast(dict[str, Any], declared.json_schema_extra)["hints"]
    return hints


def editable_fields(kind: type[BaseModel]) -> dict[str, FieldInfo]:
    """Returns them as they were declared, but with a class's own before those it inherits."""
    classes = kind, *reversed(kind.__mro__[1:])
    names = (name for base in classes for name in inspect.get_annotations(base))
    fields = kind.model_fields
    return {name: fields[name] for name in names if name in fields and fields[name].title}
