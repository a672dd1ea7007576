"""The files that a run has read. No output may replace one of them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hinter.core.errors import HinterError

_runs: list[dict[tuple[int, int], Path]] = []  # by device and inode, so that links are seen through


@contextmanager
def guarded() -> Iterator[None]:
    """Around one command, or one job in it."""
    _runs.append(dict(_runs[-1]) if _runs else {})
    try:
        yield
    finally:
        _runs.pop()


def note(*paths: Path) -> None:
    """Every reader calls it, on any thread."""
    for read in _runs[-1:]:
        for path in paths:
            if identity := _identity(path):
                read[identity] = path.absolute()


def refuse_to_replace(output: Path) -> None:
    identity = _identity(output)
    read = _runs[-1].get(identity) if _runs and identity else None
    if read and _identity(read) == identity:  # a deleted file's number is used again
        raise HinterError(f"Cannot write {output}: it is the input, which must not be replaced")


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        found = path.stat()
        return found.st_dev, found.st_ino
    return None
