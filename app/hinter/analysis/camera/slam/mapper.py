"""Turns chosen frames into keyframes, and grows one shot's map. One thread at a time runs it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features import corners, patches
from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.relocaliser import MIN_MATCHES, RECENT, Matches, Query, Relocaliser
from hinter.analysis.camera.slam import loops, solvers
from hinter.analysis.camera.slam.adjustment import CLOSING, LOCAL, Solver, adjust
from hinter.analysis.camera.slam.landmark_map import LandmarkMap
from hinter.analysis.camera.slam.observations import Observations
from hinter.core.camera import Camera, Projection
from hinter.core.images import size_of, values_at

LANDMARKS = 280  # that a keyframe hands on
WINDOW = 5  # keyframes that each new one adjusts
MAX_SOUGHT = 200  # landmarks that were lost, and are looked for in a new keyframe
FARTHEST = 100  # times the median distance, for a new landmark
FOUND_NCC = 0.7
# A landmark is sought only from within this angle and change of size of where its patch was cut.
SOUGHT_DEG = 30.0
SOUGHT_GROWTH = 1.7
# Beyond these, its patch is worn, and is cut anew.
WORN_DEG = 12.0
WORN_GROWTH = 1.25
WORN_NCC = 0.9
# What confirms a relocalisation. With less, stripes and grass would pass for any others.
MIN_PNP_INLIERS = 14
MIN_FOUND_SHARE = 0.3
CONFIRMED_PX = 2.0


class _Matched(NamedTuple):
    ids: np.ndarray
    pixels: np.ndarray
    worn_ids: np.ndarray


class _PatchViews(NamedTuple):
    """How a camera sees landmarks' patches, were they facing it."""

    warps: np.ndarray  # from steps in its picture to steps in each patch
    angles_deg: np.ndarray  # between this view and the patch's own
    growth: np.ndarray  # how many times larger or smaller each has become


class Mapper:
    """`up` is in the map's axes, if the user has said where it is."""

    def __init__(
        self, lens: Projection, number: int, solver: Solver, up: np.ndarray | None
    ) -> None:
        self.lens = lens
        self.number = number
        self.map = LandmarkMap()
        self.travels = False  # until it does, keyframes keep the poses that they come with
        # By keyframe serial. It is replaced whole, so any thread may read it.
        self.views: dict[int, KeyframeView] = {}
        self.loops = 0  # that it has closed
        self._solver = solver
        self._up = up
        self._relocaliser = Relocaliser()

    def forget(self) -> None:
        self.map = LandmarkMap()
        self.views = {}

    def thin(self, count: int) -> None:
        """Keeps only so many keyframes. Nobody may be following its landmarks."""
        if len(self.map.keyframes) > count:
            self.map.thin(count, RECENT)
            self.views = {k.serial: self.views[k.serial] for k in self.map.keyframes}

    def insert(self, seen: Observations, grey: np.ndarray, prior: DepthPrior) -> Keyframe:
        """Adds a keyframe, adjusts the map around it, and gives its bare parts new landmarks."""
        camera = Camera(self.lens, seen.camera.world_from_camera)
        if self._up is not None:
            prior = prior.levelled(self.lens, self._up @ camera.rotation)
        matched = self._match_patches(grey, camera, seen)
        loop = self._close_loop(grey, camera, matched.ids) if self.travels else None
        if loop:
            camera, moved = loop
            matched = self._match_patches(grey, camera, seen)
        is_static = values_at(prior.static, (matched.pixels + 0.5) / self.lens.size) > 0
        keyframe = Keyframe(
            time_s=seen.time_s,
            pose=camera.world_from_camera,
            grey=grey,
            pixels=matched.pixels[is_static],
            ids=matched.ids[is_static],
            prior=prior,
        )
        self.map.add_keyframe(keyframe)
        if loop:
            adjust(self.map, self.lens, [*moved, keyframe], CLOSING, self._solver)
        elif self.travels:
            adjust(self.map, self.lens, self.map.keyframes[-WINDOW:], LOCAL, self._solver)

        new_ids = self._add_landmarks(keyframe, grey, prior)
        to_cut = np.isin(keyframe.ids, np.concatenate([matched.worn_ids, new_ids]))
        landmarks = self.map.landmarks
        landmarks["patch"][keyframe.ids[to_cut]] = patches.cut(grey, keyframe.pixels[to_cut])
        landmarks["patch_pose"][keyframe.ids[to_cut]] = keyframe.pose
        keyframe.drop_picture()
        self.publish(len(self.map.keyframes) if loop else WINDOW)
        return keyframe

    def relocalise(self, query: Query, among: Sequence[Keyframe] = ()) -> Camera | None:
        """The picture's camera, if it shows a part of this map."""
        verify = partial(self._verify, query.grey)
        return self._relocaliser.search(query, among or self.map.keyframes, verify)

    def observations(self, keyframe: Keyframe) -> Observations:
        return Observations(
            time_s=keyframe.time_s,
            camera=Camera(self.lens, keyframe.pose),
            ids=keyframe.ids,
            pixels=keyframe.pixels,
            positions=self.map.positions(keyframe.ids),
            triangulated=self.map.are_triangulated(keyframe.ids),
        )

    def view(self, keyframe: Keyframe) -> KeyframeView:
        assert keyframe.prior
        own = self.observations(keyframe)
        return KeyframeView(own.time_s, own.camera, keyframe.prior, own.positions, own.triangulated)

    def publish(self, count: int) -> None:
        """Renews the views of so many of the newest keyframes."""
        keyframes = self.map.keyframes
        older = {k.serial: self.views[k.serial] for k in keyframes[:-count]}
        self.views = older | {k.serial: self.view(k) for k in keyframes[-count:]}

    def _close_loop(
        self, grey: np.ndarray, camera: Camera, ids: np.ndarray
    ) -> tuple[Camera, list[Keyframe]] | None:
        """The camera's right pose, and the keyframes that were moved toward it."""
        old = loops.revisited(self.map, camera, ids)
        right = old and self.relocalise(Query(grey), among=[old])
        if not (old and right):
            return None
        since = [k for k in self.map.keyframes if k.serial > old.serial and not k.settled]
        loops.spread_error(self.map, since, camera, right)
        self.loops += 1
        return right, since

    def _verify(self, grey: np.ndarray, matches: Matches) -> Camera | None:
        """The pose that the matches give by PnP, if the keyframe's patches are where it says."""
        positions = self.map.positions(matches.ids)
        camera = solvers.estimate_pose(self.lens, positions, matches.pixels)
        if not camera:
            return None
        errors_px = solvers.reprojection_errors_px(camera, positions, matches.pixels)
        if (errors_px < solvers.RANSAC_PX).sum() < MIN_PNP_INLIERS:
            return None
        expected = camera.pixels(self.map.positions(matches.keyframe.ids))
        in_view = corners.within(expected, self.lens.size)
        ids = matches.keyframe.ids[in_view]
        warps = self._patch_views(camera, ids).warps
        found, ncc = patches.match(self.map.landmarks["patch"][ids], warps, grey, expected[in_view])
        positions = self.map.positions(ids[ncc > FOUND_NCC])
        pixels = found[ncc > FOUND_NCC]
        if len(pixels) < max(MIN_MATCHES, MIN_FOUND_SHARE * len(ids)):
            return None
        camera = solvers.refine_pose(camera, positions, pixels)
        inliers = solvers.reprojection_errors_px(camera, positions, pixels) < CONFIRMED_PX
        return camera if inliers.sum() >= max(MIN_MATCHES, len(pixels) / 2) else None

    def _match_patches(self, grey: np.ndarray, camera: Camera, followed: Observations) -> _Matched:
        """Takes the drift out of the followed landmarks, and finds lost ones again."""
        sought_ids, expected = self._lost_in_view(camera, followed)
        ids = np.concatenate([followed.ids, sought_ids])
        near = np.concatenate([followed.pixels, expected])
        views = self._patch_views(camera, ids)
        found, ncc = patches.match(self.map.landmarks["patch"][ids], views.warps, grey, near)
        is_followed = np.arange(len(ids)) < followed.count
        is_found = ncc > FOUND_NCC
        is_worn = (ncc < WORN_NCC) | (views.angles_deg > WORN_DEG) | (views.growth > WORN_GROWTH)
        kept = is_found | is_followed
        pixels = np.where(is_found[:, None], found, near)
        return _Matched(ids[kept], pixels[kept], ids[is_worn & is_followed])

    def _lost_in_view(
        self, camera: Camera, followed: Observations
    ) -> tuple[np.ndarray, np.ndarray]:
        """The ids and pixels of landmarks that should show again: first in the emptiest parts."""
        counts = self.map.landmarks["observations"]
        wanted = counts >= (2 if len(self.map.keyframes) > 1 else 1)
        wanted[followed.ids] = False
        ids = np.flatnonzero(wanted)
        ids = ids[corners.within(camera.pixels(self.map.positions(ids)), self.lens.size)]
        views = self._patch_views(camera, ids)
        ids = ids[(views.angles_deg < SOUGHT_DEG) & (views.growth < SOUGHT_GROWTH)]
        ids = ids[np.argsort(-counts[ids], kind="stable")]
        expected = camera.pixels(self.map.positions(ids))
        room = min(MAX_SOUGHT, max(LANDMARKS + MAX_SOUGHT // 3 - followed.count, 0))
        chosen = corners.emptiest_first(expected, followed.pixels, self.lens.size)[:room]
        return ids[chosen], expected[chosen]

    def _patch_views(self, camera: Camera, ids: np.ndarray) -> _PatchViews:
        positions = self.map.positions(ids)
        poses = self.map.landmarks["patch_pose"][ids]
        pixels = camera.pixels(positions)
        distances = camera.distances(positions)

        def in_patch(step: tuple[int, int]) -> np.ndarray:
            beside = camera.points_at(pixels + step, distances) - poses[:, :3, 3]
            return self.lens.pixels(np.einsum("nji,nj->ni", poses[:, :3, :3], beside))

        warps = np.dstack([in_patch((1, 0)), in_patch((0, 1))]) - in_patch((0, 0))[..., None]
        then = positions - poses[:, :3, 3]
        now = positions - camera.position
        sine = np.linalg.norm(np.cross(then, now), axis=1)
        angles_deg = np.degrees(np.arctan2(sine, np.einsum("ij,ij->i", then, now)))
        size = np.sqrt(np.abs(np.linalg.det(warps))).clip(0.01, 100)
        return _PatchViews(warps.clip(-2, 2), angles_deg, np.maximum(size, 1 / size))

    def _add_landmarks(self, keyframe: Keyframe, grey: np.ndarray, prior: DepthPrior) -> np.ndarray:
        """New corners take their first distances from the prior, as the map corrects it."""
        allowed = cv2.resize(prior.static, size_of(grey), interpolation=cv2.INTER_NEAREST)
        pixels = corners.detect(grey, LANDMARKS, allowed, keyframe.pixels)
        view = self.view(keyframe)
        inverse = values_at(view.depth.inverse, (pixels + 0.5) / self.lens.size)
        least = max(float(np.median(inverse)) / FARTHEST, 1e-6) if len(inverse) else 1
        positions = view.camera.points_at(pixels, 1 / np.maximum(inverse, least))
        return self.map.add_landmarks(keyframe, pixels, positions)
