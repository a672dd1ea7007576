"""Keeps a live picture running while software GL compiles the shaders of a new kind of object.

That takes up to a second. So the object is first drawn on another thread, in a context of its own,
which leaves the machine code in Mesa's cache on disk.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.errors import HinterError
from hinter.render.context import Context
from hinter.scene.objects.model import MeshObject


class ShaderWarmUp:
    """`draw_apart` draws a packet in a new context."""

    def __init__(self, context: Context, draw_apart: Callable[[RenderPacket], object]) -> None:
        self._helps = context.is_software and sys.platform == "linux"  # elsewhere it has no cache
        self._draw_apart = draw_apart
        self._done = set[object]()
        self._thread: threading.Thread | None = None

    def ready_part(self, packet: RenderPacket) -> RenderPacket:
        """Without the objects whose turn has not come."""
        done = self._done
        new = {*map(_role_of, packet.items)} - done if self._helps else None
        if not new:
            return packet
        if not (self._thread and self._thread.is_alive()):
            alone = replace(_with_roles(packet, new), background=None)
            self._thread = threading.Thread(
                target=self._work, args=(alone, new), name="shader warm-up"
            )
            self._thread.start()
        return _with_roles(packet, done)

    def release(self) -> None:
        if self._thread:
            self._thread.join()

    def _work(self, packet: RenderPacket, roles: set[object]) -> None:
        try:
            with suppress(HinterError):  # then the live context compiles them after all
                self._draw_apart(packet)
        finally:
            self._done = self._done | roles


def _role_of(item: DrawItem) -> object:
    """What chooses its shaders: its kind, a model's own materials, and whether it stands."""
    obj = item.obj
    file = getattr(obj, "file", None) if isinstance(obj, MeshObject) else None
    return obj.kind, file, obj.anchor == "ground"


def _with_roles(packet: RenderPacket, roles: set[object]) -> RenderPacket:
    return replace(packet, items=tuple(item for item in packet.items if _role_of(item) in roles))
