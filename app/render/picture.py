"""The camera's picture as textures, cut and scaled for one output view."""

import cv2
import numpy as np

from app.compose.packet import OutputView
from app.core.images import resized
from app.render.context import Context, release_all
from app.render.program import Program
from app.render.texture import GUIDE_UNIT, PICTURE_UNIT, Canvas, Slot


class Picture:
    """On software GL a pass over the frame costs ten times a copy, and filtering four fetches.

    So there OpenCV scales the picture to the canvas, and it is copied in.
    """

    def __init__(self, context: Context) -> None:
        self._is_software, self._limit = context.is_software, context.max_texture_px
        self._picture, self._guide = (
            Slot(context.gl, unit, filters=not self._is_software)
            for unit in (PICTURE_UNIT, GUIDE_UNIT)
        )
        self._pass = Program(context.gl, "screen.vert", "video.frag")
        self._view = OutputView((0, 0, 0, 0), (0, 0))

    def hold(self, image: np.ndarray, view: OutputView) -> None:
        if view != self._view:
            self._view = view
            self._picture.forget()
            self._guide.forget()
        self._picture.hold(image, self._prepared)

    def guide_unit(self, guide: np.ndarray | None) -> int:
        if guide is None:
            return PICTURE_UNIT
        self._guide.hold(guide, self._prepared)
        return GUIDE_UNIT

    def draw(self, canvas: Canvas) -> None:
        pixels, mirrored = self._picture.pixels, self._view.mirrored
        if self._is_software:
            canvas.write(cv2.flip(pixels, 1) if mirrored else pixels)
        else:
            self._pass.draw_quad(picture=PICTURE_UNIT, mirrored=mirrored)

    def release(self) -> None:
        release_all(self._picture, self._guide, self._pass)

    def _prepared(self, image: np.ndarray) -> np.ndarray:
        (left, top, width, height), size = self._view.window, self._view.size
        image = image[top : top + height, left : left + width]
        # Bilinear sampling aliases below half size, and a huge photo need not be uploaded whole.
        if self._is_software or width > 2 * size[0] or max(width, height) > self._limit:
            image = resized(image, size)
        # Drivers convert three-channel uploads far more slowly than OpenCV does.
        return cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
