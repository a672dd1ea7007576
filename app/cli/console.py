"""Results go to stdout. Messages and progress go to stderr."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

T = TypeVar("T")


class ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"hinter: {self.format(record)}", file=sys.stderr)


@contextmanager
def progress(doing: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields the function that counts a step."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, redirect_stdout=False, disable=total == 1) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda: bar.advance(task)


def counted(items: Iterable[T], advance: Callable[[], None]) -> Iterator[T]:
    for item in items:
        yield item
        advance()


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160
    )
    console.print(title, table, "", sep="\n")
