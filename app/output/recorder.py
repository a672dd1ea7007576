"""Records the live picture. The encoder thread drops frames rather than slow the display."""

import queue
import threading
from pathlib import Path

import numpy as np

from app.errors import HinterError, blaming
from app.files import make_folder
from app.output.video import VideoWriter

MAX_WAITING = 4


class Recorder:
    """Frames carry the time at which they were shown, so the file lasts as long as the take."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self.path = path
        self.dropped = self.written = 0
        self.error: HinterError | None = None
        make_folder(path.parent)
        with blaming(f"Cannot write {path}"):
            path.touch(exist_ok=False)
        self._writer = VideoWriter(path, rate_hz, live=True)
        self._waiting: queue.SimpleQueue[tuple[np.ndarray | None, float]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="encoder")
        self._thread.start()

    def add(self, pixels: np.ndarray, now_s: float) -> None:
        if self._waiting.qsize() < MAX_WAITING:
            self._waiting.put((pixels, now_s))
        else:
            self.dropped += 1

    def stop(self, now_s: float) -> None:
        """Waits for the file to be whole. Raises what went wrong, at any time."""
        self._waiting.put((None, now_s))
        self._thread.join()
        if self.error:
            raise self.error

    def _work(self) -> None:
        end_s = None
        try:
            try:
                while (waiting := self._waiting.get())[0] is not None:
                    self._writer.write(waiting[0], waiting[1])
                    self.written += 1
                end_s = waiting[1]
            finally:
                self._writer.close(end_s)
        except HinterError as error:
            self.error = error
