"""Speeds, each a ratio of two things timed turn about in one run."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from hinter.compose.compose import compose
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.inference.catalogue import NotFetchedError
from hinter.inference.loading import load_model
from hinter.inference.manifest import write_manifest
from hinter.measure.ddrnet import write_ddrnet
from hinter.measure.generated_inputs import AT_THE_VIEWPOINT, farm_in_view
from hinter.measure.live import Rates, Reel, run_live
from hinter.render.renderer import Renderer
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.settings import Settings

SLOW_MODEL_S = 0.68
FIXED = {"scene.name": "wind-farm", "camera.pitch_deg": 5.5, "tracking.max_rate_hz": 30}
RUNS: dict[str, dict[str, Any]] = {
    "bare_video": {"model.names": [], "scene.name": "empty"},
    "no_model": {"model.names": []},
    "slow_model": {"model.slow_s": SLOW_MODEL_S},
    "busy_model": {},
    "bundled_model": {},
    "recording": {},
    "10_turbines": {"model.slow_s": SLOW_MODEL_S, **AT_THE_VIEWPOINT},
    "200_turbines": {"model.slow_s": SLOW_MODEL_S, **AT_THE_VIEWPOINT},
}
RATIOS = {
    "display_ratio_plain_video": ("no_model", "bare_video"),
    "display_ratio_slow_model": ("slow_model", "no_model"),
    "display_ratio_busy_model": ("busy_model", "no_model"),
    "display_ratio_bundled": ("bundled_model", "no_model"),
    "display_ratio_recording": ("recording", "bundled_model"),
    "display_ratio_200_turbines": ("200_turbines", "10_turbines"),
}
RUN_KEYS = ("display_hz", "cpu_ms", "mask_hz", "tracking_hz", "recorded_hz", "peak_mb", "frame_ms")
DELAYS = {"mask_age_frames": "live", "latency_frames": "auto"}
DEEPLAB = "deeplabv3-mobilenetv2-ade20k.tflite"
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
    scenes = {f"{count}_turbines": farm_in_view(count) for count in (10, 200)}
    with _ddrnet() as busy:
        changes = RUNS | {"busy_model": {"model.names": [str(busy)]}}
        for turn in range(rounds):
            for name in list(RUNS)[:: -1 if turn % 2 else 1]:  # so that a machine's drift cancels
                reel, wanted = Reel(images, capped=False), settings.changed(FIXED | changes[name])
                more = scenes.get(name), name == "recording"
                runs[name].append(run_live(reel, wanted, renderer, 2 * SLOW_MODEL_S, *more))
                advance()
    samples = {
        key: [a.display_hz / b.display_hz for a, b in zip(runs[upper], runs[lower], strict=True)]
        for key, (upper, lower) in RATIOS.items()
    }
    return summarised(samples) | {
        "runs": {
            name: {key: np.median([getattr(r, key) for r in rates], 0).tolist() for key in RUN_KEYS}
            for name, rates in runs.items()
        }
    }


def delays(
    images: Sequence[np.ndarray], settings: Settings, renderer: Renderer, rounds: int
) -> dict[str, Any]:
    """With a source that keeps to 30 frames a second."""
    samples: dict[str, list[float]] = {key: [] for key in DELAYS}
    for key, timing in [*DELAYS.items()] * rounds:
        wanted = settings.changed(FIXED | {"occlusion.timing": timing, "tracking.max_rate_hz": 60})
        samples[key].append(
            getattr(run_live(Reel(images, capped=True), wanted, renderer, 2.5), key)
        )
    return summarised(samples)


def summarised(samples: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Each figure's median, and under `spread` its least and greatest."""
    spread = {key: [min(values), max(values)] for key, values in samples.items()}
    return {key: median(values) for key, values in samples.items()} | {"spread": spread}


def mask_work(frames: Sequence[Frame], settings: Settings, renderer: Renderer) -> dict[str, Any]:
    """The CPU time of a whole pipeline step, less the model's, against drawing the bare video."""
    figures: dict[str, Any] = {"mask_work_ms": {}}
    bare_s = []
    for lag in (1, round(SLOW_MODEL_S * 30)):
        with offline_pipeline(settings.changed(FIXED), lag) as pipeline:
            total_s = 0.0
            for frame in frames:
                started_s = time.thread_time()
                packet = compose(pipeline.step(frame, frame.captured_s)[0])
                total_s += time.thread_time() - started_s
                started_s = time.process_time()
                renderer.draw(replace(packet, items=()))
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
        calls[name] = partial(rival.infer, rival.feed.fill(frame)[0])
    times_ms = turn_about(calls)
    figures: dict[str, Any] = {"network_ms": times_ms}
    if peers:
        figures["time_vs_rivals"] = times_ms["hinter"] / sum(times_ms[name] for name in RIVALS)
    with _ddrnet() as manifest:
        ddrnet = load_model(manifest, "onnxruntime", "cpu")
    # Several frames at a time, as in use: one alone would start with the other model's cache.
    rounds = [
        (turn_about({"": partial(ddrnet, frame)}, 2), turn_about({"": calls["hinter"]}, 9))
        for _ in range(5)
    ]
    times_ms["ddrnet"] = median(slow[""] for slow, _ in rounds)
    figures |= summarised({"speedup_vs_ddrnet": [slow[""] / ours[""] for slow, ours in rounds]})
    with suppress(NotFetchedError):
        if peers:
            precise, rival = (
                load_model("precise", device="cpu"),
                load_model(peer(peers, DEEPLAB), device="cpu"),
            )
            deeplab = partial(rival.infer, rival.feed.fill(frame)[0])
            times_ms |= turn_about({"precise": partial(precise, frame), "deeplab": deeplab}, 5)
            figures["precise_vs_deeplab"] = times_ms["precise"] / times_ms["deeplab"]
    return figures


@contextmanager
def _ddrnet() -> Iterator[Path]:
    """The baseline's manifest."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ddrnet.toml")
        write_manifest(write_ddrnet(path.with_suffix(".onnx"))[0], path)
        yield path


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
