"""Keeps the process lean, where glibc would hold on to memory that nothing uses."""

import ctypes
import platform

M_ARENA_MAX = -8  # from malloc.h
IS_GLIBC = platform.libc_ver()[0] == "glibc"


def share_one_heap() -> None:
    """Each source and model has threads of its own, and a heap for each would grow and grow."""
    if IS_GLIBC:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def give_back_memory() -> None:
    if IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
