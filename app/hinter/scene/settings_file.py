"""Keeps this machine's settings between starts."""

import shutil
from pathlib import Path

from hinter.core.errors import HinterError, blaming
from hinter.core.files import NewerFormatError, read_toml, write_toml
from hinter.core.writing import unused
from hinter.scene.settings import Home, Settings

FORMAT = 3  # formats 1 and 2 also hold values that are now a scene's


def load_settings(path: Path) -> tuple[Settings, str]:
    """The settings, and what was wrong. A damaged file is moved aside, safe from the next save."""
    try:
        return _read(path), ""
    except NewerFormatError as error:
        return Settings(), f"{error}. It is left alone, so changes to settings will not be kept."
    except HinterError as error:
        aside = unused(path.with_stem(f"{path.stem}-damaged"))
        with blaming(f"{error}. Nor can it be moved aside"):
            path.rename(aside)
        return Settings(), f"{error}. It is kept as {aside.name}, and the defaults are in use."


def save_settings(settings: Settings, path: Path) -> None:
    """Writes those whose home is this machine, and which differ from their defaults.

    A later Hinter's file is left alone. One that holds more than is written is copied first.
    """
    try:
        earlier = _read(path)
        holds_more = bool(earlier.given(Home.PROJECT) or earlier.given(Home.SHOT))
    except NewerFormatError:
        return
    except HinterError:
        holds_more = True
    if holds_more:
        with blaming(f"Cannot keep a copy of {path}"):
            shutil.copy(path, unused(path.with_stem(f"{path.stem}-earlier")))
    own = Settings().changed(settings.given(Home.MACHINE))
    write_toml(path, own.model_dump(exclude_defaults=True), FORMAT)


def _read(path: Path) -> Settings:
    return read_toml(path, Settings, FORMAT, "settings") if path.exists() else Settings()
