"""`hinter render`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.cli.jobs import From, Size, To, job_for
from hinter.cli.options import Changes, Final, Frames, SourceName, output
from hinter.cli.picking import NotPicks, Picks
from hinter.core.errors import HinterError
from hinter.runtime.offline.export import Sheet, run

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
    from_s: From = None,
    to_s: To = None,
    size: Size = None,
    picks: Picks = None,
    not_picks: NotPicks = None,
    final: Final = False,
    cutout: Annotated[
        str | None, Option(metavar="LAYER", help="Write a person or a pick alone, with alpha.")
    ] = None,
) -> None:
    """Draw without a window, each frame with its own mask."""
    sheet: Sheet | None = view if view in ("pair", "wireline") else None  # type: ignore[assignment]
    if cutout is not None and (view or caption or table):
        raise HinterError("--cutout writes a layer alone: it takes no --view, --caption or --table")
    changes = changes | ({"view.mode": view} if view and not sheet else {})
    job = job_for(changes, additions, source, out, (from_s, to_s), size, picks, not_picks)
    job = replace(job, frames=frames, final=final, sheet=sheet, caption=caption, table=table)
    run(replace(job, cutout=cutout.strip().lower()) if cutout else job, progress)
