"""What one picture shows. Nobody changes it, so any thread may hold it."""

from dataclasses import dataclass, field

from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.camera.track_axes import TrackStatus
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.light import Light
from hinter.analysis.people.people import People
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
    light: Light = field(default_factory=Light)
    depth: Depth | None = None
    pose_estimate: PoseEstimate | None = None

    @property
    def ground(self) -> Ground | None:
        return self.depth.ground if self.depth else None
