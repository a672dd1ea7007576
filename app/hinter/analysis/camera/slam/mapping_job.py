"""The mapper's work for one frame. It may run on another thread, and touches only the maps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features.image import TrackingImage
from hinter.analysis.camera.relocaliser import Query
from hinter.analysis.camera.slam.landmark_tracker import LandmarkTracker
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.observations import Observations

PriorMaker = Callable[[], DepthPrior | None]  # it is called only for a keyframe


@dataclass(frozen=True, eq=False)
class MappingJob:
    """Relocalises the frame in a former map if it can, and else makes it a keyframe of its own."""

    image: TrackingImage
    pose: np.ndarray  # the tracker's, when it sent the frame
    prior: PriorMaker
    mapper: Mapper
    observations: Observations | None  # None if the camera is lost, so its own map is searched too
    travels: bool
    former: Sequence[Mapper]
    former_keyframes: int  # to how many those are thinned

    def run(self) -> LandmarkTracker | None:
        for mapper in self.former:
            mapper.thin(self.former_keyframes)
        searched = self.former if self.observations else [self.mapper, *self.former]
        if searched:
            query = Query(self.image.fine)
            for mapper in searched:
                if camera := mapper.relocalise(query):
                    return self._insert(mapper, Observations(self.image.frame.time_s, camera))
        if not self.observations:
            return None
        self.mapper.travels |= self.travels
        return self._insert(self.mapper, self.observations)

    def _insert(self, mapper: Mapper, observations: Observations) -> LandmarkTracker | None:
        if not (prior := self.prior()):
            return None
        keyframe = mapper.insert(observations, self.image.fine, prior)
        return LandmarkTracker(mapper, keyframe, self.image)
