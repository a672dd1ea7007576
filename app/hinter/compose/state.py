"""What one frame is composed from. Nobody changes it, so any thread may hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of
from hinter.core.layers import Distance
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.scene.timing import Span
from hinter.windfarm.foreground import Foreground
from hinter.windfarm.horizon import Horizon
from hinter.windfarm.survey import Survey, behind, joined
from hinter.windfarm.viewpoint import Viewpoint

AT_THE_SKYLINE = -1.0  # a painted distance that follows the setting


@dataclass(frozen=True, eq=False)
class Alignment:
    """Ties a picture to the world. The angles are those of the track's origin."""

    heading_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    viewpoint: Viewpoint | None = None  # with a real farm
    paint: np.ndarray | None = None  # 255 where the user says sky, 0 where not, else 128
    painted_m: np.ndarray | None = None  # the distance of painted land: 0 where none is painted
    pitch_origin: str = "given"
    sun_deg: tuple[float, float] | None = None  # by place, time and compass, with no real farm
    pitch_error_deg: float = 0.0
    foreground: Foreground | None = None  # with terrain
    horizon: Horizon | None = None  # in the survey's place, where the photo overrules near ground

    @property
    def world_from_track(self) -> np.ndarray:
        return space.pose(space.rotation(self.heading_deg, self.pitch_deg, self.roll_deg))


@dataclass(frozen=True, eq=False)
class Assets:
    """What the scene's objects are drawn from at one time, by their ids."""

    ready: Mapping[str, Any] = field(default_factory=dict)
    pending: frozenset[str] = frozenset()  # with nothing to show yet
    failures: Mapping[str, HinterError] = field(default_factory=dict)
    loading: bool = False

    def survey(self, scene: Scene) -> Survey | None:
        """Of all its farms that show, or of the first if none does."""
        farms = [farm for farm in scene.farms if farm.visible] or scene.farms[:1]
        ready = [self.ready[farm.id] for farm in farms if farm.id in self.ready]
        return joined(*ready) if ready else None


@dataclass(frozen=True, eq=False)
class FrameState:
    analysis: FrameAnalysis
    scene: Scene = field(default_factory=Scene)
    settings: Settings = field(default_factory=Settings)
    alignment: Alignment = field(default_factory=Alignment)
    assets: Assets = field(default_factory=Assets)
    mirrored: bool = False
    awaits_masks: bool = False  # so nothing is drawn: where nothing is known, all is hidden
    cues: Mapping[str, Span] = field(default_factory=dict)  # what the presenter's keys have set
    # The anchors that are only followed live, though a pass over the file would know them.
    provisional: frozenset[str] = frozenset()

    @property
    def frame(self) -> Frame:
        return self.analysis.frame

    @property
    def camera(self) -> Camera:
        """In the world: x east, y north and z up, from the viewpoint."""
        tracked = self.analysis.camera
        pose = self.alignment.world_from_track @ tracked.world_from_camera
        pose[:3, 3] *= self.depth_scale
        return Camera(tracked.projection, pose)

    @property
    def survey(self) -> Survey | None:
        survey, horizon = self.assets.survey(self.scene), self.alignment.horizon
        return behind(survey, horizon) if survey and horizon else survey

    @property
    def depth_scale(self) -> float:
        return self.settings.occlusion.depth_scale

    def layer_distance_m(self, layer: str) -> float:
        """A setting wins if it has a value, next what was measured, and last the layer's spec."""
        spec = self.analysis.layers.table.spec(layer)
        wanted = self.settings.occlusion
        if not spec.is_mask:
            return self.depth_scale
        match spec.distance:
            case Distance.IN_FRONT:
                return 0.0
            case Distance.SKYLINE:
                return wanted.skyline_distance_m
            case Distance.HEADS:
                measured_m = wanted.person_distance_m or self.analysis.people.distance_m
                return measured_m or spec.distance_m
            case Distance.EACH_BODY | Distance.ONE_BODY:
                return self._distance_by_depth_m(layer) or spec.distance_m
        return spec.distance_m

    def _distance_by_depth_m(self, layer: str) -> float | None:
        """The median over the layer's mask. None while depth or the mask shows nothing."""
        depth = self.analysis.depth
        mask = self.analysis.layers.masks.get(layer)
        if not (depth and mask) or depth.body_distances is None:
            return None
        inside = resized(mask.confidence, size_of(depth.body_distances)) > 0.5
        if not inside.any():
            return None
        return float(np.median(depth.body_distances[inside])) * depth.unit_m * self.depth_scale
