"""A text object's face, which is drawn at the size that it has on the screen."""

import math
import threading
from functools import partial

import cv2
import numpy as np
from PIL import Image

from hinter.core.images import boxes_of, size_of
from hinter.loaders.asset import LoadJob, load_job
from hinter.loaders.mesh import CLAMP, Texture
from hinter.loaders.pictures import multiplied
from hinter.scene.objects.card import Text
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags

SIZE_STEP = 2**0.5  # a title that changes its size is drawn again after so much
MIN_FONT_PX, MAX_SIDE_PX, MAX_PIXELS = 4, 8192, 8_000_000
CELL_PX, BLEED_PX = 8, 2  # of the grid that finds the ink; how far filtering carries it
KEPT = 2  # sizes: the window's and a recording's


class Title:
    """Any thread may draw it."""

    def __init__(self, text: Text) -> None:
        from hinter.loaders.text.lettering import Lettering, TextStyle  # which loads Qt

        self._lettering = Lettering(text.text, TextStyle(*text.style))
        self.size, self.ink_width = self._lettering.size, self._lettering.ink_width
        self._textures: dict[tuple[int, bool], Texture] = {}
        self._lock = threading.Lock()

    def face(self, unit_px: float, is_foreshortened: bool) -> Texture:
        """For a font size of so many pixels on the screen."""
        stepped_px = SIZE_STEP ** math.ceil(math.log(max(unit_px, MIN_FONT_PX), SIZE_STEP))
        largest_px = min(MAX_SIDE_PX / max(self.size), math.sqrt(MAX_PIXELS / math.prod(self.size)))
        key = int(min(stepped_px + 0.5, largest_px)), is_foreshortened
        with self._lock:
            if not (texture := self._textures.pop(key, None)):
                pixels = multiplied(np.asarray(self._lettering.drawn(key[0])))
                texture = Texture(
                    pixels, (CLAMP, CLAMP), mipmaps=is_foreshortened, inked=_inked(pixels)
                )
            self._textures = dict([*self._textures.items(), (key, texture)][-KEPT:])
        return texture


def _inked(pixels: np.ndarray) -> np.ndarray:
    size, reach = size_of(pixels), np.ones((2 * BLEED_PX + 1,) * 2, np.uint8)
    ink = cv2.dilate(np.ascontiguousarray(pixels[..., 3]), reach)
    for axis in (0, 1):
        ink = np.maximum.reduceat(ink, np.arange(0, ink.shape[axis], CELL_PX), axis)
    return np.minimum(boxes_of(ink > 0) * CELL_PX / np.tile(size, 2), 1)


def lettered(text: str, size_px: int, colour: tuple[int, ...], weight: int = 400) -> Image.Image:
    """For a label or a caption."""
    from hinter.loaders.text.lettering import Lettering, TextStyle

    return Lettering(text, TextStyle(colour, weight)).drawn(size_px)


@load_job.register
def _(obj: Text, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Text, obj.text, obj.style), partial(Title, obj))
