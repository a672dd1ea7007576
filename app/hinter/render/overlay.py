"""Draws instances over the picture: boxes, ids, scores, distances and skeletons."""

import colorsys

import cv2
import moderngl
import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.core.instance import ARMS, LEGS, SEEN, TORSO, Instance
from hinter.render.program import Program
from hinter.render.texture import OWN_UNIT, TextureBinding


class InstanceOverlay(Program):
    def __init__(
        self,
        gl: moderngl.Context,
    ) -> None:
        super().__init__(gl, "screen.vert", "video.frag")
        self._binding = TextureBinding(gl, OWN_UNIT)
        self._painted_for: object = None
        self._painted: np.ndarray | None = None

    def paint(self, packet: RenderPacket) -> None:
        instances, size = packet.style.instances, packet.view.size
        if self._painted_for != (wanted := (instances, packet.view, packet.part)):
            self._painted_for = wanted
            self._painted = np.zeros((size[1], size[0], 4), np.uint8)
            for one in instances:
                _paint(self._painted, one, packet.view.mirrored, np.reshape(packet.part, (2, 2)))
        self._binding.hold(self._painted)
        self.draw_quad(picture=self._binding.unit, mirrored=False)

    def release(self) -> None:
        self._binding.release()
        super().release()


def _paint(canvas: np.ndarray, one: Instance, mirrored: bool, part: np.ndarray) -> None:
    """Antialiasing against a clear canvas leaves alpha multiplied in, as blending wants it."""

    def pixels(points: np.ndarray) -> list[list[int]]:
        points = (points[:, :2] - part[0]) / (part[1] - part[0])
        points = np.column_stack([1 - points[:, 0] if mirrored else points[:, 0], points[:, 1]])
        return np.round(points.clip(-8, 8) * canvas.shape[1::-1]).astype(int).tolist()

    colour = [255 * part for part in (*colorsys.hsv_to_rgb(one.id * 0.381966 % 1, 0.7, 1), 1)]
    scale = max(max(canvas.shape) / 1280, 0.7)
    line = round(2 * scale)
    corners = pixels(np.reshape(one.box, (2, 2)))
    cv2.rectangle(canvas, corners[0], corners[1], colour, line)
    if one.keypoints is not None:
        points, seen = pixels(one.keypoints), one.keypoints[:, 2] > SEEN
        for start, end in (pair for pair in ARMS + LEGS + TORSO if seen[list(pair)].all()):
            cv2.line(canvas, points[start], points[end], colour, line, cv2.LINE_AA)
        for index in np.flatnonzero(seen):
            cv2.circle(canvas, points[index], 2 * line, (255,) * 4, -1, cv2.LINE_AA)
    text = f"#{one.id}  {one.score:.0%}" + (f"  {one.distance_m:.1f} m" if one.distance_m else "")
    font = (cv2.FONT_HERSHEY_SIMPLEX, 0.6 * scale)
    (width, height), _ = cv2.getTextSize(text, *font, 1)
    left, base = min(corners[0][0], corners[1][0]), max(corners[0][1], height + 4 * line)
    cv2.rectangle(
        canvas, (left, base - height - 4 * line), (left + width + 4 * line, base), colour, -1
    )
    cv2.putText(
        canvas, text, (left + 2 * line, base - 2 * line), *font, (0, 0, 0, 255), 1, cv2.LINE_AA
    )
