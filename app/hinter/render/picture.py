"""The camera's picture as textures, cut and scaled for one output view."""

from collections.abc import Callable

import cv2
import numpy as np

from hinter.compose.packet import OutputView
from hinter.core.images import resized, size_of, stretched
from hinter.render.context import Context, release_all
from hinter.render.program import Program
from hinter.render.texture import GUIDE_UNIT, PICTURE_UNIT, Canvas, TextureBinding


class PictureTextures:
    """On software GL a pass over the frame costs ten times a copy, and filtering four fetches.

    So there OpenCV scales the picture to the canvas, and it is copied in.
    """

    def __init__(self, context: Context) -> None:
        self._is_software = context.is_software
        self._limit = context.max_texture_px
        self._picture, self._guide = (
            TextureBinding(context.gl, unit, filters=not self._is_software)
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

    def draw(
        self, canvas: Canvas, on_the_cpu: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> None:
        """On software GL, `on_the_cpu` may change the pixels on their way."""
        pixels, mirrored = self._picture.pixels, self._view.mirrored
        if self._is_software:
            pixels = cv2.flip(pixels, 1) if mirrored else pixels
            canvas.write(on_the_cpu(pixels) if on_the_cpu else pixels)
        else:
            self._pass.draw_quad(picture=PICTURE_UNIT, mirrored=mirrored)

    def release(self) -> None:
        release_all(self._picture, self._guide, self._pass)

    def _prepared(self, image: np.ndarray) -> np.ndarray:
        size = self._view.size
        if any(side % 1 for side in self._view.window):
            return _resampled(image, self._view)
        left, top, width, height = map(int, self._view.window)
        image = image[top : top + height, left : left + width]
        if self._is_software and size[0] < width < 2 * size[0]:
            return stretched(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), (0, 0, 1, 1), size)
        # Bilinear sampling aliases below half size, and a huge photo need not be uploaded whole.
        if self._is_software or width > 2 * size[0] or max(width, height) > self._limit:
            image = resized(image, size)
        # Drivers convert three-channel uploads far more slowly than OpenCV does.
        return cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)


def _resampled(image: np.ndarray, view: OutputView) -> np.ndarray:
    """RGBA of a window that lies between pixels, to the nearest pixel of the output."""
    corner, extent = np.reshape(view.window, (2, 2))
    low, high = np.floor(corner).astype(int), np.ceil(corner + extent - 1e-6).astype(int)
    part = cv2.cvtColor(image[low[1] : high[1], low[0] : high[0]], cv2.COLOR_RGB2RGBA)
    scale = view.size / extent
    if scale[0] > 1:  # by a factor, not to a size, so that the scale is the same for every frame
        scaled = cv2.resize(part, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_CUBIC)
    else:
        width, height = np.maximum(np.round(size_of(part) * scale).astype(int), view.size).tolist()
        scaled = resized(part, (width, height))
    spare = np.subtract(size_of(scaled), view.size)
    left, top = np.minimum(np.round((corner - low) * scale).astype(int), spare)
    return scaled[top : top + view.size[1], left : left + view.size[0]]
