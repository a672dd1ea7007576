"""A small robot: hard shells on rubber limbs, which are skinned to bend."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hinter.core.noise import smoothstep
from hinter.loaders.mesh import Material, Mesh, Part, Placement
from hinter.loaders.shelf import robot_rig as rig
from hinter.loaders.shelf.shapes import (
    Shape,
    Z,
    filleted,
    finish,
    front_of,
    lathed,
    part_of,
    plate_on,
    superellipsoid,
    tube,
    turn_about,
)
from hinter.scene.scene_object import Colour

Stuff = Literal["shell", "accent", "rubber", "glass", "light"]
# Each is a superellipsoid's radii, and its power.
HEAD = (0.185, 0.14, 0.145), 2.9
CHEST = (0.125, 0.11, 0.098), 2.9
HEAD_MIDDLE, CHEST_MIDDLE = (0, 0.805, 0), (0, 0.545, 0)
RIB = 0.02  # of a rubber limb: from one to the next
BEND = 0.035  # to each side of a joint, over which a rubber limb bends


class Piece(NamedTuple):
    shape: Shape
    stuff: Stuff
    joint: str
    lower_joint: str = ""  # A piece that bends follows this one below `bend_height`.
    bend_height: float = 0.0


def robot(colour: Colour, accent: Colour) -> Mesh:
    materials: dict[Stuff, Material] = {
        "shell": finish(colour, roughness=0.28),
        "accent": finish(accent, roughness=0.32),
        "rubber": finish((52, 55, 64), roughness=0.55),
        "glass": finish((8, 10, 16), roughness=0.1),
        "light": replace(finish((0, 0, 0), roughness=0.6), emissive=(0.25, 1.1, 1.5)),
    }
    pieces = [*_head(), *_trunk()]
    for piece in (*_left_arm(), *_left_leg()):
        for side, shape in (("left", piece.shape), ("right", piece.shape.mirrored())):
            lower_joint = piece.lower_joint and f"{side} {piece.lower_joint}"
            joint = f"{side} {piece.joint}"
            pieces.append(piece._replace(shape=shape, joint=joint, lower_joint=lower_joint))
    parts = [
        _skinned([piece for piece in pieces if piece.stuff == stuff], material)
        for stuff, material in materials.items()
    ]

    def posed(clip: str | None, time_s: float) -> list[Placement]:
        joints = rig.pose_at(clip, time_s)
        return [Placement(part, np.eye(4), joints) for part in parts]

    return Mesh(posed, {name: clip.length_s for name, clip in rig.CLIPS.items()})


def _skinned(pieces: list[Piece], material: Material) -> Part:
    joints, weights = [], []
    for shape, _, joint, lower_joint, bend_height in pieces:
        pair = rig.JOINTS.index(joint), rig.JOINTS.index(lower_joint or joint)
        upper = smoothstep(-BEND, BEND, shape.points[:, 1] - bend_height)
        joints.append(np.tile((*pair, 0, 0), (len(upper), 1)))
        weights.append(np.column_stack([upper, 1 - upper, np.zeros((len(upper), 2))]))
    shapes = [piece.shape for piece in pieces]
    return part_of(shapes, material, joints=np.vstack(joints), weights=np.vstack(weights))


def _hose(top: np.ndarray, foot_height: float, radius: float) -> Shape:
    """A ribbed tube that hangs from a point."""
    drops = np.linspace(0, top[1] - foot_height, 2 * round((top[1] - foot_height) / RIB) + 1)
    radii = radius + 0.0016 * (-1) ** np.arange(len(drops))
    return lathed(np.column_stack([radii, -drops]), 12).moved(top)


def _rounded(profile: list[tuple[float, float]], reach: float, columns: int = 20) -> Shape:
    return lathed(filleted(profile, reach, steps=3), columns)


def _head() -> Iterator[Piece]:
    yield Piece(superellipsoid(*HEAD, rows=22).moved(HEAD_MIDDLE), "shell", "head")
    visor = plate_on(HEAD, (0, -0.004), (0.145, 0.09), 3.2, thickness=0.005, rings=7)
    yield Piece(visor.moved(HEAD_MIDDLE), "glass", "head")
    along = np.linspace(-1, 1, 11)
    mouth = np.column_stack([0.026 * along, -0.052 + 0.012 * along**2])
    smile = np.column_stack([mouth, front_of(HEAD, mouth) + 0.005])
    lips = tube(smile, 0.0042 * np.sqrt(1 - along**8), Z, columns=6)
    yield Piece(lips.moved(HEAD_MIDDLE), "light", "head")
    eye = plate_on(HEAD, (0.062, 0.01), (0.025, 0.037), 2.4, thickness=0.0075, rings=3)
    to_the_left = turn_about(Z, -90)
    ear = _rounded([(0, 0.213), (0.045, 0.21), (0.058, 0.17)], 0.016, 24).turned(to_the_left)
    hub = _rounded([(0, 0.218), (0.022, 0.217), (0.025, 0.205)], 0.005, 16).turned(to_the_left)
    paired: tuple[tuple[Shape, Stuff, str], ...] = (
        (eye, "light", "eyes"),
        (ear, "accent", "head"),
        (hub, "rubber", "head"),
    )
    for shape, stuff, joint in paired:
        yield Piece(shape.moved(HEAD_MIDDLE), stuff, joint)
        yield Piece(shape.mirrored().moved(HEAD_MIDDLE), stuff, joint)
    stalk = _rounded([(0.004, 1.01), (0.005, 0.957), (0.022, 0.952), (0.025, 0.935)], 0.008, 12)
    yield Piece(stalk, "rubber", "antenna", "head", 0.96)
    yield Piece(superellipsoid((0.02,) * 3, rows=8).moved((0, 1.02, 0)), "accent", "antenna")


def _trunk() -> Iterator[Piece]:
    yield Piece(_hose(np.array([0, 0.7, 0]), 0.63, 0.045), "rubber", "head", "chest", rig.NECK[1])
    yield Piece(superellipsoid(*CHEST, rows=16).moved(CHEST_MIDDLE), "shell", "chest")
    badge = plate_on(CHEST, (0, 0.012), (0.064, 0.044), 3.5, thickness=0.006, rings=4)
    yield Piece(badge.moved(CHEST_MIDDLE), "accent", "chest")
    dial = plate_on(CHEST, (0, 0.012), (0.026, 0.026), 2, thickness=0.009, rings=3)
    yield Piece(dial.moved(CHEST_MIDDLE), "glass", "chest")
    lamp = plate_on(CHEST, (0, 0.012), (0.015, 0.015), 2, thickness=0.012, rings=2)
    yield Piece(lamp.moved(CHEST_MIDDLE), "light", "chest")
    pack = superellipsoid((0.082, 0.078, 0.04), 3.6).moved((0, 0.55, -0.105))
    yield Piece(pack, "accent", "chest")
    yield Piece(_hose(np.array([0, 0.47, 0]), 0.4, 0.068), "rubber", "chest", "hips", rig.WAIST[1])
    yield Piece(
        superellipsoid((0.108, 0.043, 0.078), 2.7).moved(rig.HIPS - (0, 0.008, 0)), "shell", "hips"
    )


def _left_arm() -> Iterator[Piece]:
    yield Piece(superellipsoid((0.042,) * 3, rows=9).moved(rig.SHOULDER), "accent", "upper arm")
    hose = _hose(rig.SHOULDER, rig.WRIST[1] - 0.01, 0.022)
    yield Piece(hose, "rubber", "upper arm", "forearm", rig.ELBOW[1])
    cuff = _rounded([(0.015, 0.076), (0.032, 0.074), (0.042, 0.002), (0.015, 0)], 0.012)
    yield Piece(cuff.moved(rig.WRIST), "shell", "forearm")
    palm = superellipsoid((0.019, 0.028, 0.031), 2.6, rows=7).moved(rig.WRIST - (0, 0.022, 0))
    yield Piece(palm, "rubber", "forearm")
    finger = superellipsoid((0.011, 0.024, 0.011), 2.6, rows=5).moved((0, -0.018, 0))
    for curl_deg, root in (
        (16, (0.002, -0.036, -0.019)),
        (12, (0.003, -0.04, 0.0)),
        (10, (0.002, -0.037, 0.019)),
        (42, (-0.004, -0.01, 0.027)),  # the thumb
    ):
        curled = finger.turned(turn_about(Z, -curl_deg))
        yield Piece(curled.moved(rig.WRIST + root), "rubber", "forearm")


def _left_leg() -> Iterator[Piece]:
    yield Piece(_hose(rig.HIP, 0.13, 0.029), "rubber", "thigh", "shin", rig.KNEE[1])
    shin = _rounded([(0.02, 0.118), (0.04, 0.116), (0.054, 0.016), (0.02, 0.012)], 0.014)
    yield Piece(shin.moved(rig.ANKLE), "shell", "shin")
    yield Piece(superellipsoid((0.036,) * 3, rows=6).moved(rig.ANKLE), "rubber", "foot")
    middle = (rig.ANKLE[0], 0, (rig.HEEL + rig.TOE) / 2)
    reach = (rig.TOE - rig.HEEL) / 2
    boot = _rounded([(0, 0.078), (0.9, 0.074), (0.97, 0.015)], 1.0, 28)
    sole = lathed([(0.9, 0.022), (1.03, 0.02), (1.05, 0.01), (1, 0), (0.9, 0), (0, 0)], 28)
    yield Piece(_oblong(boot, (0.052, 1, reach)).moved(middle), "accent", "foot")
    yield Piece(_oblong(sole, (0.052, 1, reach)).moved(middle), "rubber", "foot")


def _oblong(shape: Shape, factors: tuple[float, float, float]) -> Shape:
    normals = shape.normals / factors
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Shape(shape.points * factors, normals, shape.triangles)
