"""Results go to stdout. Messages and progress go to stderr."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from hinter.core import signalled

T = TypeVar("T")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"hinter: {_printable(record.getMessage())}", file=sys.stderr)


@contextmanager
def progress(doing: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields the function that counts a step."""
    from rich.console import Console  # which the window starts sooner without
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, redirect_stdout=False, disable=total == 1) as bar:
        task = bar.add_task(doing, total=total)

        def advance() -> None:
            signalled.exit_if_pending()
            bar.advance(task)

        yield advance


def counted(items: Iterable[T], advance: Callable[[], None]) -> Iterator[T]:
    for item in items:
        yield item
        advance()


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns: rich's own table takes a minute over a national list of turbines."""
    from rich.cells import cell_len

    lines = [[_printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    padded = (
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
    print(title, "\n".join(padded), "", sep="\n")


def _printable(text: str) -> str:
    """A name in a file must not send commands to the terminal."""
    return CONTROLS.sub(" ", text)
