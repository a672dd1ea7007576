"""Turns chosen frames into keyframes, and grows one shot's map. One thread at a time runs it."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features import corners, descriptors, patches
from hinter.analysis.camera.features.descriptors import Features
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.slam import loops, solvers
from hinter.analysis.camera.slam.adjustment import CLOSING, QUICK, adjust
from hinter.analysis.camera.slam.point_map import Keyframe, PointMap
from hinter.core.camera import Camera, Projection
from hinter.core.images import size_of, values_at

POINTS = 280  # that a keyframe hands on
WINDOW = 5  # keyframes that each new one refines
ALIKE, FADING = 0.7, 0.9  # a patch's correlation: to count as found again, and to be kept as it is
RENEW_DEG, KNOWN_DEG = 12.0, 30.0  # from where a patch was cut: to cut it anew; to look for it
RENEW_GROWTH, KNOWN_GROWTH = 1.25, 1.7
MAX_SOUGHT = 200
RECENT, OTHERS = 3, 4  # keyframes that one attempt at recognition tries
MIN_PAIRS, ALIKE_SHARE = 14, 0.3  # or stripes and grass would pass for any others
MIN_RECOGNISED, CONFIRMED_PX = 20, 2.0
FARTHEST = 100  # times a middling distance, for a new point
_serials, _shot_numbers = itertools.count(), itertools.count()


class Observations(NamedTuple):
    """The points that one picture shows."""

    time_s: float
    grey: np.ndarray
    camera: Camera
    ids: np.ndarray
    pixels: np.ndarray
    positions: np.ndarray
    triangulated: np.ndarray

    def only(self, kept: np.ndarray) -> "Observations":
        return Observations(*self[:3], *(values[kept] for values in self[3:]))  # type: ignore[index]


def unseen(time_s: float, grey: np.ndarray, camera: Camera) -> Observations:
    ids, triangulated = np.empty(0, int), np.empty(0, bool)
    return Observations(time_s, grey, camera, ids, np.empty((0, 2)), np.empty((0, 3)), triangulated)


class Mapper:
    def __init__(self, lens: Projection) -> None:
        self.lens, self.map = lens, PointMap()
        self.travels = False  # until it does, keyframes keep the poses that they come with
        self.views: dict[int, KeyframeView] = {}  # replaced whole, so any thread may read it
        self.loops = 0  # that it has closed
        self.number = next(_shot_numbers)
        self._attempts = 0

    def forget(self) -> None:
        self.map, self.views = PointMap(), {}

    def thin(self, count: int) -> None:
        """To so many keyframes, while nobody follows its points."""
        if len(self.map.keyframes) > count:
            self.map.thin(count, RECENT)
            self.views = {k.serial: self.views[k.serial] for k in self.map.keyframes}

    def add(self, seen: Observations, prior: DepthPrior) -> Keyframe:
        known, camera = self.map, Camera(self.lens, seen.camera.world_from_camera)
        ids, pixels, worn = self._matched(seen.grey, camera, seen.ids, seen.pixels)
        if loop := self.travels and self._closed_loop(seen.grey, camera, ids):
            camera, moved = loop
            self.loops += 1
            ids, pixels, worn = self._matched(seen.grey, camera, seen.ids, seen.pixels)
        steady = values_at(prior.static, (pixels + 0.5) / self.lens.size) > 0
        pose = camera.world_from_camera
        keyframe = Keyframe(next(_serials), seen.time_s, pose, prior, ids[steady], pixels[steady])
        known.add(keyframe)
        if loop:
            adjust(known, self.lens, [*moved, keyframe], CLOSING)
        elif self.travels:
            adjust(known, self.lens, known.keyframes[-WINDOW:], QUICK)
        new = self._extend(keyframe, seen.grey)
        fresh = np.isin(keyframe.ids, np.concatenate([worn, new]))
        known.points["patch"][keyframe.ids[fresh]] = patches.cut(seen.grey, keyframe.pixels[fresh])
        known.points["patch_pose"][keyframe.ids[fresh]] = keyframe.pose
        features = descriptors.described(seen.grey, keyframe.pixels)
        keyframe.features = features._replace(indices=keyframe.ids[features.indices])
        self.publish(len(known.keyframes) if loop else WINDOW)
        return keyframe

    def recognise(
        self, time_s: float, grey: np.ndarray, prior: Callable[[], DepthPrior | None]
    ) -> Keyframe | None:
        """A new keyframe, if the picture shows a part of this map."""
        features, pixels = descriptors.all_features(grey)
        keyframes, self._attempts = self.map.keyframes, self._attempts + OTHERS
        others = [keyframes[(self._attempts + i) * 7 % len(keyframes)] for i in range(OTHERS)]
        for keyframe in dict.fromkeys([*keyframes[: -RECENT - 1 : -1], *others]):
            camera = self._seen_again(keyframe, grey, features, pixels)
            if camera and (looked := prior()):
                return self.add(unseen(time_s, grey, camera), looked)
        return None

    def sightings(self, keyframe: Keyframe, grey: np.ndarray) -> Observations:
        view = self.view(keyframe)
        return Observations(
            keyframe.time_s,
            grey,
            view.camera,
            keyframe.ids,
            keyframe.pixels,
            view.points,
            view.triangulated,
        )

    def view(self, keyframe: Keyframe) -> KeyframeView:
        points, triangulated = (
            self.map.positions(keyframe.ids),
            self.map.are_triangulated(keyframe.ids),
        )
        return KeyframeView(
            keyframe.time_s, Camera(self.lens, keyframe.pose), keyframe.prior, points, triangulated
        )

    def publish(self, count: int) -> None:
        """Renews the views of so many of the newest keyframes."""
        keyframes = self.map.keyframes
        older = {k.serial: self.views[k.serial] for k in keyframes[:-count]}
        self.views = older | {k.serial: self.view(k) for k in keyframes[-count:]}

    def _closed_loop(
        self, grey: np.ndarray, camera: Camera, seen: np.ndarray
    ) -> tuple[Camera, list[Keyframe]] | None:
        """The camera's right place, and the keyframes that were moved toward it."""
        old = loops.revisited(self.map, camera, seen)
        right = old and self._seen_again(old, grey, *descriptors.all_features(grey))
        if not (old and right):
            return None
        since = [k for k in self.map.keyframes if k.serial > old.serial and not k.settled]
        loops.spread_error(self.map, since, camera.world_from_camera, right.world_from_camera)
        return right, since

    def _seen_again(
        self, keyframe: Keyframe, grey: np.ndarray, features: Features, pixels: np.ndarray
    ) -> Camera | None:
        """The pose that matched features give, if the keyframe's patches are where it says."""
        if not keyframe.features or min(len(keyframe.features.codes), len(pixels)) < MIN_RECOGNISED:
            return None
        ids, corner = descriptors.pairs(keyframe.features, features)
        held = np.isin(ids, keyframe.ids)
        if held.sum() < MIN_RECOGNISED:
            return None
        matches = self.map.positions(ids[held]), pixels[corner[held]]
        camera = solvers.located(self.lens, *matches)
        if (
            not camera
            or (solvers.errors_px(camera, *matches) < solvers.RANSAC_PX).sum() < MIN_PAIRS
        ):
            return None
        expected = camera.pixels(self.map.positions(keyframe.ids))
        in_view = corners.within(expected, self.lens.size)
        ids, warps = keyframe.ids[in_view], self._warps(camera, keyframe.ids[in_view])[0]
        found, ncc = patches.matched(self.map.points["patch"][ids], warps, grey, expected[in_view])
        points, found = self.map.positions(ids[ncc > ALIKE]), found[ncc > ALIKE]
        if len(points) < max(MIN_RECOGNISED, ALIKE_SHARE * len(ids)):
            return None
        camera = solvers.refined(camera, points, found)
        agreeing = solvers.errors_px(camera, points, found) < CONFIRMED_PX
        return camera if agreeing.sum() >= max(MIN_RECOGNISED, len(points) / 2) else None

    def _matched(
        self, grey: np.ndarray, camera: Camera, followed: np.ndarray, pixels: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ids and pixels of followed points and of older ones, and which need new patches."""
        sought, expected = self._in_view(camera, followed, pixels)
        ids, near = np.concatenate([followed, sought]), np.concatenate([pixels, expected])
        warps, angles_deg, growth = self._warps(camera, ids)
        found, ncc = patches.matched(self.map.points["patch"][ids], warps, grey, near)
        is_followed, is_alike = np.arange(len(ids)) < len(followed), ncc > ALIKE
        kept = is_alike | is_followed
        worn = (ncc < FADING) | (angles_deg > RENEW_DEG) | (growth > RENEW_GROWTH)
        pixels = np.where(is_alike[:, None], found, near)
        return ids[kept], pixels[kept], ids[kept & worn & is_followed]

    def _in_view(
        self, camera: Camera, followed: np.ndarray, pixels: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Points that were lost and should show again: first those of the emptiest parts."""
        points = self.map.points
        wanted = points["sightings"] >= min(2, len(self.map.keyframes))
        wanted[followed] = False
        ids = np.flatnonzero(wanted & (points["sightings"] > 0))
        ids = ids[corners.within(camera.pixels(points["position"][ids]), self.lens.size)]
        _, angles_deg, growth = self._warps(camera, ids)
        ids = ids[(angles_deg < KNOWN_DEG) & (growth < KNOWN_GROWTH)]
        ids = ids[np.argsort(-points["sightings"][ids], kind="stable")]
        expected = camera.pixels(points["position"][ids])
        ranks = corners.rank_in_cell(np.concatenate([pixels, expected]), self.lens.size)
        room = min(MAX_SOUGHT, max(POINTS + MAX_SOUGHT // 3 - len(followed), 0))
        chosen = np.argsort(ranks[len(pixels) :], kind="stable")[:room]
        return ids[chosen], expected[chosen]

    def _warps(self, camera: Camera, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each point: from steps in this picture to steps in its patch, were it facing the
        camera; the angle between the two views of it; and how many times its size has changed."""
        positions, poses = self.map.positions(ids), self.map.points["patch_pose"][ids]
        pixels, distances = camera.pixels(positions), camera.distances(positions)

        def in_patch(step: tuple[int, int]) -> np.ndarray:
            beside = camera.points_at(pixels + step, distances) - poses[:, :3, 3]
            return self.lens.pixels(np.einsum("nji,nj->ni", poses[:, :3, :3], beside))

        warps = np.dstack([in_patch((1, 0)), in_patch((0, 1))]) - in_patch((0, 0))[..., None]
        then, now = positions - poses[:, :3, 3], positions - camera.position
        sine = np.linalg.norm(np.cross(then, now), axis=1)
        angles_deg = np.degrees(np.arctan2(sine, np.einsum("ij,ij->i", then, now)))
        size = np.sqrt(np.abs(np.linalg.det(warps))).clip(0.01, 100)
        return warps.clip(-2, 2), angles_deg, np.maximum(size, 1 / size)

    def _extend(self, keyframe: Keyframe, grey: np.ndarray) -> np.ndarray:
        """New corners take their first distances from the network, as the map corrects it."""
        allowed = cv2.resize(keyframe.prior.static, size_of(grey), interpolation=cv2.INTER_NEAREST)
        pixels = corners.new_corners(grey, allowed, keyframe.pixels, POINTS)
        view = self.view(keyframe)
        inverse = values_at(view.depth.inverse, (pixels + 0.5) / self.lens.size)
        least = max(float(np.median(inverse)) / FARTHEST, 1e-6) if len(inverse) else 1
        positions = view.camera.points_at(pixels, 1 / np.maximum(inverse, least))
        return self.map.extend(keyframe, pixels, positions)
