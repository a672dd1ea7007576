"""`hinter track`."""

import csv
from pathlib import Path
from typing import Annotated

import numpy as np

from app.cli.options import Changes, Frames, SourceName, output
from app.cli.playing import playing
from app.core import space
from app.core.files import replacing
from app.runtime.export import protect_inputs
from app.runtime.offline import offline_pipeline
from app.scene.settings import Settings
from app.sources.opening import open_source


def track(
    changes: Changes,
    source: SourceName,
    out: Annotated[Path, output("The CSV file.")],
    frames: Frames = None,
) -> None:
    """Write the camera's rotation since the first frame."""
    settings = Settings().changed(changes | {"source.name": source, "scene.name": "empty"})
    with open_source(settings.source) as opened, offline_pipeline(settings) as pipeline:
        protect_inputs(opened, settings, out)
        with (
            playing(opened, frames, "Tracking") as played,
            replacing(out) as partial,
            partial.open("w", newline="", encoding="utf-8") as file,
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
                rows.writerow([frame.index, f"{frame.time_s:.4f}", *texts, int(motion.lost)])
