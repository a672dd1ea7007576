"""Builds this shot from Hinter in Blender, from the files beside this script.

Run `blender --python open_in_blender.py`, or open it in Blender's Text Editor and run it there.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Vector

# A lens is its focal length, and its shifts to the right and up, all in widths of the picture.
# The sun is its direction, its strength in red, green and blue, and its radius in radians.
SHOT = {}
SENSOR_MM = 36.0
# The real depth over an object's, at which it is hidden, and at which it shows.
HIDING = (0.85, 0.92)


def own_folder() -> Path:
    text = getattr(bpy.context.space_data, "text", None)
    return Path(bpy.path.abspath(text.filepath) if text else __file__).resolve().parent


def empty_scene() -> Any:
    """Work that is open stays as it is, in its own scene."""
    if bpy.data.filepath or (bpy.data.is_dirty and not bpy.app.background):
        bpy.context.window.scene = bpy.data.scenes.new("Hinter")
    for obj in list(bpy.context.scene.objects):
        bpy.data.objects.remove(obj)
    return bpy.context.scene


def import_objects(scene: Any, folder: Path) -> dict[str, Any]:
    """Returns the camera, the ground and the points, by their roles.

    The importer reckons frames rightly only at a whole rate, so the keys are moved afterwards.
    """
    whole_hz = max(round(SHOT["rate_hz"]), 1)
    scene.render.fps = whole_hz
    scene.render.fps_base = 1
    earlier = set(bpy.data.actions)
    # The importer of Debian 12's Blender uses a name that the NumPy beside it has dropped.
    vars(numpy).setdefault("bool", bool)
    bpy.ops.import_scene.gltf(filepath=str(folder / "scene.glb"))
    for action in set(bpy.data.actions) - earlier:
        for curve in curves_of(action):
            for key in curve.keyframe_points:
                key.co.x = SHOT["first_frame"] + round(key.co.x * SHOT["rate_hz"] / whole_hz)
            curve.update()
    scene.render.fps_base = whole_hz / SHOT["rate_hz"]
    scene.frame_start = SHOT["first_frame"]
    scene.frame_end = SHOT["first_frame"] + SHOT["frames"] - 1
    return {obj["hinter_role"]: obj for obj in scene.objects if "hinter_role" in obj}


def curves_of(action: Any) -> list[Any]:
    if bpy.app.version < (5, 0):
        return list(action.fcurves)
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves]


def set_up_camera(scene: Any, owner: Any) -> Any:
    """Returns its lens."""
    scene.camera = next(obj for obj in (owner, *owner.children) if obj.type == "CAMERA")
    lens = scene.camera.data
    lens.sensor_fit = "HORIZONTAL"
    lens.sensor_width = SENSOR_MM
    lens.clip_start = 0.01
    lens.clip_end = 100_000
    for frame, (focal, right, up) in enumerate(SHOT["lenses"], SHOT["first_frame"]):
        lens.lens = focal * SENSOR_MM
        lens.shift_x = right
        lens.shift_y = up
        for name in ("lens", "shift_x", "shift_y") if len(SHOT["lenses"]) > 1 else ():
            lens.keyframe_insert(name, frame=frame)
    return lens


def add_footage(scene: Any, lens: Any, folder: Path) -> Any:
    """Returns the clip, which also holds the lens's distortion."""
    clip = bpy.data.movieclips.load(str(folder / "footage" / f"shot.{SHOT['first_frame']}.png"))
    clip.frame_start = SHOT["first_frame"]
    clip.tracking.camera.sensor_width = SENSOR_MM
    clip.tracking.camera.focal_length = lens.lens
    clip.tracking.camera.k1 = SHOT["distortion"]
    scene.active_clip = clip
    lens.show_background_images = True
    behind = lens.background_images.new()
    behind.source = "MOVIE_CLIP"
    behind.clip = clip
    behind.alpha = 1
    behind.clip_user.use_render_undistorted = bool(SHOT["distortion"])
    return clip


def add_light(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Hinter")
    scene.world.use_nodes = True
    sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs[0].default_value = (*SHOT["ambient"], 1)
    if SHOT["sun"]:
        direction, strengths, radius_rad = SHOT["sun"]
        light = bpy.data.lights.new("Sun", "SUN")
        light.energy = max(*strengths, 1e-6)
        light.color = [strength / light.energy for strength in strengths]
        light.angle = 2 * radius_rad
        sun = bpy.data.objects.new("Sun", light)
        sun.rotation_euler = Vector(direction).to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)


def set_up_rendering(scene: Any, roles: dict[str, Any]) -> None:
    scene.render.resolution_x, scene.render.resolution_y = SHOT["size"]
    scene.render.resolution_percentage = 100
    scene.render.engine = "CYCLES"
    scene.render.film_transparent = True
    scene.cycles.samples = 64
    scene.cycles.use_denoising = False  # Debian's Blender has no denoiser, and would fail.
    scene.view_settings.view_transform = "Standard"  # which leaves the footage's colours alone
    scene.view_layers[0].use_pass_z = True
    roles["ground"].is_shadow_catcher = True
    roles["ground"].display_type = "WIRE"
    if "points" in roles:
        roles["points"].hide_render = True


def set_up_compositing(scene: Any, clip: Any, folder: Path) -> None:
    """Lays the render over the footage, wherever the real scene is not nearer."""
    scene.use_nodes = True
    tree = scene.node_tree
    tree.nodes.clear()

    def node(kind: str, column: int, row: int, *sources: Any, **values: Any) -> Any:
        """Each of `sources` is a socket or a value, for the input at its place."""
        made = tree.nodes.new(f"CompositorNode{kind}")
        made.location = 260 * column, -330 * row
        for name, value in values.items():
            setattr(made, name, value)
        for socket, source in zip(made.inputs, sources, strict=False):
            if isinstance(source, bpy.types.NodeSocket):
                tree.links.new(source, socket)
            else:
                socket.default_value = source
        return made

    layers = bpy.data.images.load(str(folder / f"shot.{SHOT['first_frame']}.exr"))
    layers.source = "SEQUENCE"
    real = node("Image", 1, 2, image=layers, frame_duration=SHOT["frames"])
    real.frame_start = SHOT["first_frame"]
    real.frame_offset = SHOT["first_frame"] - 1
    render = node("RLayers", 0, 0, scene=scene)
    colour = render.outputs["Image"]
    # Depth is not antialiased, so an object's is spread over its edge.
    depth = node("DilateErode", 1, 1, render.outputs["Depth"], distance=-2).outputs[0]
    if SHOT["distortion"]:
        colour, depth = (
            node("MovieDistortion", 2, row, one, clip=clip, distortion_type="DISTORT").outputs[0]
            for row, one in enumerate((colour, depth))
        )
    ratio = node("Math", 3, 1, real.outputs["Depth"], depth, operation="DIVIDE")
    shows = node("MapRange", 4, 1, ratio.outputs[0], *HIDING, 0, 1, use_clamp=True)
    footage = node("MovieClip", 4, 2, clip=clip)
    over = node("AlphaOver", 5, 0, shows.outputs[0], footage.outputs["Image"], colour)
    node("Composite", 6, 0, over.outputs[0])


def main() -> None:
    folder = own_folder()
    scene = empty_scene()
    roles = import_objects(scene, folder)
    clip = add_footage(scene, set_up_camera(scene, roles["camera"]), folder)
    add_light(scene)
    set_up_rendering(scene, roles)
    scene.frame_set(SHOT["first_frame"])
    for area in bpy.context.screen.areas if bpy.context.screen else ():
        if area.type == "VIEW_3D":
            area.spaces[0].region_3d.view_perspective = "CAMERA"
    if bpy.app.version < (5, 0):
        set_up_compositing(scene, clip, folder)
    else:
        print("Hinter: this Blender has another compositor. Lay the render over the footage there.")


main()
