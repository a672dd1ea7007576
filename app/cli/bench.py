"""`hinter bench`."""

import os
import platform
import re
from pathlib import Path
from typing import Annotated, Any

import psutil
from typer import Option

from app.cli.additions import Additions
from app.cli.console import print_json, print_table, progress
from app.cli.options import AsJson, Changes
from app.measure import engine, growth, loads, memory, speed
from app.measure.live import footage
from app.render.renderer import offscreen_renderer
from app.scene.settings import Settings

FRAMES = 90
MEANINGS = {
    "display_ratio_plain_video": "Display rate: wind farm ÷ bare video",
    "display_ratio_slow_model": "Display rate: 680 ms model ÷ no model",
    "display_ratio_busy_model": "Display rate: a model that never rests (DDRNet) ÷ no model",
    "display_ratio_bundled": "Display rate: model at 30 Hz ÷ no model",
    "display_ratio_recording": "Display rate: recording ÷ not recording",
    "display_ratio_200_turbines": "Display rate: 200 turbines ÷ 10",
    "mask_age_frames": "Frames from a mask's capture to its drawing, live, 95th percentile",
    "latency_frames": "Frames from capture to drawing, auto timing, 95th percentile",
    "speedup_vs_ddrnet": "Frame to confidence: DDRNet-23-slim ÷ Hinter",
    "precise_vs_deeplab": "Network time: precise ÷ DeepLabV3",
    "mask_work_ratio": "CPU: tracking, carrying and refining ÷ drawing bare video",
    "time_vs_rivals": "Network time ÷ TopFormer-T and MediaPipe Selfie together",
    "label_map_speedup": "A 513×513 label map to a mask: per-pixel loop ÷ Hinter",
    "async_speedup": "Display rate with the YOLO pose file: async ÷ sync",
    "engine_overhead": "Threaded engine's own time ÷ the runtime call",
    "prepost_share": "Pre- and post-processing ÷ the runtime call",
    "idle_cpu_share": "CPU of an idle engine, in cores",
    "memory_window_mb": "MB resident: the window (needs a display)",
    "memory_model_mb": "MB resident: the model and its runtime",
    "memory_mask_work_mb": "MB more for carrying and refining, with a 7 s model too",
    "memory_montage_mb": "MB at the peak of a 16-megapixel montage",
    "memory_million_triangles_mb": "MB more for a million triangles, in the costliest format",
    "first_picture_s": "Seconds to open the window, show one picture and close",
    "load_pause_frames": "Frames of the longest pause while a textured model loads",
    "layout_s": "Seconds to open a layout of 75,000 rows",
    "layout_growth": "Time to open: 75,000 rows ÷ 7,500",
    "time_growth_4k": "CPU a frame: 4K ÷ 360p, which has 36 times fewer pixels",
    "memory_growth_4k": "Peak memory: 4K ÷ 360p",
    "time_growth_ten_minutes": "CPU a frame: the tenth minute of a recording ÷ the first",
    "memory_growth_ten_minutes": "Memory: after ten minutes of recording ÷ after one",
}


def bench(
    changes: Changes,
    additions: Additions,
    peers: Annotated[Path | None, Option(metavar="DIR", help="A folder with the rivals.")] = None,
    clip: Annotated[str, Option(metavar="SOURCE", help="Footage, scaled to 1280×720.")] = "demo",
    quick: Annotated[bool, Option("--quick", help="Three rounds, and no large input.")] = False,
    rounds: Annotated[int | None, Option(min=1, help="Of each display rate. Default: 12.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory at 1280×720."""
    settings, rounds = (
        Settings().changed(changes | {"source.name": clip}),
        rounds or (3 if quick else 12),
    )
    frames = footage(clip, FRAMES)
    images = [frame.image for frame in frames]
    steps = rounds * len(speed.RUNS) + memory.STEPS + (0 if quick else loads.STEPS + growth.STEPS)
    with offscreen_renderer() as renderer, progress("Measuring", steps) as advance:
        parts = [
            _machine(renderer.context.describe()),
            speed.network_times(frames[0], settings, peers),
            speed.mask_work(frames, settings, renderer),
            speed.display_rates(images, settings, renderer, rounds, advance),
            speed.delays(images, settings, renderer, max(rounds // 3, 2)),
            engine.engine_costs(frames[0], renderer),
            engine.async_gain(images, peers, renderer) if peers else {},
            memory.memory_use(settings, quick, advance),
        ]
        if not quick:
            model = next(iter(additions.objects), None)
            parts += [
                loads.load_costs(images, settings, renderer, model, advance),
                growth.growth(settings, advance),
            ]
    figures = {key: value for part in parts for key, value in part.items()}
    figures["spread"] = {
        key: ends for part in parts for key, ends in part.get("spread", {}).items()
    }
    if as_json:
        print_json(figures)
    else:
        _print_tables(figures)


def _machine(renderer: str) -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    hardware = (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB"
    )
    return {"machine": f"{hardware}, {renderer}", "hardware": hardware, "gl_renderer": renderer}


def _print_tables(figures: dict[str, Any]) -> None:
    rows = []
    for key, meaning in MEANINGS.items():
        value, spread = figures.get(key), figures["spread"].get(key)
        text = "not measured" if value is None else f"{value:.{0 if key.endswith('_mb') else 3}f}"
        rows.append([meaning, text, "{:.2f} to {:.2f}".format(*spread) if spread else ""])
    print_table(figures["machine"], ("Figure", "Median", "Rounds"), rows)
    keys = ("display_hz", "cpu_ms", "mask_hz", "tracking_hz", "recorded_hz")
    print_table(
        "The runs behind the display rates: rates a second, and frame times in ms",
        (
            "Run",
            "Drawn",
            "CPU ms",
            "Masks",
            "Tracked",
            "Recorded",
            "Median",
            "95%",
            "99%",
            "Longest",
        ),
        (
            [name, *(f"{value:.1f}" for value in (*map(run.get, keys), *run["frame_ms"]))]
            for name, run in figures["runs"].items()
        ),
    )
    if grown := figures.get("growth"):
        rows = [[name, f"{cost['ms']:.1f}", f"{cost['mb']:.0f}"] for name, cost in grown.items()]
        print_table("Masking, drawing and encoding", ("Video", "CPU ms a frame", "MB"), rows)
    times = {f"network: {name}": ms for name, ms in figures["network_ms"].items()}
    times |= {f"mask work: {name}": ms for name, ms in figures["mask_work_ms"].items()}
    times["drawing bare video"] = figures["bare_video_ms"]
    print_table("Times", ("Work", "ms"), ([name, f"{ms:.1f}"] for name, ms in times.items()))
