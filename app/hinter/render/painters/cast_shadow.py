"""Draws the shadow of each standing object on its ground: its own shape, and where it touches.

The object's own painter draws it twice, small: as the sun sees it, and as the ground does. So any
kind of object has a shadow, with the holes in its leaves or letters.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core import space
from hinter.core.camera import Camera, Projection
from hinter.render.context import Context
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter
from hinter.render.program import Uniforms
from hinter.render.texture import OWN_UNIT, TextureBinding
from hinter.scene.scene_object import SceneObject

SIDE_PX = 96  # of a silhouette, and of the shadow's map
AWAY = 60  # radii: from so far, the light is as good as parallel
ROOM = 1.25  # around the shadow, for its blur
SUN_DARKNESS, CONTACT_DARKNESS = 0.6, 0.6
NEAR_BLUR, FAR_BLUR, CONTACT_BLUR = 0.025, 0.09, 0.13  # of the object's radius
LOWEST_SUN = 0.17  # the sine of its height: lower, a shadow would run out of any view
SAME_SUN_RAD = 0.02
MAX_KEPT = 64
FAINTEST = 0.004  # as in cast_shadow.frag, which discards what is fainter
Silhouette = Callable[[DrawItem, Projection], np.ndarray | None]


class _Caster(NamedTuple):
    obj: SceneObject
    look: object
    pose: np.ndarray
    to_sun: np.ndarray

    def is_like(self, other: "_Caster") -> bool:
        is_still = np.abs(self.pose - other.pose).max() < 1e-4
        same_sun = np.abs(self.to_sun - other.to_sun).max() < SAME_SUN_RAD
        return bool(self.look is other.look and is_still and same_sun and self.obj == other.obj)


class _Shadow(NamedTuple):
    made_for: "_Caster"
    darkness: np.ndarray  # its first row is the farthest along y
    low_m: np.ndarray  # its corners on the ground
    high_m: np.ndarray


class CastShadows(Painter):
    shaders = "card.vert", "cast_shadow.frag"

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        super().__init__(context, gpu_cache)
        self._map = TextureBinding(context.gl, OWN_UNIT)
        self._shadows: dict[str, _Shadow] = {}

    def prepare(self, items: Sequence[DrawItem], silhouette: Silhouette) -> None:
        """Before any painting. A shadow is made again only when its object or the sun has moved."""
        earlier, self._shadows = self._shadows, {}
        for item in items[-MAX_KEPT:]:
            ground_from_camera = space.inverse(item.camera_from_anchor)
            pose = ground_from_camera @ item.camera_from_object
            to_sun = ground_from_camera[:3, :3] @ item.to_sun
            # An animation gives other placements as it moves on.
            look = getattr(item.asset, "placements", item.asset)
            made_for = _Caster(item.obj, look, pose, to_sun)
            shadow = earlier.get(item.obj.id)
            if not shadow or not shadow.made_for.is_like(made_for):
                on_ground = replace(item, camera_from_object=pose, opacity=1.0, solid_rank=None)
                shadow = _shadow_of(on_ground, to_sun, silhouette, made_for)
            if shadow:
                self._shadows[item.obj.id] = shadow

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**uniforms)
        for item in items:
            plane = item.camera_from_anchor
            shadow = self._shadows.get(item.obj.id)
            if not shadow or plane[:3, 3] @ plane[:3, 2] >= 0:  # seen from below
                continue
            flat = np.eye(4)[:, [0, 2, 1, 3]]  # a card's x-z plane, laid down
            flat[:2, 3] = (shadow.low_m + shadow.high_m) / 2
            self._map.hold(shadow.darkness)
            self.program.draw_quad(
                camera_from_object=plane @ flat,
                reach_m=(shadow.high_m - shadow.low_m) / 2,
                darkness=OWN_UNIT,
            )

    def release(self) -> None:
        self._map.release()
        super().release()


def _shadow_of(
    item: DrawItem, to_sun: np.ndarray, silhouette: Silhouette, made_for: _Caster
) -> _Shadow | None:
    """The item's pose is in the ground's axes."""
    corners_m = item.corners_m()
    radius_m = float(np.linalg.norm(corners_m[0] - corners_m.mean(axis=0)))
    if corners_m[:, 2].max() <= 0 or not radius_m:
        return None
    sunlit = float(np.clip(to_sun[2] / LOWEST_SUN, 0, 1))
    to_sun = np.array([*to_sun[:2], max(to_sun[2], LOWEST_SUN)])
    cast_m = corners_m - to_sun * np.maximum(corners_m[:, 2:], 0) / to_sun[2]
    reach_m = np.concatenate([corners_m, cast_m])[:, :2]
    margin_m = (ROOM - 1) * radius_m + CONTACT_BLUR * radius_m
    low_m, high_m = reach_m.min(axis=0) - margin_m, reach_m.max(axis=0) + margin_m
    step_m = (high_m - low_m) / SIDE_PX
    x, y = low_m + step_m / 2
    ground_from_texel = np.array(
        [[step_m[0], 0, x], [0, -step_m[1], y + (SIDE_PX - 1) * step_m[1]], [0, 0, 0], [0, 0, 1]]
    )

    def laid(toward: np.ndarray) -> np.ndarray | None:
        camera = _looking_back(toward, corners_m.mean(axis=0), radius_m)
        pose = camera.camera_from_world @ item.camera_from_object
        seen = replace(item, camera_from_object=pose, distance_m=AWAY * radius_m)
        if (cover := silhouette(seen, camera.projection)) is None:
            return None
        warp = camera.projection.pixel_from_ray @ camera.camera_from_world[:3] @ ground_from_texel
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(cover, warp, (SIDE_PX, SIDE_PX), flags=flags)

    def blurred(cover: np.ndarray, share: float) -> np.ndarray:
        across, down = share * radius_m / step_m
        return cv2.GaussianBlur(cover, (0, 0), across, sigmaY=down)

    from_sun, from_below = laid(to_sun), laid(np.array([0.0, 0, -1]))
    if from_sun is None or from_below is None:
        return None
    # A shadow softens with the way that it has come, which is about that from the footprint.
    outside = cv2.distanceTransform((from_below < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    gap = max(corners_m[:, 2].min(), 0) / radius_m
    softness = np.clip(outside * step_m.mean() / radius_m + gap, 0, 1)
    near, far = blurred(from_sun, NEAR_BLUR), blurred(from_sun, FAR_BLUR)
    light = 1 - SUN_DARKNESS * sunlit * (near + (far - near) * softness)
    light *= 1 - CONTACT_DARKNESS / (1 + 4 * gap) * blurred(from_below, CONTACT_BLUR)
    return _trimmed(_Shadow(made_for, (1 - light).astype(np.float32), low_m, high_m))


def _trimmed(shadow: _Shadow) -> _Shadow:
    """To where it shows, since software GL pays for every fragment."""
    shows = cv2.dilate((shadow.darkness >= FAINTEST).view(np.uint8), np.ones((3, 3), np.uint8))
    left, top, width, height = cv2.boundingRect(shows)
    if not width:
        return shadow
    step_m = (shadow.high_m - shadow.low_m) / SIDE_PX
    low_m = shadow.low_m + step_m * (left, SIDE_PX - top - height)
    darkness = shadow.darkness[top : top + height, left : left + width]
    return _Shadow(shadow.made_for, darkness, low_m, low_m + step_m * (width, height))


def _looking_back(toward: np.ndarray, middle_m: np.ndarray, radius_m: float) -> Camera:
    """From far along that direction, with the object just filling the picture."""
    back = toward / np.linalg.norm(toward)
    heading_deg = np.degrees(np.arctan2(-back[0], -back[1]))
    turn = space.rotation(heading_deg, np.degrees(np.arcsin(-back[2])))
    focal_px, centre_px = 0.95 * AWAY * SIDE_PX / 2, (SIDE_PX - 1) / 2
    lens = np.array([[focal_px, centre_px, 0], [0, centre_px, -focal_px], [0, 1, 0]])
    position_m = middle_m + AWAY * radius_m * back
    return Camera(Projection(lens, (SIDE_PX, SIDE_PX)), space.pose(turn, position_m))
