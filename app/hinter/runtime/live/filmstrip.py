"""A file's thumbnails and the loudness of its sound, read on a thread while the file plays."""

import math
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.images import resized, size_of, size_within
from hinter.core.threads import let_end
from hinter.output.audio.sound import RATE_HZ, FileSound
from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source

THUMBNAIL_ROOM = (160, 72)  # for a screen of double density
MOST_THUMBNAILS = 200
PEAKS_A_SECOND = 50
SOUND_CHUNK_S = 4
START_AFTER_S = 0.5  # so that the first picture, or a zoom on its way, comes first
REST = 3.0  # times as long as it has worked, so that the picture keeps its rate


class Filmstrip:
    """One thread calls it. `version` rises whenever there is more to show."""

    def __init__(self, settings: SourceSettings, duration_s: float, sound: Path | None) -> None:
        self.version = 0
        self.thumbnails: Mapping[float, np.ndarray] = {}  # by the time that was asked for
        self.peaks = np.zeros(math.ceil(duration_s * PEAKS_A_SECOND) if sound else 0, np.float32)
        self._settings = settings
        self._sound = sound
        self._heard = 0  # how many of the peaks are known
        self._wanted: tuple[float, ...] = ()
        self._served: tuple[float, ...] | None = None
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._rested_s = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def want(self, times_s: Iterable[float]) -> None:
        """Asks for thumbnails at these evenly spaced times. Call it again while any are lacking."""
        self._wanted = tuple(times_s)
        if self._wanted != self._served and not (self.busy or self._closed.is_set()):
            self._thread = threading.Thread(target=self._work, name="preview", daemon=True)
            self._thread.start()

    def close(self, wait_s: float = 0.0) -> None:
        self._closed.set()
        if self._thread:
            let_end(self._thread, wait_s)

    def _work(self) -> None:
        if self._closed.wait(START_AFTER_S):
            return
        wanted = self._wanted
        self._rested_s = time.thread_time()
        with suppress(HinterError):  # The player meets the same fault, and reports it.
            self._read_pictures(wanted)
        with suppress(HinterError):
            self._read_sound(wanted)
        self._served = wanted

    def _read_pictures(self, wanted: tuple[float, ...]) -> None:
        lacking = [time_s for time_s in wanted if time_s not in self.thumbnails]
        if not lacking:
            return
        slack_s = (wanted[1] - wanted[0]) / 2 if len(wanted) > 1 else 0.0
        with open_source(self._settings) as source:
            pictures = source.pictures_near(lacking, slack_s)
            for time_s, (image, _) in zip(lacking, pictures, strict=False):
                kept = list(self.thumbnails.items())[1 - MOST_THUMBNAILS :]
                small = resized(image, size_within(size_of(image), THUMBNAIL_ROOM))
                self.thumbnails = {**dict(kept), time_s: small}
                if not self._goes_on(wanted):
                    return

    def _read_sound(self, wanted: tuple[float, ...]) -> None:
        if not self._sound or self._heard == len(self.peaks):
            return
        with closing(FileSound(self._sound)) as sound:
            while self._heard < len(self.peaks):
                count = min(SOUND_CHUNK_S * PEAKS_A_SECOND, len(self.peaks) - self._heard)
                each = RATE_HZ // PEAKS_A_SECOND
                samples = sound.read(self._heard / PEAKS_A_SECOND, count * each)
                found = np.abs(samples).reshape(2, count, each).max(axis=(0, 2))
                self.peaks[self._heard : self._heard + count] = found
                self._heard += count
                if not self._goes_on(wanted):
                    return

    def _goes_on(self, wanted: tuple[float, ...]) -> bool:
        """Publishes what was read and rests. Returns False if it is no longer wanted."""
        self.version += 1
        worked_s = time.thread_time() - self._rested_s
        self._rested_s += worked_s
        return not self._closed.wait(REST * worked_s) and wanted == self._wanted
