"""Plays a file's sound in step with the pictures that the window shows."""

import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.output.audio.devices import sound_system
from hinter.output.audio.sound import RATE_HZ, FileSound

BLOCK = RATE_HZ // 25  # samples
LATENCY_S = 0.08
OUT_OF_STEP_S = 0.1  # less is only the pictures' own jitter, and a jump would click
STALLED_S = 1.0  # with no picture for so long, it falls silent


class _Shown(NamedTuple):
    file: Path
    time_s: float  # the source's
    at_s: float  # on the `time.monotonic` clock


class Speaker:
    """It holds the device, and its thread, only while something plays."""

    def __init__(self) -> None:
        self.trouble = ""
        self._shown: _Shown | None = None
        self._thread: threading.Thread | None = None
        self._failed_on: Path | None = None

    def follow(self, file: Path, time_s: float) -> None:
        """Call it with each picture."""
        self._shown = _Shown(file, time_s, time.monotonic())
        if file != self._failed_on and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._work, args=(file,), name="speaker")
            self._thread.daemon = True
            self._thread.start()

    def hush(self) -> None:
        self._shown = None
        self._failed_on = None
        self.trouble = ""

    def close(self) -> None:
        self.hush()
        if self._thread:
            self._thread.join(STALLED_S)

    def _work(self, file: Path) -> None:
        try:
            with sound_system() as sounddevice:
                self._play(file, sounddevice)
        except HinterError as error:
            self._failed_on = file
            self.trouble = f"No sound: {error}"

    def _play(self, file: Path, sounddevice: Any) -> None:
        try:
            with (
                sounddevice.OutputStream(RATE_HZ, channels=2, latency=LATENCY_S) as stream,
                closing(FileSound(file)) as sound,
            ):
                next_s = -np.inf
                while (shown := self._shown) and shown.file == file:
                    if (since_s := time.monotonic() - shown.at_s) > STALLED_S:
                        return
                    due_s = shown.time_s + since_s + stream.latency
                    next_s = due_s if abs(due_s - next_s) > OUT_OF_STEP_S else next_s
                    stream.write(np.ascontiguousarray(sound.read(next_s, BLOCK).T))
                    next_s += BLOCK / RATE_HZ
        except sounddevice.PortAudioError as error:
            cause = "no speaker was found" if "device -1" in str(error) else str(error)
            raise HinterError(cause) from None
