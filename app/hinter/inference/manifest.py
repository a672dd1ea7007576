"""A manifest says how to feed a model and how to read it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from hinter.core.files import Record, read_toml, write_toml
from hinter.core.layers import LAYERS, Distance, Hides, LayerName, LayerSpec

FORMAT = 2
DecoderName = Literal[
    "sigmoid", "softmax", "probability", "labels", "depth",
    "yolo-boxes", "yolo-masks", "yolo-pose", "yolox", "movenet",
]  # fmt: skip
Layout = Literal["nchw", "nhwc"]
Side = Annotated[int, Field(ge=1, le=4096)]
Spread = Annotated[float, Field(gt=0)]
MAX_CLASS = 65_534


class Input(Record):
    size: tuple[Side, Side] | None = None  # width and height; else `pixels` in the frame's shape
    pixels: int = Field(65_536, ge=1, le=4096**2)
    multiple: Side = 32
    fit: Literal["stretch", "letterbox", "corner"] = "stretch"
    pad: int = Field(114, ge=0, le=255)
    layout: Layout = "nchw"
    order: Literal["rgb", "bgr"] = "rgb"
    type: Literal["float32", "float16", "uint8", "int8", "int32"] | None = None  # else the model's
    mean: tuple[float, float, float] = (0, 0, 0)  # of values from 0 to 255, in the model's order
    std: tuple[Spread, Spread, Spread] = (1, 1, 1)


class Output(Record):
    decoder: DecoderName
    output: Annotated[int, Field(ge=0)] | str = 0
    layout: Layout = "nchw"
    channels: tuple[Annotated[int, Field(ge=0, le=MAX_CLASS)], ...] = Field((0,), min_length=1)
    min_score: float = Field(0.25, gt=0, le=1)  # for boxes and keypoints
    inverse: bool = True  # for depth: larger is nearer
    median_m: Spread = 2.5  # for inverse depth, which has no scale of its own
    # As in `LayerSpec`. What is left out is as in the bundled layer of that name, if there is one.
    title: str | None = Field(None, max_length=100)
    hides: Hides | None = None
    moves: bool | None = None
    distance: Distance | None = None
    distance_m: Spread | None = None
    hides_by_default: bool | None = None
    foreground: bool | None = None

    @field_validator("hides")
    @classmethod
    def _inside_or_nothing(cls, hides: Hides | None) -> Hides | None:
        if hides not in (None, Hides.INSIDE, Hides.NOTHING):
            raise ValueError("must be inside or nothing: only sky and depth hide in other ways")
        return hides


class Weights(Record):
    """A file on huggingface.co that an ONNX graph points into, in place of holding the weights."""

    repo: str
    revision: str = "main"
    file: str = Field(pattern=r"^\w[\w.-]*$")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    megabytes: float
    licence: str


class Manifest(Record):
    name: str
    file: Path
    sha256: str = ""  # by which the file is recognised wherever it lies
    weights: Weights | None = None
    input: Input
    constants: dict[str, float] = Field(default_factory=dict)  # for other inputs
    state: dict[str, str] = Field(default_factory=dict)  # inputs, and the outputs fed back to them
    classes: tuple[LayerName, ...] = ()  # their names in order, if Hinter does not know them
    layers: dict[LayerName, Output] = Field(min_length=1)

    @property
    def specs(self) -> dict[str, LayerSpec]:
        keys = set(LayerSpec.model_fields)
        return {
            name: LAYERS.spec(name).edited(**output.model_dump(include=keys, exclude_none=True))
            for name, output in self.layers.items()
        }


def read_manifest(path: Path) -> Manifest:
    manifest = read_toml(path, Manifest, FORMAT, "manifest")
    return manifest.model_copy(update={"file": path.parent / manifest.file})


def write_manifest(manifest: Manifest, path: Path) -> None:
    write_toml(path, manifest.model_dump(mode="json", exclude_defaults=True), FORMAT)
