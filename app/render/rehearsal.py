"""Keeps a live picture running while software GL compiles a new model's shaders.

That takes up to a second. So the model is first drawn on another thread, in a context of its own,
which leaves the machine code in Mesa's cache on disk.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from app.compose.packet import DrawItem, RenderPacket
from app.core.errors import HinterError
from app.render.context import Context
from app.scene.objects.model import MeshObject


class Rehearsals:
    """`draw_apart` draws a packet in a new context."""

    def __init__(self, context: Context, draw_apart: Callable[[RenderPacket], object]) -> None:
        self._helps = context.is_software and sys.platform == "linux"  # elsewhere it has no cache
        self._draw_apart, self._done = draw_apart, set[object]()
        self._thread: threading.Thread | None = None

    def ready_part(self, packet: RenderPacket) -> RenderPacket:
        """Without the models whose turn has not come."""
        new = {*map(_model_of, packet.items)} - self._done - {None} if self._helps else None
        if not new:
            return packet
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._work, args=(packet, new), name="rehearsal")
            self._thread.start()
        return replace(packet, items=tuple(i for i in packet.items if _model_of(i) not in new))

    def release(self) -> None:
        if self._thread:
            self._thread.join()

    def _work(self, packet: RenderPacket, models: set[object]) -> None:
        try:
            with suppress(HinterError):  # then the live context compiles them after all
                self._draw_apart(packet)
        finally:
            self._done = self._done | models


def _model_of(item: DrawItem) -> object:
    return getattr(item.obj, "file", item.obj.kind) if isinstance(item.obj, MeshObject) else None
