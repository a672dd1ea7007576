"""Returns freed memory to the system."""

import ctypes
import platform


def give_back_memory() -> None:
    """glibc keeps what ended threads freed, and each source and model has threads of its own."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
