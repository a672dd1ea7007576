"""Peak resident memory, each figure from a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any

import cv2
import psutil

from app import resources
from app.inference.loading import load_model
from app.measure.live import Reel, footage, run_live
from app.measure.speed import FIXED
from app.render.renderer import offscreen_renderer
from app.scene.settings import RAW, Settings
from app.sources.demo import Demo

LONG_MODEL_S = 7.0
STEPS = 4


def memory_use(settings: Settings, advance: Callable[[], None]) -> dict[str, Any]:
    live = settings.changed(FIXED | {"occlusion.timing": "live"})
    jobs = {
        "model": (_model_mb, settings),
        "plain": (_session_mb, live.changed(RAW), 2.0),
        "bundled": (_session_mb, live, 2.0),
        "slow": (_session_mb, live.changed({"model.slow_s": LONG_MODEL_S}), 9.0),
    }
    megabytes = {}
    for name, job in jobs.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
            megabytes[name] = child.submit(*job).result()  # type: ignore[arg-type]
        advance()
    return {
        "memory_window_mb": _window_mb(),
        "memory_model_mb": megabytes["model"],
        "memory_mask_work_mb": max(megabytes["bundled"], megabytes["slow"]) - megabytes["plain"],
    }


def _resident_mb(process: psutil.Process | None = None) -> float:
    return (process or psutil.Process()).memory_info().rss / 1e6


def _model_mb(settings: Settings) -> float:
    """With its runtime, which has not been imported yet."""
    frame = next(Demo().frames())
    before = _resident_mb()
    models = [
        load_model(name, settings.model.backend, settings.model.device)
        for name in settings.model.names
    ]
    for model in models * 10:
        model(frame)
    return _resident_mb() - before


def _session_mb(settings: Settings, seconds: float) -> float:
    cv2.setNumThreads(1)
    reel = Reel([frame.image for frame in footage(settings.source.name, 30)], capped=True)
    with offscreen_renderer() as renderer:
        return run_live(reel, settings, renderer, seconds).peak_mb


def _window_mb() -> float | None:
    """The real window, playing the demo. None where no window can open."""
    command = [sys.executable, "-P", "-m", "app", "demo", "--frames", "120"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "HINTER_CONFIG_DIR": folder,
            "PYTHONPATH": str(resources.IMPORT_ROOT),
        }
        window = psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        peak = 0.0
        while window.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, _resident_mb(window))
            time.sleep(0.1)
    return None if window.returncode else peak
