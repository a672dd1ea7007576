"""`hinter bench`."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import psutil
from typer import Option

from hinter.cli.additions import Additions
from hinter.cli.console import print_json, print_table, progress
from hinter.cli.options import AsJson, Changes
from hinter.core.frame import Frame
from hinter.measure import engine, growth, loads, memory, speed, window_rate
from hinter.measure.export_time import export_times
from hinter.measure.footage import footage
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import AUTO, Settings

FRAMES = 240
VERTICAL = (1080, 1920)
Part = Literal["window", "export", "offscreen"]
MEANINGS = {
    "window_ratio_wind_farm": "Window rate: wind-farm ÷ ffplay",
    "window_ratio_orbit": "Window rate: orbit ÷ ffplay",
    "window_ratio_recording": "Window rate: orbit, while recording ÷ ffplay",
    "window_ratio_blur": "Window rate: a blurred background and a title ÷ ffplay",
    "window_ratio_room": "Window rate: room, with depth ÷ ffplay",
    "window_ratio_live_pick": "Window rate: a title behind a live pick ÷ ffplay",
    "window_ratio_standing": "Window rate: travel, depth and a standing model ÷ ffplay",
    "window_ratio_slow_model": "Window rate: 680 ms model ÷ no model",
    "window_ratio_680_ms_model": "Window rate: a 680 ms model that teaches ÷ ffplay",
    "window_ratio_7_s_model": "Window rate: a 7 s model that teaches ÷ ffplay",
    "window_delay_wind_farm_ms": "Delay to the screen over ffplay's: wind-farm, ms",
    "window_delay_orbit_ms": "Delay to the screen over ffplay's: orbit, ms",
    "window_delay_recording_ms": "Delay to the screen over ffplay's: while recording, ms",
    "window_delay_blur_ms": "Delay to the screen over ffplay's: blur and a title, ms",
    "window_delay_room_ms": "Delay to the screen over ffplay's: room, ms",
    "window_delay_live_pick_ms": "Delay to the screen over ffplay's: a live pick, ms",
    "window_delay_standing_ms": "Delay to the screen over ffplay's: a standing model, ms",
    "window_delay_680_ms_model_ms": "Delay to the screen over ffplay's: a 680 ms model, ms",
    "window_delay_7_s_model_ms": "Delay to the screen over ffplay's: a 7 s model, ms",
    "window_dropped_analysed_file": "Frames dropped in 4 s: an analysed file with everything on",
    "export_ratio_wind_farm": "Export of wind-farm ÷ FFmpeg's re-encode",
    "export_ratio_orbit": "Export of orbit ÷ FFmpeg's re-encode",
    "export_ratio_title": "Export of a title at 1080×1920 ÷ FFmpeg's re-encode at that size",
    "display_ratio_plain_video": "Offscreen rate: wind farm ÷ bare video",
    "display_ratio_slow_model": "Offscreen rate: 680 ms model ÷ no model",
    "display_ratio_busy_model": "Offscreen rate: a model that never rests (DDRNet) ÷ no model",
    "display_ratio_bundled": "Offscreen rate: model at 30 Hz ÷ no model",
    "display_ratio_recording": "Offscreen rate: recording ÷ not recording",
    "display_ratio_200_turbines": "Offscreen rate: 200 turbines ÷ 10",
    "mask_age_frames": "Frames from a mask's capture to its drawing, live, 95th percentile",
    "latency_frames": "Frames from capture to drawing, auto timing, 95th percentile",
    "speedup_vs_ddrnet": "Time: DDRNet-23-slim, float at 1024×512 ÷ the model, at its own size",
    "precise_vs_deeplab": "Network time: precise ÷ DeepLabV3",
    "mask_work_ratio": "CPU: tracking, carrying and refining ÷ drawing bare video",
    "time_vs_rivals": "Network time ÷ TopFormer-T and MediaPipe Selfie together",
    "label_map_speedup": "A 513×513 label map to a mask: per-pixel loop ÷ Hinter",
    "async_speedup": "Offscreen rate with the YOLO pose file: async ÷ sync",
    "engine_overhead": "Threaded engine's own time ÷ the runtime call",
    "prepost_share": "Pre- and post-processing ÷ the runtime call",
    "idle_cpu_share": "CPU of an idle engine, in cores",
    "memory_window_mb": "MB resident: the window (needs a display)",
    "memory_model_mb": "MB resident: the model and its runtime",
    "memory_mask_work_mb": "MB more for carrying and refining, with a 7 s model too, live",
    "memory_synced_mb": "MB more with a 7 s model, synced",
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
    clip: Annotated[
        str | None,
        Option(metavar="SOURCE", help="Footage. Default: generated."),
    ] = None,
    speaker: Annotated[
        str | None, Option(metavar="SOURCE", help="Footage for orbit and room. Default: the clip.")
    ] = None,
    walk: Annotated[
        str, Option(metavar="SOURCE", help="Footage to stand a model in: a walk.")
    ] = "demo-walk",
    only: Annotated[Part | None, Option(help="Measure just this part.")] = None,
    quick: Annotated[bool, Option("--quick", help="Few rounds, and no large input.")] = False,
    rounds: Annotated[
        int | None, Option(min=1, help="Of each rate. Default: 12 offscreen, else 3.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory at 1280×720."""
    settings = Settings().changed(changes | {"source.name": clip or AUTO})
    if peers and only in (None, "offscreen"):  # before minutes of other work
        for file in (*speed.RIVALS.values(), engine.POSE_FILE):
            speed.peer(peers, file)
    frames = footage(clip, FRAMES)
    landscape = [frame.image for frame in frames]
    person = [frame.image for frame in footage(speaker, FRAMES)] if speaker else landscape
    model = next(iter(additions.objects), None)
    long_rounds = rounds or (1 if quick else 3)  # each starts whole programs
    with offscreen_renderer() as renderer:
        parts = [_machine(renderer.context.describe())]
    if only in (None, "window"):
        with progress("Timing the window", long_rounds * len(window_rate.RUNS)) as advance:
            streams = {"landscape": landscape, "speaker": person}
            streams["walk"] = [frame.image for frame in footage(walk, FRAMES)]
            parts.append(window_rate.window_rates(streams, changes, long_rounds, advance, model))
    if only in (None, "export"):
        with progress("Timing the export", 3 * long_rounds) as advance:
            for images, scene in ((landscape, "wind-farm"), (person, "orbit")):
                parts.append(export_times(images, scene, long_rounds, advance))
            parts.append(export_times(person, "title", long_rounds, advance, VERTICAL))
    if only in (None, "offscreen"):
        parts += _offscreen(frames, settings, peers, model, quick, rounds or (3 if quick else 12))
    figures = {key: value for part in parts for key, value in part.items()}
    figures["spread"] = {
        key: ends for part in parts for key, ends in part.get("spread", {}).items()
    }
    if as_json:
        print_json(figures)
    else:
        _print_tables(figures)


def _offscreen(
    frames: Sequence[Frame],
    settings: Settings,
    peers: Path | None,
    model: Path | None,
    quick: bool,
    rounds: int,
) -> list[dict[str, Any]]:
    images = [frame.image for frame in frames]
    steps = rounds * len(speed.RUNS) + memory.STEPS + (0 if quick else loads.STEPS + growth.STEPS)
    with offscreen_renderer() as renderer, progress("Measuring", steps) as advance:
        parts = [
            speed.network_times(frames[0], settings, peers),
            speed.mask_work(frames, settings, renderer),
            speed.display_rates(images, settings, renderer, rounds, advance),
            speed.delays(images, settings, renderer, max(rounds // 3, 2)),
            engine.engine_costs(frames[0], renderer),
            engine.async_gain(images, peers, renderer) if peers else {},
            memory.memory_use(settings, quick, advance),
        ]
        if not quick:
            parts += [
                loads.load_costs(images, settings, renderer, model, advance),
                growth.growth(settings, advance),
            ]
    return parts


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
        text = (
            "not measured"
            if value is None
            else f"{value:.{0 if key.endswith(('_mb', '_ms')) else 3}f}"
        )
        rows.append([meaning, text, "{:.2f} to {:.2f}".format(*spread) if spread else ""])
    print_table(figures["machine"], ("Figure", "Median", "Rounds"), rows)
    if runs := figures.get("window_runs"):
        print_table(
            "The runs behind the window rates",
            ("Run", "Rate, Hz", "Delay, ms", "Dropped", "Longest gap, ms", "Cores", "Masks, Hz"),
            ([name, *(f"{value:.1f}" for value in run.values())] for name, run in runs.items()),
        )
    if "runs" in figures:
        _print_offscreen_tables(figures)


def _print_offscreen_tables(figures: dict[str, Any]) -> None:
    keys = ("display_hz", "cpu_ms", "mask_hz", "tracking_hz", "recorded_hz")
    print_table(
        "The runs behind the offscreen rates: rates a second, and frame times in ms",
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
