"""Darkens the real surfaces around a standing object, by the light that it keeps from them."""

import cv2
import moderngl
import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.core import space
from hinter.core.camera import NEAR_M, Projection
from hinter.render.context import release_all
from hinter.render.light_views import looking_along
from hinter.render.program import Program, Uniforms, with_constants
from hinter.render.shadow_maps import ShadowMaps
from hinter.render.texture import OWN_UNIT, TextureBinding

MAX_CORNERS = 24
OUTLINE_ERROR = 0.002  # in clip space
LONGEST = 12  # of the object's depth along the light: there a low sun's shadow has faded out
PENUMBRA = 1.3  # times the light's radius


class CastShadows:
    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._program = Program(gl, "cast_shadow.vert", "cast_shadow.frag")
        self._sky = TextureBinding(gl, OWN_UNIT)
        self._sun = TextureBinding(gl, OWN_UNIT + 1)

    def draw(self, maps: ShadowMaps, packet: RenderPacket, uniforms: Uniforms) -> None:
        stage_from_camera = space.inverse(maps.camera_from_stage)
        if not (shadow := maps.ground) or stage_from_camera[2, 3] <= 0:  # It is seen from below.
            return
        points_m = shadow.outline_m
        self._sky.hold(shadow.sky)
        own = {
            "sky_shadow": self._sky.unit,
            "ground_from_camera": np.linalg.inv(shadow.stage_from_map) @ stage_from_camera,
        }
        if shadow.sun:
            points_m = np.concatenate([points_m, _in_the_sun_shadow_m(maps)])
            self._sun.hold(shadow.sun.darkness)
            own |= {
                "sun_shadow": self._sun.unit,
                "sun_from_camera": shadow.sun.uvw_from_stage @ stage_from_camera,
                "sun_share": packet.lighting.illumination.sun_share,
                # The shader squares sRGB.
                "sunlit_levels": np.power(packet.lighting.sunlit_levels, 2 / 2.2),
            }
        outline = _outline(space.moved(points_m, maps.camera_from_stage), packet.projection)
        if len(outline) < 3:
            return
        if not uniforms["alone"]:
            self._gl.blend_func = moderngl.ZERO, moderngl.SRC_COLOR
        constants = {"HAS_SUN": bool(shadow.sun), "MAX_CORNERS": MAX_CORNERS, "LONGEST": LONGEST}
        self._program.draw(
            moderngl.TRIANGLE_FAN,
            len(outline),
            **with_constants(uniforms | own, **constants),
            outline=np.resize(outline, (MAX_CORNERS, 2)).tobytes(),
        )
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

    def release(self) -> None:
        release_all(self._program, self._sky, self._sun)


def _in_the_sun_shadow_m(maps: ShadowMaps) -> np.ndarray:
    """Points around the space between the object and its shadow, in which a wall may stand."""
    sun, corners_m = maps.lights[0], maps.item.corners_m(1.1)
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


def _outline(points_m: np.ndarray, lens: Projection) -> np.ndarray:
    """A polygon in clip space around all of their hull that lies before the camera."""
    is_ahead = lens.straightened(points_m)[:, 1] > NEAR_M
    if not is_ahead.all():
        # Where the hull crosses the near plane, it runs out of the picture.
        behind_m, ahead_m = points_m[~is_ahead][:, None], points_m[is_ahead]
        shares = (2 * NEAR_M - behind_m[..., 1:2]) / (ahead_m - behind_m)[..., 1:2]
        points_m = np.concatenate(
            [ahead_m, (behind_m + shares * (ahead_m - behind_m)).reshape(-1, 3)]
        )
    if not len(points_m):
        return points_m
    hull = cv2.convexHull((lens.places(points_m) * 2 - 1).astype(np.float32))
    error = OUTLINE_ERROR
    while len(outline := cv2.approxPolyDP(hull, error, closed=True)) > MAX_CORNERS:
        error *= 2
    return outline
