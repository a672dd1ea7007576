"""Writes a camera's path: as TUM text, or as an animated camera in a binary glTF file."""

import json
import logging
import math
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.writing import write_bytes, writing_text

# Each has, as its columns, that convention's axes in Hinter's.
TUM_CAMERA = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # x right, y down, z forward
GLTF_AXES = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # x right, y up, z backward
FLOAT = 5126
log = logging.getLogger(__name__)


class CameraPath(NamedTuple):
    times_s: np.ndarray
    poses: np.ndarray  # world-from-camera, with z up
    lens: Projection


def write_tum(path: Path, camera: CameraPath) -> None:
    turns = _quaternions(camera.poses[:, :3, :3] @ TUM_CAMERA)
    rows = np.column_stack([camera.times_s, camera.poses[:, :3, 3], turns])
    with writing_text(path) as file:
        np.savetxt(file, rows.round(7) + 0.0, "%.7f")


def write_glb(path: Path, camera: CameraPath) -> None:
    positions = camera.poses[:, :3, 3] @ GLTF_AXES
    turns = _quaternions(GLTF_AXES.T @ camera.poses[:, :3, :3] @ GLTF_AXES)
    arrays = [values.astype("<f4") for values in (camera.times_s, positions, turns)]
    starts = np.cumsum([0, *(values.nbytes for values in arrays)]).tolist()
    accessors: list[dict[str, object]] = [
        {"bufferView": index, "componentType": FLOAT, "count": len(turns), "type": kind}
        for index, kind in enumerate(("SCALAR", "VEC3", "VEC4"))
    ]
    accessors[0] |= {"min": [float(arrays[0][0])], "max": [float(arrays[0][-1])]}
    width, height = camera.lens.size
    lens = {"yfov": 2 * math.atan(height / 2 / camera.lens.focal_px), "aspectRatio": width / height}
    start = {"translation": positions[0].tolist(), "rotation": turns[0].tolist()}
    channels = [
        {"sampler": index, "target": {"node": 0, "path": moved}}
        for index, moved in enumerate(start)
    ]
    document = {
        "asset": {"version": "2.0", "generator": "Hinter"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Camera", "camera": 0, **start}],
        "cameras": [{"type": "perspective", "perspective": lens | {"znear": 0.01}}],
        "animations": [
            {"channels": channels, "samplers": [{"input": 0, "output": i} for i in (1, 2)]}
        ],
        "accessors": accessors,
        "bufferViews": [
            {"buffer": 0, "byteOffset": offset, "byteLength": values.nbytes}
            for offset, values in zip(starts, arrays, strict=False)
        ],
        "buffers": [{"byteLength": starts[-1]}],
    }
    text = json.dumps(document).encode()
    chunks = _chunk(b"JSON", text + b" " * (-len(text) % 4))
    chunks += _chunk(b"BIN\0", b"".join(values.tobytes() for values in arrays))
    write_bytes(path, struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    log.info("%s", blender_advice(camera))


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


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<I4s", len(data), kind) + data


def _quaternions(turns: np.ndarray) -> np.ndarray:
    """Each on the side of the one before, so that a player interpolates the short way round."""
    found = np.array([space.quaternion(turn) for turn in turns])
    flips = np.where(np.einsum("ij,ij->i", found[1:], found[:-1]) < 0, -1, 1)
    found[1:] *= np.cumprod(flips)[:, None]
    return found
