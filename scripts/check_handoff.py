"""Hands shots off, opens each in Blender, and compares its render with Hinter's own objects.

It needs `blender` on the PATH, and is not part of CI. It fails if an object's outline or middle is
over 3 pixels off, in a shot's first frame or its last. Arguments name the shots to try.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import OpenEXR

from hinter.core.camera import Camera, Projection
from hinter.core.frame import Intrinsics
from hinter.output.export import Export
from hinter.sources import garden
from hinter.sources.demo_walk import DemoWalk

LIMIT_PX = 3.0
INDICES = range(30, 150, 4)  # of the demo's walk
FOV_DEG = 65.0
# Objects only, with nothing of the real scene, so that the render's alpha is their outline.
RENDER = """
import bpy, sys
scene = bpy.context.scene
folder = sys.argv[-1]
print("SCENE", scene.render.fps / scene.render.fps_base, scene.frame_start, scene.frame_end)
scene.cycles.samples = 6
scene.render.image_settings.color_mode = "RGBA"
tree = scene.node_tree
nodes = {node.type: node for node in tree.nodes}
tree.links.new(nodes["ALPHAOVER"].inputs[2].links[0].from_socket, nodes["COMPOSITE"].inputs[0])
for obj in scene.objects:
    obj.hide_render |= obj.is_shadow_catcher
for frame in (scene.frame_start, scene.frame_end):
    scene.frame_set(frame)
    scene.render.filepath = f"{folder}/blender.{frame}.png"
    bpy.ops.render.render(write_still=True)
"""


class Trial(NamedTuple):
    size: tuple[int, int]
    rate_hz: float
    distortion: float = 0.0
    options: tuple[str, ...] = ()


TRIALS = {
    "30": Trial((640, 360), 30),
    "29.97": Trial((640, 360), 30_000 / 1001),
    "upright-30": Trial((360, 640), 30),
    "upright-29.97": Trial((360, 640), 30_000 / 1001),
    "distorted": Trial((640, 360), 30, -0.12),
    "range": Trial((640, 360), 30, options=("--from", "0.7", "--size", "720x720")),
}


def cameras_of(trial: Trial) -> list[Camera]:
    focal_px = Intrinsics(FOV_DEG).focal_px(max(trial.size))
    lens = Projection(Intrinsics().pixel_from_ray(trial.size), trial.size).with_focal(focal_px)
    lens = replace(lens, distortion=trial.distortion)
    return [Camera(lens, DemoWalk.true_camera(index).world_from_camera) for index in INDICES]


def filmed(camera: Camera) -> np.ndarray:
    lens = camera.projection
    if not lens.distortion:
        return garden.seen_by(camera)
    wider = lens.ideal.cropped((-64, -64, lens.size[0] + 128, lens.size[1] + 128))
    pixels = np.indices(lens.size[::-1])[::-1].reshape(2, -1).T
    sources = wider.pixels(lens.rays(pixels)).reshape(*lens.size[::-1], 2).astype(np.float32)
    picture = garden.seen_by(Camera(wider, camera.world_from_camera))
    return cv2.remap(picture, sources[..., 0], sources[..., 1], cv2.INTER_CUBIC)


def apart_px(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Returns how far apart two silhouettes' middles are, and their boxes' sides at most."""
    own, other = (np.argwhere(alpha > 0.5) for alpha in (first, second))
    sides = [own.min(axis=0) - other.min(axis=0), own.max(axis=0) - other.max(axis=0)]
    return float(np.linalg.norm(own.mean(axis=0) - other.mean(axis=0))), np.abs(sides).max()


def check(name: str, trial: Trial, folder: Path) -> bool:
    cameras = cameras_of(trial)
    pictures = ((filmed(camera), index / trial.rate_hz) for index, camera in enumerate(cameras))
    Export(folder / "walk.mp4").write(pictures, trial.rate_hz)
    # The robot walks from a point that the first frame shows to one that the last does.
    places = np.array([(0.3, 0.8), (0.7, 0.85)]) * trial.size
    path = "{:.0f},{:.0f};{:.0f},{:.0f},{}".format(*places.ravel(), len(cameras) - 1)
    command = [sys.executable, "-m", "hinter", "handoff", str(folder / "walk.mp4")]
    command += ["-o", str(folder), "--scene", "empty", "--object", "robot", "--path", path]
    command += ["--object-size", "0.7", "--set", "occlusion.enabled=false", *trial.options]
    command += ["--set", "effects.shutter_ms=0"]  # Blender's render has no motion blur.
    subprocess.run(command, check=True, capture_output=True)
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1"]
    command += ["--python", str(folder / "open_in_blender.py"), "--python-expr", RENDER]
    # Blender takes the first Python on the PATH for its own.
    plain = {"PATH": os.defpath, "HOME": str(folder)}
    printed = subprocess.check_output([*command, "--", str(folder)], env=plain, text=True)
    rate, *frames = printed.partition("SCENE")[2].split()[:3]
    is_right = abs(float(rate) - trial.rate_hz) < 1e-3
    for frame in frames:
        channels = OpenEXR.File(
            str(folder / f"shot.{frame}.exr"), separate_channels=True
        ).channels()
        rendered = cv2.imread(str(folder / f"blender.{frame}.png"), cv2.IMREAD_UNCHANGED)
        assert rendered is not None
        middle_px, side_px = apart_px(channels["A"].pixels, rendered[..., 3] / 255)
        is_right &= max(middle_px, side_px) <= LIMIT_PX
        told = f"middle {middle_px:.2f} px, outline {side_px} px"
        print(f"{name}: {float(rate):.3f} fps, frame {frame}: {told}", flush=True)
    return is_right


def main() -> None:
    results = []
    for name in sys.argv[1:] or TRIALS:
        with tempfile.TemporaryDirectory() as folder:
            results.append(check(name, TRIALS[name], Path(folder)))
    sys.exit(0 if all(results) else "Blender's objects are not where Hinter's are")


if __name__ == "__main__":
    main()
