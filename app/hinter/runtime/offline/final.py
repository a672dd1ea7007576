"""Makes a command's final edges, before it plays the file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.final.choice import final_pass, is_a_file, require_best_model
from hinter.clip.final.regions import CELLS, Regions, unbroken
from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import NEAR_M
from hinter.core.errors import HinterError
from hinter.core.progress import Progress
from hinter.pipeline.pipeline import Pipeline
from hinter.runtime.offline.excerpt import Excerpt
from hinter.scene.settings import Settings
from hinter.sources.source import Source

ROOM = 1.3  # times an object's size, within which it may show. A shadow needs no fine edge.


def check_can_be_final(source: Source, settings: Settings) -> None:
    """Raises before any long work is done."""
    if not is_a_file(source):
        raise HinterError(f"--final needs a file, and {source.name} is none: record it first")
    require_best_model(settings.model.names)


def make_final(
    pipeline: Pipeline,
    excerpt: Excerpt,
    progress: Progress,
    preview: Iterable[RenderPacket] | None = None,
    stills: bool = False,
) -> None:
    """Adds the final pass to those that the pipeline has.

    With the `preview` of a composite, it works only where and when that has something virtual.
    """
    others = pipeline.clip.passes if isinstance(pipeline.clip, ClipAnalysis) else ()
    final = final_pass(pipeline.settings, pipeline.model_layers, others, stills)
    clip = ClipAnalysis(excerpt.source, [*others, final], pipeline.settings.source)
    spans_s = [(excerpt.from_s, excerpt.end_s)]
    if preview is not None:
        covered: dict[int, np.ndarray] = {}
        for packet in preview:
            if (cells := _covered_cells(packet)).any():
                number = clip.number_at(final, packet.time_s)
                covered[number] = cells | covered.get(number, cells)
        spans_s = [
            (clip.span_s(final, first)[0], clip.span_s(final, last)[1])
            for first, last in unbroken(covered)
        ]
        final = replace(final, regions=Regions.of(covered))
        clip = ClipAnalysis(excerpt.source, [*others, final], pipeline.settings.source)
    for from_s, to_s in spans_s:
        clip.complete(progress, [final], from_s, to_s)
    pipeline.use_clip(clip)


def _covered_cells(packet: RenderPacket) -> np.ndarray:
    cells = np.zeros((CELLS, CELLS), bool)
    for item in packet.items:
        left, top, right, bottom = _cells_around(item, packet)
        cells[top:bottom, left:right] = True
    return cells[:, ::-1] if packet.view.mirrored else cells


def _cells_around(item: DrawItem, packet: RenderPacket) -> list[int]:
    corners_m = item.corners_m(ROOM)
    is_ahead = corners_m[:, 1] > NEAR_M
    if not is_ahead.all() or packet.camera.projection.spherical:
        return [0, 0, CELLS, CELLS] if is_ahead.any() or packet.projection.spherical else [0] * 4
    places = CELLS * packet.camera.projection.places(corners_m)
    box = np.concatenate([np.floor(places.min(axis=0)), np.ceil(places.max(axis=0))])
    return box.clip(0, CELLS).astype(int).tolist()
