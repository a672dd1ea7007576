"""Bundle adjustment of some keyframes and their landmarks, with the rejection of outliers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.slam.landmark_map import LandmarkMap
from hinter.analysis.camera.slam.solvers import Bundle, Effort
from hinter.core import space
from hinter.core.camera import MOST_DISTORTION, Camera, Projection

FIXED_KEYFRAMES = 5  # others, held still, that tie the free ones to the rest
MIN_SHARED = 12
MIN_OBSERVATIONS = 30
PRIOR_PX = 1.5  # the virtual stereo disparity at the median distance: how much the prior counts
NO_PRIOR_PX = 40.0  # of parallax, from which a landmark can do without it
OUTLIER_PX = 2.0
FOVS_DEG = (15.0, 120.0)  # a fit beyond these has run away
# Distortion counts if it moves a corner by this share of its radius, and lowers the cost by that.
LEAST_BEND = 0.02
LEAST_GAIN = 0.04
FARTHEST = 300  # times the median distance
LOCAL = Effort(iterations=6, tolerance=2e-3)
CLOSING = Effort(iterations=12, tolerance=1e-3)
THOROUGH = Effort(iterations=25, tolerance=1e-4, drops_priors=True)
Solver = Callable[[Bundle, Effort], Bundle]


class _Problem(NamedTuple):
    keyframes: Sequence[Keyframe]
    ids: np.ndarray  # of the bundle's landmarks
    bundle: Bundle


def adjust(
    known: LandmarkMap,
    lens: Projection,
    free: Sequence[Keyframe],
    effort: Effort,
    solver: Solver = solvers.adjust_bundle,
) -> None:
    if _solve(known, lens, free, effort, solver):
        for keyframe in free:
            _reject_outliers(known, keyframe, Camera(lens, keyframe.pose))


def fit_lens(
    known: LandmarkMap, lens: Projection, free: Sequence[Keyframe], finds_focal: bool
) -> Projection:
    """Only triangulated landmarks have a say, and move. `adjust` then brings the others along.

    A lens that has distortion gets that fitted again.
    """
    effort = THOROUGH._replace(finds_focal=finds_focal, finds_distortion=bool(lens.distortion))
    return _solve(known, lens, free, effort, solvers.adjust_bundle) or lens


def curved_lens(
    known: LandmarkMap, lens: Projection, free: Sequence[Keyframe], finds_focal: bool
) -> Projection | None:
    """Returns a lens with distortion, if one clearly fits better. The map stays as it is.

    A rolling shutter, or a principal point off the middle, can pass for slight distortion.
    """
    effort = THOROUGH._replace(finds_focal=finds_focal, finds_distortion=True)
    if not (problem := _problem(known, lens, free, effort)):
        return None
    curved = solvers.adjust_bundle(problem.bundle, effort)
    if _bend(curved.lens) < LEAST_BEND or not _is_credible(curved.lens):
        return None
    straight = solvers.adjust_bundle(problem.bundle, effort._replace(finds_distortion=False))
    return curved.lens if _cost(curved) < (1 - LEAST_GAIN) * _cost(straight) else None


def _bend(lens: Projection) -> float:
    """The share of its radius by which distortion moves the picture's corner."""
    return abs(lens.distortion) * float(np.square(np.divide(lens.size, 2 * lens.focal_px)).sum())


def _cost(bundle: Bundle) -> float:
    """Cauchy's loss of the reprojection errors, as the adjustment has it."""
    poses = np.array(bundle.poses)[bundle.seen_from]
    offsets = bundle.points[bundle.seen_point] - poses[:, :3, 3]
    pixels = bundle.lens.pixels(np.einsum("nji,nj->ni", poses[:, :3, :3], offsets))
    return float(np.log1p(np.square((pixels - bundle.pixels) / solvers.ROBUST_PX).sum(1)).mean())


def _is_credible(lens: Projection) -> bool:
    is_usual = FOVS_DEG[0] < 2 * lens.half_fov_deg.max() < FOVS_DEG[1]
    return bool(is_usual and _bend(lens) < MOST_DISTORTION)


def _solve(
    known: LandmarkMap, lens: Projection, free: Sequence[Keyframe], effort: Effort, solver: Solver
) -> Projection | None:
    """None if there is too little to go by."""
    if not (problem := _problem(known, lens, free, effort)):
        return None
    better = solver(problem.bundle, effort)
    if effort.finds_lens and not _is_credible(better.lens):
        return None
    for keyframe, pose in zip(problem.keyframes, better.poses, strict=True):
        keyframe.pose = pose
    known.landmarks["position"][problem.ids] = better.points
    return better.lens


def _problem(
    known: LandmarkMap, lens: Projection, free: Sequence[Keyframe], effort: Effort
) -> _Problem | None:
    """None if there is too little to go by. The map's first keyframe never moves."""
    wanted = np.zeros(len(known.landmarks), bool)
    wanted[np.concatenate([keyframe.ids for keyframe in free])] = True
    if effort.finds_lens:
        wanted &= known.are_triangulated(np.arange(len(wanted)))
    shared = {k: int(wanted[k.ids].sum()) for k in known.keyframes if k not in free}
    covisible = sorted(shared, key=shared.__getitem__)[-FIXED_KEYFRAMES:]
    held = [keyframe for keyframe in covisible if shared[keyframe] >= MIN_SHARED]
    keyframes = sorted([*held, *free], key=lambda keyframe: keyframe.serial)

    every_id = np.concatenate([keyframe.ids for keyframe in keyframes])
    wanted &= np.bincount(every_id, minlength=len(wanted)) >= 2
    keyframes = [keyframe for keyframe in keyframes if wanted[keyframe.ids].sum() >= MIN_SHARED]
    if len(keyframes) < 2 or wanted[every_id].sum() < MIN_OBSERVATIONS:
        return None
    fixed = [k in held or k is known.keyframes[0] for k in keyframes]
    if not any(fixed):
        fixed[0] = True
    return _Problem(keyframes, *_bundle(known, lens, keyframes, wanted, fixed, effort))


def _bundle(
    known: LandmarkMap,
    lens: Projection,
    keyframes: Sequence[Keyframe],
    wanted: np.ndarray,
    fixed: Sequence[bool],
    effort: Effort,
) -> tuple[np.ndarray, Bundle]:
    """The ids of the bundle's landmarks, and the bundle."""
    every_id = np.concatenate([keyframe.ids for keyframe in keyframes])
    used = wanted[every_id]
    seen_from = np.repeat(np.arange(len(keyframes)), [len(k.ids) for k in keyframes])[used]
    pixels = np.concatenate([keyframe.pixels for keyframe in keyframes])[used]
    ids, first, seen_point = np.unique(every_id[used], return_index=True, return_inverse=True)

    # Each landmark has one prior, in its first keyframe. For a triangulated one that is where it
    # lies now, which only holds it in place while the camera does not move.
    positions = known.positions(ids)
    is_triangulated = known.are_triangulated(ids)[:, None]
    priors = np.where(is_triangulated, positions, known.landmarks["prior_position"][ids])
    forward = np.array([space.inverse(k.pose)[1] for k in keyframes])[seen_from[first]]
    depths = np.einsum("ij,ij->i", priors, forward[:, :3]) + forward[:, 3]
    median_depth = float(np.median(np.abs(depths)))
    has_prior = np.full(len(ids), not effort.finds_lens)  # priors would hold the lens as it is
    if effort.drops_priors:
        baselines = _baselines(keyframes, seen_from, seen_point)
        has_prior &= lens.focal_px * baselines <= NO_PRIOR_PX * np.abs(depths)
    inverse_depths = np.full(len(pixels), np.nan)
    inverse_depths[first[has_prior]] = 1 / np.maximum(depths[has_prior], 1e-3 * median_depth)
    return ids, Bundle(
        lens=lens,
        poses=[keyframe.pose for keyframe in keyframes],
        fixed=fixed,
        points=positions,
        seen_from=seen_from,
        seen_point=seen_point,
        pixels=pixels,
        inverse_depths=inverse_depths,
        baseline=PRIOR_PX * median_depth / lens.focal_px,
    )


def _baselines(
    keyframes: Sequence[Keyframe], seen_from: np.ndarray, seen_point: np.ndarray
) -> np.ndarray:
    """For each landmark: the diagonal of the box around the keyframes that observe it."""
    positions = np.array([keyframe.position for keyframe in keyframes])[seen_from]
    low = np.full((seen_point.max() + 1, 3), np.inf)
    high = -low
    np.minimum.at(low, seen_point, positions)
    np.maximum.at(high, seen_point, positions)
    return np.linalg.norm(high - low, axis=1)


def _reject_outliers(known: LandmarkMap, keyframe: Keyframe, camera: Camera) -> None:
    """What moves by itself fits no position. The rest gain in parallax."""
    ids = keyframe.ids
    landmarks = known.landmarks
    if not len(ids):
        return
    # A landmark that only this keyframe observes was in no bundle, and moves with the keyframe.
    alone = landmarks["observations"][ids] == 1
    distances = camera.distances(known.positions(ids))
    median = float(np.median(distances))
    moved = alone | (distances > FARTHEST * median)
    distances = np.minimum(distances, FARTHEST * median)
    landmarks["position"][ids[moved]] = camera.points_at(keyframe.pixels[moved], distances[moved])

    positions = known.positions(ids)
    rays = (positions - camera.position) / distances[:, None]
    baselines = landmarks["first_seen_from"][ids] - camera.position
    aside = np.linalg.norm(np.cross(baselines, rays), axis=1)
    parallax_px = camera.projection.focal_px * aside / np.minimum(distances, median)
    fits = solvers.reprojection_errors_px(camera, positions, keyframe.pixels) < OUTLIER_PX
    gained = np.maximum(landmarks["parallax_px"][ids], parallax_px * fits)
    landmarks["parallax_px"][ids] = np.where(alone, 0, gained)
    known.keep(keyframe, fits)
