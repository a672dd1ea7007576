"""Hinter puts virtual things behind real ones. The public interface is the engine and its types."""

from app.core.errors import HinterError
from app.core.frame import Frame, Intrinsics
from app.core.instance import Instance, Layer
from app.inference.engine import Engine
from app.inference.result import Result

__all__ = ["Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "Result"]
