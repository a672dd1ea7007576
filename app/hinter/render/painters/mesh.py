"""Draws meshes, with glTF's materials, into the object buffer or a light's view."""

from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import NEAR_M, Projection
from hinter.loaders.mesh import MAPS, Material, Placement
from hinter.loaders.mesh_file import Posed
from hinter.render.context import Context, release_all
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter, paints
from hinter.render.program import Uniforms, with_constants
from hinter.render.targets import Target
from hinter.render.texture import OWN_UNIT, TextureBinding
from hinter.scene.objects.model import MeshObject

MAX_OUTLINED_PARTS, MAX_OUTLINED_VERTICES = 16, 30_000
UNITS = {name: unit for unit, name in enumerate(MAPS, OWN_UNIT + 2)}
REFLECTIONS_UNIT, JOINTS_UNIT = OWN_UNIT + 7, OWN_UNIT + 8
MATT_ROUGHNESS = 0.5  # From here on, a non-metal mirrors too little to be worth the look-up.


@paints(MeshObject)
class MeshPainter(Painter):
    shaders = "mesh.vert", "mesh.frag"
    rasterises = True

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        super().__init__(context, gpu_cache)
        self._gl = context.gl
        self._reflections = TextureBinding(context.gl, REFLECTIONS_UNIT)
        self._joints = TextureBinding(context.gl, JOINTS_UNIT)
        gpu_cache.programs.append(self.program)

    def is_ready(self, item: DrawItem) -> bool:
        return self.gpu_cache.holds(cast(Posed, item.asset).placements)

    def tone_maps(self, item: DrawItem) -> bool:
        return not all(one.part.material.unlit for one in cast(Posed, item.asset).placements)

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        shared = self.program.declared_of(uniforms) | UNITS | {"joint_matrices": JOINTS_UNIT}
        is_lit = dict(uniforms["variant"])["TARGET"] != Target.LIGHT_VIEW
        for item in items:
            posed = cast(Posed, item.asset)
            camera_from_mesh = item.camera_from_object @ posed.object_from_mesh
            placements = posed.placements
            own = shared
            if is_lit:
                placements = _solid_then_far_to_near(placements, camera_from_mesh)
                own = self._with_light(shared, item, packet)
            for placement in placements:
                material = placement.part.material
                blends = is_lit and material.alpha == "BLEND"
                # A light may look from beneath, at a surface that only shows its top.
                culls = is_lit and not material.two_sided
                flags = (moderngl.BLEND if blends else 0) | (moderngl.CULL_FACE if culls else 0)
                self._gl.enable_only(moderngl.DEPTH_TEST | flags)
                self._gl.fbo.depth_mask = not blends
                self._draw_part(placement, camera_from_mesh @ placement.mesh_from_part, own, is_lit)
            self._gl.fbo.depth_mask = True

    def release(self) -> None:
        release_all(self._reflections, self._joints)
        super().release()

    def _with_light(self, uniforms: Uniforms, item: DrawItem, packet: RenderPacket) -> Uniforms:
        """For lighting.glsl."""
        environment, gain, sun = packet.lighting.illumination
        gain = gain * item.light.gain
        stands = item.light.ground is not None
        harmonics = environment.harmonics[0] if stands else environment.harmonics.sum(axis=0)
        if any(_is_glossy(one.part.material) for one in item.asset.placements):
            self._reflections.hold(environment.reflections)
        up, foot_m = item.camera_from_anchor[:3, 2], item.camera_from_anchor[:3, 3]
        scale = np.linalg.norm(item.camera_from_object[:3, 0])
        radius_m = max(scale * item.obj.footprint_m(item.asset)[:2].mean(), 1e-6)
        light = {
            "level_from_camera": item.light.camera_from_level.T,
            "harmonics": (harmonics * gain).astype(np.float32).tobytes(),
            "reflections": REFLECTIONS_UNIT,
            "sky_gain": gain,
            "stands": stands,
            "ground_radiance": item.light.ground if stands else (0.0, 0.0, 0.0),
            "ground_plane": np.append(up, -up @ foot_m) / radius_m,
        }
        if sun:
            light["sun_irradiance"] = sun.irradiance * item.light.sunlit
            light["sun_radius"] = max(np.sin(sun.radius_rad), 1e-3)
        return with_constants(uniforms | light, HAS_SUN=bool(sun))

    def _draw_part(
        self, placement: Placement, pose: np.ndarray, uniforms: Uniforms, is_lit: bool
    ) -> None:
        part, material = placement.part, placement.part.material
        is_coloured = is_lit or material.alpha != "OPAQUE"
        used = MAPS if is_lit else ("colour_map",) if is_coloured else ()
        maps = {name: texture for name, texture in material.maps.items() if name in used}
        for name, texture in maps.items():
            self.gpu_cache.texture(texture, name).use(UNITS[name])
        if placement.joints is not None:
            self._joints.hold(placement.joints.astype(np.float32).transpose(0, 2, 1))
        # The canvas is upside down, which reverses the winding; so does a mirroring node.
        self._gl.front_face = "cw" if np.linalg.det(pose[:3, :3]) > 0 else "ccw"
        present = {name: name in maps for name in MAPS} | {
            "normal": is_lit and "normal" in part.vertices,
            "paint": is_coloured and "paint" in part.vertices,
            "skin": placement.joints is not None,
            "cutoff": material.alpha == "MASK",
            "light": is_lit and not material.unlit,
        }
        sets = {f"{name.upper()}_UV": material.uv_sets.get(name, 0) for name in MAPS}
        constants = {f"HAS_{name.upper()}": has for name, has in present.items()}
        constants |= {"IS_GLOSSY": is_lit and _is_glossy(material)}
        self.program.set(
            **with_constants(uniforms, **constants, **sets, UV_SETS=max(sets.values()) + 1),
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
        array = self.program.array(*self.gpu_cache.buffers(placement))
        self.program.render(array, moderngl.TRIANGLES, part.triangles.size)

    def outline_m(self, item: DrawItem, corners_m: np.ndarray, lens: Projection) -> np.ndarray:
        return corners_m if lens.spherical else _outermost_m(item, corners_m)


def _is_glossy(material: Material) -> bool:
    is_matt = material.roughness >= MATT_ROUGHNESS and not material.metallic
    return not material.unlit and (not is_matt or "metal_rough_map" in material.maps)


def _solid_then_far_to_near(
    placements: Sequence[Placement], camera_from_mesh: np.ndarray
) -> list[Placement]:
    def order(placement: Placement) -> tuple[bool, float]:
        if placement.part.material.alpha != "BLEND":
            return False, 0
        middle = camera_from_mesh @ placement.mesh_from_part @ [*placement.part.middle, 1]
        return True, -middle[1]

    return sorted(placements, key=order)


def _outermost_m(item: DrawItem, corners_m: np.ndarray) -> np.ndarray:
    """A small, rigid mesh's outermost vertices in the picture, or else its box.

    The box covers two or three times the pixels, and software GL pays for each.
    """
    posed = cast(Posed, item.asset)
    placements = posed.placements
    if (
        len(placements) > MAX_OUTLINED_PARTS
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
