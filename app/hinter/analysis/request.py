"""All that the analyzer is told of what its results are for."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Protocol

from hinter.analysis.camera.pose_estimate import GivenTilt, PoseEstimate, SolvedPose
from hinter.analysis.layers.steps import MaskSteps
from hinter.core.camera import Projection
from hinter.core.frame import Frame
from hinter.core.layers import LAYERS, LayerTable
from hinter.core.surface_anchor import SurfaceAnchor


class SolvedCamera(Protocol):
    """A file's camera, which can be read at any time and in any order."""

    @property
    def found_fov_deg(self) -> float | None: ...
    @property
    def distortion(self) -> float: ...
    def pose_at(self, time_s: float) -> SolvedPose | None: ...
    def at(
        self, time_s: float, lens: Projection, anchors: Collection[SurfaceAnchor] = ()
    ) -> PoseEstimate | None: ...


@dataclass(frozen=True)
class SlamRequest:
    anchors: frozenset[SurfaceAnchor] = frozenset()
    solved: SolvedCamera | None = None  # without one, the camera is followed live
    replays: bool = False  # the source is a file, so an anchor's time is that of one of its frames


@dataclass(frozen=True)
class AnalysisRequest:
    layers: frozenset[str] = frozenset()
    steps: MaskSteps = field(default_factory=MaskSteps)
    fov_deg: float | None = None  # in place of the frame's own
    follows_camera: bool = True  # else it stays at the track's origin
    marker_size_m: float | None = None  # with None, no marker is looked for
    eye_height_m: float | None = None  # to scale depth by; with None, the model's unit is kept
    light: bool = False  # and the camera's optics
    slam: SlamRequest | None = None  # with None, the camera only turns
    layer_table: LayerTable = LAYERS
    tilt: GivenTilt | None = None
    distortion: float = 0.0  # of the lens, as a solve has found it

    def with_lens(self, frame: Frame) -> Frame:
        own = frame.intrinsics
        lens = replace(own, fov_deg=self.fov_deg or own.fov_deg, distortion=self.distortion)
        return frame if lens == own else replace(frame, intrinsics=lens)
