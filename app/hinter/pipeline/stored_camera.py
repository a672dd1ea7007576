"""Reads a file's stored camera for frames other than the one that shows."""

from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.request import AnalysisRequest, SlamRequest
from hinter.analysis.stored import StoredFrame
from hinter.core.frame import Frame


class StoredAnalysis(Protocol):
    """A `ClipAnalysis`, as the pipeline knows it."""

    def at(self, time_s: float) -> StoredFrame: ...


def camera_only(frame: Frame, stored: StoredFrame, request: AnalysisRequest) -> FrameAnalysis:
    """Returns an analysis with the stored camera of the frame's time, and no layers."""
    analyzer = Analyzer(replace(request, layers=frozenset(), marker_size_m=None), catch_up=0)
    return analyzer.step(analyzer.observe(1, frame), replace(stored, mattes={}))


def first_skyline(stored: StoredFrame, request: AnalysisRequest) -> FrameAnalysis | None:
    """Returns the shot's first frame with a skyline, as it would have been analysed live."""
    if not (stored.rotation and stored.rotation.first_skyline):
        return None
    slam = SlamRequest(solved=stored.solved) if stored.solved else None
    return _as_requested(stored.rotation.first_skyline, replace(request, slam=slam))


@lru_cache(maxsize=1)
def _as_requested(skyline: FrameAnalysis, request: AnalysisRequest) -> FrameAnalysis:
    masks = {name: mask for name, mask in skyline.layers.masks.items() if name in request.layers}
    analysis = camera_only(skyline.frame, StoredFrame(), request) if request.slam else skyline
    return replace(analysis, layers=replace(skyline.layers, masks=masks))
