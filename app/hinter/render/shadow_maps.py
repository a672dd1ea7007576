"""Each object's shadows, on the ground and on itself. They are kept until it or a light moves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core import space
from hinter.core.environment import DistantLight, Illumination
from hinter.render.context import Context, release_all
from hinter.render.light_views import LightView, LightViews, Paint
from hinter.render.penumbra import SoftShadow, ground_texels, laid_on_the_ground, soft_shadow
from hinter.render.program import Uniforms
from hinter.render.texture import OWN_SHADOW_UNIT, OWN_UNIT, TextureBinding

UNITS = {"overhead_map": OWN_SHADOW_UNIT, "sun_map": OWN_UNIT}
SKY_VIEW_PX, SUN_VIEW_PX, OVERHEAD_VIEW_PX = 32, 128, 32
FULL_DETAIL = 2  # times the first two, unless it is live on software GL
MAP_REACH = 1.2  # of the object's radius: half of the ground's map lies so near its middle
LEAST_LIGHT = 0.02  # of the sky's: a fainter light casts no shadow
LOWEST_LIGHT = 0.05  # the sine of its height
BLOCKED = 0.85  # of the sky's light that an object blocks. It throws the rest on the ground itself
# A camera's tone curve deepens real shade by about this power. A panorama's light is kept exact.
CAMERA_CONTRAST = 1.4
FAINTEST = 0.025  # Less is taken off the whole shadow, so that it ends somewhere.
SAME_RAD = 0.02
OVERHEAD_BLUR = 0.056  # of the view's side
BROAD_RAD = np.radians(30)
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


class _Lights(NamedTuple):
    """On the stage."""

    zenith: DistantLight
    sun: DistantLight | None
    of_the_sky: list[DistantLight]  # none unless the object stands

    @property
    def layout(self) -> np.ndarray:
        lights = filter(None, (self.zenith, self.sun, *self.of_the_sky))
        return np.array([(*light.direction, light.radius_rad) for light in lights])


@dataclass
class ShadowMaps:
    """They hold in one frame of reference, the *stage*: a standing object's is its foot's."""

    item: DrawItem  # on the stage
    lights: _Lights
    is_quick: bool
    own: dict[str, OwnShadow]  # by their names in lighting.glsl
    camera_from_stage: np.ndarray = field(default_factory=lambda: np.eye(4))
    sun: SoftShadow | None = None
    of_sky_lights: np.ndarray | None = None  # a map of the ground for each
    ground: GroundShadow | None = None
    weighted_by: object = None


class ShadowCache:
    def __init__(self, context: Context) -> None:
        self.maps: dict[str, ShadowMaps] = {}
        self._views = LightViews(context)
        self._bindings = {name: TextureBinding(context.gl, unit) for name, unit in UNITS.items()}

    def keep_only(self, items: Sequence[DrawItem]) -> None:
        """Forgets all other objects, whose meshes their maps would keep alive."""
        names = {item.obj.id for item in items}
        self.maps = {name: maps for name, maps in self.maps.items() if name in names}

    def update(self, items: Sequence[DrawItem], packet: RenderPacket, paint: Paint) -> None:
        illumination, is_quick = packet.lighting.illumination, packet.style.is_quick
        earlier = self.maps
        self.maps = {}
        for item in items[-MAX_KEPT:]:
            stands = item.obj.anchor == "ground"
            camera_from_stage = (
                item.camera_from_anchor if stands else _unscaled(item.camera_from_object)
            )
            stage_from_camera = space.inverse(camera_from_stage)
            staged = replace(item, camera_from_object=stage_from_camera @ item.camera_from_object)
            lights, shares = _lights_on_stage(item, stage_from_camera[:3, :3], illumination, stands)
            maps = earlier.get(item.obj.id)
            if not (maps and maps.is_quick == is_quick and _holds_for(maps, staged, lights)):
                maps = self._made(staged, lights, is_quick, paint)
            maps.camera_from_stage = camera_from_stage
            if maps.of_sky_lights is not None and maps.weighted_by is not illumination.environment:
                maps.weighted_by = illumination.environment
                contrast = 1.0 if illumination.environment.clustered else CAMERA_CONTRAST
                maps.ground = _ground_shadow(maps, maps.of_sky_lights @ shares, contrast)
            self.maps[item.obj.id] = maps

    def bind_own(self, item: DrawItem) -> Uniforms:
        """Returns the uniforms by which a mesh shades itself. They are empty if it has no maps."""
        if not (maps := self.maps.get(item.obj.id)):
            return {}
        stage_from_camera = space.inverse(maps.camera_from_stage)
        uniforms: Uniforms = {}
        for name, own in maps.own.items():
            self._bindings[name].hold(own.pixels)
            uniforms[name] = UNITS[name]
            uniforms[f"{name}_from_camera"] = own.uvw_from_stage @ stage_from_camera
            uniforms[f"{name}_bias"] = own.bias
        return uniforms

    def release(self) -> None:
        release_all(self._views, *self._bindings.values())

    def _made(self, item: DrawItem, lights: _Lights, is_quick: bool, paint: Paint) -> ShadowMaps:
        zenith, sun, of_the_sky = lights
        detail = 1 if is_quick else FULL_DETAIL
        viewers = [(zenith.direction, OVERHEAD_VIEW_PX)]
        # The sky's lights look from beneath, since the underside says how near the ground it comes.
        viewers += [(-light.direction, detail * SKY_VIEW_PX) for light in of_the_sky]
        if sun:
            viewers.append((sun.direction, detail * SUN_VIEW_PX))
        overhead_view, *views = self._views.draw(item, viewers, paint)
        own = {"overhead_map": _own_shadow(overhead_view, OVERHEAD_BLUR, 1.0)}
        maps = ShadowMaps(item, lights, is_quick, own)
        casts = bool(of_the_sky) and item.corners_m()[:, 2].max() > 0
        if sun:
            sun_view = views.pop()
            breadth = min(sun.radius_rad / BROAD_RAD, 1.0)
            own["sun_map"] = _own_shadow(sun_view, sun.radius_rad / 8, breadth)
            if casts and sun.direction[2] > LOWEST_LIGHT:
                maps.sun = soft_shadow(sun_view, sun)
        if casts:
            stage_from_map = _stage_from_map(item)
            shadows = map(soft_shadow, views, of_the_sky)
            maps.of_sky_lights = np.dstack([laid_on_the_ground(s, stage_from_map) for s in shadows])
        return maps


def _unscaled(pose: np.ndarray) -> np.ndarray:
    return space.pose(pose[:3, :3] / np.linalg.norm(pose[:3, 0]), pose[:3, 3])


def _about_the_vertical(turn: np.ndarray) -> np.ndarray:
    """Returns the nearest turn that keeps z. It mirrors if that one does."""
    left, _, right = np.linalg.svd(turn[:2, :2])
    upright = np.eye(3)
    upright[:2, :2] = left @ right
    return upright


def _lights_on_stage(
    item: DrawItem, stage_from_camera: np.ndarray, illumination: Illumination, stands: bool
) -> tuple[_Lights, np.ndarray]:
    """Returns the lights, and the share of the sky's light that each of the sky's gives."""
    stage_from_level = stage_from_camera @ item.light.camera_from_level
    if stands:  # The two disagree a little on which way is up, and anew in each frame.
        stage_from_level = _about_the_vertical(stage_from_level)
    to_sun = stage_from_level @ item.light.camera_from_level.T @ item.to_sun
    lights = _Lights(
        zenith=DistantLight(stage_from_level[:, 2], np.zeros(3), 0.0),
        sun=illumination.sun and illumination.sun._replace(direction=to_sun),
        of_the_sky=[],
    )
    shares: list[np.ndarray] = []
    total = np.maximum(illumination.environment.on_the_ground, 1e-9)
    for light in illumination.environment.lights if stands else ():
        direction, share = stage_from_level @ light.direction, light.on_the_ground / total
        if share.max() > LEAST_LIGHT or not shares:
            direction[2] = max(direction[2], LOWEST_LIGHT)
            lights.of_the_sky.append(light._replace(direction=direction))
            shares.append(share)
    return lights, np.array(shares, np.float32)


def _holds_for(maps: ShadowMaps, item: DrawItem, lights: _Lights) -> bool:
    old = maps.item
    # An animation gives other placements as it moves on.
    looks = (getattr(one.asset, "placements", one.asset) for one in (old, item))
    if next(looks) is not next(looks) or old.obj != item.obj:
        return False
    before, now = maps.lights.layout, lights.layout
    if before.shape != now.shape or bool(maps.lights.sun) != bool(lights.sun):
        return False
    is_still = np.abs(old.camera_from_object - item.camera_from_object).max() < 1e-4
    return bool(is_still and np.abs(before - now).max() < SAME_RAD)


def _own_shadow(view: LightView, blur: float, breadth: float) -> OwnShadow:
    """`blur` is a share of the view's side. `breadth` runs from 0 for a point to 1 for a sky."""
    pixels = cv2.merge([view.depth, view.coverage])
    sigma_px = max(blur * len(pixels), 0.3)
    pixels = cv2.GaussianBlur(pixels, (0, 0), sigma_px, borderType=cv2.BORDER_CONSTANT)
    pixels[[0, -1]] = pixels[:, [0, -1]] = 0
    # A broad light needs more bias, or a surface would shade itself through the blur.
    step, start, end = np.add(SUN_BIAS, breadth * np.subtract(OVERHEAD_BIAS, SUN_BIAS)).tolist()
    return OwnShadow(pixels, view.uvw_from_stage, (step * view.side_m, start, end))


def _stage_from_map(item: DrawItem) -> np.ndarray:
    corners_m = item.corners_m()
    middle_m = corners_m.mean(axis=0)
    reach_m = MAP_REACH * max(float(np.linalg.norm(corners_m[0] - middle_m)), 1e-6)
    return space.pose(np.eye(3) * reach_m, (middle_m[0], middle_m[1], 0))


def _ground_shadow(maps: ShadowMaps, lost: np.ndarray, contrast: float) -> GroundShadow:
    """Outlined where it shows, since software GL pays for every fragment."""
    lost = np.maximum(lost - FAINTEST, 0) * np.float32(BLOCKED / (1 - FAINTEST))
    lost = 1 - cv2.pow(np.maximum(1 - lost, 0), contrast)
    shows = cv2.dilate((lost[..., 1] > 0).view(np.uint8), np.ones((3, 3), np.uint8))
    contours = cv2.findContours(shows, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    columns, rows = np.concatenate([np.empty((0, 1, 2), int), *contours])[:, 0].T
    stage_from_map = _stage_from_map(maps.item)
    hull = cv2.convexHull(ground_texels()[rows, columns])[:, 0] if len(rows) else np.empty((0, 2))
    on_map = np.column_stack([hull, np.zeros(len(hull))])
    rgba = cv2.convertScaleAbs(cv2.cvtColor(lost, cv2.COLOR_RGB2RGBA), alpha=255)
    return GroundShadow(rgba, stage_from_map, space.moved(on_map, stage_from_map), maps.sun)
