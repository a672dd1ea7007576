"""Speeds, each a ratio of two things timed turn about in one run."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from app.errors import HinterError
from app.frame import Frame
from app.inference.loading import load_model
from app.measure.live import Rates, Reel, run_live
from app.pipeline.offline import offline_pipeline
from app.render.renderer import Renderer
from app.scene.settings import Settings

SLOW_MODEL_S = 0.68
FIXED = {"scene.name": "wind-farm", "camera.pitch_deg": 5.5, "tracking.max_rate_hz": 30}
RUNS: dict[str, dict[str, Any]] = {
    "bare_video": {"model.names": [], "scene.name": "empty"},
    "no_model": {"model.names": []},
    "slow_model": {"model.slow_s": SLOW_MODEL_S},
    "bundled_model": {},
}
RATIOS = {
    "display_ratio_plain_video": ("no_model", "bare_video"),
    "display_ratio_slow_model": ("slow_model", "no_model"),
    "display_ratio_bundled": ("bundled_model", "no_model"),
}
# The files in the peers folder.
RIVALS = {
    "topformer_t": "TopFormer-T_512x512_2x8_160k_float16_quant_argmax.tflite",
    "mediapipe_selfie": "selfie_segmentation.onnx",
}


def display_rates(
    images: Sequence[np.ndarray],
    settings: Settings,
    renderer: Renderer,
    rounds: int,
    advance: Callable[[], None],
) -> dict[str, Any]:
    runs: dict[str, list[Rates]] = {name: [] for name in RUNS}
    for turn in range(rounds):
        for name in list(RUNS)[:: -1 if turn % 2 else 1]:  # so that a machine's drift cancels
            wanted = settings.changed(FIXED | RUNS[name])
            runs[name].append(
                run_live(Reel(images, capped=False), wanted, renderer, 2 * SLOW_MODEL_S)
            )
            advance()
    figures: dict[str, Any] = {"spread": {}}
    for key, (upper, lower) in RATIOS.items():
        ratios = [
            a.display_hz / b.display_hz for a, b in zip(runs[upper], runs[lower], strict=True)
        ]
        figures[key], figures["spread"][key] = median(ratios), [min(ratios), max(ratios)]
    figures["runs"] = {
        name: {key: median(getattr(r, key) for r in rates) for key in asdict(rates[0])}
        for name, rates in runs.items()
    }
    return figures


def mask_work(frames: Sequence[Frame], settings: Settings, renderer: Renderer) -> dict[str, Any]:
    """The CPU time of a whole pipeline step, less the model's, against drawing the bare video."""
    figures: dict[str, Any] = {"mask_work_ms": {}}
    bare_s = []
    for lag in (1, round(SLOW_MODEL_S * 30)):
        with offline_pipeline(settings.changed(FIXED), lag) as pipeline:
            total_s = 0.0
            for frame in frames:
                started_s = time.thread_time()
                shot = pipeline.step(frame, frame.captured_s)[0]
                total_s += time.thread_time() - started_s
                started_s = time.process_time()
                renderer.draw(replace(shot, anchors={}))
                renderer.context.finish()
                bare_s.append(time.process_time() - started_s)
            figures["mask_work_ms"][f"lag_{lag}"] = (
                1000 * (total_s - pipeline.models.submit_cpu_s) / len(frames)
            )
    figures["bare_video_ms"] = 1000 * median(bare_s)
    figures["mask_work_ratio"] = max(figures["mask_work_ms"].values()) / figures["bare_video_ms"]
    return figures


def network_times(frame: Frame, settings: Settings, peers: Path | None) -> dict[str, Any]:
    """On one thread. Hinter's time is from frame to confidence; the rivals' is inference alone."""
    models = [
        load_model(name, settings.model.backend, settings.model.device)
        for name in settings.model.names
    ]
    calls: dict[str, Callable[[], object]] = {"hinter": lambda: [model(frame) for model in models]}
    for name, file in RIVALS.items() if peers else ():
        rival = load_model(peer(peers, file), device="cpu")
        calls[name] = partial(rival.infer, rival.feed.fill(frame.image)[0])
    times_ms = turn_about(calls)
    figures: dict[str, Any] = {"network_ms": times_ms}
    if peers:
        figures["time_vs_rivals"] = times_ms["hinter"] / sum(times_ms[name] for name in RIVALS)
    return figures


def peer(peers: Path | None, file: str) -> Path:
    if not peers or not (peers / file).is_file():
        raise HinterError(f"Cannot time the rivals: {peers} has no {file}")
    return peers / file


def turn_about(calls: Mapping[str, Callable[[], object]], rounds: int = 40) -> dict[str, float]:
    times_s: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            started_s = time.perf_counter()
            call()
            times_s[name].append(time.perf_counter() - started_s)
    return {name: 1000 * median(times) for name, times in times_s.items()}
