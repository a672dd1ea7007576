"""Hinter puts virtual things behind real ones. The public interface is the engine and its types."""

from app.errors import HinterError
from app.frame import Frame, Intrinsics
from app.inference.engine import Engine
from app.inference.result import Result
from app.instance import Instance, Layer

__all__ = ["Engine", "Frame", "HinterError", "Instance", "Intrinsics", "Layer", "Result"]
