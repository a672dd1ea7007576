"""Each frame's pose: it follows the map's points, and hands keyframes to the mapper.

Until the picture shows parallax, the pose is the rotation tracker's. A cut, or a gap that nothing
bridges, starts a new shot with a map of its own. Earlier shots are looked for at each keyframe.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features import corners
from hinter.analysis.camera.slam import parallax, solvers
from hinter.analysis.camera.slam.mapper import Mapper, Observations, unseen
from hinter.analysis.camera.slam.point_map import MAX_KEYFRAMES, Keyframe
from hinter.analysis.motion.motion import Motion
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.images import size_of, values_at

MIN_INLIERS, MIN_TRIANGULATED = 10, 25
INLIER_PX, GOOD_SHARE = 2.5, 0.6
WARP_DEG = 1.5  # a turn that changes how corners look
# A keyframe is due after so much parallax, a turn, or the loss of so many points.
KEYFRAME_PX, FIRST_KEYFRAME_PX, KEYFRAME_DEG, KEPT_SHARE = 36.0, 14.0, 12.0, 0.6
BARE_EVERY_S, TURNING_EVERY_S = 1.0, 0.3  # at most so often, with no travel
PATIENCE_S = 0.4
FORMER_SHOTS = 2
IDENTITY = np.eye(4)
Looker = Callable[[], DepthPrior | None]


class Mapped(NamedTuple):
    """What the mapper gives back for a frame."""

    shot: Mapper
    keyframe: Keyframe
    seen: Observations
    loops: int


class Found(NamedTuple):
    shot: Mapper | None  # None before the first keyframe
    keyframe: Keyframe | None  # that its points were followed from
    keyframe_from_camera: np.ndarray
    seen: Observations
    lost: bool
    loops: int = 0  # that its shot has closed. With each, the pose jumps


class TravelTracker:
    """With a `worker`, mapping runs on that, and no frame waits for it.

    Until the camera travels, its points are looked at only once in `check_every_s`.
    An earlier shot keeps `former_keyframes`.
    """

    def __init__(
        self,
        worker: Executor | None = None,
        may_travel: bool = True,
        start: np.ndarray = IDENTITY,
        check_every_s: float = 0.0,
        former_keyframes: int = MAX_KEYFRAMES,
    ) -> None:
        self.travelling = self.zoomed = False
        self._worker, self._may_travel = worker, may_travel
        self._mapped: Mapped | None = None
        self._seen: Observations | None = None  # in the picture that points are followed from
        self._pose, self._step = start, np.eye(4)  # the step led from the frame before
        self._origin: np.ndarray | None = None  # the pose at which the rotation tracker began
        self._pending: tuple[Future[Mapped | None], np.ndarray] | None = None
        self._check_every_s, self._former_keyframes = check_every_s, former_keyframes
        self._checked: Observations | None = None
        self._former: list[Mapper] = []
        self._lost_since_s: float | None = None
        if worker:
            worker.submit(solvers.colmap)

    def update(self, frame: Frame, motion: Callable[[], Motion], prior: Looker) -> Found:
        """`motion` is asked only while the camera has not travelled, and `look` for keyframes."""
        self._collect()
        grey = corners.grey_of(frame)
        lens = self._mapped.shot.lens if self._mapped else frame.projection.resized(size_of(grey))
        blank = unseen(frame.time_s, grey, Camera(lens, self._pose))
        seen = self._travelled(blank) if self.travelling else self._turned(blank, motion())
        if seen:
            pose = seen.camera.world_from_camera
            unbroken = self._lost_since_s is None
            self._step = space.inverse(self._pose) @ pose if unbroken else np.eye(4)
            self._pose, self._lost_since_s = pose, None
        elif self._lost_since_s is None:
            self._lost_since_s = frame.time_s
        if not self._pending:
            self._map(seen, blank, prior)
        if not (self._worker and self._mapped) and self._collect():
            seen = self._seen
        shot, keyframe, reference, loops = self._mapped or (None, None, blank, 0)
        relative = reference.camera.camera_from_world @ self._pose
        return Found(shot, keyframe, relative, seen or blank, not seen, loops)

    def remembers(self, shot: Mapper) -> bool:
        return shot in self._former or bool(self._mapped and shot is self._mapped.shot)

    def remapped(self) -> None:
        """After the map was refined from outside, which needs no worker to be at it."""
        if self._mapped and self._seen:
            shot, keyframe, before, _ = self._mapped
            self._adopt(
                _mapped(shot, keyframe, before.grey),
                before.camera.world_from_camera,
            )

    def _turned(self, blank: Observations, motion: Motion) -> Observations | None:
        if self._origin is None:
            self._origin = self._pose @ space.pose(motion.rotation.T)
        camera = Camera(blank.camera.projection, self._origin @ space.pose(motion.rotation))
        is_lost = motion.lost or motion.cut or (motion.adrift and self._lost_since_s is not None)
        last = self._checked
        if last and not is_lost and 0 <= blank.time_s - last.time_s < self._check_every_s:
            pixels = camera.pixels(last.positions)
            turned = last._replace(time_s=blank.time_s, camera=camera, pixels=pixels)
            return turned.only(corners.within(pixels, camera.projection.size, 0))
        seen = self._checked = self._followed(blank._replace(camera=camera)) if self._seen else None
        shows = (
            seen and self._may_travel and parallax.shows_travel(camera, seen.positions, seen.pixels)
        )
        if shows and seen and (located := self._located(seen)):
            self.travelling, self._seen = True, located
            return located
        return None if is_lost else seen or blank._replace(camera=camera)

    def _travelled(self, blank: Observations) -> Observations | None:
        lens = blank.camera.projection
        for guess in (self._pose @ self._step, self._pose):
            if seen := self._located(self._followed(blank._replace(camera=Camera(lens, guess)))):
                self._seen = seen
                return seen
        return None

    def _followed(self, guess: Observations) -> Observations:
        assert self._seen
        before, camera = self._seen, guess.camera
        grey, pixels = before.grey, before.pixels
        expected = pixels + camera.pixels(before.positions) - before.camera.pixels(before.positions)
        in_view = corners.within(expected, camera.projection.size, 0)
        if space.angle_between_deg(camera.rotation, before.camera.rotation) > WARP_DEG:
            warp = camera.projection.homography(camera.rotation, before.camera.rotation)
            grey = cv2.warpPerspective(grey, warp, size_of(grey), borderMode=cv2.BORDER_REPLICATE)
            turned = camera.projection.rays(pixels) @ before.camera.rotation.T @ camera.rotation
            pixels = camera.projection.pixels(turned)
        ends, good = corners.followed(grey, guess.grey, pixels[in_view], expected[in_view])
        moved = before.only(in_view)._replace(pixels=ends).only(good)
        return moved._replace(time_s=guess.time_s, grey=guess.grey, camera=camera)

    def _located(self, seen: Observations) -> Observations | None:
        """With the pose that its points give, and without those that disagree."""
        if len(seen.ids) < MIN_INLIERS:
            return None
        used = seen.only(seen.triangulated) if seen.triangulated.sum() >= MIN_TRIANGULATED else seen
        best = self._agreeing(seen, solvers.refined(seen.camera, used.positions, used.pixels))
        if len(best.ids) < GOOD_SHARE * len(seen.ids):
            other = solvers.located(seen.camera.projection, used.positions, used.pixels)
            if other and len((second := self._agreeing(seen, other)).ids) > len(best.ids):
                best = second
        # In a picture of something else, a few corners find a likeness by chance.
        needed = MIN_INLIERS if len(best.ids) > GOOD_SHARE * len(seen.ids) else 2 * MIN_INLIERS
        return best if len(best.ids) >= needed else None

    def _agreeing(self, seen: Observations, camera: Camera) -> Observations:
        """A point whose distance is a guess may be off by as much as the parallax."""
        slack_px = np.where(seen.triangulated, 0, min(self._parallax_px(camera), KEYFRAME_PX))
        errors_px = solvers.errors_px(camera, seen.positions, seen.pixels)
        return seen._replace(camera=camera).only(errors_px < INLIER_PX + slack_px)

    def _parallax_px(self, camera: Camera) -> float:
        """Since the last keyframe, of a middling point."""
        assert self._mapped
        then = self._mapped.seen
        if not len(then.ids):
            return 0.0
        travelled = np.linalg.norm(camera.position - then.camera.position)
        median = np.median(then.camera.distances(then.positions))
        return float(camera.projection.focal_px * travelled / median)

    def _is_keyframe(self, seen: Observations) -> bool:
        assert self._mapped
        then = self._mapped.seen
        since_s = seen.time_s - then.time_s
        if not self.travelling and len(then.ids) < parallax.MIN_POINTS:
            return since_s > BARE_EVERY_S
        if space.angle_between_deg(seen.camera.rotation, then.camera.rotation) > KEYFRAME_DEG:
            return True
        if len(seen.ids) < KEPT_SHARE * len(then.ids):
            return self.travelling or since_s > TURNING_EVERY_S
        is_proven = seen.triangulated.sum() >= 2 * MIN_TRIANGULATED
        return self._parallax_px(seen.camera) > (KEYFRAME_PX if is_proven else FIRST_KEYFRAME_PX)

    def _map(self, seen: Observations | None, blank: Observations, prior: Looker) -> None:
        """Starts whatever work the mapper has for this frame."""
        shot, former, travelling = self._mapped and self._mapped.shot, self._former, self.travelling
        if shot and seen and not (seen.grey is blank.grey and self._is_keyframe(seen)):
            return
        gives_up = self._lost_since_s is not None and blank.time_s - self._lost_since_s > PATIENCE_S
        if shot and seen and travelling:
            self._notice_zoom(seen)

        def work() -> Mapped | None:
            for other in former:
                other.thin(self._former_keyframes)
            known = [*([shot] if shot and not seen else []), *former]
            for other in known:
                if keyframe := other.recognise(blank.time_s, blank.grey, prior):
                    return _mapped(other, keyframe, blank.grey)
            if shot and not seen and not (gives_up and corners.has_corners(blank.grey)):
                return None
            if not (looked := prior()):
                return None
            own = shot if shot and seen else Mapper(blank.camera.projection)
            own.travels |= travelling and own is shot
            keyframe = own.add(seen or blank, looked)
            return _mapped(own, keyframe, blank.grey)

        # The first keyframe is quick to make, and a paused picture has no next frame to wait in.
        worker = self._worker if shot else None
        done: Future[Mapped | None] = worker.submit(work) if worker else Future()
        if not worker:
            done.set_result(work())
        self._pending = done, self._pose

    def _notice_zoom(self, seen: Observations) -> None:
        assert self._mapped
        _, keyframe, then, _ = self._mapped
        before = then.pixels[np.isin(then.ids, seen.ids)]
        guesses = values_at(keyframe.prior.inverse, before / size_of(seen.grey))
        self.zoomed |= parallax.shows_zoom(before, seen.pixels, guesses)

    def _collect(self) -> bool:
        if not (self._pending and self._pending[0].done()):
            return False
        (done, sent_pose), self._pending = self._pending, None
        if mapped := done.result():
            self._adopt(mapped, sent_pose)
        return bool(mapped)

    def _adopt(self, mapped: Mapped, sent_pose: np.ndarray) -> None:
        """The camera has moved on from the keyframe as it has from the frame that was sent."""
        last = self._mapped.shot if self._mapped else None
        self._pose = mapped.seen.camera.world_from_camera @ space.inverse(sent_pose) @ self._pose
        if last and (mapped.shot is not last or self._lost_since_s is not None):
            others = [shot for shot in (last, *self._former) if shot is not mapped.shot]
            self._former, self._origin, self._step = others[:FORMER_SHOTS], None, np.eye(4)
            self.travelling, self._lost_since_s = mapped.shot.travels, None
        self._mapped, self._seen, self._checked = mapped, mapped.seen, None


def _mapped(shot: Mapper, keyframe: Keyframe, grey: np.ndarray) -> Mapped:
    return Mapped(shot, keyframe, shot.sightings(keyframe, grey), shot.loops)
