"""Each object's shadows, on the ground and on itself. They are kept until it or a light moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core import space
from hinter.core.environment import DistantLight, Illumination
from hinter.render.context import Context
from hinter.render.light_views import LightView, LightViews, Paint
from hinter.render.penumbra import SoftShadow, ground_texels, laid_on_the_ground, soft_shadow

SKY_VIEW_PX, SUN_VIEW_PX, OVERHEAD_VIEW_PX = 32, 128, 32
MAP_REACH = 1.2  # of the object's radius: half of the ground's map lies so near its middle
LEAST_LIGHT = 0.02  # of the sky's: a fainter light casts no shadow
LOWEST_LIGHT = 0.05  # the sine of its height
BLOCKED = 0.85  # of the sky's light that an object blocks. It throws the rest on the ground itself
# Light that is only guessed is spread evenly. Real light is less even, and casts darker shade.
GUESSED_DARKNESS = 1.6
FAINTEST = 0.025  # Less is taken off the whole shadow, so that it ends somewhere.
SAME_RAD = 0.015
OVERHEAD_BLUR_PX = 1.8
# The step along the normal, as a share of the view's side, and the depths at which shade fades in.
SUN_BIAS, OVERHEAD_BIAS = (0.015, 0.012, 0.03), (0.1, 0.03, 0.2)
MAX_KEPT = 64


class OwnShadow(NamedTuple):
    """As lighting.glsl takes it."""

    pixels: np.ndarray
    uvw_from_stage: np.ndarray
    bias: tuple[float, float, float]


class GroundShadow(NamedTuple):
    """As cast_shadow.frag takes it."""

    sky: np.ndarray
    stage_from_map: np.ndarray
    outline_m: np.ndarray  # points of the ground, around all that the sky's shadow darkens
    sun: SoftShadow | None


@dataclass
class ShadowMaps:
    """They hold in one frame of reference, the *stage*: a standing object's is its foot's."""

    item: DrawItem  # on the stage
    lights: Sequence[DistantLight]  # The main one is first: the sun, or else the zenith.
    has_sun: bool
    own: OwnShadow
    camera_from_stage: np.ndarray
    sun: SoftShadow | None = None
    of_sky_lights: np.ndarray | None = None  # a map of the ground for each
    ground: GroundShadow | None = None
    weighted_by: object = None


class ShadowCache:
    def __init__(self, context: Context) -> None:
        self.maps: dict[str, ShadowMaps] = {}
        self._views = LightViews(context)

    def update(self, items: Sequence[DrawItem], illumination: Illumination, paint: Paint) -> None:
        earlier, self.maps = self.maps, {}
        for item in items[-MAX_KEPT:]:
            stands = item.obj.anchor == "ground"
            camera_from_stage = (
                item.camera_from_anchor if stands else _unscaled(item.camera_from_object)
            )
            stage_from_camera = space.inverse(camera_from_stage)
            staged = replace(item, camera_from_object=stage_from_camera @ item.camera_from_object)
            lights, shares = _lights_on_stage(item, stage_from_camera[:3, :3], illumination, stands)
            maps = earlier.get(item.obj.id)
            has_sun = illumination.sun is not None
            if not (maps and maps.has_sun == has_sun and _holds_for(maps, staged, lights)):
                maps = self._made(staged, lights, has_sun, paint)
            maps.camera_from_stage = camera_from_stage
            if maps.of_sky_lights is not None and maps.weighted_by is not illumination.environment:
                maps.weighted_by = illumination.environment
                lost = maps.of_sky_lights @ shares
                if illumination.environment.clustered is None:
                    lost = 1 - np.maximum(1 - lost, 0) ** GUESSED_DARKNESS
                maps.ground = _ground_shadow(maps, lost)
            self.maps[item.obj.id] = maps

    def release(self) -> None:
        self._views.release()

    def _made(
        self, item: DrawItem, lights: Sequence[DistantLight], has_sun: bool, paint: Paint
    ) -> ShadowMaps:
        main, *of_the_sky = lights
        # The sky's lights look from beneath, since the underside says how near the ground it comes.
        viewers = [(main.direction, SUN_VIEW_PX if has_sun else OVERHEAD_VIEW_PX)]
        viewers += [(-light.direction, SKY_VIEW_PX) for light in of_the_sky]
        main_view, *views = self._views.draw(item, viewers, paint)
        maps = ShadowMaps(item, lights, has_sun, _own_shadow(main_view, main, has_sun), np.eye(4))
        if views and item.corners_m()[:, 2].max() > 0:
            stage_from_map = _stage_from_map(item)
            shadows = map(soft_shadow, views, of_the_sky)
            maps.of_sky_lights = np.dstack([laid_on_the_ground(s, stage_from_map) for s in shadows])
            if has_sun and main.direction[2] > LOWEST_LIGHT:
                maps.sun = soft_shadow(main_view, main)
        return maps


def _unscaled(pose: np.ndarray) -> np.ndarray:
    return space.pose(pose[:3, :3] / np.linalg.norm(pose[:3, 0]), pose[:3, 3])


def _lights_on_stage(
    item: DrawItem, stage_from_camera: np.ndarray, illumination: Illumination, stands: bool
) -> tuple[list[DistantLight], np.ndarray]:
    """The main light, and if it stands the sky's, with each one's share of their light."""
    stage_from_level = stage_from_camera @ item.light.camera_from_level
    main = DistantLight(stage_from_level[:, 2], np.zeros(3), 0.0)
    if illumination.sun:
        main = illumination.sun._replace(direction=stage_from_camera @ item.to_sun)
    lights = [main]
    shares: list[np.ndarray] = []
    total = np.maximum(illumination.environment.on_the_ground, 1e-9)
    for light in illumination.environment.lights if stands else ():
        direction, share = stage_from_level @ light.direction, light.on_the_ground / total
        if share.max() > LEAST_LIGHT or not shares:
            direction[2] = max(direction[2], LOWEST_LIGHT)
            lights.append(light._replace(direction=direction))
            shares.append(share)
    return lights, np.array(shares, np.float32)


def _holds_for(maps: ShadowMaps, item: DrawItem, lights: Sequence[DistantLight]) -> bool:
    old = maps.item
    # An animation gives other placements as it moves on.
    looks = (getattr(one.asset, "placements", one.asset) for one in (old, item))
    if next(looks) is not next(looks) or old.obj != item.obj or len(maps.lights) != len(lights):
        return False
    before, now = (
        np.array([(*light.direction, light.radius_rad) for light in group])
        for group in (maps.lights, lights)
    )
    is_still = np.abs(old.camera_from_object - item.camera_from_object).max() < 1e-4
    return bool(is_still and np.abs(before - now).max() < SAME_RAD)


def _own_shadow(view: LightView, light: DistantLight, is_sun: bool) -> OwnShadow:
    pixels = cv2.merge([view.depth, view.coverage])
    sigma_px = light.radius_rad * SUN_VIEW_PX / 8 if is_sun else OVERHEAD_BLUR_PX
    pixels = cv2.GaussianBlur(pixels, (0, 0), max(sigma_px, 0.3), borderType=cv2.BORDER_CONSTANT)
    pixels[[0, -1]] = pixels[:, [0, -1]] = 0
    # A broad light needs more bias, or a surface would shade itself through the blur.
    breadth = min(light.radius_rad / np.radians(30), 1.0) if is_sun else 1.0
    step, start, end = np.add(SUN_BIAS, breadth * np.subtract(OVERHEAD_BIAS, SUN_BIAS)).tolist()
    return OwnShadow(pixels, view.uvw_from_stage, (step * view.side_m, start, end))


def _stage_from_map(item: DrawItem) -> np.ndarray:
    corners_m = item.corners_m()
    middle_m = corners_m.mean(axis=0)
    reach_m = MAP_REACH * max(float(np.linalg.norm(corners_m[0] - middle_m)), 1e-6)
    return space.pose(np.eye(3) * reach_m, (middle_m[0], middle_m[1], 0))


def _ground_shadow(maps: ShadowMaps, lost: np.ndarray) -> GroundShadow:
    """Outlined where it shows, since software GL pays for every fragment."""
    lost = np.maximum(lost - FAINTEST, 0) * np.float32(BLOCKED / (1 - FAINTEST))
    shows = cv2.dilate((lost[..., 1] > 0).view(np.uint8), np.ones((3, 3), np.uint8))
    contours = cv2.findContours(shows, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    columns, rows = np.concatenate([np.empty((0, 1, 2), int), *contours])[:, 0].T
    stage_from_map = _stage_from_map(maps.item)
    hull = cv2.convexHull(ground_texels()[rows, columns])[:, 0] if len(rows) else np.empty((0, 2))
    on_map = np.column_stack([hull, np.zeros(len(hull))])
    rgba = cv2.convertScaleAbs(cv2.cvtColor(lost, cv2.COLOR_RGB2RGBA), alpha=255)
    return GroundShadow(rgba, stage_from_map, space.moved(on_map, stage_from_map), maps.sun)
