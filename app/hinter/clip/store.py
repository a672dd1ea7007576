"""The folder of all stretches. It is disposable: whatever is missing or damaged is made again."""

import atexit
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hinter.clip.stretch import DamagedStretchError, Stretch, StretchWriter, writing_stretch
from hinter.core import resources
from hinter.core.errors import blaming
from hinter.core.writing import writing

MAX_BYTES = 5_000_000_000
SAMPLES = 16  # blocks of a file that are read every time, to see that its digest still holds
SAMPLE_BYTES = 4096
REMEMBERED_FROM_BYTES = 20_000_000  # a smaller file is hashed in a few hundredths of a second
log = logging.getLogger(__name__)


def key_of(*parts: object) -> str:
    """Returns a name for whatever the parts' `repr` says."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    folder: Path

    def has(self, key: str) -> bool:
        return (self.folder / key).is_file()

    def read(self, key: str) -> Stretch | None:
        """Returns None for a stretch that is missing. A damaged one is deleted, and so missing."""
        path = self.folder / key
        try:
            stretch = Stretch(path.read_bytes())
        except (OSError, DamagedStretchError) as error:
            if not isinstance(error, FileNotFoundError):
                _delete(path)
            return None
        with suppress(OSError):
            os.utime(path)
        return stretch

    @contextmanager
    def writing(self, key: str) -> Iterator[StretchWriter]:
        """The stretch appears only once it is whole."""
        with writing(self.folder / key, rescue=False) as file, writing_stretch(file) as out:
            yield out

    def digest(self, file: Path) -> str:
        """Returns the hash of a file's content. That of a large file is remembered."""
        with blaming(f"Cannot read {file}"), file.open("rb") as opened:
            stat = os.fstat(opened.fileno())
            if stat.st_size < REMEMBERED_FROM_BYTES:
                return hashlib.file_digest(opened, "sha256").hexdigest()
            samples = []
            for number in range(SAMPLES):
                opened.seek(stat.st_size * number // SAMPLES)
                samples.append(opened.read(SAMPLE_BYTES))
            key = key_of(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, samples)
            if remembered := self.read(key):
                return str(remembered["digest"])
            opened.seek(0)
            digest = hashlib.file_digest(opened, "sha256").hexdigest()
        with self.writing(key) as out:
            out.keep(digest=digest)
        return digest

    def size_bytes(self) -> int:
        return sum(stat.st_size for _, stat in self._files())

    def trim(self, spared_since_s: float) -> None:
        """Deletes what was used longest ago, down to the limit, but nothing used since then."""
        total_bytes = 0
        for path, stat in sorted(self._files(), key=lambda file: -file[1].st_mtime):
            total_bytes += stat.st_size
            if total_bytes > MAX_BYTES and stat.st_mtime < spared_since_s:
                _delete(path)

    def empty(self) -> None:
        for path, _ in self._files():
            _delete(path)

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another process has just deleted it
                yield path, path.stat()


def open_store() -> Store:
    """Returns the user's store, or a temporary one if that cannot be written."""
    folder = resources.clip_store()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    is_usable = folder.is_dir() and os.access(folder, os.W_OK)
    return Store(folder if is_usable else _stand_in_for(folder))


@cache
def _stand_in_for(folder: Path) -> Path:
    log.warning("A file's analysis is not kept for next time: %s cannot be written", folder)
    temporary = tempfile.mkdtemp(prefix="hinter-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
