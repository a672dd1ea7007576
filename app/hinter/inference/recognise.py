"""Recognises a model's convention by its shapes and metadata, never by its file's name."""

import logging
import shlex
from pathlib import Path
from typing import Any

from hinter.core.errors import HinterError
from hinter.core.layers import DEPTH, PERSON, SKY, WATER
from hinter.inference.backends.network import Network
from hinter.inference.classes import listed_names
from hinter.inference.decoders.yolo_boxes import ANCHORS, is_end_to_end
from hinter.inference.decoders.yolo_masks import prototypes_in
from hinter.inference.decoders.yolo_pose import EXTRA as KEYPOINTS
from hinter.inference.decoders.yolox import cells
from hinter.inference.manifest import Manifest
from hinter.inference.sketch import Scaling, Sketch, sketch_of

# By their number of classes: the data set, the scaling usual with it, and where the layers are.
CLASS_SETS: dict[int, tuple[str, Scaling, dict[str, list[int]]]] = {
    19: ("Cityscapes", "imagenet", {SKY: [10], PERSON: [11, 12]}),
    21: ("Pascal VOC", "imagenet", {PERSON: [15]}),
    150: ("ADE20K", "imagenet", {SKY: [2], PERSON: [12], WATER: [21, 26, 60, 128]}),
    151: ("ADE20K", "imagenet", {SKY: [3], PERSON: [13], WATER: [22, 27, 61, 129]}),
}
PEOPLE = ("person", "people", "human", "pedestrian", "man", "woman", "boy", "girl")
MAX_OWN_CLASSES = 8  # of a detector that finds no people. The rest are made when asked for.

log = logging.getLogger(__name__)


class IncompleteError(HinterError):
    """The model runs, but someone must say what its output means."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        keys, options = ["layers"], "--layer NAME"
        if sketch.has_classes:
            keys, options = ["layers.NAME.channels"], f"{options} --class N"
        if not sketch.scaling:
            keys += ["input.mean", "input.std"]
            options += " --scaling imagenet|0..1|-1..1|0..255"
        super().__init__(
            f"The model {sketch.file} has no manifest, and does not tell {', '.join(keys)}. "
            "Drop it on the window, or run: "
            f"hinter models add {shlex.quote(str(sketch.file))} {options}"
        )


def recognise(file: Path, network: Network) -> Manifest:
    sketch = sketch_of(file, network)
    if manifest := _detector(sketch) or _by_names(sketch) or _by_classes(sketch):
        return manifest
    raise IncompleteError(sketch)


def _detector(sketch: Sketch) -> Manifest | None:
    count = len(cells(sketch.size))
    masks = [len(prototypes_in(array)) for array in sketch.arrays if array.ndim == 4]
    may_pose = sketch.network.metadata.get("task", "pose") == "pose"
    for index, array in enumerate(sketch.arrays):
        if array.shape == (1, 1, 17, 3):
            layers = {PERSON: {"decoder": "movenet", "output": index}}
            return sketch.manifest("0..255", layers, fit="letterbox", pad=0)
        if array.ndim != 3:
            continue
        rows, columns = array.shape[1:]
        if rows == count and columns > 5:
            layers = _detected(sketch, "yolox", index)
            return sketch.manifest("0..255", layers, fit="corner", order="bgr")
        by_cells = (columns == count and rows > 4) or (rows == ANCHORS * count and columns > 5)
        posed = may_pose and (rows == 5 + KEYPOINTS if by_cells else columns == 6 + KEYPOINTS)
        if by_cells or is_end_to_end(array, masks[0] if masks else KEYPOINTS * posed):
            decoder = "yolo-masks" if masks else "yolo-pose" if posed else "yolo-boxes"
            layers = _detected(sketch, decoder, index)
            return sketch.manifest(sketch.scaling or "0..1", layers, fit="letterbox")
    return None


def _detected(sketch: Sketch, decoder: str, output: int) -> dict[str, dict[str, Any]]:
    """A detector that names no classes is taken to have COCO's, where 0 is a person."""
    names = listed_names(sketch.network.metadata)
    classes = [number for number, name in names.items() if name in PEOPLE]
    if names and not classes:
        return {
            name: {"decoder": decoder, "output": output, "channels": [number]}
            for number, name in list(names.items())[:MAX_OWN_CLASSES]
        }
    return {PERSON: {"decoder": decoder, "output": output, "channels": classes or [0]}}


def _by_names(sketch: Sketch) -> Manifest | None:
    outputs = sketch.network.outputs
    for alpha in {"pha", "alphas"} & {*outputs}:  # Robust Video Matting, and MediaPipe on the hub
        return sketch.manifest("0..1", {PERSON: {"decoder": "probability", "output": alpha}})
    if "predicted_depth" in outputs:  # Depth Anything and its kin, from the transformers library
        layers = {DEPTH: {"decoder": "depth", "output": "predicted_depth"}}
        return sketch.manifest("imagenet", layers, multiple=14)
    return None


def _by_classes(sketch: Sketch) -> Manifest | None:
    # DeepLab's own export: 513 pixels a side, and Pascal VOC's labels.
    deeplab = sketch.decoder == "labels" and sketch.arrays[sketch.picture].size == 513 * 513
    known = CLASS_SETS.get(
        21 if deeplab and sketch.arrays[sketch.picture].max() < 21 else sketch.channels
    )
    if not known:
        return None
    data_set, scaling, layers = known
    tensorflow = sketch.given["input"]["layout"] == "nhwc" or deeplab
    scaling = sketch.scaling or ("-1..1" if tensorflow else scaling)
    log.warning(
        "%s has no manifest: assuming %s's classes and %s scaling. hinter models add changes that.",
        sketch.file.name,
        data_set,
        scaling,
    )
    return sketch.manifest(
        scaling, {name: sketch.reading(name, ids) for name, ids in layers.items()}
    )
