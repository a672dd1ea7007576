"""The whole `hinter render` command, against FFmpeg re-encoding the same video."""

import itertools
import logging
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from hinter.core import process
from hinter.core.errors import HinterError
from hinter.measure.footage import RATE_HZ, forth_and_back
from hinter.measure.speed import summarised
from hinter.output.export import Export

FRAMES = 240
log = logging.getLogger(__name__)


def export_times(
    images: Sequence[np.ndarray],
    scene: str,
    rounds: int,
    advance: Callable[[], None],
    size: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """With a `size`, which must be narrower than the footage, FFmpeg crops and scales too."""
    if not shutil.which("ffmpeg"):
        log.warning("The export is not timed: that needs ffmpeg")
        return {}
    with tempfile.TemporaryDirectory() as folder:
        clip, out = str(Path(folder, "clip.mp4")), str(Path(folder, "out.mp4"))
        looped = itertools.islice(itertools.cycle(forth_and_back(images)), FRAMES)
        Export(Path(clip)).write(((im, i / RATE_HZ) for i, im in enumerate(looped)), RATE_HZ)
        commands = {
            "ffmpeg": ["ffmpeg", "-y", "-i", clip, "-preset", "veryfast", "-crf", "18", out],
            "hinter": process.command("hinter", "render", clip, "--scene", scene, "-o", out),
        }
        if size:
            commands["ffmpeg"][4:4] = ["-vf", "crop=ih*{0}/{1}:ih,scale={0}:{1}".format(*size)]
            commands["hinter"] += ["--size", "{}x{}".format(*size)]
        times_s: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                times_s[name].append(_seconds(name, command))
            advance()
    key = f"export_ratio_{scene.replace('-', '_')}"
    ratios = np.divide(times_s["hinter"], times_s["ffmpeg"]).tolist()
    return summarised({key: ratios}) | {
        f"{key}_s": {name: median(times) for name, times in times_s.items()}
    }


def _seconds(name: str, command: Sequence[str]) -> float:
    started_s = time.perf_counter()
    run = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, env=process.environment()
    )
    if run.returncode:
        raise HinterError(f"Cannot time {name}: {run.stderr.decode(errors='replace')[-300:]}")
    return time.perf_counter() - started_s
