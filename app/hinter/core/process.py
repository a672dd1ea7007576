"""Sets a process up for Hinter's threads, and starts others like it."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from hinter.core import resources

M_ARENA_MAX = -8  # from malloc.h
BACKGROUND_NICENESS = 5  # which gets a third of the time of a usual thread on the same core
IS_GLIBC = platform.libc_ver()[0] == "glibc"


def set_up() -> None:
    """Every entry point and every child process calls this first."""
    # Hinter's own threads share out the cores. On small images, OpenCV's pool only costs time.
    cv2.setNumThreads(1)
    # Each source and model has threads of its own, and a heap for each would grow and grow.
    if IS_GLIBC:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextmanager
def importing() -> Iterator[None]:
    """Modules are not garbage, but the collector would walk them again and again as they load."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def lower_thread_priority() -> None:
    """Lets other threads go before the calling one. Only Linux gives each thread a niceness."""
    if sys.platform == "linux":
        os.nice(max(BACKGROUND_NICENESS - os.nice(0), 0))


def give_back_memory() -> None:
    if IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def command(module: str, *arguments: str) -> list[str]:
    """Runs one of Hinter's modules, in `environment()`. The working folder cannot shadow it."""
    return [sys.executable, "-P", "-m", module, *arguments]


def environment() -> dict[str, str]:
    """For a child, so that it imports this very Hinter."""
    paths = filter(None, [str(resources.IMPORT_ROOT), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
