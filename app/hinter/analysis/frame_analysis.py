"""What one picture shows. Nobody changes it, so any thread may hold it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.camera.track_axes import TrackStatus
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.light.estimate import LightEstimate
from hinter.analysis.people.people import People
from hinter.core import space
from hinter.core.camera import Anchor, Camera
from hinter.core.frame import Frame


@dataclass(frozen=True, eq=False)
class FrameAnalysis:
    frame: Frame
    camera: Camera  # its world is the track's own: the first camera's axes
    track: TrackStatus = field(default_factory=TrackStatus)
    layers: LayerSet = field(default_factory=LayerSet)
    people: People = field(default_factory=People)
    marker: Anchor | None = None
    light: LightEstimate = field(default_factory=LightEstimate)
    depth: Depth | None = None
    pose_estimate: PoseEstimate | None = None
    is_final: bool = False  # Its edges are those of a final export.

    @cached_property
    def level_from_camera(self) -> np.ndarray:
        """Level axes have the first frame's heading. With no estimate, that frame is level."""
        if not self.pose_estimate:
            return self.camera.rotation
        return space.levelled(np.eye(3), self.pose_estimate.up).T @ self.camera.rotation

    @property
    def ground(self) -> Ground | None:
        return self.depth.ground if self.depth else None
