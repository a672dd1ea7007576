"""Scores the camera's path against the true one, beside COLMAP's own reconstruction."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.solve import solve
from hinter.analysis.camera.stereo.densify import densified
from hinter.analysis.camera.tracker import CameraTracker
from hinter.analysis.working_image import working_image_of
from hinter.clip.solve import SolvePass
from hinter.core import space
from hinter.core.errors import HinterError, blaming
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH
from hinter.measure.labelled import lens_of
from hinter.measure.slide import slides_px
from hinter.output.camera_path import TUM_CAMERA
from hinter.runtime.offline.frames import offline_pipeline
from hinter.runtime.offline.paths import live_path
from hinter.scene.settings import Settings
from hinter.sources.video import VideoFile

STEPS = 3  # for each clip
COLMAP_EVERY = 5
MAX_DEG_PER_M = 200


def path_error(found: np.ndarray, truth: np.ndarray) -> float:
    """The RMS distance between N × 3 positions, after the best rotation, shift and scale."""
    found, truth = found - found.mean(axis=0), truth - truth.mean(axis=0)
    turned = found @ space.aligning(truth, found, np.ones(len(found))).T
    scale = np.vdot(turned, truth) / max(np.vdot(turned, turned), 1e-30)
    return float(np.sqrt(np.square(scale * turned - truth).sum(axis=1).mean()))


def rotation_error_deg(found: np.ndarray, truth: np.ndarray) -> float:
    """The RMS angle between N × 3 × 3 rotations, each taken from its first."""
    pairs = zip(found[0].T @ found, truth[0].T @ truth, strict=True)
    return float(np.sqrt(np.mean([space.angle_between_deg(*pair) ** 2 for pair in pairs])))


def true_poses(clip: Path) -> np.ndarray:
    path = clip / "poses.txt"
    with blaming(f"Cannot read the poses in {path}", ValueError):
        rows = np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
        if rows.shape[1] != 8 or not np.isfinite(rows).all():
            raise ValueError("each row must be: time tx ty tz qx qy qz qw")
    return np.array([space.pose(space.from_quaternion(r[4:]) @ TUM_CAMERA.T, r[1:4]) for r in rows])


def score_path(clip: Path, settings: Settings, advance: Callable[[], None]) -> dict[str, Any]:
    """Errors are in the truth's own unit. CPU time has the decoding and the networks in it."""
    truth = true_poses(clip)
    with offline_pipeline(settings) as pipeline:
        if DEPTH not in pipeline.models.layers:
            return {}
    solvers.colmap()
    started_s = time.process_time()
    with SolvePass.of(settings).depth_priors() as look:
        track = solve(lambda: _frames(clip), look, finds_lens=False)
    solved = {"cpu_s": time.process_time() - started_s}
    if len(track.poses) != len(truth):
        raise HinterError(f"{clip} has {len(track.poses)} frames, but {len(truth)} true poses")
    started_s = time.process_time()
    track = densified(track, lambda times: (f for f in _frames(clip) if f.time_s in times))
    solved["dense_cpu_s"] = time.process_time() - started_s
    slides = slides_px(_frames(clip), track)
    solved |= _errors(track.poses, track.lost, truth)
    solved |= {"slide_px": float(np.median(slides))} if slides else {}
    advance()
    live, lost = live_path(_frames(clip), settings)
    advance()
    turning = CameraTracker()
    turns = np.array([turning.track(f, working_image_of(f)).motion.rotation for f in _frames(clip)])
    return {
        "solved": solved,
        "live": _errors(live.poses, lost, truth),
        "turning_only": {"rotation_error_deg": rotation_error_deg(turns, truth[:, :3, :3])},
    }


def score_colmap(clip: Path) -> dict[str, float]:
    """SIFT, sequential matching and incremental mapping, on every fifth frame, with the true lens.

    Its error is over the frames of its largest model.
    """
    pycolmap, truth, started_s = solvers.colmap(), true_poses(clip), time.process_time()
    pycolmap.set_random_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        images, database = Path(folder, "images"), Path(folder, "database.db")
        images.mkdir()
        for frame in _frames(clip):
            if frame.index % COLMAP_EVERY == 0:
                cv2.imwrite(str(images / f"{frame.index:06d}.png"), frame.image[..., ::-1])
        focal_px, centre_px = (
            frame.projection.focal_px,
            frame.projection.pixel_from_ray[:2, 1] + 0.5,
        )
        reader = pycolmap.ImageReaderOptions(camera_model="SIMPLE_PINHOLE")
        reader.camera_params = ",".join(map(str, [focal_px, *centre_px]))
        one_lens = pycolmap.CameraMode.SINGLE
        pycolmap.extract_features(database, images, camera_mode=one_lens, reader_options=reader)
        pycolmap.match_sequential(database)
        options = pycolmap.IncrementalPipelineOptions()
        options.ba_refine_focal_length = options.ba_refine_extra_params = False
        models = pycolmap.incremental_mapping(database, images, folder, options).values()
    scores = {"cpu_s": time.process_time() - started_s}
    if not models:
        return scores
    largest = max(models, key=lambda model: model.num_reg_images())
    found = {
        int(Path(image.name).stem): image.projection_center()
        for image in largest.images.values()
        if image.has_pose
    }
    error = path_error(np.array(list(found.values())), truth[list(found), :3, 3])
    return scores | {"path_error": error, "frames": len(found)}


def against_colmap(clips: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Geometric means of Hinter's figures over COLMAP's, on the clips that travel."""
    rows = {n: row for n, row in clips.items() if row["travels"] and "path_error" in row["colmap"]}
    if not rows:
        return {}

    def ratio(kind: str, key: str) -> float:
        ratios = [row[kind][key] / row["colmap"][key] for row in rows.values()]
        return float(np.exp(np.log(ratios).mean()))

    return {
        "clips": list(rows),
        "solved_path_error": ratio("solved", "path_error"),
        "live_path_error": ratio("live", "path_error"),
        "cpu_time": ratio("solved", "cpu_s"),
    }


def travels(clip: Path) -> bool:
    """Else it mostly turns: its view swings through over two degrees for each centimetre."""
    truth = true_poses(clip)
    turned_deg = sum(map(space.angle_between_deg, truth[1:, :3, :3], truth[:-1, :3, :3]))
    walked = np.linalg.norm(np.diff(truth[:, :3, 3], axis=0), axis=1).sum()
    return bool(turned_deg < MAX_DEG_PER_M * walked)


def _errors(poses: np.ndarray, lost: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    return {
        "path_error": path_error(poses[:, :3, 3], truth[:, :3, 3]),
        "rotation_error_deg": rotation_error_deg(poses[:, :3, :3], truth[:, :3, :3]),
        "lost": int(lost.sum()),
    }


def _frames(clip: Path) -> Iterator[Frame]:
    lens = lens_of(clip)
    with VideoFile(clip / "video.mp4") as video:
        yield from (replace(frame, intrinsics=lens) for frame in video.frames())
