"""Brings a video's colours, as ITU-T H.273 numbers their tags, into BT.709."""

import av
import av.filter
from av.video.reformatter import Colorspace

BT709, UNSPECIFIED, LINEAR, SRGB, PQ, HLG = 1, 2, 8, 13, 16, 18
# BT.601's are so near to BT.709's that players take them for the same.
OTHER_PRIMARIES = (4, 8, 9, 10, 11, 12)
HD = (1280, 577)  # long and short sides, from either of which players assume BT.709


def needs_mapping(primaries: int, transfer: int) -> bool:
    return primaries in OTHER_PRIMARIES or transfer in (LINEAR, PQ, HLG)


def assumed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """None where the frame's own tag, or else BT.601, is right."""
    sides = frame.width, frame.height
    is_hd = max(sides) >= HD[0] or min(sides) >= HD[1]
    is_untagged = frame.colorspace == UNSPECIFIED and not frame.format.is_rgb
    return Colorspace.ITU709 if is_hd and is_untagged else None


class ColourMapper:
    """Maps wide primaries and high dynamic range. It gives RGB."""

    def __init__(self) -> None:
        self._graph: tuple[object, av.filter.Graph] | None = None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        kind = frame.width, frame.height, frame.format.name, frame.color_primaries, frame.color_trc
        if not self._graph or self._graph[0] != kind:
            self._graph = kind, _graph_for(frame)
        self._graph[1].vpush(frame)
        return self._graph[1].vpull()


def buffer_for(graph: av.filter.Graph, frame: av.VideoFrame) -> av.filter.context.FilterContext:
    return graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base="1/1000",
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )


def _graph_for(frame: av.VideoFrame) -> av.filter.Graph:
    graph = av.filter.Graph()
    steps = [graph.add(name, options) for name, options in _filters_for(frame)]
    graph.link_nodes(buffer_for(graph, frame), *steps, graph.add("buffersink")).configure()
    return graph


def _filters_for(frame: av.VideoFrame) -> list[tuple[str, str]]:
    if frame.color_trc in (PQ, HLG):
        # For PQ, the perceptual intent turns a bright blue sky magenta, so highlights are clipped.
        intent = "perceptual" if frame.color_trc == HLG else "relative_colorimetric"
        options = f"out_primaries=bt709:out_transfer=bt709:intent={intent}"
        return [("scale", options), ("format", "rgb24")]
    # `scale` would also move the colours that BT.709 holds, to make room for those it lacks.
    primaries = frame.color_primaries if frame.color_primaries in OTHER_PRIMARIES else BT709
    transfer = frame.color_trc if frame.color_trc in (LINEAR, SRGB) else BT709
    given = f"ispace=bt709:iprimaries={primaries}:itrc={transfer}"
    wanted = f"space=bt709:primaries=bt709:trc={SRGB if transfer == LINEAR else transfer}"
    return [
        ("scale", "out_color_matrix=bt709"),
        ("format", "yuv444p10le"),
        ("colorspace", f"{given}:{wanted}"),
        ("format", "rgb24"),
    ]
