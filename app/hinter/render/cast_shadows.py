"""Darkens the real surfaces around a standing object, by the light that it keeps from them.

The shadow is drawn into a buffer first, so that it can be blurred as the object is.
"""

import math

import cv2
import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core import space
from hinter.core.camera import NEAR_M, Projection
from hinter.core.environment import DistantLight
from hinter.render import effects
from hinter.render.context import release_all
from hinter.render.light_views import looking_along
from hinter.render.penumbra import SoftShadow
from hinter.render.program import Program, Uniforms, with_constants
from hinter.render.shadow_maps import ShadowMaps
from hinter.render.targets import OffscreenTarget
from hinter.render.texture import OWN_UNIT, TextureBinding

MAX_CORNERS = 24
OUTLINE_ERROR = 0.002  # in clip space
LONGEST = 12  # of the object's depth along the light: there a low sun's shadow has faded out
PENUMBRA = 1.3  # times the light's radius
QUICK_SHRINK = 2.5  # Live on software GL, the buffer is so many times smaller than the canvas.
PX_PER_TAP, MAX_TAPS = 2.5, 16  # of the buffer, along a streak
PIXEL_BLUR = 0.45  # the deviation of a pixel's filter, over its width
LEAST_BLUR_PX, MOST_BLUR_PX = 0.5, 8.0  # of the sun's map
LEAST_DIP = 0.15  # the sine of the angle at which the ground is seen
BUFFER_UNIT = OWN_UNIT + 2


class CastShadows:
    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._program = Program(gl, "cast_shadow.vert", "cast_shadow.frag")
        self._composite = Program(gl, "cast_shadow.vert", "shadow_composite.frag")
        self._buffer = OffscreenTarget(gl, "f1", with_depth=False)
        self._sky = TextureBinding(gl, OWN_UNIT)
        self._sun = TextureBinding(gl, OWN_UNIT + 1)

    def draw(
        self, caster: DrawItem, maps: ShadowMaps, packet: RenderPacket, uniforms: Uniforms
    ) -> None:
        """`uniforms` are those that would hide the caster on the canvas."""
        stage_from_camera = space.inverse(maps.camera_from_stage)
        if not (shadow := maps.ground) or stage_from_camera[2, 3] <= 0:  # It is seen from below.
            return
        shrink = QUICK_SHRINK if packet.style.is_quick else 1.0
        points_m = shadow.outline_m
        self._sky.hold(shadow.sky)
        own = {
            "sky_shadow": self._sky.unit,
            "ground_from_camera": np.linalg.inv(shadow.stage_from_map) @ stage_from_camera,
        }
        if shadow.sun and maps.lights.sun:
            points_m = np.concatenate([points_m, _in_the_sun_shadow_m(maps, maps.lights.sun)])
            pixel_m = _pixel_on_the_ground_m(stage_from_camera[:3, 3], packet.projection)
            blur_px = math.hypot(shrink * PIXEL_BLUR, packet.softness_px)
            self._sun.hold(_blurred(shadow.sun, blur_px * pixel_m))
            own |= {
                "sun_shadow": self._sun.unit,
                "sun_from_camera": shadow.sun.uvw_from_stage @ stage_from_camera,
                "sun_share": packet.lighting.illumination.sun_share,
                # The shader squares sRGB.
                "sunlit_levels": np.power(packet.lighting.sunlit_levels, 2 / 2.2),
            }
        lens = packet.projection
        places = _places_of(space.moved(points_m, maps.camera_from_stage), lens)
        if len(places) < 3:
            return
        width, height = (math.ceil(side / shrink) for side in lens.size)
        canvas = self._gl.fbo
        self._buffer.use((width, height))
        self._gl.enable_only(moderngl.NOTHING)
        own["canvas_px"] = width, height
        shading = with_constants(uniforms | own, HAS_SUN=bool(shadow.sun), LONGEST=LONGEST)
        _draw_around(places, self._program, shading)

        canvas.use()
        self._buffer.textures[0].use(BUFFER_UNIT)
        self._gl.enable_only(moderngl.BLEND)
        if not uniforms["alone"]:
            self._gl.blend_func = moderngl.ZERO, moderngl.SRC_COLOR
        middle_px = lens.pixels(caster.camera_from_object[None, :3, 3])
        reach_px = effects.streaks_px(caster, lens, middle_px.clip(0, lens.size))[0] / 2
        taps = math.ceil(2 * np.linalg.norm(reach_px) / shrink / PX_PER_TAP)
        blurring = {
            "buffer_colour": BUFFER_UNIT,
            "used_px": (width, height),
            "buffer_scale": np.divide((width, height), lens.size),
            "reach_px": reach_px,
            "taps": min(max(taps, 1), MAX_TAPS),
            "alone": uniforms["alone"],
        }
        streaked = np.concatenate([places - reach_px / lens.size, places + reach_px / lens.size])
        _draw_around(streaked, self._composite, with_constants(blurring, COLOUR_SAMPLES=0))
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

    def release(self) -> None:
        release_all(self._program, self._composite, self._buffer, self._sky, self._sun)


def _pixel_on_the_ground_m(eye_m: np.ndarray, lens: Projection) -> float:
    """Returns the side of the square that is as large as a pixel, at the stage's origin."""
    distance_m = float(np.linalg.norm(eye_m))
    return distance_m / lens.focal_px / math.sqrt(max(eye_m[2] / distance_m, LEAST_DIP))


def _blurred(shadow: SoftShadow, sigma_m: float) -> np.ndarray:
    """A leg's shadow that is thinner than a pixel would break into dashes."""
    sigma_px = sigma_m * np.linalg.norm(shadow.uvw_from_stage[0, :3]) * len(shadow.darkness)
    if sigma_px < LEAST_BLUR_PX:
        return shadow.darkness
    darkness = cv2.GaussianBlur(shadow.darkness, (0, 0), min(float(sigma_px), MOST_BLUR_PX))
    darkness[[0, -1]] = darkness[:, [0, -1]] = 0  # Its edge goes on for ever.
    return darkness


def _in_the_sun_shadow_m(maps: ShadowMaps, sun: DistantLight) -> np.ndarray:
    """Points around the space between the object and its shadow, in which a wall may stand."""
    corners_m = maps.item.corners_m(1.1)
    longest_m = LONGEST * np.linalg.norm(np.ptp(corners_m, axis=0))
    ways_m = np.minimum(np.maximum(corners_m[:, 2:], 0) / sun.direction[2], longest_m)
    sideways = looking_along(sun.direction).T[::2] * PENUMBRA * np.tan(min(sun.radius_rad, 0.8))
    across = np.concatenate([sideways, -sideways])
    ends_m = ((corners_m - ways_m * sun.direction)[:, None] + ways_m[:, None] * across).reshape(
        -1, 3
    )
    # The penumbra's upper edge runs on until it meets the ground.
    ends_m -= sun.direction * np.minimum(ends_m[:, 2:] / sun.direction[2], longest_m)
    return np.concatenate([corners_m, ends_m])


def _places_of(points_m: np.ndarray, lens: Projection) -> np.ndarray:
    """Returns places that span all of the points' hull that lies before the camera."""
    is_ahead = lens.straightened(points_m)[:, 1] > NEAR_M
    if not is_ahead.all():
        # Where the hull crosses the near plane, it runs out of the picture.
        behind_m, ahead_m = points_m[~is_ahead][:, None], points_m[is_ahead]
        shares = (2 * NEAR_M - behind_m[..., 1:2]) / (ahead_m - behind_m)[..., 1:2]
        points_m = np.concatenate(
            [ahead_m, (behind_m + shares * (ahead_m - behind_m)).reshape(-1, 3)]
        )
    return lens.places(points_m)


def _draw_around(places: np.ndarray, program: Program, uniforms: Uniforms) -> None:
    """Fills the convex hull of those places."""
    hull = cv2.convexHull((places * 2 - 1).astype(np.float32))
    error = OUTLINE_ERROR
    while len(outline := cv2.approxPolyDP(hull, error, closed=True)) > MAX_CORNERS:
        error *= 2
    program.draw(
        moderngl.TRIANGLE_FAN,
        len(outline),
        **with_constants(uniforms, MAX_CORNERS=MAX_CORNERS),
        outline=np.resize(outline, (MAX_CORNERS, 2)).tobytes(),
    )
