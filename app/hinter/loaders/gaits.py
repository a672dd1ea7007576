"""Plays a model's walk so that its feet keep their places on the ground as it goes."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hinter.core import space
from hinter.core.noise import smoothstep
from hinter.loaders.mesh import Mesh, Placement
from hinter.scene.paths import Walk

MOVING = re.compile(r"walk|run|trot|jog|gallop|canter|march", re.IGNORECASE)
RESTING = re.compile(r"idle|stand|rest|survey|wait", re.IGNORECASE)
MAX_TRIED = 8  # clips that are measured, to choose from
POSES = 48
VERTICES = 3000
CONTACT = 0.025  # of the model's height: what is so near its lowest level is on the ground
LEAST_STRIDE = 0.05  # of its height
SETTLE_S = 0.3  # in which it comes to rest
LEVEL = np.array([1.0, 0, 1])  # A mesh has y up.


class Gait(NamedTuple):
    """In the mesh's own unit, for one round of a clip."""

    stride: float  # how far the body gets. It is 0 for a clip that goes nowhere
    root_motion: np.ndarray  # how far the clip itself moves the model
    length_s: float


_gaits: WeakKeyDictionary[Mesh, dict[str, Gait]] = WeakKeyDictionary()


def gait_of(mesh: Mesh, clip: str) -> Gait:
    known = _gaits.setdefault(mesh, {})
    if clip not in known:
        known[clip] = _measured(mesh, clip)
    return known[clip]


def suited_clip(mesh: Mesh, speed: float) -> str | None:
    """Returns the gait that needs the least change of tempo for that speed, in the mesh's unit."""
    named = [clip for clip in mesh.clips if MOVING.search(clip)]
    others = [clip for clip in mesh.clips if not RESTING.search(clip)]
    gaits = {clip: gait_of(mesh, clip) for clip in (named or others)[:MAX_TRIED]}
    misfits = {
        clip: abs(math.log(gait.stride / gait.length_s / speed))
        for clip, gait in gaits.items()
        if gait.stride
    }
    return min(misfits, key=misfits.__getitem__, default=next(iter(named), None))


def walking(mesh: Mesh, clip: str, walk: Walk, unit_m: float, time_s: float) -> Sequence[Placement]:
    """`unit_m` is the size at which the mesh's unit is drawn."""
    gait = gait_of(mesh, clip)
    if not gait.stride:  # Wings and wheels keep their own time.
        return mesh.posed(clip, time_s)
    phase = walk.walked_m / (gait.stride * unit_m) % 1
    placements = mesh.posed(clip, phase * gait.length_s)
    if gait.root_motion.any():
        back = space.pose(np.eye(3), (0.5 - phase) * gait.root_motion)
        placements = [one._replace(mesh_from_part=back @ one.mesh_from_part) for one in placements]
    if not walk.resting_s:
        return placements
    resting = mesh.posed(next(filter(RESTING.search, mesh.clips), ""), time_s)
    share = float(smoothstep(0, SETTLE_S, np.array(walk.resting_s)))
    if share == 1:
        return resting
    return [_between(*both, share) for both in zip(placements, resting, strict=True)]


def _measured(mesh: Mesh, clip: str) -> Gait:
    """The stride is how fast the vertices that touch the ground slide under the body."""
    length_s = mesh.clips[clip]
    if not length_s > 0:
        return Gait(0.0, np.zeros(3), length_s)
    count = sum(len(one.part.vertices["position"]) for one in mesh.posed(clip, 0.0))
    rows = slice(None, None, 1 + count // VERTICES)
    phases = np.linspace(0, 1 - 1e-6, POSES + 1)
    poses = (mesh.posed(clip, phase * length_s) for phase in phases)
    points = np.array([np.concatenate([one.points(rows) for one in pose]) for pose in poses])
    # A foot may sink in for a moment, so the ground is not at the very lowest point.
    heights = points[..., 1] - np.percentile(points[..., 1].min(axis=1), 25)
    least = LEAST_STRIDE * heights.max()
    root_motion = (points[-1] - points[0]).mean(axis=0) * LEVEL
    if np.linalg.norm(root_motion) > least:
        return Gait(float(np.linalg.norm(root_motion)), root_motion, length_s)
    touches = np.maximum(heights[1:], heights[:-1]) < CONTACT * heights.max()
    steps = np.diff(points, axis=0)[touches] * LEVEL
    stride = float(np.linalg.norm(np.median(steps, axis=0))) * POSES if len(steps) else 0.0
    return Gait(stride if stride > least else 0.0, np.zeros(3), length_s)


def _between(first: Placement, second: Placement, share: float) -> Placement:
    """Matrices are mixed as they are, which is near enough for a moment."""

    def mixed(start: np.ndarray | None, end: np.ndarray | None) -> np.ndarray | None:
        return None if start is None or end is None else start + (end - start) * share

    return Placement(
        part=first.part,
        mesh_from_part=first.mesh_from_part * (1 - share) + second.mesh_from_part * share,
        joints=mixed(first.joints, second.joints),
        morph_weights=mixed(first.morph_weights, second.morph_weights),
    )
