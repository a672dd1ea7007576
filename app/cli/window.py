"""`hinter [SOURCE]`."""

from typing import Annotated

from typer import Argument

from app.cli.options import SOURCE_HELP, Changes, Frames


def window(
    changes: Changes,
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help=SOURCE_HELP)] = None,
    frames: Frames = None,
) -> None:
    """Open the window. This is what plain `hinter [SOURCE]` does."""
    from app.ui.application import run_window  # the other commands never load Qt

    run_window(changes if source is None else changes | {"source.name": source}, frames)
