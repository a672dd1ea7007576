"""`hinter profile`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hinter.cli.console import print_json, print_table
from hinter.cli.options import AsJson, Changes
from hinter.core.errors import HinterError
from hinter.core.trace import write_chrome_trace
from hinter.measure.profile import as_spans, profile_model
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo

SHOWN = 15


def profile(
    changes: Changes,
    name: Annotated[str, Argument(metavar="MODEL", help="A model's name, manifest or file.")],
    trace: Annotated[Path | None, Option(metavar="FILE.json", help="Save a Chrome trace.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time a model by stage, operator kind and layer, and measure its memory."""
    if trace and trace.suffix.lower() != ".json":
        raise HinterError(f"Cannot write {trace}: a trace is a .json file")
    figures = profile_model(name, Settings().changed(changes).model, next(Demo().frames()))
    if trace:
        write_chrome_trace(as_spans(figures), trace)
    if as_json:
        print_json(figures)
    else:
        _print_tables(figures)


def _print_tables(figures: dict[str, Any]) -> None:
    title = (
        "{model} on {backend} ({device}), input {input_size[0]}×{input_size[1]}, median of {runs} "
        "runs. File {file_mb:.1f} MB; {memory_mb:.0f} MB resident with its runtime."
    )
    stages = ([stage, f"{ms:.2f}"] for stage, ms in figures["stages_ms"].items())
    print_table(title.format(**figures), ("Stage", "ms"), stages)
    total_ms = sum(kind["ms"] for kind in figures["kinds"]) or 1
    kinds = (
        [k["kind"], k["count"], f"{k['ms']:.2f}", f"{k['ms'] / total_ms:.0%}"]
        for k in figures["kinds"]
    )
    print_table("By operator kind", ("Kind", "Layers", "ms", "Share"), kinds)
    slowest = sorted(figures["layers"], key=lambda layer: -layer["ms"])[:SHOWN]
    print_table(
        f"The slowest of {len(figures['layers'])} layers (--json lists them all)",
        ("Layer", "Kind", "ms"),
        ([layer["name"][:70], layer["kind"], f"{layer['ms']:.2f}"] for layer in slowest),
    )
