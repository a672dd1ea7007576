"""Peak resident memory, each figure from a process of its own."""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from hinter.core import process
from hinter.inference.loading import load_model
from hinter.measure.footage import clip_of, footage
from hinter.measure.live import Reel, run_live
from hinter.measure.speed import FIXED
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import RAW, Settings
from hinter.sources.demo import Demo

LONG_MODEL_S = 7.0
STEPS = 3
T = TypeVar("T")


def memory_use(settings: Settings, quick: bool, advance: Callable[[], None]) -> dict[str, Any]:
    live = settings.changed(FIXED | {"occlusion.timing": "live"})
    figures: dict[str, Any] = {"memory_model_mb": apart(_model_mb, settings)}
    advance()
    if not quick:
        plain_mb, bundled_mb = (apart(_session_mb, one, 2.0) for one in (live.changed(RAW), live))
        slow_mb = apart(_session_mb, live.changed({"model.slow_s": LONG_MODEL_S}), 9.0)
        figures["memory_mask_work_mb"] = max(bundled_mb, slow_mb) - plain_mb
        synced = live.changed({"model.slow_s": LONG_MODEL_S, "occlusion.timing": "synced"})
        figures["memory_synced_mb"] = apart(_session_mb, synced, 16.0) - plain_mb
    advance()
    figures["memory_window_mb"], figures["first_picture_s"] = _window(90)[0], _window(1)[1]
    advance()
    return figures


def apart(work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), process.set_up) as child:
        return child.submit(work, *arguments).result()


def peak_mb(work: Callable[[], object]) -> float:
    """The most that this process holds while it does the work."""
    work()
    if sys.platform == "linux":  # where getrusage would count what the parent held
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def resident_mb(of: psutil.Process | None = None) -> float:
    return (of or psutil.Process()).memory_info().rss / 1e6


def _model_mb(settings: Settings) -> float:
    """With its runtime, which has not been imported yet."""
    frame = next(Demo().frames())
    before = resident_mb()
    models = [
        load_model(name, settings.model.backend, settings.model.device)
        for name in settings.model.names
    ]
    for model in models * 10:
        model(frame)
    return resident_mb() - before


def _session_mb(settings: Settings, seconds: float) -> float:
    reel = Reel([frame.image for frame in footage(clip_of(settings), 30)], capped=True)
    with offscreen_renderer() as renderer:
        return run_live(reel, settings, renderer, seconds).peak_mb


def _window(frames: int) -> tuple[float | None, float | None]:
    """The real window's peak, and its seconds from start to exit. None where none can open."""
    command = process.command("hinter", "demo", "--frames", str(frames))
    with tempfile.TemporaryDirectory() as folder:
        environment = process.environment() | {"HINTER_CONFIG_DIR": folder}
        started_s, peak = time.monotonic(), 0.0
        window = psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        while window.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, resident_mb(window))
            time.sleep(0.02)
    return (None, None) if window.returncode else (peak, time.monotonic() - started_s)
