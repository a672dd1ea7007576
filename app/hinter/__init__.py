"""Hinter puts virtual things behind real ones. The public interface is `__all__`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hinter.api import *  # noqa: F403

__version__ = "0.2.0"
__all__ = [  # noqa: F405
    "Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "MaskTracker", "Result",
    "TrackedLayers",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Loads the interface when it is first asked for, so that a command can set up before that."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("hinter.api"), name)
