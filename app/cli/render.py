"""`hinter render`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from app.cli.additions import Additions
from app.cli.console import progress
from app.cli.options import Changes, Frames, SourceName, output
from app.runtime.export import Job, Sheet, run
from app.scene.settings import Settings

View = Literal["composite", "objects", "mask", "ghost", "classes", "depth", "pair", "wireline"]


def render(
    changes: Changes,
    additions: Additions,
    source: SourceName,
    out: Annotated[
        Path, output("A video, a GIF, an image, a PDF, or a folder (no suffix) for PNGs.")
    ],
    view: Annotated[View | None, Option(help="What to draw. Pair is before and after.")] = None,
    frames: Frames = None,
    caption: Annotated[bool, Option("--caption", help="Put a farm's facts beneath.")] = False,
    table: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also write a farm's visibility table.")
    ] = None,
) -> None:
    """Draw without a window, each frame with its own mask."""
    sheet: Sheet | None = view if view in ("pair", "wireline") else None  # type: ignore[assignment]
    changes = (
        changes | {"source.name": source} | ({"view.mode": view} if view and not sheet else {})
    )
    changes, scene = additions.staged(changes)
    job = Job(
        Settings().changed(changes),
        out,
        scene,
        additions.new_objects(),
        frames,
        sheet,
        caption,
        table,
    )
    run(job, progress)
