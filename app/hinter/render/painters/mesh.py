"""Draws meshes. Each is lit in an MSAA target with a depth range of its own, just large
enough for it, and that is then put into the picture through the occlusion shader."""

import math
from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import NEAR_M, Projection
from hinter.loaders.mesh import MAPS, Placement
from hinter.loaders.mesh_file import Posed
from hinter.render.context import Context, release_all
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter, paints
from hinter.render.program import Program, Uniforms, with_constants
from hinter.render.texture import OWN_UNIT, MsaaTarget, TextureBinding
from hinter.scene.objects.model import MeshObject

ROOM = 1.08  # for what moves between the poses that the box was found from
LEAST_CLEARED_WHOLE = 0.1  # of the MSAA target's area
MAX_OUTLINED_PARTS, MAX_OUTLINED_VERTICES = 16, 30_000
UNITS = {name: unit for unit, name in enumerate(MAPS, OWN_UNIT + 2)}
SURROUNDINGS_UNIT, JOINTS_UNIT = OWN_UNIT + 7, OWN_UNIT + 8
NEUTRAL = np.ones((2, 2, 4), np.float32)


@paints(MeshObject)
class MeshPainter(Painter):
    shaders = "resolve.vert", "resolve.frag"

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        super().__init__(context, gpu_cache)
        self._gl = gl = context.gl
        self._surface = Program(gl, "mesh.vert", "mesh.frag")
        self._target: MsaaTarget | None = None
        self._surroundings, self._joints = (
            TextureBinding(gl, SURROUNDINGS_UNIT),
            TextureBinding(gl, JOINTS_UNIT),
        )
        gpu_cache.programs.append(self._surface)

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        samples, lens = min(packet.style.samples, self._gl.max_samples), packet.projection
        if self._target and self._target.samples != samples:
            self._target.release()
            self._target = None
        self.program.set(**with_constants(uniforms, SAMPLES=samples))
        for item in items:
            corners_m = item.corners_m(ROOM)
            depths_m = lens.straightened(corners_m)[:, 1]
            slack_m = (
                np.ptp(corners_m, axis=0).max() / 2 if lens.spherical else 0
            )  # a face is nearer
            near_m, far_m = max(depths_m.min() * 0.99 - slack_m, NEAR_M), depths_m.max() * 1.01
            pixels = np.array([(0, 0), lens.size])
            if near_m > NEAR_M:
                pixels = lens.places(_outline_m(item, corners_m, lens)) * lens.size
            reach = [pixels.min(axis=0) - 1, pixels.max(axis=0) + 2]
            low, high = np.clip(reach, 0, lens.size).astype(int)
            if far_m <= near_m or (high <= low).any():
                continue
            low -= (
                low % 2
            )  # derivatives come from 2 × 2 pixels, which must not move with the target
            if not self.gpu_cache.holds(cast(Posed, item.asset).placements):
                continue
            canvas = self._gl.fbo
            msaa = self._cleared_target(high - low, samples)
            self._light(item, packet, _cropped(lens, low, high, near_m, far_m), msaa.framebuffer)
            if self.context.is_software:  # or the next draw waits, with the interpreter's lock
                self.context.finish()
            msaa.use(OWN_UNIT)
            canvas.use()
            is_tested = item.solid_rank is not None
            self._gl.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST * is_tested)
            self.program.draw_quad(
                msaa_colour=OWN_UNIT,
                msaa_depth=OWN_UNIT + 1,
                target_px=(*low.tolist(), *high.tolist()),
                depths_m=(near_m, far_m, item.camera_from_object[1, 3]),
            )

    def _cleared_target(self, size: np.ndarray, samples: int) -> MsaaTarget:
        if not self._target or (size > self._target.framebuffer.size).any():
            old, known = self._target, self._target.framebuffer.size if self._target else (0, 0)
            room = np.maximum(-(-size // 128) * 128, known)
            self._target = MsaaTarget(self._gl, tuple(room.tolist()), samples)
            if old:
                old.release()
        target = self._target.framebuffer
        target.viewport = area = (0, 0, int(size[0]), int(size[1]))
        target.use()
        # Software GL clears a part by shading it, which is far slower for each pixel.
        is_small_part = size.prod() < LEAST_CLEARED_WHOLE * math.prod(target.size)
        target.clear(viewport=area if is_small_part else (0, 0, *target.size))
        return self._target

    def _light(
        self,
        item: DrawItem,
        packet: RenderPacket,
        projection: np.ndarray,
        target: moderngl.Framebuffer,
    ) -> None:
        gl, posed, light = self._gl, cast(Posed, item.asset), packet.lighting.from_picture
        surroundings = NEUTRAL if light.surroundings is None else light.surroundings
        self._surroundings.hold(surroundings)
        shared = UNITS | {
            "clip_from_camera": projection,
            "spherical": packet.projection.spherical,
            "to_sun": item.to_sun,
            "sunlight": packet.lighting.sunlight,
            "ambient": _first_order(surroundings),
            "surroundings": SURROUNDINGS_UNIT,
            "joint_matrices": JOINTS_UNIT,
        }
        camera_from_mesh = item.camera_from_object @ posed.object_from_mesh

        def solid_then_far_to_near(placement: Placement) -> tuple[bool, float]:
            if placement.part.material.alpha != "BLEND":
                return False, 0
            middle = camera_from_mesh @ placement.mesh_from_part @ [*placement.part.middle, 1]
            return True, -middle[1]

        for placement in sorted(posed.placements, key=solid_then_far_to_near):
            material = placement.part.material
            blends = material.alpha == "BLEND"
            culls = not material.two_sided
            gl.enable_only(
                moderngl.DEPTH_TEST | moderngl.BLEND * blends | moderngl.CULL_FACE * culls
            )
            target.depth_mask = not blends
            self._draw_part(placement, camera_from_mesh @ placement.mesh_from_part, shared)
        target.depth_mask = True

    def _draw_part(self, placement: Placement, pose: np.ndarray, shared: dict[str, object]) -> None:
        part, material, skinned = (
            placement.part,
            placement.part.material,
            placement.joints is not None,
        )
        for name, texture in material.maps.items():
            self.gpu_cache.texture(texture, name).use(UNITS[name])
        if placement.joints is not None:
            self._joints.hold(placement.joints.astype(np.float32).transpose(0, 2, 1))
        # The canvas is upside down, which reverses the winding; so does a mirroring node.
        self._gl.front_face = "cw" if np.linalg.det(pose[:3, :3]) > 0 else "ccw"
        present = {name: name in material.maps for name in MAPS}
        present |= {name: name in part.vertices for name in ("normal", "paint")}
        present |= {
            "skin": skinned,
            "cutoff": material.alpha == "MASK",
            "light": not material.unlit,
        }
        sets = {f"{name.upper()}_UV": material.uv_sets.get(name, 0) for name in MAPS}
        constants = {f"HAS_{name.upper()}": int(has) for name, has in present.items()}
        self._surface.set(
            tuple((constants | sets | {"UV_SETS": max(sets.values()) + 1}).items()),
            **shared,
            camera_from_part=pose,
            base_colour=material.colour,
            finish=(
                material.metallic,
                material.roughness,
                material.normal_scale,
                material.occlusion_strength,
            ),
            emissive=material.emissive,
            cutoff=material.cutoff,
            blends=material.alpha == "BLEND",
        )
        array = self._surface.array(*self.gpu_cache.buffers(placement))
        self._surface.render(array, moderngl.TRIANGLES, part.triangles.size)

    def release(self) -> None:
        release_all(self._target, self._surface, self._surroundings, self._joints)
        super().release()


def _outline_m(item: DrawItem, corners_m: np.ndarray, lens: Projection) -> np.ndarray:
    """Points that span it in the picture: a small, rigid mesh's outermost vertices, or its box.

    The box covers two or three times the pixels, and software GL pays for each.
    """
    posed = cast(Posed, item.asset)
    placements = posed.placements
    if (
        lens.spherical
        or len(placements) > MAX_OUTLINED_PARTS
        or any(one.joints is not None or one.part.morphs for one in placements)
        or sum(len(one.part.vertices["position"]) for one in placements) > MAX_OUTLINED_VERTICES
    ):
        return corners_m
    camera_from_mesh, outermost = item.camera_from_object @ posed.object_from_mesh, []
    for placement in placements:
        pose = camera_from_mesh @ placement.mesh_from_part
        points_m = pose[:3, :3] @ placement.part.vertices["position"].T + pose[:3, 3:]
        if not points_m[1].min() > NEAR_M:  # an animation may carry it out of its box
            return corners_m
        slopes = points_m[::2] / points_m[1]
        outermost.append(points_m.T[[*slopes.argmin(axis=1), *slopes.argmax(axis=1)]])
    return np.concatenate(outermost)


def _cropped(
    lens: Projection, low: np.ndarray, high: np.ndarray, near_m: float, far_m: float
) -> np.ndarray:
    """Clip-from-camera for the MSAA target, with its own range of depth."""
    (left, top), (width, height) = low.tolist(), (high - low).tolist()
    clip = lens.cropped((left, top, width, height)).clip_from_camera
    clip[2] = np.array([0, far_m + near_m, 0, -2 * far_m * near_m]) / (far_m - near_m)
    return clip


def _first_order(surroundings: np.ndarray) -> np.ndarray:
    """Columns of the mean light, and of its change to the right and upward."""
    light, (rows, columns) = surroundings[..., :3], np.array(surroundings.shape[:2]) // 2
    mean = light.mean(axis=(0, 1))
    right, top = light[:, columns:].mean(axis=(0, 1)), light[:rows].mean(axis=(0, 1))
    return np.column_stack([mean, 1.3 * (right - mean), 1.3 * (top - mean)])
