"""A loaded model: a frame in, a result out, on the caller's thread."""

import itertools
import time
from collections.abc import Collection, Sequence

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.instance import Instance
from hinter.core.layers import DEPTH, PERSON
from hinter.core.trace import TraceSpan
from hinter.inference.backends import BackendError
from hinter.inference.backends.network import Feeds, Network
from hinter.inference.catalogue import is_bundled
from hinter.inference.classes import other_classes
from hinter.inference.continuity import Continuity
from hinter.inference.crops import on_crops
from hinter.inference.deadline import Deadline
from hinter.inference.decoders import DECODERS, ROUGH
from hinter.inference.decoders.people import as_boxes
from hinter.inference.decoders.raw import Decoded, MisfitError, Raw
from hinter.inference.feed import Feed
from hinter.inference.manifest import Manifest, Output
from hinter.inference.result import Result

STAGES = ("pre-processing", "inference", "decoding")
GREY = Frame(np.full((90, 160, 3), 128, np.uint8), epoch=-(2**62))


class LoadedModel:
    def __init__(
        self, manifest: Manifest, network: Network, backend: str = "", device: str = "cpu"
    ) -> None:
        self.manifest = manifest
        self.network = network
        self.backend = backend
        self.device = device
        self.name = manifest.name
        self.layers: tuple[str, ...] = tuple(manifest.layers)
        if any((name == DEPTH) != (o.decoder == "depth") for name, o in manifest.layers.items()):
            raise HinterError(
                f"In the manifest of {manifest.file}, layers.depth and the depth decoder "
                "must go together"
            )
        self.feed = Feed(manifest, network)
        self._continuity = Continuity()
        self._following: object = None
        is_trusted = is_bundled(manifest.file) or not network.can_async
        self._deadline = None if is_trusted else Deadline(network)
        self._outputs = manifest.layers
        self.classes: dict[str, Output] = {}
        self(GREY)  # makes the buffers, and shows now whether the manifest suits the model

    def __call__(self, frame: Frame, boxes: Sequence[Instance] | None = None) -> Result:
        if boxes is not None:
            if DEPTH in self.layers:
                raise HinterError(f"The model {self.name} gives depth, so it cannot run on boxes")
            return on_crops(self._afresh, frame, boxes, self.name, self.layers)
        if self._following != (frame.epoch, frame.size):
            return self._afresh(frame, following=(frame.epoch, frame.size))
        return self._run(frame)

    def find_classes(self, names: Collection[str]) -> None:
        """Later results have a layer for each of these `classes` too. Any thread may call it."""
        self._outputs = self.manifest.layers | {name: self.classes[name] for name in names}

    def infer(self, feeds: Feeds) -> Sequence[np.ndarray]:
        try:
            return (self._deadline or self.network).run(feeds)
        except Exception as error:  # the runtimes share no exception class
            what = f"The model {self.manifest.file} failed on {self.backend or 'its input'}"
            raise BackendError(f"{what}: {str(error).strip()}") from error

    def stop(self) -> None:
        """Any thread may end the run that is under way. No later one works."""
        if self._deadline:
            self._deadline.close()

    def _afresh(self, frame: Frame, following: object = None) -> Result:
        self._following = following
        self._continuity = Continuity()
        self.feed.forget()
        return self._run(frame)

    def _run(self, frame: Frame) -> Result:
        marks_s = [time.perf_counter()]
        feeds, box = self.feed.fill(frame)
        marks_s.append(time.perf_counter())
        outputs = self.infer(feeds)
        marks_s.append(time.perf_counter())
        raw = Raw(outputs, self.network.outputs, self.feed.size, box, frame)
        try:
            decoded = {name: _decoded(raw, name, one) for name, one in self._outputs.items()}
        except MisfitError as error:
            self.feed.forget()
            raise HinterError(f"The model {self.manifest.file} {error}") from None
        if frame is GREY:
            self.classes = other_classes(self.manifest, self.network.metadata, raw)
        self.feed.remember(outputs)
        layers = {name: found.layer for name, found in decoded.items()}
        if DEPTH in layers and self.manifest.layers[DEPTH].inverse:
            layers[DEPTH] = self._continuity.steady_depth(layers[DEPTH])
        instances = self._continuity.identified([i for d in decoded.values() for i in d.instances])
        marks_s.append(time.perf_counter())
        spans = zip(STAGES, itertools.pairwise(marks_s), strict=True)
        timed = tuple(
            TraceSpan(stage, start, end - start, self.name) for stage, (start, end) in spans
        )
        return Result(frame, self.name, layers, instances, timed)


def _decoded(raw: Raw, layer: str, output: Output) -> Decoded:
    """Instances have a person's size and shape, so only that layer keeps them."""
    found = DECODERS[output.decoder](raw, output)
    if layer == PERSON:
        return found
    return Decoded(as_boxes(raw, found.instances) if output.decoder in ROUGH else found.layer)
