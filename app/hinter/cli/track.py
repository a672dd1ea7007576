"""`hinter track`."""

import csv
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from hinter.analysis.request import AnalysisRequest
from hinter.cli.console import progress
from hinter.cli.options import Changes, Frames, SourceName, output
from hinter.cli.playing import playing
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.writing import writing_text
from hinter.output.camera_path import WRITERS, CameraPath
from hinter.pipeline.requests import can_be_solved
from hinter.runtime.offline.analysing import solved_trajectory
from hinter.runtime.offline.frames import offline_pipeline
from hinter.runtime.offline.inputs import protect_inputs
from hinter.runtime.offline.paths import live_path, solved_path
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source
from hinter.sources.source import Source

log = logging.getLogger(__name__)


def track(
    changes: Changes,
    source: SourceName,
    out: Annotated[Path, output("A .tum or .glb file for the path; else a CSV of the rotation.")],
    live: Annotated[
        bool, Option("--live", help="As the window follows it: no pose is ever revised.")
    ] = False,
    frames: Frames = None,
) -> None:
    """Write the camera's path, or its rotation since the first frame."""
    settings = Settings().changed(changes | {"source.name": source, "scene.name": "empty"})
    with open_source(settings.source) as opened:
        protect_inputs(opened, settings, out)
        if not (write := WRITERS.get(out.suffix.lower())):
            _write_rotations(opened, settings, out, frames)
        elif live or not can_be_solved(opened, settings):
            with playing(opened, frames, "Tracking") as played:
                write(out, _followed(played, settings))
        else:
            write(out, _solved(opened, settings, frames))


def _solved(source: Source, settings: Settings, frames: int | None) -> CameraPath:
    solved = solved_trajectory(source, settings, progress, frames)
    if solved.found_fov_deg:
        log.info("the field of view is %.1f°", solved.found_fov_deg)
    if solved.distortion:
        log.info("the lens has a radial distortion of %.3f", solved.distortion)
    lens = AnalysisRequest(fov_deg=settings.camera.fov_deg or solved.found_fov_deg)
    return solved_path(solved, lens.with_lens(next(source.frames())).file_projection, settings)


def _followed(played: Iterable[Frame], settings: Settings) -> CameraPath:
    path, lost = live_path(played, settings)
    if lost.any():
        log.warning("The camera's track is lost in %d of %d frames", lost.sum(), len(lost))
    return path


def _write_rotations(source: Source, settings: Settings, out: Path, frames: int | None) -> None:
    with (
        offline_pipeline(settings) as pipeline,
        playing(source, frames, "Tracking") as played,
        writing_text(out) as file,
    ):
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["frame", "time_s", "heading_deg", "pitch_deg", "roll_deg", "lost"])
        angles, epoch = np.zeros(3), None
        origin = rotation = np.eye(3)
        for frame in played:
            pipeline.step(frame, frame.captured_s)
            assert pipeline.shown
            motion = pipeline.shown.motion
            if frame.epoch != epoch:  # tracking starts again after a change of size
                origin, epoch = rotation, frame.epoch
            rotation = origin @ motion.rotation
            angles += (space.angles_deg(rotation) - angles + 180) % 360 - 180
            texts = (f"{angle:z.4f}" for angle in angles)
            lost = motion.lost or motion.adrift
            rows.writerow([frame.index, f"{frame.time_s:.4f}", *texts, int(lost)])
