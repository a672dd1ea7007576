"""Refuses an output that would replace an input, before any work is done for it."""

from collections.abc import Iterable
from pathlib import Path

from hinter.core import inputs
from hinter.core.errors import HinterError
from hinter.scene.settings import Settings
from hinter.sources.folder import Folder
from hinter.sources.labels import label_beside
from hinter.sources.opening import path_of
from hinter.sources.source import Source
from hinter.windfarm.terrain_tiles import files_of


def protect_inputs(
    source: Source | None, settings: Settings, output: Path, more: Iterable[Path] = ()
) -> None:
    """Files that are named count as read, though their turn has not come, and so do labels."""
    names = (
        settings.source.name,
        settings.scene.name,
        settings.farm.terrain,
        settings.scene.background,
        settings.light.environment,
        *settings.model.names,
    )
    inputs.note(*(path for name in names if name and (path := path_of(name))), *more)
    if settings.farm.terrain and Path(settings.farm.terrain).is_dir():
        inputs.note(*files_of(Path(settings.farm.terrain)))
    if isinstance(source, Folder):
        inputs.note(*source.files, *filter(None, map(label_beside, source.files)))
    elif source and source.still and (label := label_beside(Path(source.name))):
        if output.exists() and output.samefile(label):
            raise HinterError(
                f"Cannot write {output}: it would replace the label or mask of {source.name}"
            )
        inputs.note(label)
    inputs.refuse_to_replace(output)
