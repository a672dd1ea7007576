"""`hinter [SOURCE]`."""

from typing import Annotated

from typer import Argument

from app.cli.additions import Additions
from app.cli.options import SOURCE_HELP, Changes, Frames


def window(
    changes: Changes,
    additions: Additions,
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help=SOURCE_HELP)] = None,
    frames: Frames = None,
) -> None:
    """Open the window. This is what plain `hinter [SOURCE]` does."""
    from app.ui.application import run_window  # the other commands never load Qt

    changes, scene = additions.staged(
        changes if source is None else changes | {"source.name": source}
    )
    run_window(changes, frames, scene, additions.new_objects())
