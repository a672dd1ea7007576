"""Renders rooms and yards with exact depth, for `hinter evaluate` to score depth's outlines on.

Run it in Blender: blender -b -P scripts/exact_depth.py -- FOLDER COUNT [FIRST_SEED]
No network of Hinter's has learnt from these, or from anything that Blender drew.
"""

import math
import random
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SIZE = (640, 480)
SAMPLES = 24
NEAREST_M, STEPS_AN_OCTAVE = 0.05, 4096  # as in hinter.measure.depths
Triple = tuple[float, float, float]


def material() -> Any:
    """Gives a mottled one, of two related colours."""
    made = bpy.data.materials.new("mottled")
    made.use_nodes = True
    nodes, links = made.node_tree.nodes, made.node_tree.links
    noise = nodes.new("ShaderNodeTexNoise")
    noise.inputs["Scale"].default_value = random.uniform(3, 25)
    noise.inputs["Detail"].default_value = 8
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], noise.inputs["Vector"])
    ramp = nodes.new("ShaderNodeValToRGB")
    colour = random.uniform(0.05, 0.7) * np.random.uniform(0.45, 1, 3)
    for stop, place, gain in zip(ramp.color_ramp.elements, (0.35, 0.65), (0.55, 1.2), strict=True):
        stop.position = place
        stop.color = (*gain * colour, 1)
    links.new(noise.outputs["Fac"], ramp.inputs["Fac"])
    links.new(ramp.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    return made


def boxes(parts: list[tuple[Triple, Triple]], place: Triple = (0, 0, 0), turn: float = 0) -> None:
    """Adds one thing. Each part is a middle and a size."""
    bpy.ops.object.empty_add(location=place, rotation=(0, 0, turn))
    parent, look = bpy.context.object, material()
    for middle, size in parts:
        bpy.ops.mesh.primitive_cube_add(size=1, location=middle, scale=size)
        bpy.context.object.parent = parent
        bpy.context.object.data.materials.append(look)


def on_legs(width: float, depth: float, height: float) -> list[tuple[Triple, Triple]]:
    legs = [
        ((x * (width / 2 - 0.04), y * (depth / 2 - 0.04), height / 2), (0.05, 0.05, height))
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    return [((0, 0, height), (width, depth, 0.04)), *legs]


def seat(width: float) -> list[tuple[Triple, Triple]]:
    """Gives a chair or a bench, with a back of slats."""
    slats = np.linspace(-0.45, 0.45, round(width / 0.12) + 1) * width
    back = [((x, 0.2, 0.7), (0.04, 0.03, 0.5)) for x in slats]
    return [*on_legs(width, 0.45, 0.45), *back, ((0, 0.2, 0.95), (width, 0.04, 0.07))]


def ornament(place: Triple, size: float) -> None:
    shapes = bpy.ops.mesh
    random.choice(
        [
            shapes.primitive_monkey_add,
            shapes.primitive_uv_sphere_add,
            shapes.primitive_cylinder_add,
            shapes.primitive_torus_add,
        ]
    )(location=np.add(place, (0, 0, size)), rotation=(0, 0, random.uniform(-1, 1)))
    bpy.context.object.scale = (size,) * 3
    bpy.context.object.data.materials.append(material())
    bpy.ops.object.shade_smooth()


def build(indoors: bool) -> None:
    far = random.uniform(5.5, 7) if indoors else random.uniform(12, 20)
    boxes([((0, 0, -0.05), (80, 80, 0.1))])
    boxes([((0, far, 3), (60, 0.2, 6))])
    if indoors:
        boxes([((random.choice((-3, 3)), 4, 3), (0.2, 12, 6))])
    cells = [(x, y) for x in (-1.2, 0, 1.2) for y in (2.4, 3.6, 4.8)]
    for x, y in random.sample(cells, 6):
        place = (x * y / 3 + random.uniform(-0.2, 0.2), y, 0)
        turn, kind = random.uniform(-3, 3), random.randrange(4)
        if kind == 0:
            boxes(on_legs(1.0, 0.7, 0.74), place, turn)
            ornament((*place[:2], 0.76), random.uniform(0.1, 0.2))
        elif kind == 1:
            ornament(place, random.uniform(0.25, 0.45))
        else:
            boxes(seat(0.45 if kind == 2 else 1.1), place, turn)
    bpy.ops.object.light_add(
        type="SUN", rotation=(random.uniform(0.4, 1), 0, random.uniform(-1, 1))
    )
    bpy.context.object.data.energy = 2.5
    bpy.context.object.data.angle = 0.6 if indoors else 0.02
    pitch = math.radians(random.uniform(72, 82))
    bpy.ops.object.camera_add(location=(0, 0, random.uniform(1.2, 1.6)), rotation=(pitch, 0, 0))
    bpy.context.object.data.angle = math.radians(65)
    bpy.context.scene.camera = bpy.context.object


def render(photo: Path) -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.55, 0.65, 0.85)
    scene.render.engine = "CYCLES"
    scene.cycles.samples = SAMPLES
    scene.cycles.max_bounces = 2
    scene.cycles.use_denoising = False
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.image_settings.file_format = "WEBP"
    scene.render.filepath = str(photo)
    scene.view_layers[0].use_pass_z = True
    scene.use_nodes = True
    nodes, links = scene.node_tree.nodes, scene.node_tree.links
    steps = nodes["Render Layers"].outputs["Depth"]
    for operation, value in (
        ("DIVIDE", NEAREST_M),
        ("LOGARITHM", 2),
        ("DIVIDE", 65535 / STEPS_AN_OCTAVE),
    ):
        node = nodes.new("CompositorNodeMath")
        node.operation = operation
        node.inputs[1].default_value = value
        links.new(steps, node.inputs[0])
        steps = node.outputs[0]
    saved = nodes.new("CompositorNodeOutputFile")
    saved.base_path = str(photo.parent)
    saved.format.file_format = "PNG"
    saved.format.color_mode = "BW"
    saved.format.color_depth = "16"
    saved.format.color_management = "OVERRIDE"
    saved.format.view_settings.view_transform = "Raw"
    links.new(steps, saved.inputs[0])
    bpy.ops.render.render(write_still=True)
    (photo.parent / "Image0001.png").replace(photo.with_suffix(".png"))


def main(folder: str, count: str, first_seed: str = "0") -> None:
    seeds = range(int(first_seed), int(first_seed) + int(count))
    for seed in seeds:
        random.seed(seed)
        np.random.seed(seed)
        bpy.ops.wm.read_factory_settings(use_empty=True)
        build(indoors=seed % 2 == 0)
        render(Path(folder, "exact", f"{seed}.webp").absolute())
    Path(folder, "val.txt").write_text("".join(f"exact/{seed}\n" for seed in seeds))


main(*sys.argv[sys.argv.index("--") + 1 :])
