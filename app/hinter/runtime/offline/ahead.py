"""Runs one stage of an offline job on a thread of its own, a few items ahead of the next stage."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

DEPTH = 3
T = TypeVar("T")
_END: Any = object()


@contextmanager
def ahead(items: Iterable[T], name: str) -> Iterator[Iterator[T]]:
    """Gives the same items and errors, in order. A generator is also closed on that thread."""
    iterator = iter(items)
    with ThreadPoolExecutor(1, name) as worker:
        coming = deque(worker.submit(next, iterator, _END) for _ in range(DEPTH))

        def made() -> Iterator[T]:
            while (item := coming.popleft().result()) is not _END:
                coming.append(worker.submit(next, iterator, _END))
                yield item

        try:
            yield made()
        finally:
            for future in list(coming):
                future.cancel()
            if isinstance(iterator, Generator):
                worker.submit(iterator.close)
