"""Plays a command's source with a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.console import counted, progress
from app.core.frame import Frame
from app.runtime.offline import limited
from app.sources.source import Source


@contextmanager
def playing(source: Source, limit: int | None, doing: str) -> Iterator[Iterator[Frame]]:
    frames, total = limited(source, limit)
    with progress(doing, total) as advance:
        yield counted(frames, advance)
