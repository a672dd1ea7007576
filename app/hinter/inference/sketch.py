"""What one run shows of an unknown model, and the manifest that a few answers make of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.files import validated
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH
from hinter.inference.backends import BackendError
from hinter.inference.backends.network import Network
from hinter.inference.feed import Feed, image_port
from hinter.inference.manifest import Input, Manifest

Scaling = Literal["imagenet", "0..1", "-1..1", "0..255"]
SCALINGS: dict[Scaling, dict[str, Any]] = {
    "imagenet": {"mean": (123.675, 116.28, 103.53), "std": (58.395, 57.12, 57.375)},
    "0..1": {"mean": (0,) * 3, "std": (255,) * 3},
    "-1..1": {"mean": (127.5,) * 3, "std": (127.5,) * 3},
    "0..255": {"mean": (0,) * 3, "std": (1,) * 3},
}
FREE_PIXELS = 512 * 288  # for a model that takes any size
TRIAL_SIDE = 224  # a multiple of 32 and of 14


@dataclass(frozen=True)
class Sketch:
    file: Path
    network: Network
    given: dict[str, Any]  # the manifest's input, constants and state
    size: tuple[int, int]  # of the input in the trial run
    arrays: Sequence[np.ndarray]  # its outputs
    scaling: Scaling | None  # known for a model that takes bytes

    @property
    def picture(self) -> int:
        """The output that looks most like a mask."""
        pictures = [
            i for i, array in enumerate(self.arrays) if sum(n > 1 for n in array.shape) >= 2
        ]
        if not pictures:
            raise HinterError(f"Cannot use the model {self.file}: none of its outputs is a picture")
        return pictures[0]

    @property
    def layout(self) -> str:
        """A picture's rows and columns are in the input's proportions, and its classes are not."""
        shape = self.arrays[self.picture].shape
        if len(shape) != 4:
            return "nchw"
        misfits = {
            layout: abs(np.log(rows / self.size[1] * self.size[0] / columns))
            for layout, (rows, columns) in (("nchw", shape[2:]), ("nhwc", shape[1:3]))
        }
        return min(
            misfits,
            key=lambda name: (round(misfits[name], 2), name != self.given["input"]["layout"]),
        )

    @property
    def channels(self) -> int:
        shape = self.arrays[self.picture].shape
        return shape[1 if self.layout == "nchw" else 3] if len(shape) == 4 else 1

    @property
    def decoder(self) -> str:
        array = self.arrays[self.picture]
        if array.dtype.kind != "f" and self.channels == 1:
            return "labels"
        if array.min() >= 0 and array.max() <= 1:
            return "probability"
        return "softmax" if self.channels > 1 else "sigmoid"

    @property
    def has_classes(self) -> bool:
        return self.channels > 1 or self.decoder == "labels"

    def reading(
        self, layer: str, classes: Sequence[int] | None, decoder: str | None = None
    ) -> dict[str, Any]:
        decoder = decoder or ("depth" if layer == DEPTH else self.decoder)
        if not classes and self.has_classes:
            raise HinterError(f"{self.file} has classes: layers.{layer}.channels needs --class N")
        classes = classes or [0]
        return {
            "decoder": decoder,
            "output": self.picture,
            "layout": self.layout,
            "channels": classes,
        }

    def manifest(self, scaling: Scaling, layers: dict[str, Any], **feed: Any) -> Manifest:
        feed = self.given["input"] | SCALINGS[scaling] | feed
        values = {
            **self.given,
            "name": self.file.stem,
            "file": self.file,
            "input": feed,
            "layers": layers,
        }
        return validated(Manifest, values, f"Bad choice for {self.file}")


def sketch_of(file: Path, network: Network) -> Sketch:
    names = [port.name for port in network.inputs]
    # Robust Video Matting's names, which other recurrent models have taken up.
    state = {
        n: f"{n[:-1]}o"
        for n in names
        if re.fullmatch(r"r\d+i", n) and f"{n[:-1]}o" in network.outputs
    }
    port = image_port(network, list(state))
    if not port:
        raise HinterError(f"Cannot use the model {file}: it takes no picture of four dimensions")
    constants = {"downsample_ratio": 1.0} if "downsample_ratio" in names else {}
    if unfed := [name for name in names if name not in (port.name, *state, *constants)]:
        raise HinterError(
            f"Cannot use the model {file}: it needs a manifest, {file.stem}.toml, beside it, "
            f"with the key constants.{unfed[0]} or state.{unfed[0]}"
        )
    layout = "nhwc" if port.shape[3] == 3 and port.shape[1] != 3 else "nchw"
    height, width = port.shape[2:] if layout == "nchw" else port.shape[1:3]
    size = (width or 2 * TRIAL_SIDE, height or TRIAL_SIDE)
    given: dict[str, Any] = {"input": {"layout": layout}, "state": state, "constants": constants}
    given["input"] |= {"size": size} if width and height else {"pixels": FREE_PIXELS}
    scaling: Scaling | None = "0..255" if port.dtype.kind != "f" else None
    feed = validated(
        Input,
        {"layout": layout, "size": size} | SCALINGS[scaling or "0..1"],
        f"Cannot use the model {file}",
    )
    trial = Manifest.model_construct(file=file, input=feed, state=state, constants=constants)  # type: ignore[call-arg]
    blobs = cv2.resize(np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8), size)
    feeds, _ = Feed(trial, network).fill(Frame(blobs))
    try:
        arrays = [np.asarray(array) for array in network.run(feeds)]
    except Exception as error:  # the runtimes share no exception class
        raise BackendError(f"The model {file} failed on a picture: {str(error).strip()}") from error
    if not all(np.isfinite(array).all() for array in arrays):
        raise HinterError(f"The model {file} gives NaN or infinite values")
    return Sketch(file, network, given, size, arrays, scaling)
