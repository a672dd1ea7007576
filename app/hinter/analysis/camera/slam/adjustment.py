"""Refines some keyframes of a map together with their points, and drops what does not fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.slam.point_map import Keyframe, PointMap
from hinter.core import space
from hinter.core.camera import Camera, Projection

WITNESSES = 5  # other keyframes, held still, that tie the free ones to the rest
MIN_SHARED = 12
MIN_SIGHTINGS = 30
GUESS_PX = 1.5  # the second eye's disparity at a middling distance: how much a guess counts
NO_GUESS_PX = 40.0
OUTLIER_PX = 2.0
FOVS_DEG = (15.0, 120.0)  # a fit beyond these has run away
FARTHEST = 300  # times a middling distance


class Effort(NamedTuple):
    iterations: int
    tolerance: float  # the share by which the cost must fall, to go on
    drops_guesses: bool  # of points with parallax. In a short bundle they also hold the scale
    finds_lens: bool = False


QUICK, CLOSING, THOROUGH = Effort(6, 2e-3, False), Effort(12, 1e-3, False), Effort(25, 1e-4, True)


def adjust(known: PointMap, lens: Projection, free: Sequence[Keyframe], effort: Effort) -> None:
    if _solved(known, lens, free, effort):
        for keyframe in free:
            _sift(known, keyframe, Camera(lens, keyframe.pose))


def fit_lens(known: PointMap, lens: Projection, free: Sequence[Keyframe]) -> Projection:
    """Only the sure points have a say, and move. `adjust` then brings the others along."""
    return _solved(known, lens, free, THOROUGH._replace(finds_lens=True)) or lens


def _solved(
    known: PointMap, lens: Projection, free: Sequence[Keyframe], effort: Effort
) -> Projection | None:
    """None if there is too little to go by. The map's first keyframe never moves."""
    wanted, finds_lens = np.zeros(len(known.points), bool), effort.finds_lens
    for keyframe in free:
        wanted[keyframe.ids[known.are_triangulated(keyframe.ids) | (not finds_lens)]] = True
    shared = {k: int(wanted[k.ids].sum()) for k in known.keyframes if k not in free}
    likeliest = sorted(shared, key=shared.__getitem__)[-WITNESSES:]
    held = [keyframe for keyframe in likeliest if shared[keyframe] >= MIN_SHARED]
    keyframes = sorted([*held, *free], key=lambda keyframe: keyframe.serial)

    every_id = np.concatenate([keyframe.ids for keyframe in keyframes])
    wanted &= np.bincount(every_id, minlength=len(wanted)) >= 2
    keyframes = [keyframe for keyframe in keyframes if wanted[keyframe.ids].sum() >= MIN_SHARED]
    if len(keyframes) < 2 or wanted[every_id].sum() < MIN_SIGHTINGS:
        return None
    fixed = [k in held or k is known.keyframes[0] for k in keyframes]
    fixed[0] |= not any(fixed)
    ids, bundle = _bundle(known, lens, keyframes, wanted, fixed, effort.drops_guesses)
    if finds_lens:  # the second eye would hold the lens as it is
        bundle = bundle._replace(inverse_depths=np.full_like(bundle.inverse_depths, np.nan))
    better = solvers.adjusted(bundle, effort.iterations, effort.tolerance, finds_lens)
    if finds_lens and not FOVS_DEG[0] < 2 * better.lens.half_fov_deg.max() < FOVS_DEG[1]:
        return None
    for keyframe, pose in zip(keyframes, better.poses, strict=True):
        keyframe.pose = pose
    known.points["position"][ids] = better.points
    return better.lens


def _bundle(
    known: PointMap,
    lens: Projection,
    keyframes: Sequence[Keyframe],
    wanted: np.ndarray,
    fixed: Sequence[bool],
    drops_guesses: bool,
) -> tuple[np.ndarray, solvers.Bundle]:
    every_id = np.concatenate([keyframe.ids for keyframe in keyframes])
    used = wanted[every_id]
    seen_from = np.repeat(np.arange(len(keyframes)), [len(k.ids) for k in keyframes])[used]
    pixels = np.concatenate([keyframe.pixels for keyframe in keyframes])[used]
    ids, first, seen_point = np.unique(every_id[used], return_index=True, return_inverse=True)

    # Each point has one guess, in its first keyframe. For a sure point that is where it lies now,
    # which only holds it in place while the camera does not move.
    positions = known.positions(ids)
    guesses = np.where(known.are_triangulated(ids)[:, None], positions, known.points["guess"][ids])
    forward = np.array([space.inverse(keyframe.pose)[1] for keyframe in keyframes])[
        seen_from[first]
    ]
    depths = np.einsum("ij,ij->i", guesses, forward[:, :3]) + forward[:, 3]
    inverse_depths = np.full(len(pixels), np.nan)
    inverse_depths[first] = 1 / np.maximum(depths, 1e-3 * np.median(np.abs(depths)))
    if drops_guesses:
        inverse_depths[first[_has_parallax(keyframes, lens, seen_from, seen_point, depths)]] = (
            np.nan
        )
    baseline = GUESS_PX * float(np.median(np.abs(depths))) / lens.focal_px
    poses = [keyframe.pose for keyframe in keyframes]
    return ids, solvers.Bundle(
        lens, poses, fixed, positions, seen_from, seen_point, pixels, inverse_depths, baseline
    )


def _has_parallax(
    keyframes: Sequence[Keyframe],
    lens: Projection,
    seen_from: np.ndarray,
    seen_point: np.ndarray,
    depths: np.ndarray,
) -> np.ndarray:
    """For each point: whether these keyframes see it from far enough apart to need no guess."""
    places = np.array([keyframe.pose[:3, 3] for keyframe in keyframes])[seen_from]
    low, high = np.full((2, len(depths), 3), np.inf) * np.array([1, -1])[:, None, None]
    np.minimum.at(low, seen_point, places)
    np.maximum.at(high, seen_point, places)
    return lens.focal_px * np.linalg.norm(high - low, axis=1) > NO_GUESS_PX * np.abs(depths)


def _sift(known: PointMap, keyframe: Keyframe, camera: Camera) -> None:
    """What moves by itself fits no place. The rest gain in parallax."""
    ids, points = keyframe.ids, known.points
    if not len(ids):
        return
    # A point that only this keyframe sees was in no bundle, and goes where the keyframe went.
    alone = points["sightings"][ids] == 1
    distances = camera.distances(known.positions(ids))
    median = float(np.median(distances))
    too_far = distances > FARTHEST * median
    moved, distances = alone | too_far, np.minimum(distances, FARTHEST * median)
    points["position"][ids[moved]] = camera.points_at(keyframe.pixels[moved], distances[moved])

    rays = (known.positions(ids) - camera.position) / distances[:, None]
    aside = np.linalg.norm(np.cross(points["origin"][ids] - camera.position, rays), axis=1)
    parallax_px = camera.projection.focal_px * aside / np.minimum(distances, median)
    fits = solvers.errors_px(camera, known.positions(ids), keyframe.pixels) < OUTLIER_PX
    gained = np.maximum(points["parallax_px"][ids], parallax_px * fits)
    points["parallax_px"][ids] = np.where(alone, 0, gained)
    known.keep(keyframe, fits)
