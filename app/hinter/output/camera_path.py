"""Writes a camera's path: as TUM text, or as an animated camera in a binary glTF file."""

import logging
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.camera import NEAR_M, Projection
from hinter.core.writing import writing_text
from hinter.output.gltf_writer import GltfWriter, in_gltf_axes, quaternions

# Its columns are that convention's axes in Hinter's.
TUM_CAMERA = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # x right, y down, z forward
log = logging.getLogger(__name__)


class CameraPath(NamedTuple):
    times_s: np.ndarray
    poses: np.ndarray  # world-from-camera, with z up
    lens: Projection


def write_tum(path: Path, camera: CameraPath) -> None:
    turns = quaternions(camera.poses[:, :3, :3] @ TUM_CAMERA)
    rows = np.column_stack([camera.times_s, camera.poses[:, :3, 3], turns])
    with writing_text(path) as file:
        np.savetxt(file, rows.round(7) + 0.0, "%.7f")


def write_glb(path: Path, camera: CameraPath) -> None:
    gltf = GltfWriter(camera.times_s)
    gltf.roots.append(add_camera(gltf, camera))
    gltf.write(path)
    log.info("%s", blender_advice(camera))


def add_camera(gltf: GltfWriter, camera: CameraPath) -> int:
    """Returns its node. glTF's lens has no shift and no distortion."""
    width, height = camera.lens.size
    lens = {"yfov": 2 * math.atan(height / 2 / camera.lens.focal_px), "aspectRatio": width / height}
    index = gltf.add("cameras", type="perspective", perspective=lens | {"znear": NEAR_M})
    return gltf.node("Camera", in_gltf_axes(camera.poses), camera=index)


def blender_advice(camera: CameraPath) -> str:
    """Blender's importer sets no size or rate, and puts the first key on frame 0.

    It puts a key at time × fps × base, where the scene plays at fps ÷ base. So a rate such as
    29.97 is right only if it is imported at a whole one.
    """
    times_s = camera.times_s
    rate_hz = (len(times_s) - 1) / np.ptp(times_s) if np.ptp(times_s) else 30.0
    whole_hz = max(round(rate_hz), 1)
    width, height = camera.lens.size
    advice = f"In Blender, set {width}×{height} and {whole_hz} fps before importing. "
    if abs(rate_hz / whole_hz - 1) * len(times_s) < 0.01:  # frames of drift by the end
        return advice + "Then move all keys one frame later"
    return advice + (
        f"Then scale all keys by {rate_hz / whole_hz:.6f} about frame 0, move them one frame "
        f"later, and set {rate_hz:.3f} fps"
    )


WRITERS = {".tum": write_tum, ".glb": write_glb}
