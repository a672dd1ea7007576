"""Turns a frame into a model's inputs, in buffers that are made once per size."""

from collections.abc import Sequence

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import letterboxed, size_with_area
from hinter.core.instance import WHOLE, Box
from hinter.inference.backends.network import Network, Port
from hinter.inference.manifest import Input, Manifest


def image_port(network: Network, besides: Sequence[str] = ()) -> Port | None:
    pictures = [p for p in network.inputs if len(p.shape) == 4 and p.name not in besides]
    return next((p for p in pictures if 3 in p.shape[1::2]), pictures[0] if pictures else None)


class Feed:
    """Each input gets the type that the model declares."""

    def __init__(self, manifest: Manifest, network: Network) -> None:
        self._wanted = wanted = manifest.input
        self._port = _checked_port(manifest, network)
        ports = {port.name: port for port in network.inputs}
        levels = (np.arange(256)[:, None] - wanted.mean) / wanted.std
        self._tables = levels.T.astype(self._port.dtype, order="C")
        self._tensor = np.empty((1, 0, 0, 0))
        self._at_rest = {
            name: np.full([side or 1 for side in ports[name].shape], value, ports[name].dtype)
            for name, value in (dict.fromkeys(manifest.state, 0.0) | manifest.constants).items()
        }
        self._fed_back = {name: network.outputs.index(out) for name, out in manifest.state.items()}
        self._others = self._at_rest
        self.size = (0, 0)

    def fill(self, frame: Frame) -> tuple[dict[str, np.ndarray], Box]:
        """The inputs, valid until the next call, and the box that the picture takes in them."""
        wanted = self._wanted
        planar = wanted.layout == "nchw"
        height, width = self._port.shape[2:] if planar else self._port.shape[1:3]
        size = wanted.size or size_with_area(frame.size, wanted.pixels, wanted.multiple)
        size = width or size[0], height or size[1]
        if size != self.size:
            self.size = size
            shape = (1, 3, size[1], size[0]) if planar else (1, size[1], size[0], 3)
            self._tensor = np.empty(shape, self._port.dtype)
            self.forget()
        fitted, box = _fitted(frame, size, wanted)
        planes = cv2.split(fitted)[:: 1 if wanted.order == "rgb" else -1]
        targets = self._tensor[0] if planar else self._tensor[0].transpose(2, 0, 1)
        for target, plane, table in zip(targets, planes, self._tables, strict=True):
            target[:] = cv2.LUT(plane, table)
        return {self._port.name: self._tensor, **self._others}, box

    def remember(self, outputs: Sequence[np.ndarray]) -> None:
        self._others = self._at_rest | {name: outputs[i] for name, i in self._fed_back.items()}

    def forget(self) -> None:
        """Starts a recurrent model's state afresh."""
        self._others = self._at_rest


def _checked_port(manifest: Manifest, network: Network) -> Port:
    wanted, others = manifest.input, [*manifest.state, *manifest.constants]
    what = f"The manifest of {manifest.file} disagrees with it"
    inputs, port = [port.name for port in network.inputs], image_port(network, others)
    if not port:
        raise HinterError(f"{what}: the model takes no picture of four dimensions")
    if unknown := {*others} - {*inputs} or {*manifest.state.values()} - {*network.outputs}:
        raise HinterError(f"{what}: the model has no input or output named {min(unknown)}")
    if unfed := [name for name in inputs if name not in (port.name, *others)]:
        raise HinterError(f"{what}: the key constants.{unfed[0]} or state.{unfed[0]} is missing")
    if wanted.type and np.dtype(wanted.type) != port.dtype:
        raise HinterError(f"{what}: input.type is {wanted.type}, but the model takes {port.dtype}")
    width, height = wanted.size or (None, None)
    given = (3, height, width) if wanted.layout == "nchw" else (height, width, 3)
    if any(a and b and a != b for a, b in zip(given, port.shape[1:], strict=True)):
        shape = "×".join(str(side or "any") for side in port.shape)
        raise HinterError(f"{what}: input.size or input.layout does not fit its input of {shape}")
    return port


def _fitted(frame: Frame, size: tuple[int, int], wanted: Input) -> tuple[np.ndarray, Box]:
    if wanted.fit == "stretch":
        return frame.image_at(size), WHOLE
    return letterboxed(frame.image, size, wanted.pad, centred=wanted.fit == "letterbox")
