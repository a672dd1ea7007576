"""The default microphone, as a track whose times are on the `time.monotonic` clock."""

import threading
import time
from collections import deque
from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np

from hinter.core.errors import HinterError
from hinter.output.audio.devices import sound_system
from hinter.output.audio.sound import Block, SoundTrack

KEPT_S = 20.0  # more than a synced picture is ever held back
BLOCK_S, PATIENCE_S = 0.02, 0.5


class Microphone(SoundTrack):
    """PortAudio's thread adds blocks. They are counted, and the count is tied to the clock."""

    def __init__(self) -> None:
        self._heard: deque[Block] = deque(maxlen=round(KEPT_S / BLOCK_S))
        self._origins_s: deque[float] = deque(maxlen=round(2 / BLOCK_S))
        self._count = 0
        self._changed = threading.Condition()
        self._deaf = False
        with ExitStack() as opened:
            try:
                self._listen(opened.enter_context(sound_system()), opened)
            except HinterError as error:
                raise HinterError(f"Cannot record from the microphone: {error}") from None
            self._opened = opened.pop_all()

    def _listen(self, sounddevice: Any, opened: ExitStack) -> None:
        try:
            self.rate_hz = round(sounddevice.query_devices(kind="input")["default_samplerate"])
            stream = sounddevice.InputStream(
                self.rate_hz,
                round(BLOCK_S * self.rate_hz),
                channels=1,
                latency=0.1,
                callback=self._hear,
            )
            opened.callback(stream.close)
            stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            cause = "none was found" if "device -1" in str(error) else str(error)
            raise HinterError(cause) from None

    def read(self, start_s: float, count: int) -> np.ndarray:
        def end_s() -> float:
            return median(self._origins_s) + self._count / self.rate_hz if self._origins_s else 0.0

        with self._changed:
            wanted_s = start_s + count / self.rate_hz + BLOCK_S
            # One that was unplugged is not waited for again, or it would hold up every frame.
            self._deaf = not self._changed.wait_for(
                lambda: end_s() > wanted_s, PATIENCE_S * (not self._deaf)
            )
            return super().read(start_s - median(self._origins_s or [0]), count)

    def _blocks(self, first: int, end: int) -> list[Block]:
        while self._heard and self._heard[0][0] < first - self.rate_hz:
            self._heard.popleft()
        return [block for block in self._heard if block[0] < end]

    def _hear(self, samples: np.ndarray, count: int, clock: Any, status: Any) -> None:
        waited_s = clock.currentTime - clock.inputBufferAdcTime if clock.inputBufferAdcTime else 0
        began_s = time.monotonic() - max(waited_s, count / self.rate_hz)
        with self._changed:
            if (
                status.input_overflow and self._origins_s
            ):  # samples were lost, so skip their numbers
                self._count = max(
                    round((began_s - median(self._origins_s)) * self.rate_hz), self._count
                )
            self._origins_s.append(began_s - self._count / self.rate_hz)
            self._heard.append((self._count, np.tile(samples.T, (2, 1))))
            self._count = self._count + count
            self._deaf = False
            self._changed.notify()

    def close(self) -> None:
        self._opened.close()
