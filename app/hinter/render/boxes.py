"""Draws only some boxes of a quad: the counterpart of boxes.glsl."""

from typing import Any

import moderngl
import numpy as np

from hinter.render.program import Program
from hinter.render.texture import OWN_UNIT, TextureBinding

WHOLE = np.array([(0.0, 0, 1, 1)])
MAX_BOXES = 1024  # the least height that OpenGL 3.3 grants a texture


class Boxes:
    def __init__(self, gl: moderngl.Context) -> None:
        self._binding = TextureBinding(gl, OWN_UNIT + 2, filters=False)

    def draw(self, program: Program, boxes: np.ndarray, /, **uniforms: Any) -> None:
        """Of N × 4 fractions."""
        if len(boxes):
            boxes = boxes if len(boxes) <= MAX_BOXES else WHOLE
            self._binding.hold(boxes, lambda rows: rows.astype(np.float32)[:, None])
            program.draw(moderngl.TRIANGLES, 6 * len(boxes), boxes=self._binding.unit, **uniforms)

    def release(self) -> None:
        self._binding.release()
