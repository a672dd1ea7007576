"""A manifest says how to feed a model and how to read it."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from app import resources
from app.errors import HinterError, blaming
from app.files import Record, read_toml

FORMAT = 1
DEFAULT_MODEL = "fast"
LayerName = Literal["sky", "person", "water"]
Side = Annotated[int, Field(ge=1, le=4096)]
Spread = Annotated[float, Field(gt=0)]


class Input(Record):
    size: tuple[Side, Side] | None = None  # width and height; else `pixels` in the frame's shape
    pixels: int = Field(65_536, ge=1, le=4096**2)
    multiple: Side = 32
    fit: Literal["stretch", "letterbox"] = "stretch"
    layout: Literal["nchw", "nhwc"] = "nchw"
    order: Literal["rgb", "bgr"] = "rgb"
    type: Literal["float32", "float16", "uint8"] = "float32"
    mean: tuple[float, float, float] = (0, 0, 0)  # of values from 0 to 255, in the model's order
    std: tuple[Spread, Spread, Spread] = (1, 1, 1)


class Output(Record):
    decoder: Literal["sigmoid", "softmax", "probability"]
    output: int = Field(0, ge=0)
    layout: Literal["nchw", "nhwc"] = "nchw"
    channels: tuple[Annotated[int, Field(ge=0)], ...] = Field((0,), min_length=1)


class Manifest(Record):
    name: str
    file: Path
    input: Input
    layers: dict[LayerName, Output] = Field(min_length=1)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in resources.MODELS.glob("*.toml"))


def find_manifest(model: str | Path) -> Manifest:
    """For a bundled model's name, a manifest, or a model file with a manifest beside it."""
    if str(model) in bundled_names():
        return _read(resources.MODELS / f"{model}.toml")
    path = Path(model)
    if path.suffix.lower() == ".toml":
        return _read(path)
    if not path.is_file():
        names = ", ".join(bundled_names())
        raise HinterError(f"Cannot load the model {model}: no such file, nor one of: {names}")
    if path.with_suffix(".toml").is_file():
        return _read(path.with_suffix(".toml")).model_copy(update={"file": path})
    for known in map(find_manifest, bundled_names()):
        if _digest(known.file) == _digest(path):
            return known
    raise NoManifestError(path)


class NoManifestError(HinterError):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"Cannot use the model {file}: it needs a manifest, {file.stem}.toml, beside it "
            "to say how it is fed and read (see docs/models.md)"
        )
        self.file = file


def _read(path: Path) -> Manifest:
    manifest = read_toml(path, Manifest, FORMAT, "manifest")
    return manifest.model_copy(update={"file": path.parent / manifest.file})


def _digest(path: Path) -> bytes:
    with blaming(f"Cannot load the model {path}"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
