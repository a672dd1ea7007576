"""Turns a decoded video frame into upright, square-pixel, standard-range RGB."""

import logging
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from hinter.core.images import check_size
from hinter.sources.video_colour import ColourMapper, assumed_matrix, needs_mapping

LEFT_OUT = {
    "SPHERICAL": "it is a 360° video, and is taken for a flat one",
    "STEREO3D": "it is tagged as stereoscopic, and is taken for one picture",
    "ICC_PROFILE": "its ICC profile is left out",
}
FLIPS = {(True, False): 1, (False, True): 0, (True, True): -1}  # across and down: OpenCV's code

log = logging.getLogger(__name__)


class Upright:
    """For the frames of one stream, whose first tells how all are turned."""

    def __init__(self, name: str, with_alpha: bool, crop: tuple[int, ...]) -> None:
        self._crop = crop  # stored pixels at the left, right, top and bottom
        self._name = name
        self._format = "rgba" if with_alpha else "rgb24"
        self._reformatter = VideoReformatter()
        self._mapper = ColourMapper()
        self._matrix: np.ndarray | None = None

    def __call__(self, frame: av.VideoFrame, pixel_aspect: Fraction) -> np.ndarray:
        if self._matrix is None:
            self._matrix = self._display_matrix(frame)
        width = max(round(frame.width * pixel_aspect), 1)
        check_size((width, frame.height), f"Cannot read {self._name}")
        if not needs_mapping(frame.color_primaries, frame.color_trc):
            image = self._pixels(frame, width, self._format)
        elif self._format == "rgba":
            alpha = self._pixels(frame, width, "rgba")[..., 3]
            image = np.dstack([self._pixels(self._mapper(frame), width, "rgb24"), alpha])
        else:
            image = self._pixels(self._mapper(frame), width, "rgb24")
        return _turned(self._cropped(image, width / frame.width), self._matrix)

    def _cropped(self, image: np.ndarray, stretch: float) -> np.ndarray:
        left, right = (round(side * stretch) for side in self._crop[:2])
        top, bottom = self._crop[2:]
        inside = image[top : -bottom or None, left : -right or None]
        return inside if inside.size else image

    def _pixels(self, frame: av.VideoFrame, width: int, layout: str) -> np.ndarray:
        return self._reformatter.reformat(
            frame,
            width=width,
            format=layout,
            src_colorspace=assumed_matrix(frame),
            interpolation=Interpolation.BILINEAR,
            threads=1,
        ).to_ndarray()

    def _display_matrix(self, frame: av.VideoFrame) -> np.ndarray:
        """2 × 2, by which a row of x and y is multiplied."""
        declared = {kind.name: data for kind, data in frame.side_data.items()}
        for kind in declared.keys() & LEFT_OUT:
            log.warning("%s: %s", self._name, LEFT_OUT[kind])
        if frame.rotation % 90:
            log.warning("%s: its turn of %d° is taken as a right angle", self._name, frame.rotation)
        if "DISPLAYMATRIX" not in declared:
            return np.eye(2)
        return np.frombuffer(bytes(declared["DISPLAYMATRIX"]), np.int32).reshape(3, 3)[:2, :2]


def _turned(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        image, matrix = cv2.transpose(image), matrix[::-1]
    flip = FLIPS.get((matrix[0, 0] < 0, matrix[1, 1] < 0))
    return np.ascontiguousarray(image) if flip is None else cv2.flip(image, flip)
