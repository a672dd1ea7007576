"""Reads drawings back through a ring of buffers, so that a GPU is never waited for."""

from collections import deque
from collections.abc import Callable

import moderngl
import numpy as np

from hinter.render.context import Context

RING = 3
Receiver = Callable[[np.ndarray], object]


class Readback:
    """Each receiver gets its RGBA pixels in order: a few reads later, or at `drain`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # Software GL has no second processor to wait for, so a buffer would only add a copy.
        self.depth = 0 if context.is_software else RING
        self._spare: list[moderngl.Buffer] = []
        self._under_way: deque[tuple[moderngl.Buffer, np.ndarray, Receiver]] = deque()

    def start(
        self, source: moderngl.Framebuffer, box: tuple[int, int, int, int], receiver: Receiver
    ) -> None:
        if not self.depth:
            receiver(self._context.read(source, box))
            return
        pixels = np.empty((box[3], box[2], 4), np.uint8)
        self.drain(leaving=self.depth - 1)
        buffer = (
            self._spare.pop() if self._spare else self._context.gl.buffer(reserve=4, dynamic=True)
        )
        if buffer.size != pixels.nbytes:
            buffer.orphan(pixels.nbytes)
        source.read_into(buffer, box, components=4)
        self._under_way.append((buffer, pixels, receiver))

    def drain(self, leaving: int = 0) -> None:
        while len(self._under_way) > leaving:
            buffer, pixels, receiver = self._under_way.popleft()
            buffer.read_into(pixels)
            self._spare.append(buffer)
            receiver(pixels)

    def release(self) -> None:
        self.drain()
        while self._spare:
            self._spare.pop().release()
