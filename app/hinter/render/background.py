"""Blurs or replaces all that is not foreground, such as a person, before any object is drawn."""

from collections.abc import Callable, Sequence
from functools import reduce

import cv2
import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.packet import Background, Occlusion, RenderPacket
from hinter.core.images import as_shares, boxes_of, resized, size_of, size_with_area, stretched
from hinter.render.boxes import MAX_BOXES, WHOLE, Boxes
from hinter.render.context import Context, release_all
from hinter.render.program import Program, Uniforms, with_constants
from hinter.render.texture import OWN_UNIT, TextureBinding

CELLS_PER_BLUR = 2.2  # the small picture has so many across the blur's deviation
MAX_CELLS, FALLBACK = 320 * 180, 1e-3
CELL_PX, REFINED_REACH_PX = 8, 1  # of the canvas; of the mask
SURE = 0.2  # of the way from a sure confidence to the threshold
CHOKE = 0.3  # of a body's coverage: the fringe that is left to the background
AROUND = np.ones((3, 3), np.uint8)
WRAP_PIXELS = 230_000
WRAP_REACH = 0.004  # the deviation, as a share of the frame's mean side
WRAP_SHARE = 0.14  # of the new background's light, on the outline itself


class Backgrounds:
    """On software GL, OpenCV fills in what is far from any person, and the shader the rest."""

    def __init__(self, context: Context) -> None:
        gl = context.gl
        self._program, self._boxes = Program(gl, "background.vert", "background.frag"), Boxes(gl)
        self._fill, self._surroundings = (
            TextureBinding(gl, OWN_UNIT),
            TextureBinding(gl, OWN_UNIT + 1),
        )
        self._fill_size = (0, 0)
        self._has_matte = False
        self._laid: tuple[np.ndarray, object, np.ndarray] | None = None
        self._fill_part: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)
        self._left_to_shade = WHOLE

    def prepare(
        self, packet: RenderPacket, background: Background
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Gives what fills in the canvas's pixels on software GL. Then `draw` must follow."""
        masks = [packet.occlusion.layers[name].mask for name in foreground_of(packet.occlusion)]
        confidence = _union([mask.confidence for mask in masks])
        self._has_matte = any(mask.alpha is not None for mask in masks)
        if background.fill is not None and packet.occlusion.foreground is not None:
            self._surroundings.hold(_light_wrap(masks))
        else:
            self._surroundings.hold(_surroundings(packet.image, confidence, background.blur))
        if background.fill is not None:
            self._fill_part, size = _covering(packet, size_of(background.fill))
            if size != self._fill_size:
                self._fill_size = size
                self._fill.forget()
            self._fill.hold(background.fill, lambda pixels: _opaque(resized(pixels, size)))
        self._left_to_shade = WHOLE

        def filled(pixels: np.ndarray) -> np.ndarray:
            is_clear, is_person = _sure_cells(packet, confidence)
            edges_px = boxes_of(~(is_clear | is_person)) * CELL_PX
            if len(edges_px) > MAX_BOXES or self._has_matte:  # whose hairs the small mask lacks
                return pixels
            self._left_to_shade = edges_px / np.tile(packet.view.size, 2)
            if background.fill is None:
                result = stretched(self._surroundings.pixels, _frame_part(packet), size_of(pixels))
            else:
                result = self._fill_over(size_of(pixels)).copy()
            for left, top, right, bottom in (boxes_of(~is_clear) * CELL_PX).tolist():
                result[top:bottom, left:right] = pixels[top:bottom, left:right]
            return result

        return filled

    def _fill_over(self, size: tuple[int, int]) -> np.ndarray:
        fill, placing = self._fill.pixels, (self._fill_part, size)
        if not self._laid or self._laid[0] is not fill or self._laid[1] != placing:
            self._laid = fill, placing, stretched(fill, *placing)
        return self._laid[2]

    def draw(self, background: Background, uniforms: Uniforms) -> None:
        """`uniforms` have the foreground's layers."""
        self._boxes.draw(
            self._program,
            self._left_to_shade,
            **with_constants(uniforms, REPLACES=background.fill is not None),
            fill=self._fill.unit,
            surroundings=self._surroundings.unit,
            fill_part=self._fill_part,
            choke=0.0 if self._has_matte else CHOKE,
        )

    def release(self) -> None:
        release_all(self._program, self._boxes, self._fill, self._surroundings)


def foreground_of(occlusion: Occlusion) -> list[str]:
    return [name for name in occlusion.layers if occlusion.table.spec(name).foreground]


def _union(confidences: Sequence[np.ndarray]) -> np.ndarray:
    if not confidences:
        return np.zeros((1, 1), np.float32)
    return reduce(np.maximum, (resized(one, size_of(confidences[0])) for one in confidences))


def _opaque(rgba: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.COLOR_RGB2RGBA)


def _frame_part(packet: RenderPacket) -> tuple[float, ...]:
    """The canvas's corners in the frame."""
    left, top, right, bottom = packet.part
    return (right, top, left, bottom) if packet.view.mirrored else packet.part


def _sure_cells(packet: RenderPacket, person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The canvas's cells that surely hold no person, and those that hold nothing else."""
    size, threshold = np.array(packet.view.size), packet.occlusion.threshold
    columns, rows = (-(-size // CELL_PX)).tolist()
    first, last = np.reshape(_frame_part(packet), (2, 2))
    cell = (last - first) / size * CELL_PX
    part = *first, *(first + cell * (columns, rows))
    across, down = (
        2 * np.ceil(np.abs(cell) * size_of(person) / 2 + REFINED_REACH_PX).astype(int) + 1
    )
    around = np.ones((down, across), np.uint8)
    most, least = (
        stretched(f(person, around), part, (columns, rows)) for f in (cv2.dilate, cv2.erode)
    )
    return most < SURE * threshold, 1 - least < SURE * (1 - threshold)


def _surroundings(image: np.ndarray, person: np.ndarray, blur: float) -> np.ndarray:
    """People have no weight in it, or their colours would glow around them."""
    size = size_with_area(size_of(image), min((CELLS_PER_BLUR / blur) ** 2, MAX_CELLS))
    weights = 1 + FALLBACK - cv2.dilate(resized(person, size), AROUND)
    colours = cv2.cvtColor(resized(image, size), cv2.COLOR_RGB2RGBA).astype(np.float32)
    sigma = blur * np.sqrt(size[0] * size[1])
    sums = cv2.GaussianBlur(colours * weights[..., None], (0, 0), sigma)
    return cv2.convertScaleAbs(sums * (255 / sums[..., 3:]))


def _light_wrap(masks: Sequence[Mask]) -> np.ndarray:
    """Gives the share of a new background's light that spills onto each place of the bodies."""
    finest = [mask.finest for mask in masks]
    size = size_with_area(size_of(finest[0]), WRAP_PIXELS) if finest else (1, 1)
    covered = _union([as_shares(resized(one, size)) for one in finest])
    around = cv2.GaussianBlur(1 - covered, (0, 0), WRAP_REACH * np.sqrt(WRAP_PIXELS))
    return np.minimum(2 * around, 1) * np.float32(WRAP_SHARE)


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
