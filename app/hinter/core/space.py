"""Rotations and poses. Every frame of reference is right-handed: x right or east, y forward or
north, z up."""

import math

import cv2
import numpy as np

MIRROR = np.diag([-1.0, 1, 1, 1])
_IDENTITY = np.eye(4)  # A copy of it takes a tenth of the time of making one.


def rotation(heading_deg: float, pitch_deg: float = 0.0, roll_deg: float = 0.0) -> np.ndarray:
    """Outer-from-body: turn right, then tilt up, then roll clockwise as seen from behind."""
    heading, pitch, roll = map(math.radians, (heading_deg, pitch_deg, roll_deg))
    ch, cp, cr = math.cos(heading), math.cos(pitch), math.cos(roll)
    sh, sp, sr = math.sin(heading), math.sin(pitch), math.sin(roll)
    return np.array(
        [
            [ch * cr + sh * sp * sr, sh * cp, ch * sr - sh * sp * cr],
            [ch * sp * sr - sh * cr, ch * cp, -sh * sr - ch * sp * cr],
            [-cp * sr, sp, cp * cr],
        ]
    )


def angles_deg(matrix: np.ndarray) -> np.ndarray:
    """Heading, pitch and roll: the inverse of `rotation`."""
    heading = np.arctan2(matrix[0, 1], matrix[1, 1])
    pitch = np.arcsin(np.clip(matrix[2, 1], -1, 1))
    roll = np.arctan2(-matrix[2, 0], matrix[2, 2])
    return np.degrees([heading, pitch, roll])


def angle_between_deg(first: np.ndarray, second: np.ndarray) -> float:
    """How far one rotation is from another."""
    cosine = (float(np.vdot(first, second)) - 1) / 2
    return math.degrees(math.acos(min(max(cosine, -1.0), 1.0)))


def pose(turn: np.ndarray, position_m: np.ndarray | tuple[float, ...] = (0, 0, 0)) -> np.ndarray:
    matrix = _IDENTITY.copy()
    matrix[:3, :3], matrix[:3, 3] = turn, position_m
    return matrix


def inverse(rigid: np.ndarray) -> np.ndarray:
    """Of a pose with no scale."""
    return pose(rigid[:3, :3].T, -rigid[:3, :3].T @ rigid[:3, 3])


def levelled(turn: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Axes with z along `up`, and the heading of `turn`, even if that looks straight down."""
    ahead = turn[:, 1] * (turn[:, 2] @ up) - turn[:, 2] * (turn[:, 1] @ up)
    forward = turn[:, 1] - up * (turn[:, 1] @ up)
    forward = forward if np.linalg.norm(forward) > 0.1 else ahead
    forward = forward / np.linalg.norm(forward)
    return np.column_stack([np.cross(forward, up), forward, up])


def quaternion(turn: np.ndarray) -> np.ndarray:
    """x, y, z and w."""
    axis = cv2.Rodrigues(np.ascontiguousarray(turn))[0].ravel()
    angle = np.linalg.norm(axis)
    return np.r_[axis * np.sinc(angle / 2 / np.pi) / 2, np.cos(angle / 2)]


def from_quaternion(xyzw: np.ndarray) -> np.ndarray:
    sine = np.linalg.norm(xyzw[:3])
    return cv2.Rodrigues(xyzw[:3] * 2 * np.arctan2(sine, xyzw[3]) / max(sine, 1e-30))[0]


def aligning(outer: np.ndarray, inner: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The rotation that best takes N × 3 inner vectors to the outer ones (Kabsch)."""
    _, left, right = cv2.SVDecomp((outer * weights[:, None]).T @ inner)
    return left * (1, 1, cv2.determinant(left @ right)) @ right


def mirrored(pose: np.ndarray) -> np.ndarray:
    """An object moves with a mirrored picture, but keeps its handedness."""
    return MIRROR @ pose @ MIRROR


def moved(points: np.ndarray, by: np.ndarray) -> np.ndarray:
    """N × 3 points, through a pose."""
    return points @ by[:3, :3].T + by[:3, 3]
