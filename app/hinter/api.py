"""What other programs import. `hinter` gives these same names."""

from hinter.core.errors import HinterError
from hinter.core.frame import Frame, Intrinsics
from hinter.core.instance import Instance, Layer
from hinter.inference.engine import Engine
from hinter.inference.result import Result
from hinter.pipeline.mask_tracker import MaskTracker, TrackedLayers

__all__ = [
    "Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "MaskTracker", "Result",
    "TrackedLayers",
]  # fmt: skip
