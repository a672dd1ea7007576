"""Records the live picture. The encoder thread drops frames rather than slow the display."""

import queue
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.writing import writing_in_place
from hinter.output.audio.sound import SoundTrack
from hinter.output.video.encoder import VideoWriter

MAX_WAITING = 8


class Recorder:
    """Frames carry their own times, so the file lasts as long as the take. It closes its sound."""

    def __init__(self, path: Path, rate_hz: float, sound: SoundTrack | None = None) -> None:
        self.path = path
        self.dropped = self.written = 0
        self.error: HinterError | None = None
        self._sound = sound
        self._opened = ExitStack()
        file = self._opened.enter_context(writing_in_place(path))
        self._writer = VideoWriter(file, path, rate_hz, sound, live=True)
        self._waiting: queue.SimpleQueue[tuple[np.ndarray | None, float, float | None]]
        self._waiting = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="encoder")
        self._thread.start()

    def add(self, pixels: np.ndarray, time_s: float, sound_s: float | None = None) -> None:
        """`sound_s` is the sound's own time at this frame. With None, the frame is silent."""
        if self._waiting.qsize() < MAX_WAITING:
            self._waiting.put((pixels, time_s, sound_s))
        else:
            self.dropped += 1

    def stop(self, end_s: float) -> None:
        """Waits for the file to be whole. Raises what went wrong, at any time."""
        self._waiting.put((None, end_s, None))
        self._thread.join()
        if not self.written:
            self.path.unlink(missing_ok=True)
        if self.error or not self.written:
            raise self.error or HinterError("The recording ended before its first frame")

    def _work(self) -> None:
        try:
            with self._opened, closing(self._writer):
                while (waiting := self._waiting.get())[0] is not None:
                    self._writer.write(waiting[0], *waiting[1:])
                    self.written += 1
                self._writer.end_s = waiting[1]
        except Exception as error:
            self.error = as_hinter_error(error)
        finally:
            if self._sound:
                self._sound.close()
