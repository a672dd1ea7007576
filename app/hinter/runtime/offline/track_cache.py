"""Keeps solved tracks on disk, so that a file is solved once. It holds no pictures."""

import hashlib
import logging
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.trajectory import Shot, Trajectory
from hinter.core import resources
from hinter.core.camera import Camera, Projection
from hinter.core.errors import HinterError
from hinter.core.images import size_of
from hinter.core.writing import writing
from hinter.scene.settings import Settings
from hinter.sources.folder import frame_files
from hinter.sources.opening import path_of

VERSION = 1  # raise it when the solver or the bundled networks change
MAX_BYTES = 200_000_000  # of all. Those used longest ago go first
log = logging.getLogger(__name__)


def entry_for(settings: Settings, frames: int | None = None) -> Path:
    """Another source, lens or model has another entry, and so has a file that was changed."""
    source = path_of(settings.source.name)
    files = frame_files(source) if source and source.is_dir() else [source] if source else []
    files += [path for name in settings.model.names if (path := Path(name)).is_file()]
    stamps = [
        (str(file.resolve()), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files
    ]
    name = "" if source else settings.source.name
    key = VERSION, name, stamps, settings.camera.fov_deg, settings.model.names, frames
    return resources.solved_tracks() / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}.npz"


def load(entry: Path) -> Trajectory | None:
    """None if it is missing or damaged."""
    try:
        with entry.open("rb") as file, np.load(file) as saved:
            track = _track_of(dict(saved))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        os.utime(entry)
    return track


def save(track: Trajectory, entry: Path) -> None:
    try:
        with writing(entry, rescue=False) as file:
            np.savez_compressed(file, allow_pickle=False, **_arrays_of(track))
        total = 0
        for other in sorted(entry.parent.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
            total += other.stat().st_size
            if total > MAX_BYTES and other != entry:
                other.unlink()
    except (HinterError, OSError) as error:
        log.warning("The camera's path is not kept for next time: %s", error)


def _arrays_of(track: Trajectory) -> dict[str, np.ndarray]:
    views = [view for shot in track.shots for view in shot.views]
    keyframe_depths = [
        (i, relief) for i, shot in enumerate(track.shots) for relief in shot.keyframe_depths
    ]
    values = {
        "times_s": track.times_s,
        "poses": track.poses,
        "shot_of": track.shot_of,
        "lost": track.lost,
        "up": track.up,
        "found_fov_deg": track.found_fov_deg or 0.0,
        "zooms": track.zooms,
        "is_dense": track.is_dense,
        "relief_facts": [
            (number, relief.time_s, relief.median) for number, relief in keyframe_depths
        ],
        "relief_levels": [relief.levels for _, relief in keyframe_depths],
        "shots": [(len(shot.views), shot.by_eye_height, shot.travels) for shot in track.shots],
        "view_times_s": [view.time_s for view in views],
        "view_poses": [view.camera.world_from_camera for view in views],
        "lenses": [view.camera.projection.pixel_from_ray for view in views],
        "size": views[0].camera.projection.size,
        "inverse": [view.prior.inverse for view in views],
        "steady": [view.prior.static for view in views],
        "counts": [len(view.points) for view in views],
        "points": np.concatenate([view.points for view in views]),
        "sure": np.concatenate([view.triangulated for view in views]),
    }
    return {name: np.asarray(value) for name, value in values.items()}


def _track_of(saved: dict[str, np.ndarray]) -> Trajectory:
    size, starts = tuple(saved["size"].tolist()), np.cumsum(saved["counts"])[:-1]
    points, triangulated = (np.split(saved[name], starts) for name in ("points", "sure"))
    views = (
        KeyframeView(
            time_s,
            Camera(Projection(saved["lenses"][i], size), saved["view_poses"][i]),
            DepthPrior(saved["inverse"][i], saved["steady"][i]),
            points[i],
            triangulated[i],
        )
        for i, time_s in enumerate(saved["view_times_s"].tolist())
    )
    shots = [
        Shot([next(views) for _ in range(count)], bool(by_eye_height), bool(travels), [])
        for count, by_eye_height, travels in saved["shots"].tolist()
    ]
    cameras = {view.time_s: view.camera for shot in shots for view in shot.views}
    for facts, levels in zip(saved["relief_facts"].tolist(), saved["relief_levels"], strict=True):
        number, time_s, median = facts
        lens, pose = cameras[time_s].projection, cameras[time_s].world_from_camera
        camera = Camera(lens.resized(size_of(levels)), pose)
        cast(list[KeyframeDepth], shots[int(number)].keyframe_depths).append(
            KeyframeDepth(time_s, camera, levels, median)
        )
    return Trajectory(
        saved["times_s"],
        saved["poses"],
        saved["shot_of"],
        saved["lost"],
        shots,
        saved["up"],
        float(saved["found_fov_deg"]) or None,
        bool(saved["zooms"]),
        bool(saved["is_dense"]),
    )
