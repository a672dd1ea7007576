"""Writes a GIF in two passes, so that one palette suits every frame and nothing flickers."""

import itertools
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import av.filter
import numpy as np
from av.filter.context import FilterContext

from hinter.core import signalled
from hinter.core.errors import blaming
from hinter.core.images import letterboxed, size_of
from hinter.core.writing import checked, writing

TICK = Fraction(1, 100)
SHORTEST = 2  # ticks: browsers show anything shorter for ten
LONGEST = 65_535


def write_gif(
    path: Path,
    pictures: Iterable[tuple[np.ndarray, float]],
    rate_hz: float,
    end_s: Callable[[], float | None],
) -> None:
    with (
        writing(path) as file,
        blaming(f"Cannot write {path}", av.FFmpegError),
        tempfile.TemporaryFile(dir=path.parent, buffering=0) as unnamed,  # gone even after a kill
        checked(unnamed) as kept,
    ):
        palette, size, last_s = _keep(kept, pictures)
        kept.seek(0)
        graph = av.filter.Graph()
        frames = _input(graph, size, "bgr0")
        colours = _input(graph, (16, 16), palette.format.name)
        mapping = graph.add("paletteuse", "dither=bayer:bayer_scale=4:diff_mode=rectangle")
        frames.link_to(mapping)
        colours.link_to(mapping, 0, 1)
        mapping.link_to(graph.add("buffersink"))
        graph.configure()
        palette.pts = 0
        colours.push(palette)
        colours.push(None)
        held_s = (end_s() or last_s + 1 / rate_hz) - last_s
        options = {"final_delay": str(min(max(round(held_s / TICK), SHORTEST), LONGEST))}
        with av.open(kept, "r", "nut") as source, av.open(file, "w", "gif", options=options) as gif:
            stream = _stream(gif, "gif", size, "pal8")
            for frame in itertools.chain(source.decode(video=0), [None]):
                signalled.exit_if_pending()
                if frame:
                    frame.pts = round(frame.time / TICK)
                    frame.time_base = TICK
                frames.push(frame)
                with suppress(av.BlockingIOError, av.EOFError):
                    while True:
                        gif.mux(stream.encode(graph.vpull()))
            gif.mux(stream.encode(None))


def _keep(
    file: BinaryIO, pictures: Iterable[tuple[np.ndarray, float]]
) -> tuple[av.VideoFrame, tuple[int, int], float]:
    """Saves the frames without loss, and gives their palette, their size and the last's time."""
    graph = av.filter.Graph()
    size = (0, 0)
    first_s = 0.0
    last = -SHORTEST
    with av.open(file, "w", "nut") as container:
        for pixels, time_s in pictures:
            if not size[0]:
                size = size_of(pixels)
                first_s = time_s
                stream = _stream(container, "ffv1", size, "bgr0")
                graph.link_nodes(
                    _input(graph, size, "rgb24"), graph.add("palettegen"), graph.add("buffersink")
                ).configure()
            if (tick := round((time_s - first_s) / TICK)) >= last + SHORTEST:
                fitted = pixels if size_of(pixels) == size else letterboxed(pixels, size)[0]
                frame = av.VideoFrame.from_ndarray(fitted, "rgb24")
                frame.pts = tick
                frame.time_base = TICK
                last = tick
                graph.vpush(frame)
                with suppress(av.BlockingIOError):  # it counts a frame's colours only when asked
                    graph.vpull()
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    graph.vpush(None)
    return graph.vpull(), size, first_s + float(last * TICK)


def _input(graph: av.filter.Graph, size: tuple[int, int], layout: str) -> FilterContext:
    return graph.add(
        "buffer", video_size="{}x{}".format(*size), pix_fmt=layout, time_base=str(TICK)
    )


def _stream(
    container: av.container.OutputContainer, codec: str, size: tuple[int, int], layout: str
) -> av.VideoStream:
    stream = container.add_stream(codec, 100)
    assert isinstance(stream, av.VideoStream)
    context = stream.codec_context
    context.width, context.height, context.pix_fmt = *size, layout
    stream.time_base = context.time_base = TICK
    return stream
