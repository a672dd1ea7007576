"""Follows a map's landmarks from one keyframe on, and says when the next keyframe is due."""

from dataclasses import replace

import numpy as np

from hinter.analysis.camera.features import corners, lucas_kanade
from hinter.analysis.camera.features.image import TrackingImage
from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.slam import parallax, solvers
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.observations import Observations
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import values_at

SEARCH = lucas_kanade.Search(window_px=15, levels=3, checks_back=True)
WARP_DEG = 1.5  # a turn that changes how corners look
INLIER_PX = 2.5
MIN_INLIERS = 10
MIN_TRIANGULATED = 25  # with fewer, landmarks at the prior's distances help to fix the pose
GOOD_SHARE = 0.6  # of inliers
# A keyframe is due after so much parallax or rotation, or with this share of landmarks left.
KEYFRAME_PX = 36.0
FIRST_KEYFRAME_PX = 14.0  # while few landmarks are triangulated
KEYFRAME_DEG = 12.0
KEPT_SHARE = 0.6
# A camera that only turns gets keyframes at most so often: for lost landmarks, and for a bare view.
TURNING_EVERY_S = 0.3
BARE_EVERY_S = 1.0


class LandmarkTracker:
    """It is made on the mapper's thread, and from then on reads nothing that the mapper changes."""

    def __init__(self, mapper: Mapper, keyframe: Keyframe, image: TrackingImage) -> None:
        self.mapper = mapper
        self.keyframe = keyframe
        self.image = image
        self.reference = mapper.observations(keyframe)
        self.loops = mapper.loops
        self._source = self.reference  # what landmarks are followed from
        self._source_grey = image.fine
        self._followed: Observations | None = None

    def camera_at(self, pose: np.ndarray) -> Camera:
        return Camera(self.reference.camera.projection, pose)

    def follow(self, image: TrackingImage, pose: np.ndarray) -> Observations:
        """The landmarks that are found near where a camera at that pose would see them."""
        before = self._source
        camera = self.camera_at(pose)
        lens = camera.projection
        shifts = camera.pixels(before.positions) - before.camera.pixels(before.positions)
        expected = before.pixels + shifts
        in_view = corners.within(expected, lens.size, 0)
        warp = None
        if space.angle_between_deg(camera.rotation, before.camera.rotation) > WARP_DEG:
            warp = lens.homography(camera.rotation, before.camera.rotation)
        ends, found = lucas_kanade.follow(
            self._source_grey, image.fine, before.pixels[in_view], expected[in_view], SEARCH, warp
        )
        moved = replace(before.only(in_view), time_s=image.frame.time_s, camera=camera, pixels=ends)
        self._followed = moved.only(found)
        return self._followed

    def predict(self, time_s: float, pose: np.ndarray, within_s: float) -> Observations | None:
        """Projects the landmarks that were last followed, if that was recent enough."""
        last = self._followed
        if not (last and 0 <= time_s - last.time_s < within_s):
            return None
        camera = self.camera_at(pose)
        pixels = camera.pixels(last.positions)
        projected = replace(last, time_s=time_s, camera=camera, pixels=pixels)
        return projected.only(corners.within(pixels, camera.projection.size, 0))

    def locate(self, image: TrackingImage, seen: Observations) -> Observations | None:
        """The inliers, with the pose that they give. Landmarks are followed from here next."""
        if seen.count < MIN_INLIERS:
            return None
        is_proven = seen.triangulated.sum() >= MIN_TRIANGULATED
        used = seen.only(seen.triangulated) if is_proven else seen
        best = self._inliers(seen, solvers.refine_pose(seen.camera, used.positions, used.pixels))
        if best.count < GOOD_SHARE * seen.count:
            other = solvers.estimate_pose(seen.camera.projection, used.positions, used.pixels)
            if other:
                best = max(best, self._inliers(seen, other), key=lambda fit: fit.count)
        # In a picture of something else, a few corners find a match by chance.
        needed = MIN_INLIERS if best.count > GOOD_SHARE * seen.count else 2 * MIN_INLIERS
        if best.count < needed:
            return None
        self._source = best
        self._source_grey = image.fine
        return best

    def wants_keyframe(self, seen: Observations, travels: bool) -> bool:
        reference = self.reference
        since_s = seen.time_s - reference.time_s
        if not (self._followed and self._followed.time_s == seen.time_s):
            return False  # its pixels are only predicted
        if not travels and reference.count < parallax.MIN_POINTS:
            return since_s > BARE_EVERY_S
        if space.angle_between_deg(seen.camera.rotation, reference.camera.rotation) > KEYFRAME_DEG:
            return True
        if seen.count < KEPT_SHARE * reference.count:
            return travels or since_s > TURNING_EVERY_S
        is_proven = seen.triangulated.sum() >= 2 * MIN_TRIANGULATED
        return self._parallax_px(seen.camera) > (KEYFRAME_PX if is_proven else FIRST_KEYFRAME_PX)

    def shows_zoom(self, seen: Observations) -> bool:
        assert self.keyframe.prior
        before = self.reference.pixels[np.isin(self.reference.ids, seen.ids)]
        guesses = values_at(self.keyframe.prior.inverse, before / seen.camera.projection.size)
        return parallax.shows_zoom(before, seen.pixels, guesses)

    def _inliers(self, seen: Observations, camera: Camera) -> Observations:
        """A landmark at the prior's distance may be off by as much as the parallax."""
        slack_px = np.where(seen.triangulated, 0, min(self._parallax_px(camera), KEYFRAME_PX))
        errors_px = solvers.reprojection_errors_px(camera, seen.positions, seen.pixels)
        return replace(seen, camera=camera).only(errors_px < INLIER_PX + slack_px)

    def _parallax_px(self, camera: Camera) -> float:
        """The parallax since the keyframe, of a landmark at the median distance."""
        reference = self.reference
        if not reference.count:
            return 0.0
        baseline = np.linalg.norm(camera.position - reference.camera.position)
        distance = np.median(reference.camera.distances(reference.positions))
        return float(camera.projection.focal_px * baseline / distance)
