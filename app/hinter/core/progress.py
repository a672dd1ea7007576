"""How long work tells of its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager

# Given what is being done and its number of steps, it gives the call for each step.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[], None]]]
