"""Keeps the window's settings between starts."""

import logging
from pathlib import Path

import tomli_w

from app.errors import HinterError, blaming
from app.files import read_toml, replacing, unused
from app.scene.settings import Settings

FORMAT = 1
log = logging.getLogger(__name__)


def load_settings(path: Path) -> Settings:
    """A damaged file is moved aside, so that the next save cannot overwrite it."""
    if not path.exists():
        return Settings()
    try:
        return read_toml(path, Settings, FORMAT, "settings")
    except HinterError as error:
        aside = unused(path.with_stem(f"{path.stem}-damaged"))
        with blaming(f"{error}. Nor can it be moved aside"):
            path.rename(aside)
        log.warning("%s. It is kept as %s, and the defaults are in use.", error, aside.name)
        return Settings()


def save_settings(settings: Settings, path: Path) -> None:
    """Writes only what differs from the defaults, which leaves no None for TOML to refuse."""
    values = {"format": FORMAT, **settings.model_dump(exclude_defaults=True)}
    with replacing(path) as partial, blaming(f"Cannot write {path}", UnicodeError):
        partial.write_text(tomli_w.dumps(values), encoding="utf-8")
