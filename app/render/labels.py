"""Label maps on the GPU: a first pass that picks classes, and the view that colours them."""

import moderngl
import numpy as np

from app.frame import size_of
from app.instance import NO_CLASS
from app.render.program import Quad
from app.render.texture import Slot


class LabelPass:
    """Turns an integer texture into a confidence texture of the same size, ready to be filtered."""

    def __init__(self, gl: moderngl.Context, unit: int) -> None:
        self._gl = gl
        self._pick = Quad(gl, "screen.vert", "pick.frag")
        self._colour = Quad(gl, "screen.vert", "classes.frag")
        self._labels, self._chosen = Slot(gl, unit), Slot(gl, unit + 1)
        self._targets: dict[int, moderngl.Framebuffer] = {}
        self._made_from: dict[int, np.ndarray] = {}

    def bind(
        self, labels: np.ndarray, classes: tuple[int, ...], unit: int, canvas: moderngl.Framebuffer
    ) -> None:
        """Leaves the confidence on a texture unit, and `canvas` in use."""
        target = self._targets.get(unit)
        if not target or target.size != size_of(labels):
            self._release(unit)
            confidence = self._gl.texture(size_of(labels), 1)
            confidence.repeat_x = confidence.repeat_y = False
            target = self._targets[unit] = self._gl.framebuffer(confidence)
        if self._made_from.get(unit) is not labels:
            chosen = np.zeros(NO_CLASS + 1, np.uint8)
            chosen[list(classes)] = 255
            self._labels.hold(labels)
            self._chosen.hold(chosen.reshape(256, 256))
            target.use()
            self._pick.draw(labels=self._labels.unit, chosen=self._chosen.unit)
            canvas.use()
            self._made_from[unit] = labels
        target.color_attachments[0].use(unit)  # type: ignore[union-attr]

    def colour(self, labels: np.ndarray, mirrored: bool) -> None:
        self._labels.hold(labels)
        self._colour.draw(labels=self._labels.unit, mirrored=mirrored)

    def release(self) -> None:
        for unit in list(self._targets):
            self._release(unit)
        for owned in (self._pick, self._colour, self._labels, self._chosen):
            owned.release()

    def _release(self, unit: int) -> None:
        self._made_from.pop(unit, None)
        if target := self._targets.pop(unit, None):
            target.color_attachments[0].release()
            target.release()
