"""Where the screen, the world, the head, the hands and the marker are, frame by frame."""

from collections.abc import Mapping

import cv2
import numpy as np

from app import space
from app.instance import Instance
from app.pipeline.timeline import Moment
from app.render.shot import Anchor, Mask
from app.scene.scene import Scene
from app.scene.settings import Settings
from app.scene.turbine import Turbine
from app.tracking.hands import BEFORE_BODY, HandTracker, head_of
from app.tracking.head import HeadTracker
from app.tracking.horizon import pitch_from_skyline
from app.tracking.marker import MarkerTracker
from app.tracking.motion import Motion

EASE_S = 0.25
PERSON_DISTANCE_M = 1.5  # until a head is seen


class Anchors:
    """Follows one epoch."""

    def __init__(self, turned: np.ndarray | None = None) -> None:
        """`turned` is how far the camera has already turned since the source's first frame."""
        self.guessed_pitch_deg: float | None = None
        self.heading_deg, self.turned = 0.0, np.eye(3) if turned is None else turned
        self._head, self._marker = HeadTracker(), MarkerTracker()
        self._hands = {"left_hand": HandTracker(0), "right_hand": HandTracker(1)}
        self._motion = Motion(np.eye(3))
        self._origin = self.turned.T  # the rotation at which heading and pitch apply
        self._behind = np.zeros(3)  # how far the world has yet to glide after a correction
        self._time_s: float | None = None

    def person_distance_m(self, settings: Settings) -> float:
        head_m = self._head.position_m
        seen_m = PERSON_DISTANCE_M if head_m is None else float(np.linalg.norm(head_m))
        return settings.occlusion.person_distance_m or seen_m

    def person_factors(self, distances_m: np.ndarray | None, moment: Moment) -> np.ndarray | None:
        """Each person's distance over that of the one whose head is the anchor."""
        if distances_m is None:
            return None
        if self._head.position_m is None:
            return distances_m / np.float32(PERSON_DISTANCE_M)
        place = space.project(self._head.position_m[None], moment.seen.pixel_from_ray)[0]
        x, y = (np.clip(place / moment.seen.size, 0, 0.999) * distances_m.shape[::-1]).astype(int)
        return distances_m / distances_m[y, x]

    def pitch_deg(self, settings: Settings) -> float:
        given_deg = settings.camera.pitch_deg
        return (self.guessed_pitch_deg or 0.0) if given_deg is None else given_deg

    def at(
        self,
        moment: Moment,
        masks: Mapping[str, Mask],
        posed: Instance | None,
        scene: Scene,
        settings: Settings,
        heading_deg: float,
    ) -> dict[str, Anchor]:
        time_s = moment.frame.time_s
        elapsed_s = 0.0 if self._time_s is None else time_s - self._time_s
        self._time_s = time_s
        turned = self._turned(moment.motion, elapsed_s) if settings.tracking.enabled else np.eye(3)
        self.heading_deg, self.turned = heading_deg, turned
        if (
            self.guessed_pitch_deg is None
            and "sky" in masks
            and "world" in scene.anchors
            and "depth" not in scene.needs
        ):
            self._guess_pitch(masks["sky"], moment, scene, heading_deg, turned)
        world_from_camera = (
            space.rotation(heading_deg, self.pitch_deg(settings), settings.camera.roll_deg) @ turned
        )
        anchors = {"screen": Anchor(), "world": Anchor(space.pose(world_from_camera.T))}

        if "person" in masks:
            anchors |= self._on_the_person(moment, masks["person"], posed, settings, elapsed_s)
        if "marker" in scene.anchors:
            self._marker.update(moment.frame, settings.scene.marker_size_m, elapsed_s)
            if self._marker.camera_from_marker is not None:
                anchors["marker"] = Anchor(
                    self._marker.camera_from_marker, self._marker.fade.opacity
                )
        return anchors

    def _on_the_person(
        self,
        moment: Moment,
        mask: Mask,
        posed: Instance | None,
        settings: Settings,
        elapsed_s: float,
    ) -> dict[str, Anchor]:
        size, lens = moment.seen.size, moment.seen.pixel_from_ray
        self._head.update(mask.confidence, lens, elapsed_s, head_of(posed, size, lens))
        parts = {"head": (self._head.position_m, 1.0, self._head.fade)}
        for name, hand in self._hands.items():
            hand.update(posed, size, lens, elapsed_s)
            parts[name] = hand.ray, BEFORE_BODY, hand.fade
        anchors = {}
        for name, (ray, share, fade) in parts.items():
            if ray is not None:
                place_m = ray / np.linalg.norm(ray) * self.person_distance_m(settings) * share
                # Facing the camera keeps orbits the same shape wherever they are in the frame.
                facing = space.rotation(*np.degrees(np.arctan2(place_m[::2], place_m[1])))
                anchors[name] = Anchor(space.pose(facing, place_m), fade.opacity)
        return anchors

    def _turned(self, motion: Motion, elapsed_s: float) -> np.ndarray:
        """The rotation to draw with. It glides to a track that was found again."""
        last, self._motion = self._motion, motion
        if motion is not last:
            if motion.cut and not last.lost:
                self._origin, self._behind, self.guessed_pitch_deg = (
                    motion.rotation,
                    np.zeros(3),
                    None,
                )
            elif motion.rebased or (last.lost and not motion.lost):
                shown = cv2.Rodrigues(self._behind)[0] @ last.rotation
                self._behind = cv2.Rodrigues(shown @ motion.rotation.T)[0].ravel()
            if not motion.lost:
                self._behind = self._behind * np.exp(-max(elapsed_s, 0) / EASE_S)
        return self._origin.T @ cv2.Rodrigues(self._behind)[0] @ motion.rotation

    def _guess_pitch(
        self, sky: Mask, moment: Moment, scene: Scene, heading_deg: float, turned: np.ndarray
    ) -> None:
        heading_now_deg, pitch_now_deg, _ = space.angles_deg(turned)
        standing = [
            t.position_m for t in scene.objects if isinstance(t, Turbine) and t.anchor == "world"
        ]
        bases_m = np.reshape(standing, (-1, 3)) @ space.rotation(heading_deg + heading_now_deg)
        pitch_deg = pitch_from_skyline(sky.confidence, moment.seen.pixel_from_ray, bases_m)
        self.guessed_pitch_deg = None if pitch_deg is None else pitch_deg - pitch_now_deg
