"""A file's frames in small batches, forwards or backwards from any frame."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from hinter.clip.stretch import SAME_TIME_S
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.sources.source import Source

BATCH = 48  # frames that are held at once


class BatchReader:
    """Each batch begins with the frame that the one before it ended with, and has at least two."""

    def __init__(self, source: Source, size: tuple[int, int]) -> None:
        self._source = source
        self._size = size
        self._unread: Iterator[Frame] = iter(())
        self._held: list[Frame] = []  # the last frame that was given, and the one after it

    def forwards(self, from_s: float, before_s: float) -> Iterator[list[Frame]]:
        """A call that goes on from where the last one ended needs no seek."""
        if not (self._held and self._held[0].time_s == from_s):
            self._seek(from_s)
        frames = itertools.chain(self._held, self._unread)
        self._held = []
        batch: list[Frame] = []
        for frame in frames:
            if batch and frame.time_s + SAME_TIME_S >= before_s:
                self._held = [batch[-1], frame]
                break
            if len(batch) > BATCH:
                yield batch
                batch = batch[-1:]
            batch.append(frame)
        if len(batch) > 1:
            yield batch

    def backwards(self, from_s: float, to_s: float) -> Iterator[list[Frame]]:
        start_s = from_s
        while start_s > to_s:
            start_s = max(start_s - BATCH / self._source.rate_hz, to_s)
            batch = []
            self._seek(start_s)
            for frame in self._unread:
                if frame.time_s > from_s + SAME_TIME_S:
                    break
                if frame.time_s + SAME_TIME_S >= to_s:
                    batch.append(frame)
            if len(batch) > 1:
                yield batch[::-1]
                from_s = batch[0].time_s

    def _seek(self, from_s: float) -> None:
        frames = self._source.frames(from_s)
        self._unread = (replace(one, image=resized(one.image, self._size)) for one in frames)
        self._held = []
