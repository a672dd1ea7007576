"""A loaded model: a frame in, a result out, on the caller's thread."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.errors import HinterError, blaming
from app.frame import Frame
from app.inference import backends
from app.inference.decoders import DECODERS
from app.inference.feed import Feed
from app.inference.manifest import NoManifestError, Output, find_manifest
from app.inference.result import Layer, Result


class Model:
    def __init__(self, model: str | Path, backend: str = "auto") -> None:
        try:
            self._manifest = find_manifest(model)
        except NoManifestError as error:
            backends.load(error.file, backend)  # a broken file is the more useful thing to report
            raise
        self.name = self._manifest.name
        self.layers: tuple[str, ...] = tuple(self._manifest.layers)
        self._run = backends.load(self._manifest.file, backend)
        self._feed = Feed(self._manifest.input)
        # One trial makes the buffers, and shows now whether the manifest suits the model.
        self(Frame(np.full((90, 160, 3), 128, np.uint8)))

    def __call__(self, frame: Frame) -> Result:
        tensor, box = self._feed.fill(frame.image)
        with blaming(f"The model {self._manifest.file} refused its manifest's input", Exception):
            outputs = self._run(tensor)
        layers = {
            str(name): Layer(self._decode(outputs, wanted), box)
            for name, wanted in self._manifest.layers.items()
        }
        return Result(frame, self.name, layers)

    def _decode(self, outputs: Sequence[np.ndarray], wanted: Output) -> np.ndarray:
        what = f"The model {self._manifest.file}"
        if wanted.output >= len(outputs):
            raise HinterError(f"{what} has no output {wanted.output}, which its manifest names")
        planes = np.asarray(outputs[wanted.output], np.float32)
        shape = planes.shape
        if planes.ndim == 4:
            planes = planes[0] if wanted.layout == "nchw" else planes[0].transpose(2, 0, 1)
        if planes.ndim != 3 or max(wanted.channels) >= len(planes):
            raise HinterError(
                f"{what} gives an array of shape {shape}, but its manifest reads channel "
                f"{max(wanted.channels)} of a picture in {wanted.layout} layout"
            )
        if not np.isfinite(planes).all():
            raise HinterError(f"{what} gives NaN or infinite values")
        return DECODERS[wanted.decoder](planes, list(wanted.channels), self._feed.size)
