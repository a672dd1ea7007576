"""`hinter bench`."""

import os
import platform
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app.cli.console import print_json, print_table, progress
from app.cli.options import AsJson, Changes
from app.measure import engine, memory, speed
from app.measure.live import footage
from app.render.renderer import offscreen_renderer
from app.scene.settings import Settings

FRAMES = 90
MEANINGS = {
    "display_ratio_plain_video": "Display rate: wind farm ÷ bare video",
    "display_ratio_slow_model": "Display rate: 680 ms model ÷ no model",
    "display_ratio_bundled": "Display rate: model at 30 Hz ÷ no model",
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
}


def bench(
    changes: Changes,
    peers: Annotated[Path | None, Option(metavar="DIR", help="A folder with the rivals.")] = None,
    clip: Annotated[str, Option(metavar="SOURCE", help="Footage, scaled to 1280×720.")] = "demo",
    quick: Annotated[bool, Option("--quick", help="Four rounds in place of twenty.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory at 1280×720."""
    settings, rounds = Settings().changed(changes | {"source.name": clip}), 4 if quick else 20
    frames = footage(clip, FRAMES)
    steps = rounds * len(speed.RUNS) + memory.STEPS
    with offscreen_renderer() as renderer, progress("Measuring", steps) as advance:
        machine = f"{platform.machine()}, {os.cpu_count()} cores, {renderer.context.describe()}"
        figures: dict[str, Any] = {"machine": machine}
        figures |= speed.network_times(frames[0], settings, peers)
        figures |= speed.mask_work(frames, settings, renderer)
        images = [frame.image for frame in frames]
        figures |= speed.display_rates(images, settings, renderer, rounds, advance)
        figures |= engine.engine_costs(frames[0], renderer)
        if peers:
            figures |= engine.async_gain(images, peers, renderer)
        figures |= memory.memory_use(settings, advance)
    if as_json:
        print_json(figures)
    else:
        _print_tables(figures)


def _print_tables(figures: dict[str, Any]) -> None:
    rows = []
    for key, meaning in MEANINGS.items():
        value, spread = figures.get(key), figures["spread"].get(key)
        text = "not measured" if value is None else f"{value:.{0 if key.endswith('_mb') else 3}f}"
        rows.append([meaning, text, "{:.2f} to {:.2f}".format(*spread) if spread else ""])
    print_table(figures["machine"], ("Figure", "Median", "Rounds"), rows)
    keys = ("display_hz", "cpu_ms", "mask_hz", "tracking_hz")
    print_table(
        "The runs behind the display rates",
        ("Run", "Frames a second", "CPU ms a frame", "Masks a second", "Tracked a second"),
        ([name, *(f"{run[key]:.1f}" for key in keys)] for name, run in figures["runs"].items()),
    )
    times = {f"network: {name}": ms for name, ms in figures["network_ms"].items()}
    times |= {f"mask work: {name}": ms for name, ms in figures["mask_work_ms"].items()}
    times["drawing bare video"] = figures["bare_video_ms"]
    print_table("Times", ("Work", "ms"), ([name, f"{ms:.1f}"] for name, ms in times.items()))
