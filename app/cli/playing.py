"""Plays a command's source with a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.console import counted, progress
from app.core.frame import Frame
from app.runtime.offline import kept_if_cut, limited
from app.sources.source import Source


@contextmanager
def playing(source: Source, limit: int | None, doing: str) -> Iterator[Iterator[Frame]]:
    frames, total = limited(source, limit)
    with progress(doing, total) as advance, kept_if_cut(source, frames) as kept:
        yield counted(kept, advance)
