"""The geometry of direct editing. Points are in pixels, from the corner of a packet's output."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from hinter.compose.anchors import anchor_of
from hinter.compose.packet import DrawItem, RenderPacket
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import NEAR_M, Anchor, Projection
from hinter.core.marks import AMBER, BLUE, WHITE, Mark, line
from hinter.editing import standing
from hinter.editing.surfaces import laid_flat
from hinter.scene.objects.card import Card
from hinter.scene.scene_object import CIRCLE, FARTHEST_M, NEAREST_M, Placed

REACH_PX = 5.0
GAP_PX, STEM_PX, EDGE_PX = 4, 26, 8  # around an object; to a round handle; from the picture's edge
TURN_DEG_PER_PX, MIN_SHRINK = 0.6, 0.02
MIN_NUDGE_SLOPE = 0.25  # or a step up the picture would go far along a plane seen edge-on
RING = 1.25  # times the reach of what stands in it


def points_of(lens: Projection, points_m: np.ndarray) -> np.ndarray:
    return lens.places(points_m) * lens.size


def outline(item: DrawItem, lens: Projection) -> np.ndarray | None:
    """A convex polygon around the object, if it is all before the camera."""
    points_m = item.obj.outline_m(item.camera_from_object, item.asset)
    if points_m is None or not points_m[:, 1].min() > NEAR_M:
        return None
    lens = lens.ideal if item.is_title else lens
    return cv2.convexHull(points_of(lens, points_m).clip(-1e6, 1e6).astype(np.float32))[:, 0]


def picked(packet: RenderPacket, point: np.ndarray) -> str | None:
    """The id of the smallest object there, so that each can be reached."""
    under = [
        (cv2.contourArea(hull), item.obj.id)
        for item in packet.items
        if (hull := outline(item, packet.projection)) is not None
        and cv2.pointPolygonTest(hull, point.tolist(), True) > -REACH_PX
    ]
    return min(under)[1] if under else None


def handles_of(packet: RenderPacket, name: str | None) -> dict[str, np.ndarray]:
    """Four corners, "roll" and "turn". They stay in the picture, however large the object is."""
    item = packet.item_of(name)
    size = np.array(packet.view.size)
    if not item or (hull := outline(item, packet.projection)) is None:
        return {}
    low, high = hull.min(axis=0) - GAP_PX, hull.max(axis=0) + GAP_PX
    if (high < 0).any() or (low > size).any():
        return {}
    margin = np.array([EDGE_PX, STEM_PX + EDGE_PX])
    (left, top), (right, bottom) = np.clip([low, high], margin, np.maximum(size - margin, margin))
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return {f"corner {i}": corner for i, corner in enumerate(corners)} | {
        "roll": np.array([(left + right) / 2, top - STEM_PX]),
        "turn": np.array([(left + right) / 2, bottom + STEM_PX]),
    }


def handle_marks(handles: Mapping[str, np.ndarray]) -> list[Mark]:
    if not handles:
        return []
    corners = [handles[f"corner {i}"] for i in range(4)]
    marks = [line(corners[i - 1], corners[i], 0.6, WHITE) for i in range(4)]
    for name, side, colour in (("roll", corners[:2], AMBER), ("turn", corners[2:], BLUE)):
        marks.append(line(np.mean(side, axis=0), handles[name], 0.6, WHITE))
        marks.append(line(handles[name], handles[name], 6, colour))
    return marks + [line(corner, corner, 4.5, WHITE) for corner in corners]


def ring_under(item: DrawItem, lens: Projection) -> list[Mark]:
    """On the ground around a standing object."""
    if item.obj.is_on_a_surface:
        return []
    radius_m = RING * float(np.max(item.obj.footprint_m(item.asset)[:2]))
    scale = np.linalg.norm(item.camera_from_object[:3, 0])
    return _ring(item.camera_from_anchor, radius_m * scale, lens)


def ring_at(
    packet: RenderPacket, state: FrameState, place: standing.Place, name: str | None
) -> list[Mark]:
    """Where the object of that name, or a new one, would stand."""
    (point_m,) = standing.points_at_m(state, [place])
    if not np.isfinite(point_m).all():
        return []
    pose = space.pose(space.levelled(np.eye(3), standing.up_of(state)), point_m)
    pose = space.mirrored(pose) if state.mirrored else pose
    if (item := packet.item_of(name)) and item.obj.anchor == "ground":
        return ring_under(replace(item, camera_from_anchor=pose), packet.projection)
    size_m = standing.believable_size_m(state, place, state.scene)
    return _ring(pose, RING * size_m / 2, packet.projection)


def _ring(camera_from_ground: np.ndarray, radius_m: float, lens: Projection) -> list[Mark]:
    circle_m = space.moved(CIRCLE * radius_m, camera_from_ground)
    if circle_m[:, 1].min() < NEAR_M:
        return []
    points = [(x, y) for x, y in points_of(lens, circle_m).tolist()]
    return [Mark(points[i - 1], points[i], 1.2, WHITE) for i in range(len(points))]


def grip_on(obj: Placed | None, state: FrameState) -> "Grip | None":
    """None while the object's anchor is not known."""
    anchor = anchor_of(obj, state) if obj else None
    return Grip(obj, anchor, state.frame.time_s, state.mirrored) if obj and anchor else None


class Grip:
    """An object as it was when it was taken hold of. Each method gives a changed copy."""

    def __init__(self, obj: Placed, anchor: Anchor, time_s: float, mirrored: bool) -> None:
        obj = obj.at(time_s)
        self.obj = obj
        self._time_s = time_s
        self._mirrored = mirrored
        self._anchor = anchor.camera_from_anchor
        self._now_m = (self._anchor @ obj.anchor_from_object(time_s))[:3, 3]
        self._home_m = space.moved(np.array([obj.position_m], float), self._anchor)[0]

    @property
    def distance_m(self) -> float:
        """Of its position, which its motions go around."""
        return float(np.linalg.norm(self._home_m))

    def dragged(self, lens: Projection, start: np.ndarray, end: np.ndarray) -> Placed:
        """Along the plane that it stands on, if it does, and otherwise across the view."""
        rays = lens.rays_at(np.array([start, end]) / lens.size) * (
            (-1, 1, 1) if self._mirrored else 1
        )
        normal = np.array([0.0, 1, 0])
        if self.obj.anchor in ("marker", "ground"):
            slopes = rays @ self._anchor[:3, 2] * np.sign(self._now_m @ self._anchor[:3, 2])
            normal = self._anchor[:3, 2] if slopes.min() > 0.1 else normal
        hits_m = rays * (self._now_m @ normal / (rays @ normal))[:, None]
        return self._shifted(hits_m[1] - hits_m[0])

    def slid(self, state: FrameState, by: np.ndarray) -> Placed | None:
        """A standing one, over the surfaces, by fractions of the picture. None if that is sky."""
        foot_m = self._home_m - self._anchor[:3, 2] * self.obj.position_m[2]
        if walk := self.obj.walk(self._time_s):
            foot_m = foot_m + self._anchor[:3, :3] @ walk.position_m
        foot = state.frame.projection.places(foot_m[None])[0]
        x, y = np.clip(foot + by * (-1 if self._mirrored else 1, 1), 0, 1).tolist()
        if not standing.can_stand_at(state, (x, y)):
            return None
        if isinstance(self.obj, Card) and self.obj.is_on_a_surface and not self.obj.keys:
            return laid_flat(self.obj, state, (x, y), self._anchor)
        return standing.moved_to(self.obj, state, (x, y), self._anchor)

    def nudged(self, lens: Projection, right_px: float, down_px: float) -> Placed:
        """One that stands on the ground or a marker stays on that plane."""
        if self.obj.is_on_a_surface:
            right, _, up = (self._anchor[:3, :3] @ space.rotation(*self.obj.rotation_deg)).T
            by_px = right * right_px * (-1 if self._mirrored else 1) - up * down_px
            return self._shifted(by_px * self.distance_m / lens.focal_px)
        if self.obj.anchor in ("marker", "ground"):
            up = self._anchor[:3, 2]
            toward = self._home_m / (self.distance_m or 1)
            right = np.array([1.0, 0, 0]) - up * up[0]
            right /= np.linalg.norm(right) or 1
            slope = max(abs(float(toward @ up)), MIN_NUDGE_SLOPE)
            right_px *= -1 if self._mirrored else 1
            by_px = right * right_px - np.cross(up, right) * down_px / slope
            return self._shifted(by_px * self.distance_m / lens.focal_px)
        middle = np.divide(lens.size, 2)
        return self.dragged(lens, middle, middle + np.array([right_px, down_px]))

    def handled(
        self, handles: Mapping[str, np.ndarray], held: str, start: np.ndarray, end: np.ndarray
    ) -> Placed:
        """After one of its handles was dragged."""
        if held == "turn":
            return self.turned(*((end - start) * TURN_DEG_PER_PX))
        middle = (handles["corner 0"] + handles["corner 2"]) / 2
        change = complex(*(end - middle)) / (complex(*(start - middle)) or 1)
        if held == "roll":
            return self.turned(0, 0, float(np.angle(change, deg=True)))
        return self.scaled(max(abs(change), MIN_SHRINK))

    def at_distance(self, distance_m: float) -> Placed:
        along = self._home_m / self.distance_m if self.distance_m else np.array([0, 1, 0])
        return self._shifted(along * np.clip(distance_m, NEAREST_M, FARTHEST_M) - self._home_m)

    def scaled(self, factor: float) -> Placed:
        return self.obj.posed(
            self._time_s, scale=float(f"{np.clip(self.obj.scale * factor, 1e-6, 1e6):.4g}")
        )

    def turned(self, right_deg: float, down_deg: float = 0, clockwise_deg: float = 0) -> Placed:
        """As the viewer sees it: its near side goes right or down, or it turns in the picture."""
        if self.obj.is_on_a_surface and clockwise_deg:  # which keeps it in its plane
            heading, pitch, roll = self.obj.rotation_deg
            roll += clockwise_deg
            return self._edited(
                rotation_deg=np.round([heading, pitch, (roll + 180) % 360 - 180], 2)
            )
        turn = space.pose(space.rotation(0, down_deg, clockwise_deg))
        anchor = self._anchor[:3, :3]
        turn = space.mirrored(turn) if self._mirrored else turn
        heading, pitch, roll = self.obj.rotation_deg
        about_up = space.rotation(
            heading + (right_deg if self._mirrored else -right_deg), pitch, roll
        )
        return self._edited(
            rotation_deg=space.angles_deg(anchor.T @ turn[:3, :3] @ anchor @ about_up).round(2)
        )

    def _shifted(self, by_m: np.ndarray) -> Placed:
        position_m = self.obj.position_m + self._anchor[:3, :3].T @ by_m
        return self._edited(position_m=position_m.clip(-1e9, 1e9).round(4))

    def _edited(self, **arrays: Any) -> Placed:
        return self.obj.posed(
            self._time_s, **{name: tuple((a + 0.0).tolist()) for name, a in arrays.items()}
        )
