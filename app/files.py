"""Reading versioned TOML files, and writing files so that a failure loses nothing."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from app.errors import HinterError, blaming

MAX_TOML_BYTES = 4_000_000


class Record(BaseModel):
    """Immutable data that came from a user, checked strictly."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, values: Any) -> Any:
        """Keywords, unlike names and paths, may be typed in any letter case."""
        if not isinstance(values, dict):
            return values
        fields = cls.model_fields.items()
        worded = [
            name for name, field in fields if name in values and _has_keywords(field.annotation)
        ]
        return values | {name: _lowered(values[name]) for name in worded}


def _has_keywords(annotation: Any) -> bool:
    return get_origin(annotation) is Literal or any(map(_has_keywords, get_args(annotation)))


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {_lowered(key): item for key, item in value.items()}
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    return value.lower() if isinstance(value, str) else value


R = TypeVar("R", bound=Record)


def validated(kind: type[R], values: dict[str, Any], what: str) -> R:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {_cause(fault)}" for fault in error.errors()[:3]
        ]
        raise HinterError(f"{what}: {'; '.join(faults)}") from None


def _cause(fault: Any) -> str:
    plain = {"extra_forbidden": "unknown key", "missing": "missing"}
    return plain.get(fault["type"]) or f"{fault['msg']}, not {str(fault['input'])[:60]!r}"


def read_toml(path: Path, kind: type[R], version: int, noun: str) -> R:
    what = f"Cannot read the {noun} {path}"
    with blaming(what, ValueError, RecursionError):
        if path.stat().st_size > MAX_TOML_BYTES:
            raise HinterError(f"{what}: it is over the limit of {MAX_TOML_BYTES // 10**6} MB")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    found = values.pop("format", None)
    if found is None:
        raise HinterError(f"{what}: it has no line `format = {version}`")
    if str(found) != str(version):
        raise HinterError(f"{what}: it has format {found!r}, and this Hinter reads {version}")
    return validated(kind, values, what)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` only if all goes well."""
    partial = path.with_name(f".{os.getpid()}-{path.name}")
    with blaming(f"Cannot write {path}"):
        if path.exists() and not path.is_file():
            raise HinterError(f"Cannot write {path}: it is a folder or a device")
        make_folder(path.parent)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    with blaming(f"Cannot write in {path}"):
        if path.exists() and not path.is_dir():
            raise HinterError(f"Cannot write in {path}: it is a file, not a folder")
        path.mkdir(parents=True, exist_ok=True)


def unused(path: Path) -> Path:
    """`path`, or the same with a number if that is taken."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
