"""`hinter [SOURCE]`."""

from typing import Annotated

from typer import Argument

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.cli.options import SOURCE_HELP, Changes, Frames
from hinter.cli.picking import NotPicks, Picks, prompts_of
from hinter.core import process
from hinter.core.errors import HinterError
from hinter.runtime.offline.arrivals import looked_up_for_the_window
from hinter.runtime.offline.typed_picks import NamedPrompt
from hinter.scene.settings import AUTO, Settings


def window(
    changes: Changes,
    additions: Additions,
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help=SOURCE_HELP)] = None,
    frames: Frames = None,
    picks: Picks = None,
    not_picks: NotPicks = None,
) -> None:
    """Open the window. This is what plain `hinter [SOURCE]` does."""
    with process.importing():
        from hinter.ui.application import run_window  # the other commands never load Qt

    if source is not None:
        changes = changes | {"source.name": source}
    arrivals = list(additions.new_objects())
    if flag := next((arrival.flag for arrival in arrivals if arrival.pixel), None):
        settings = Settings().changed(additions.staged(changes)[0])
        if settings.source.name == AUTO:
            raise HinterError(
                f"{flag} needs a source, as in: hinter garden.mp4 --object duck.glb {flag} …"
            )
        arrivals = looked_up_for_the_window(arrivals, settings, progress)
    prompts: tuple[NamedPrompt, ...] = ()
    if picks or not_picks:
        staged = Settings().changed(additions.staged(changes)[0])
        prompts = prompts_of(picks, not_picks, staged.source)
    changes, scene = additions.with_farms(changes)
    run_window(changes, frames, scene, arrivals, prompts)
