"""Plays a command's source with a progress bar, and keeps its outputs off its inputs."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.console import counted, progress
from app.errors import HinterError
from app.frame import Frame
from app.scene.settings import Settings
from app.sources.folder import Folder
from app.sources.opening import path_of
from app.sources.source import Source


@contextmanager
def playing(source: Source, limit: int | None, doing: str) -> Iterator[Iterator[Frame]]:
    if source.live and not limit:
        raise HinterError(f"{source.name} never ends: say how much to take with --frames N")
    limit = limit or (1 if source.still else None)
    with progress(doing, min(filter(None, (limit, source.count)), default=None)) as advance:
        yield counted(itertools.islice(source.frames(), limit), advance)


def protect_inputs(source: Source, settings: Settings, output: Path) -> None:
    """No output may replace an input, nor mix with a folder's frames."""
    names = (settings.source.name, settings.scene.name, *settings.model.names)
    inputs = [path for name in names if (path := path_of(name)) and path.exists()]
    if isinstance(source, Folder):
        inputs += source.files
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise HinterError(f"Cannot write {output}: it is the input, which must not be replaced")
