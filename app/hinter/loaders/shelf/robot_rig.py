"""The robot's skeleton and its clips. It is about 1 high, and its left is +x.

A pose is a skinning matrix for each joint, which takes a point of the robot at rest to its place.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.noise import smoothstep
from hinter.loaders.shelf.shapes import X, Y, Z, turn_about

LIMBS = ("thigh", "shin", "foot", "upper arm", "forearm")
SIDES = {"left": 1, "right": -1}
JOINTS = (
    *("hips", "chest", "head", "antenna", "eyes"),
    *(f"{side} {limb}" for side in SIDES for limb in LIMBS),
)
# Where the joints are at rest. The limbs are the left ones.
HIPS, WAIST, NECK, EYES, CROWN = (np.array([0, y, 0]) for y in (0.39, 0.44, 0.66, 0.815, 0.93))
HIP, KNEE, ANKLE = (np.array([0.066, y, 0]) for y in (0.375, 0.225, 0.075))
SHOULDER, ELBOW, WRIST = (np.array([0.15, y, 0]) for y in (0.6, 0.485, 0.385))
HEEL, TOE = -0.05, 0.095  # the ends of the sole's flat part, along z
BONE = float(HIP[1] - KNEE[1])

STRIDE = 0.54  # of both feet together
STANCE = 0.58  # the share of a round in which a foot is on the ground
ROLL_PHASES = (0.0, 0.11, 0.34, STANCE + 0.06, 1.0)
ROLL_DEG = (-20.0, 0.0, 0.0, 42.0, -20.0)  # of a foot at those phases, with its toes down
BLINK_S = 0.09


class Foot(NamedTuple):
    ahead: float = 0.0  # where it would be if it lay flat
    lift: float = 0.0
    roll_deg: float = 0.0


class Arm(NamedTuple):
    forward_deg: float = 0.0
    outward_deg: float = 13.0
    bend_deg: float = 14.0
    bend_outward_deg: float = 0.0


@dataclass(frozen=True)
class Posture:
    """Angles are a turn to its left, a bow, and a lean to its right."""

    shift: tuple[float, float, float]  # of the hips
    hips_deg: tuple[float, float, float]
    chest_deg: tuple[float, float, float]
    head_deg: tuple[float, float, float]
    antenna_deg: tuple[float, float, float]
    eyes_open: float
    feet: tuple[Foot, Foot]
    arms: tuple[Arm, Arm]


def _wave(phase: float, rounds: int = 1, delay: float = 0.0) -> float:
    return math.sin(2 * math.pi * rounds * (phase - delay))


def _eased(phase: float, phases: tuple[float, ...], values: tuple[float, ...]) -> float:
    """Goes through the values, and comes to rest at each."""
    key, share = divmod(float(np.interp(phase, phases, range(len(phases)))), 1)
    eased = key + float(smoothstep(0, 1, np.array(share)))
    return float(np.interp(eased, range(len(values)), values))


def _idle(phase: float) -> Posture:
    """It breathes, shifts its weight, looks to each side, and blinks."""
    breath, sway = _wave(phase, 3), _wave(phase)
    looks = (0.0, 0.14, 0.22, 0.4, 0.5, 0.66, 0.75, 1.0)
    turn_deg = _eased(phase, looks, (0, 0, 30, 30, -26, -26, 0, 0))
    tilt_deg = _eased(phase, looks, (0, 0, 6, 6, -7, -7, 0, 0))
    from_blink_s = min(abs(phase - at) for at in (0.17, 0.45, 0.86, 0.9)) * CLIPS["idle"].length_s
    arm = Arm(forward_deg=2 * _wave(phase, 3, 0.04), outward_deg=13 + breath, bend_deg=16)
    return Posture(
        shift=(0.01 * sway, -0.005 + 0.002 * breath, 0),
        hips_deg=(0.1 * turn_deg, 0, 2 * sway),
        chest_deg=(0.15 * turn_deg, -1.2 * breath, -3 * sway),
        head_deg=(0.75 * turn_deg, 1.5 * _wave(phase, 3, 0.03) - 2, tilt_deg),
        antenna_deg=(0, 4 * _wave(phase, 3, 0.08), 4 * _wave(phase, 2, 0.1)),
        eyes_open=float(np.clip(from_blink_s / BLINK_S, 0.08, 1)),
        feet=(Foot(0.008), Foot(-0.008)),
        arms=(arm, arm),
    )


def _greet(phase: float) -> Posture:
    hand = _wave(phase, 3)
    raised = Arm(forward_deg=20, outward_deg=98 + 6 * hand, bend_deg=8)
    return replace(
        _idle(0.0),
        shift=(0.008, -0.005 + 0.002 * _wave(phase, 3, 0.1), 0),
        chest_deg=(-4, 0, -5 + hand),
        head_deg=(3, -3, -7 + 2 * _wave(phase, 1)),
        antenna_deg=(0, 0, 7 * _wave(phase, 3, 0.1)),
        arms=(Arm(outward_deg=17), raised._replace(bend_outward_deg=30 + 22 * hand)),
    )


def _walk(phase: float) -> Posture:
    """On the spot. The left heel lands at phase 0."""
    over_the_left = _wave(phase, 1, 0.04)
    left_ahead = _wave(phase, 1, -0.25)

    def arm(sign: int) -> Arm:
        swing = -sign * _wave(phase, 1, -0.22)
        return Arm(30 * swing - 3, 15, 30 - 16 * sign * _wave(phase, 1, -0.15))

    return Posture(
        shift=(0.011 * over_the_left, -0.012 + 0.009 * _wave(phase, 2, 0.16), 0.004),
        hips_deg=(-8 * left_ahead, 2, 3 * over_the_left),
        chest_deg=(14 * left_ahead, 2 + 1.2 * _wave(phase, 2), -5 * over_the_left),
        head_deg=(-5 * left_ahead, -4 + 1.5 * _wave(phase, 2, 0.06), 2.5 * _wave(phase, 1, 0.1)),
        antenna_deg=(0, -4 + 10 * _wave(phase, 2, 0.14), 6 * _wave(phase, 1, 0.25)),
        eyes_open=1.0,
        feet=(_step(phase), _step((phase + 0.5) % 1)),
        arms=(arm(1), arm(-1)),
    )


def _step(phase: float) -> Foot:
    """The planted foot moves back at the body's speed, and the swing starts and ends at it."""
    ahead = STRIDE * (STANCE / 2 - phase) - 0.018
    swing = max(phase - STANCE, 0) / (1 - STANCE)
    ahead += STRIDE * float(smoothstep(0, 1, np.array(swing)))
    return Foot(ahead, 0.03 * math.sin(math.pi * swing), _eased(phase, ROLL_PHASES, ROLL_DEG))


class RobotClip(NamedTuple):
    length_s: float
    posture: Callable[[float], Posture]  # by its phase, from 0 to 1


CLIPS = {
    "idle": RobotClip(9.0, _idle),
    "walk": RobotClip(0.9, _walk),
    "wave": RobotClip(2.1, _greet),
}


def pose_at(clip: str | None, time_s: float) -> np.ndarray:
    """With None it idles, and with "" it stands still."""
    length_s, posture_at = CLIPS[clip or "idle"]
    posture = posture_at(0.0 if clip == "" else time_s / length_s % 1)
    hips = space.pose(np.eye(3), posture.shift) @ _about(HIPS, _turn(*posture.hips_deg))
    chest = hips @ _about(WAIST, _turn(*posture.chest_deg))
    head = chest @ _about(NECK, _turn(*posture.head_deg))
    antenna = head @ _about(CROWN, _turn(*posture.antenna_deg))
    eyes = head @ _about(EYES, np.diag([1, posture.eyes_open, 1]))
    joints = [hips, chest, head, antenna, eyes]
    for sign, foot, arm in zip(SIDES.values(), posture.feet, posture.arms, strict=True):
        joints += _leg(hips, foot, sign) + _arm(chest, arm, sign)
    return np.array(joints)


def _arm(chest: np.ndarray, arm: Arm, sign: int) -> list[np.ndarray]:
    side = np.array([sign, 1, 1])
    raised = turn_about(X, -arm.forward_deg) @ turn_about(Z, sign * arm.outward_deg)
    bent = turn_about(X, -arm.bend_deg) @ turn_about(Z, sign * arm.bend_outward_deg)
    upper = chest @ _about(SHOULDER * side, raised)
    return [upper, upper @ _about(ELBOW * side, bent)]


def _leg(hips: np.ndarray, step: Foot, sign: int) -> list[np.ndarray]:
    """The foot rolls over its heel or its toes, and the knee follows by inverse kinematics."""
    side = np.array([sign, 1, 1])
    pivot = Z * (TOE if step.roll_deg > 0 else HEEL)
    foot = space.pose(np.eye(3), (0.006 * sign, step.lift, step.ahead))
    foot = foot @ _about(pivot, turn_about(X, step.roll_deg))
    (hip,) = space.moved((HIP * side)[None], hips)
    (ankle,) = space.moved((ANKLE * side)[None], foot)
    reach = float(np.linalg.norm(ankle - hip))
    forward = np.cross((ankle - hip) / reach, X)
    knee = (hip + ankle) / 2 + forward * math.sqrt(max(BONE**2 - reach**2 / 4, 0))
    return [_bone(HIP * side, hip, knee), _bone(KNEE * side, knee, ankle), foot]


def _bone(rest: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For one that hangs straight down from `rest`."""
    up = (start - end) / np.linalg.norm(start - end)
    forward = np.cross(X, up)
    forward /= np.linalg.norm(forward)
    turn = np.column_stack([np.cross(up, forward), up, forward])
    return space.pose(turn, start - turn @ rest)


def _turn(turn_deg: float, bow_deg: float, lean_deg: float) -> np.ndarray:
    return turn_about(Y, turn_deg) @ turn_about(X, bow_deg) @ turn_about(Z, lean_deg)


def _about(point: np.ndarray, turn: np.ndarray) -> np.ndarray:
    return space.pose(turn, point - turn @ point)
