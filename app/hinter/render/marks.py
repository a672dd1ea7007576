"""Draws the window's handles and guides, which are no part of the picture."""

from collections.abc import Sequence

import moderngl
import numpy as np

from hinter.core.marks import Mark
from hinter.render.program import Program


class Marks(Program):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "marks.vert", "marks.frag")
        self._rows = gl.buffer(reserve=4, dynamic=True)

    def paint(self, marks: Sequence[Mark], size: tuple[float, float], scale: float) -> None:
        rows = np.array([(*m.start, *m.end, m.radius, *m.colour) for m in marks], np.float32)
        self._rows.orphan(rows.nbytes)
        self._rows.write(rows)
        self.set(target_px=size, pixel=1 / scale)
        array = self.array([(self._rows, "4f 1f 3f/i", "ends", "radius", "colour")])
        self.render(array, moderngl.TRIANGLE_STRIP, 4, len(marks))

    def release(self) -> None:
        self._rows.release()
        super().release()
