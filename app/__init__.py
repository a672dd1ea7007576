"""Hinter puts virtual things behind real ones. The public interface is `__all__`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from app.core.errors import HinterError
    from app.core.frame import Frame, Intrinsics
    from app.core.instance import Instance, Layer
    from app.inference.engine import Engine
    from app.inference.result import Result
    from app.runtime.mask_tracker import MaskTracker, TrackedLayers

__all__ = [
    "Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "MaskTracker", "Result",
    "TrackedLayers",
]  # fmt: skip

_MODULES = (
    "core.errors", "core.frame", "core.instance", "inference.result", "inference.engine",
    "runtime.mask_tracker",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    """Nothing loads before it is asked for, so that a command can set the process up first."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"app.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
