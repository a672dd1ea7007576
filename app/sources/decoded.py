"""Turns a decoded video frame into upright, square-pixel, standard-range RGB."""

from fractions import Fraction

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

# Tone mapping for PQ and HLG, as ITU-T H.273 numbers them. For PQ, FFmpeg's perceptual intent turns
# a bright blue sky magenta, so its highlights are clipped instead.
INTENTS = {16: "relative_colorimetric", 18: "perceptual"}
TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


class Upright:
    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._pixel_aspect = pixel_aspect or 1
        self._reformatter = VideoReformatter()
        self._tone_mapper: tuple[tuple[int, int], av.filter.Graph] | None = None

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        turn = TURNS.get(round(frame.rotation) % 360)
        if frame.color_trc in INTENTS:
            frame = self._tone_mapped(frame)
        image = self._reformatter.reformat(
            frame,
            width=round(frame.width * self._pixel_aspect),
            format="rgb24",
            interpolation=Interpolation.BILINEAR,
            threads=1,
        ).to_ndarray()
        return np.ascontiguousarray(image) if turn is None else cv2.rotate(image, turn)

    def _tone_mapped(self, frame: av.VideoFrame) -> av.VideoFrame:
        size = (frame.width, frame.height)
        if not self._tone_mapper or self._tone_mapper[0] != size:
            graph, intent = av.filter.Graph(), INTENTS[frame.color_trc]
            graph.link_nodes(
                graph.add(
                    "buffer",
                    video_size="{}x{}".format(*size),
                    pix_fmt=frame.format.name,
                    time_base="1/1000",
                    colorspace=str(frame.colorspace),
                    range=str(frame.color_range),
                ),
                graph.add("scale", f"out_primaries=bt709:out_transfer=bt709:intent={intent}"),
                graph.add("format", "rgb24"),
                graph.add("buffersink"),
            ).configure()
            self._tone_mapper = size, graph
        self._tone_mapper[1].vpush(frame)
        return self._tone_mapper[1].vpull()
