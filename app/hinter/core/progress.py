"""How long work tells of its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# Given what is being done and its number of steps, it gives the call for each step.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[], None]]]


def unreported(doing: str, steps: int | None) -> AbstractContextManager[Callable[[], None]]:
    """The progress of work that nobody watches."""
    return nullcontext(lambda: None)
