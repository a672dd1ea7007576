"""The file that holds what one pass found in one stretch of a clip.

It is a SHA-256 digest, and then the ZIP archive of NumPy arrays that it is the digest of. A matte
is kept without its empty margins, since unpacking those would take most of a pick's time.
"""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, cast

import numpy as np
from numpy.typing import ArrayLike

FORMAT = 2  # It is part of every entry's key.
DIGEST_BYTES = 32
SAME_TIME_S = 1e-4


class DamagedStretchError(Exception):
    """The file is not as it was written."""


class Stretch:
    """It stays compressed in memory, and each array is unpacked when it is asked for."""

    def __init__(self, data: bytes) -> None:
        if hashlib.sha256(memoryview(data)[DIGEST_BYTES:]).digest() != data[:DIGEST_BYTES]:
            raise DamagedStretchError
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._members = set(self._archive.namelist())
        self._layers = self._array("layers").tolist()
        self.times_s = self._array("times_s")  # of its frames, in rising order
        self._numbers = self._array("numbers")  # the order in which those were written
        self._margins = dict(zip(self._array("cropped"), self._array("margins"), strict=True))
        self._kept: dict[str, np.ndarray] = {}
        self._unpacked: tuple[int, dict[str, np.ndarray]] | None = None

    def __contains__(self, name: str) -> bool:
        return f"kept/{name}" in self._members

    def __getitem__(self, name: str) -> np.ndarray:
        """Returns an array that the pass kept for the stretch as a whole."""
        if name not in self._kept:
            self._kept[name] = self._array(f"kept/{name}")
        return self._kept[name]

    def index_at(self, time_s: float) -> int:
        """Returns the place in `times_s` of the frame that shows at that time."""
        return max(int(np.searchsorted(self.times_s, time_s + SAME_TIME_S)) - 1, 0)

    def mattes_at(self, time_s: float) -> dict[str, np.ndarray]:
        """Returns that frame's mattes by layer. The same frame again gets the same arrays."""
        if not len(self.times_s):
            return {}
        number = self._numbers[self.index_at(time_s)]
        if not self._unpacked or self._unpacked[0] != number:
            mattes = {}
            for place, name in enumerate(self._layers):
                if (member := f"mattes/{number}/{place}") in self._margins:
                    matte = np.pad(self._array(member), self._margins[member])
                    mattes[name] = matte if matte.dtype == np.uint8 else matte.astype(np.float32)
            self._unpacked = number, mattes
        return self._unpacked[1]

    def _array(self, member: str) -> np.ndarray:
        with self._archive.open(member) as file:
            return np.lib.format.read_array(file)


class StretchWriter:
    """Each array goes to the disk at once, so memory does not grow with the stretch."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._times_s: list[float] = []
        self._layers: list[str] = []
        self._margins: dict[str, list[tuple[int, int]]] = {}  # by member, as `np.pad` takes them

    def add(self, time_s: float, mattes: Mapping[str, np.ndarray]) -> None:
        """Adds one frame. Frames may come in any order.

        A matte covers the whole frame, at any size. It runs from 0 to 255 as `uint8`, and from 0
        to 1 as floats. That of `depth` is a nearness.
        """
        for name, matte in mattes.items():
            if name not in self._layers:
                self._layers.append(name)
            member = f"mattes/{len(self._times_s)}/{self._layers.index(name)}"
            rows, columns = (_span(np.flatnonzero(matte.any(axis=axis))) for axis in (1, 0))
            self._write(member, matte[rows, columns])
            self._margins[member] = [
                (span.start, side - span.stop)
                for span, side in zip((rows, columns), matte.shape, strict=True)
            ]
        self._times_s.append(time_s)

    def keep(self, **arrays: ArrayLike) -> None:
        """Keeps arrays for the stretch as a whole, such as what the next stretch goes on from."""
        for name, array in arrays.items():
            self._write(f"kept/{name}", array)

    def finish(self) -> None:
        self._write("layers", self._layers)
        self._write("cropped", list(self._margins))
        self._write("margins", list(self._margins.values()))
        self._write("times_s", np.sort(self._times_s))
        self._write("numbers", np.argsort(self._times_s))

    def _write(self, member: str, array: ArrayLike) -> None:
        with self._archive.open(member, "w") as file:
            np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)


def _span(used: np.ndarray) -> slice:
    return slice(used[0], used[-1] + 1) if len(used) else slice(0, 0)


@contextmanager
def writing_stretch(file: BinaryIO) -> Iterator[StretchWriter]:
    file.write(bytes(DIGEST_BYTES))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        writer = StretchWriter(archive)
        yield writer
        writer.finish()
    file.seek(DIGEST_BYTES)
    digest = hashlib.file_digest(cast(io.RawIOBase, file), "sha256").digest()
    file.seek(0)
    file.write(digest)
