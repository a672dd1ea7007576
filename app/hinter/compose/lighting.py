"""The light that objects stand in: a panorama's or the picture's own, and the sun."""

import numpy as np

from hinter.analysis.light.estimate import LightEstimate
from hinter.analysis.light.surroundings import GROUND_ALBEDO
from hinter.analysis.nearness import distance_of
from hinter.compose.packet import DrawItem, Lighting, LocalLight
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.colour import LUMINANCE
from hinter.core.environment import DistantLight, Illumination
from hinter.core.images import values_at
from hinter.loaders.panorama import PANORAMA
from hinter.scene.settings import LightSettings

# Planets and turbines need a sun even where none is known. It also completes half of a given one.
USUAL_SUN_DEG = (235.0, 30.0)
HIGH_SUN_DEG = (235.0, 55.0)
USUAL_STRENGTH, USUAL_RADIUS_DEG = 2.5, 1.5
USUAL_WARMTH, BY_WARMTH = 0.36, np.array([0.4, 0.0, -0.6])
# Sunlight reddens as the sun sinks, and ends just after it sets: red, green and blue by height.
SUN_HEIGHTS_DEG = (-1.5, 2, 8, 20)
SUN_COLOURS = ((0, 0.8, 1, 1), (0, 0.4, 0.78, 0.96), (0, 0.15, 0.52, 0.88))
CLEAR_ENOUGH = (0.3, 0.7)  # the shares of blue sky over which the clock's sun fades in
MOST_EXPOSURE = 1.1
SUNLIT_ALBEDO, BRIGHTEST_SUNLIGHT = 0.22, 1.3
# Ground counts as in shade, and as sunlit, at no more than these shares of the brightest ground.
SHADE_AT_MOST, SUNLIT_AT_MOST = 0.35, 0.55
# The ground is sampled on a spiral around the foot, out to this many radii of the object.
SAMPLES, SAMPLED_REACH = 96, 2.5
_TURNS = np.arange(SAMPLES) + 0.5
SPIRAL = np.sqrt(_TURNS / SAMPLES)[:, None] * np.column_stack(
    [np.cos(2.39996 * _TURNS), np.sin(2.39996 * _TURNS), np.zeros(SAMPLES)]
)
# By a surface's distance over a sample's. A nearer one hides the ground, and a farther is below it.
ON_THE_GROUND = (0.7, 0.95, 1.15, 1.6), (0, 1, 1, 0)
EDGE_FADE = 0.03  # of the picture
FEW_SAMPLES = 8  # The whole picture's ground counts as so many.
# With no sun known, dark ground is in part a dark material, and by this power dim light.
BY_LIGHT, LOCAL_GAINS = 0.45, (0.3, 1.0)
UNMATCHED = LightEstimate()


def sun_deg(state: FrameState) -> tuple[float, float]:
    """Bearing and height. What is given wins, then a panorama, place and time, and real shadows."""
    given = state.settings.light
    usual_deg = HIGH_SUN_DEG if state.scene.standing else USUAL_SUN_DEG
    panorama, found = _panorama(state), _estimate(state).sun
    known_deg = _clock_sun_deg(state)
    if sun := (panorama and panorama.sun) or (not (panorama or known_deg) and found):
        east, north, up = space.rotation(state.alignment.heading_deg) @ sun.direction
        known_deg = np.degrees(np.arctan2(east, north)) % 360, np.degrees(np.arcsin(up))
    azimuth_deg, elevation_deg = known_deg or usual_deg
    return (
        float(azimuth_deg if given.sun_azimuth_deg is None else given.sun_azimuth_deg),
        float(elevation_deg if given.sun_elevation_deg is None else given.sun_elevation_deg),
    )


def lighting_of(state: FrameState) -> Lighting:
    wanted, lights = state.settings.light, state.settings.farm.lights
    azimuth_deg, height_deg = sun_deg(state)
    to_sun = space.rotation(azimuth_deg - state.alignment.heading_deg, height_deg)[:, 1]
    sunlight = np.array([np.interp(height_deg, SUN_HEIGHTS_DEG, levels) for levels in SUN_COLOURS])
    illumination = _illumination(state, to_sun, sunlight)
    in_shade = 1 - illumination.sun_share @ LUMINANCE
    shares = min(1.3 * in_shade, SHADE_AT_MOST), min(1.1 * in_shade**0.5 + 0.05, SUNLIT_AT_MOST)
    shade, sunlit = np.multiply(shares, state.analysis.light.lit_ground).tolist()
    exposure = illumination.on_the_ground
    return Lighting(
        illumination=illumination,
        to_sun=to_sun,
        exposure=exposure * min(MOST_EXPOSURE / max(exposure @ LUMINANCE, 1e-9), 1),
        sunlit_levels=(shade, sunlit + 1e-6),
        sky_colour=state.analysis.layers.sky_colour,
        sunlight=tuple(sunlight.tolist()),
        brightness=wanted.brightness,
        visibility_m=wanted.visibility_km * 1000,
        shadows=wanted.shadows,
        aviation_lights=height_deg < 0 if lights is None else lights,
        worst_case=state.settings.farm.worst_case,
    )


def camera_from_level(state: FrameState) -> np.ndarray:
    """Level axes have the first frame's heading."""
    if state.analysis.pose_estimate:
        return state.analysis.level_from_camera.T
    return state.camera.rotation.T @ space.rotation(state.alignment.heading_deg)


def to_sun_of(anchor: str, state: FrameState, lighting: Lighting, level: np.ndarray) -> np.ndarray:
    """In the camera's axes, given its `camera_from_level`."""
    to_sun_in_world = space.rotation(state.alignment.heading_deg) @ lighting.to_sun
    if anchor == "world":
        return to_sun_in_world @ state.camera.rotation
    if anchor == "ground" or _panorama(state) or _estimate(state).sun:
        return level @ lighting.to_sun
    return to_sun_in_world  # What moves with the camera takes a made-up sun along.


def local_light(
    item: DrawItem, state: FrameState, lighting: Lighting, level: np.ndarray
) -> LocalLight:
    """A standing object gets the ground's own colour from below, and is in shade where that is."""
    mirror = space.MIRROR[:3, :3] if state.mirrored else np.eye(3)
    if item.obj.anchor != "ground":
        return LocalLight(mirror @ level)
    found = state.analysis.light if _panorama(state) else _estimate(state)
    if found.radiance is None:
        return LocalLight(mirror @ level, found.ground)
    radius_m = np.linalg.norm(np.ptp(item.corners_m(), axis=0)) / 3
    foot = space.inverse(item.camera_from_anchor) @ item.camera_from_object[:, 3]
    points_m = space.moved(
        SPIRAL * SAMPLED_REACH * radius_m + (*foot[:2], 0), item.camera_from_anchor
    )
    uvs = state.frame.projection.places(points_m @ mirror)
    weights = _shows_the_ground(state, uvs, np.linalg.norm(points_m, axis=1))
    colours = values_at(found.radiance, uvs)
    ground = (weights @ colours + FEW_SAMPLES * found.ground) / (weights.sum() + FEW_SAMPLES)
    beneath = weights * np.exp(-_TURNS / SAMPLES * SAMPLED_REACH**2)
    luminances = colours @ LUMINANCE
    if lighting.illumination.sun or _panorama(state):
        is_sunlit = np.interp(luminances, lighting.sunlit_levels, (0, 1))
        sunlit = (beneath @ is_sunlit + 0.2) / (beneath.sum() + 0.2)
        return LocalLight(mirror @ level, ground, sunlit=float(sunlit))
    usual = found.level * GROUND_ALBEDO
    lit = np.sqrt(usual * max(found.lit_ground, usual))
    contrast = (beneath @ luminances + 2 * lit) / (beneath.sum() + 2) / lit
    return LocalLight(mirror @ level, ground, gain=float(np.clip(contrast**BY_LIGHT, *LOCAL_GAINS)))


def _shows_the_ground(state: FrameState, uvs: np.ndarray, distances_m: np.ndarray) -> np.ndarray:
    """From 0 to 1. A sample fades, or the light would flicker as it comes and goes."""
    shows = (np.minimum(uvs, 1 - uvs).min(axis=1) / EDGE_FADE).clip(0, 1)
    layers = state.analysis.layers
    for name, mask in layers.masks.items():
        if layers.table.spec(name).is_body:
            shows *= 1 - values_at(mask.confidence, uvs)
    if depth := state.analysis.depth:
        surface = distance_of(values_at(depth.background.confidence, uvs))
        surface_m = surface * depth.unit_m * state.depth_scale
        shows *= np.interp(surface_m / np.maximum(distances_m, 1e-6), *ON_THE_GROUND)
    return np.asarray(shows)


def _panorama(state: FrameState) -> Illumination | None:
    panorama: Illumination | None = state.assets.ready.get(PANORAMA)
    return panorama


def _estimate(state: FrameState) -> LightEstimate:
    return state.analysis.light if state.settings.light.match else UNMATCHED


def _clock_sun_deg(state: FrameState) -> tuple[float, float] | None:
    viewpoint = state.alignment.viewpoint
    return viewpoint.sun_deg if viewpoint else state.alignment.sun_deg


def _sureness_of_a_sun(state: FrameState) -> float:
    """Place and time say where the sun is, but only a blue sky says that it shines."""
    given = state.settings.light
    is_placed = given.sun_azimuth_deg is not None or given.sun_elevation_deg is not None
    if is_placed or given.sun_strength is not None or not (given.match or _panorama(state)):
        return 1.0
    if _panorama(state) or not _clock_sun_deg(state):
        return 0.0
    return (
        1.0
        if given.time
        else float(np.interp(state.analysis.light.clear_sky, CLEAR_ENOUGH, (0, 1)))
    )


def _as_given(strengths: np.ndarray, given: LightSettings) -> np.ndarray:
    """Returns a sun's irradiance over the sky's, with the strength and the warmth that are set."""
    colour = strengths if given.sun_warmth is None else np.exp(given.sun_warmth * BY_WARMTH)
    strength = strengths @ LUMINANCE if given.sun_strength is None else given.sun_strength
    return np.asarray(colour * strength / max(colour @ LUMINANCE, 1e-9))


def _illumination(state: FrameState, to_sun: np.ndarray, sunlight: np.ndarray) -> Illumination:
    given, found, panorama = state.settings.light, _estimate(state), _panorama(state)
    whole = panorama or Illumination(found.environment, np.full(3, found.level))
    radius_rad = None if given.sun_size_deg is None else np.radians(given.sun_size_deg / 2)
    if whole.sun:
        sky = np.maximum(whole.environment.on_the_ground, 1e-9)
        irradiance = _as_given(whole.sun.irradiance / sky, given) * sky
        return whole._replace(
            sun=DistantLight(to_sun, irradiance, radius_rad or whole.sun.radius_rad)
        )
    if sureness := _sureness_of_a_sun(state):
        usual = USUAL_STRENGTH * np.exp(USUAL_WARMTH * BY_WARMTH)
        reddened = sunlight if given.sun_warmth is None else sunlight[0]
        strengths = sureness * _as_given(usual, given) * reddened
        radius_rad = radius_rad or np.radians(USUAL_RADIUS_DEG)
    elif found.sun and not panorama:
        strengths = _as_given(found.sun.strength, given)
        radius_rad = radius_rad or found.sun.radius_rad
    else:
        return whole
    if not strengths.any():
        return whole
    sunny = whole.with_sun(to_sun, strengths, radius_rad)
    if panorama:
        return sunny
    # The picture's level is a mean of sun and shade. Sunlit ground may show more.
    more = np.clip(min(found.lit_ground / SUNLIT_ALBEDO, BRIGHTEST_SUNLIGHT) / found.level, 1, None)
    return sunny.scaled(1 + (more - 1) * float(sunny.sun_share @ LUMINANCE))
