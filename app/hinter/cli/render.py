"""`hinter render`."""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.cli.options import Changes, Final, Frames, SourceName, output
from hinter.cli.picking import NotPicks, Picks, prompts_of
from hinter.core.errors import HinterError
from hinter.core.images import check_size
from hinter.runtime.offline.export import Job, Sheet, run
from hinter.scene.marked_range import marked_range_s
from hinter.scene.settings import Settings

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
    from_s: Annotated[
        float | None, Option("--from", min=0, metavar="S", help="The first time.")
    ] = None,
    to_s: Annotated[
        float | None, Option("--to", min=0, metavar="S", help="Stop before it.")
    ] = None,
    size: Annotated[
        str | None,
        Option(metavar="WxH", help="Another shape is a crop that follows a person, or a pick."),
    ] = None,
    picks: Picks = None,
    not_picks: NotPicks = None,
    final: Final = False,
) -> None:
    """Draw without a window, each frame with its own mask."""
    sheet: Sheet | None = view if view in ("pair", "wireline") else None  # type: ignore[assignment]
    changes = (
        changes | {"source.name": source} | ({"view.mode": view} if view and not sheet else {})
    )
    changes, scene = additions.staged(changes)
    settings = Settings().changed(changes)
    if from_s is None and to_s is None:
        from_s, to_s = marked_range_s(settings)
    job = Job(
        settings,
        out,
        scene,
        additions.new_objects(),
        frames,
        sheet,
        caption,
        table,
        from_s or 0.0,
        to_s,
        _size_of(size) if size is not None else None,
        prompts=prompts_of(picks, not_picks, settings.source),
        final=final,
    )
    run(job, progress)


def _size_of(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*0*([1-9]\d{0,8})\s*[x×]\s*0*([1-9]\d{0,8})\s*", text.lower())
    if not found:
        raise HinterError(f"Bad --size {text}: it must be WxH, as in 1080x1920")
    check_size(size := (int(found[1]), int(found[2])), "Bad --size")
    return size
