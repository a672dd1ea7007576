"""Versioned TOML files, the records that they hold, and the files that they name."""

import itertools
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from hinter.core import inputs
from hinter.core.errors import HinterError, blaming
from hinter.core.writing import writing

MAX_TOML_BYTES = 4_000_000


class NewerFormatError(HinterError):
    """A later Hinter wrote the file, which is therefore not damaged."""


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

    def edited(self, **changes: Any) -> Self:
        """A checked copy."""
        return validated(type(self), vars(self) | changes, "Bad value")


def refuse_remote(path: str) -> str:
    """For a path that a file names. Windows would contact the host of a network share."""
    path = path.replace("\\", "/")
    if re.match(r"//|[a-zA-Z][\w+.-]+:/|/\?\?/", path) or "\0" in path:
        raise ValueError(f"{path[:200]} is not a file on this machine, and Hinter fetches nothing")
    return path


def _from_the_file(path: Path, about: ValidationInfo) -> Path:
    if not about.context:
        return path.absolute()
    return Path(os.path.normpath(about.context["folder"] / refuse_remote(str(path))))


LocalPath = Annotated[Path, AfterValidator(_from_the_file)]


def beside(file: Path, name: str) -> Path:
    """The file that another one names.

    Exporters write their own machine's paths, in any letter case, so the same name next to the
    file will do too.
    """
    path = file.parent / refuse_remote(name)
    if os.path.exists(path):  # noqa: PTH110 (pathlib raises for a name that is too long)
        return path
    near = itertools.chain(*map(file.parent.glob, ("*", "[Tt]extures/*", "../[Tt]extures/*")))
    return next((other for other in near if other.name.lower() == path.name.lower()), path)


def read_bytes(path: Path, limit_bytes: int, what: str) -> bytes:
    with blaming(what, ValueError):
        size = path.stat().st_size
        if not path.is_file():
            raise HinterError(f"{what}: it is a folder or a device")
        if size > limit_bytes:
            raise HinterError(f"{what}: it is over the limit of {limit_bytes // 10**6} MB")
        inputs.note(path)
        return path.read_bytes()


def _has_keywords(annotation: Any) -> bool:
    return get_origin(annotation) is Literal or any(map(_has_keywords, get_args(annotation)))


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {_lowered(key): item for key, item in value.items()}
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    return value.lower() if isinstance(value, str) else value


R = TypeVar("R", bound=Record)


def validated(kind: type[R], values: dict[str, Any], what: str, folder: Path | None = None) -> R:
    """Paths in the values are relative to `folder`."""
    try:
        return kind.model_validate(values, context=folder and {"folder": folder})
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {_cause(fault)}" for fault in error.errors()[:3]
        ]
        raise HinterError(f"{what}: {'; '.join(faults)}") from None


def _cause(fault: Any) -> str:
    plain = {"extra_forbidden": "unknown key", "missing": "missing"}
    if fault["type"] in ("too_long", "string_too_long") and fault["ctx"]["max_length"] > 9:
        return f"it is over the limit of {fault['ctx']['max_length']:,}"
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    return plain.get(fault["type"]) or f"{fault['msg']}, not {str(fault['input'])[:60]!r}"


def read_toml(
    path: Path,
    kind: type[R],
    version: int,
    noun: str,
    migrate: Callable[[dict[str, Any], int], dict[str, Any]] | None = None,
) -> R:
    """`migrate` takes the values and their format, and returns them as `version` has them."""
    what = f"Cannot read the {noun} {path}"
    with blaming(what, ValueError, RecursionError):
        values = tomllib.loads(read_bytes(path, MAX_TOML_BYTES, what).decode("utf-8-sig"))
    found = values.pop("format", None)
    if found is None:
        raise HinterError(f"{what}: it has no line `format = {version}`")
    if str(found) not in map(str, range(1, version + 1)):
        is_newer = type(found) is int and found > version
        fault = NewerFormatError if is_newer else HinterError
        raise fault(f"{what}: it has format {found!r}, and this Hinter reads up to {version}")
    if migrate:
        with blaming(what, ValueError):
            values = migrate(values, int(found))
    return validated(kind, values, what, path.absolute().parent)


def write_toml(path: Path, values: dict[str, Any], version: int) -> None:
    with blaming(f"Cannot write {path}", UnicodeError):
        data = tomli_w.dumps({"format": version, **values}, indent=2).encode()
    # An array of numbers reads better on one line.
    data = re.sub(
        rb"\[\n((?: +[-+.e\d]+,\n)+) *\]", lambda m: b"[%s]" % b" ".join(m[1].split())[:-1], data
    )
    if len(data) > MAX_TOML_BYTES:
        raise HinterError(f"Cannot write {path}: it would be over {MAX_TOML_BYTES // 10**6} MB")
    with writing(path, rescue=False, may_be_input=True) as file:
        file.write(data)
