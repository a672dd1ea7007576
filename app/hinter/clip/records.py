"""Keeps nested records of numbers and arrays in a stretch, which holds only arrays."""

import dataclasses
import json
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from hinter.clip.stretch import Stretch, StretchWriter


def write_records(records: tuple[Any, ...], out: StretchWriter) -> None:
    """Takes dataclasses and named tuples. One that several hold is written once."""
    numbers: dict[int, int] = {}
    rows: list[tuple[str, Any]] = []

    def number_of(value: Any) -> int:
        if id(value) not in numbers:
            rows.append(row_of(value))
            numbers[id(value)] = len(rows) - 1
        return numbers[id(value)]

    def row_of(value: Any) -> tuple[str, Any]:
        if isinstance(value, np.ndarray | np.generic):
            return "array", (value.tolist(), value.dtype.name)
        if names := _field_names(value):
            return type(value).__name__, {name: number_of(getattr(value, name)) for name in names}
        if isinstance(value, tuple):
            return "tuple", [number_of(item) for item in value]
        return "plain", value

    number_of(records)
    out.keep(records=np.frombuffer(json.dumps(rows).encode(), np.uint8))


def read_records(stretch: Stretch, kinds: Collection[type]) -> tuple[Any, ...]:
    """It makes no record that is not of one of those `kinds`, whatever the file says."""
    rows = json.loads(stretch["records"].tobytes())
    kind_named = {kind.__name__: kind for kind in kinds}

    @cache
    def value_of(number: int) -> Any:
        kind, content = rows[number]
        if kind == "array":
            return np.array(*content)[()]
        if kind == "tuple":
            return tuple(map(value_of, content))
        if kind == "plain":
            return content
        return kind_named[kind](**{name: value_of(item) for name, item in content.items()})

    return tuple(value_of(len(rows) - 1))


def _field_names(value: Any) -> list[str]:
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.init]
    return list(getattr(value, "_fields", ()))
