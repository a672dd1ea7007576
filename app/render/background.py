"""Blurs or replaces all that is not a person, before any object is drawn."""

import cv2
import moderngl
import numpy as np

from app.compose.packet import Background, RenderPacket
from app.core.images import resized, size_of, size_with_area
from app.render.context import release_all
from app.render.program import Program, Uniforms, with_constants
from app.render.texture import OWN_UNIT, Slot

CELLS_PER_BLUR = 2.2  # the small picture has so many across the blur's deviation
MAX_CELLS, FALLBACK = 320 * 180, 1e-3
AROUND = np.ones((3, 3), np.uint8)


class Backgrounds:
    def __init__(self, gl: moderngl.Context) -> None:
        self._program = Program(gl, "screen.vert", "background.frag")
        self._fill, self._surroundings = Slot(gl, OWN_UNIT), Slot(gl, OWN_UNIT + 1)
        self._fill_size = (0, 0)

    def draw(self, packet: RenderPacket, background: Background, uniforms: Uniforms) -> None:
        """`uniforms` have the person's layer in the first slot."""
        person = packet.occlusion.layers.get("person")
        confidence = person.mask.confidence if person else np.zeros((1, 1), np.float32)
        self._surroundings.hold(_surroundings(packet.image, confidence, background.blur))
        fill_part: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)
        if background.fill is not None:
            fill_part, size = _covering(packet, size_of(background.fill))
            if size != self._fill_size:
                self._fill_size = size
                self._fill.forget()
            self._fill.hold(background.fill, lambda pixels: resized(pixels, size))
        self._program.draw_quad(
            **with_constants(uniforms, REPLACES=background.fill is not None),
            fill=self._fill.unit,
            surroundings=self._surroundings.unit,
            fill_part=fill_part,
        )

    def release(self) -> None:
        release_all(self._program, self._fill, self._surroundings)


def _surroundings(image: np.ndarray, person: np.ndarray, blur: float) -> np.ndarray:
    """People have no weight in it, or their colours would glow around them."""
    size = size_with_area(size_of(image), min((CELLS_PER_BLUR / blur) ** 2, MAX_CELLS))
    weights = (
        1 + FALLBACK - cv2.dilate(cv2.resize(person, size, interpolation=cv2.INTER_AREA), AROUND)
    )
    colours = cv2.cvtColor(resized(image, size), cv2.COLOR_RGB2RGBA).astype(np.float32)
    sigma = blur * np.sqrt(size[0] * size[1])
    sums = cv2.GaussianBlur(colours * weights[..., None], (0, 0), sigma)
    return cv2.convertScaleAbs(sums * (255 / sums[..., 3:]))


def _covering(
    packet: RenderPacket, fill_size: tuple[int, int]
) -> tuple[tuple[float, ...], tuple[int, int]]:
    """The canvas's corners in a fill that covers the output, and the most pixels that it needs."""
    window, whole = np.reshape(packet.view.window, (2, 2)), np.reshape(packet.output_window, (2, 2))
    corners = (np.array([window[0], window.sum(axis=0)]) - whole[0]) / whole[1] - 0.5
    if packet.view.mirrored:
        corners[:, 0] = -corners[::-1, 0]
    covering = np.multiply(fill_size, (whole[1] / fill_size).max())
    width, height = (
        np.minimum(np.ceil(covering * packet.view.size / window[1]), fill_size).astype(int).tolist()
    )
    return tuple((0.5 + corners * whole[1] / covering).ravel().tolist()), (width, height)
