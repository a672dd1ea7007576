"""Plays a command's source with a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from hinter.cli.console import counted, progress
from hinter.core.frame import Frame
from hinter.runtime.offline.frames import kept_if_cut, limited
from hinter.sources.source import Source


@contextmanager
def playing(source: Source, limit: int | None, doing: str) -> Iterator[Iterator[Frame]]:
    frames, total = limited(source, limit)
    with progress(doing, total) as advance, kept_if_cut(source, frames) as kept:
        yield counted(kept, advance)
