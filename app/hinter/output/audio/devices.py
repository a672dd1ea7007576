"""Starts PortAudio, and has it list the sound devices anew whenever none is in use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hinter.core.errors import HinterError, blaming

_lock = threading.Lock()
_users = 0
_has_listed = False


@contextmanager
def sound_system() -> Iterator[Any]:
    """Yields the sounddevice module. A stream must be closed before this ends."""
    global _users
    with _lock:
        sounddevice = _started()
        _users += 1
    try:
        yield sounddevice
    finally:
        with _lock:
            _users -= 1


def _started() -> Any:
    """PortAudio lists devices only as it starts, so one plugged in later needs a new start."""
    global _has_listed
    with blaming("the sound system did not start", Exception):  # PortAudioError, from the import
        try:
            import sounddevice
        except OSError:
            raise HinterError("PortAudio is missing. On Debian, install libportaudio2") from None
        if _has_listed and not _users:
            if sounddevice._initialized:
                sounddevice._terminate()
            sounddevice._initialize()
    _has_listed = True
    return sounddevice
