"""Keeps the window's settings between starts."""

from pathlib import Path

from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_toml, unused, write_toml
from hinter.scene.settings import Settings

FORMAT = 2  # each only adds to the one before


def load_settings(path: Path) -> tuple[Settings, str]:
    """The settings, and what was wrong. A damaged file is moved aside, safe from the next save."""
    if not path.exists():
        return Settings(), ""
    try:
        return read_toml(path, Settings, FORMAT, "settings"), ""
    except HinterError as error:
        aside = unused(path.with_stem(f"{path.stem}-damaged"))
        with blaming(f"{error}. Nor can it be moved aside"):
            path.rename(aside)
        return Settings(), f"{error}. It is kept as {aside.name}, and the defaults are in use."


def save_settings(settings: Settings, path: Path) -> None:
    """Writes only what differs from the defaults, which leaves no None for TOML to refuse."""
    write_toml(path, settings.model_dump(exclude_defaults=True), FORMAT)
