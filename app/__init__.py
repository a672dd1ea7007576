"""Hinter puts virtual things behind real ones. The public interface is `__all__`."""

import importlib
from typing import TYPE_CHECKING, Any

from app.core.errors import HinterError
from app.core.frame import Frame, Intrinsics
from app.core.instance import Instance, Layer
from app.inference.engine import Engine
from app.inference.result import Result

if TYPE_CHECKING:
    from app.runtime.mask_tracker import MaskTracker, TrackedLayers

__all__ = [
    "Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "MaskTracker", "Result",
    "TrackedLayers",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """The tracker brings in most of Hinter, which other imports should not have to wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("app.runtime.mask_tracker"), name)
