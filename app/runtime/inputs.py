"""Keeps a command's outputs off its inputs."""

from collections.abc import Iterable
from pathlib import Path

from app.core.errors import HinterError
from app.scene.settings import Settings
from app.sources.folder import Folder
from app.sources.opening import path_of
from app.sources.source import Source
from app.windfarm.terrain_tiles import files_of


def protect_inputs(
    source: Source | None, settings: Settings, output: Path, more: Iterable[Path] = ()
) -> None:
    """No output may replace an input, nor mix with a folder's frames."""
    names = (
        settings.source.name,
        settings.scene.name,
        settings.farm.terrain,
        settings.scene.background,
        *settings.model.names,
    )
    inputs = [*(path for name in names if name and (path := path_of(name))), *more]
    if isinstance(source, Folder):
        inputs += source.files
    if settings.farm.terrain and Path(settings.farm.terrain).is_dir() and output.exists():
        inputs += files_of(Path(settings.farm.terrain))
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise HinterError(f"Cannot write {output}: it is the input, which must not be replaced")
