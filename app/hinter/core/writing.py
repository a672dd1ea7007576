"""The one way to write a file. It is whole, or there is an error and the earlier file is kept.

No library is given a path or a descriptor to write to, since some do not report a failed write:
Qt's PDF writer reports none, and Pillow takes a short write for a whole one.
"""

import errno
import functools
import io
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

import psutil

from hinter.core import inputs, signalled
from hinter.core.errors import HinterError, blaming

PARTIAL_NAME = re.compile(r"\.hinter-(?P<host>[0-9a-f]{8})-(?P<pid>[0-9]{1,9})-[0-9a-f]{8}\.part")
HOST = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
ABANDONED_S = 7 * 24 * 3600  # for a partial file whose process cannot be asked


class CheckedFile(io.RawIOBase):
    """A binary file that remembers a failed write, whatever its writer does with the error.

    It has no `fileno`, so that nothing can write past it.
    """

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self.name = str(file.name)  # FFmpeg reads an MP4 back by it, to put its index first
        self.failure: OSError | None = None

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        return self._file.readinto(buffer)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def write(self, data: Any) -> int:
        """Writes all of it, or raises."""
        whole = memoryview(data)
        rest = whole.cast("B") if whole.nbytes else memoryview(b"")
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self.failure = self.failure or error
            raise
        return whole.nbytes


@contextmanager
def checked(file: io.FileIO) -> Iterator[BinaryIO]:
    """Raises the first failed write, also where a library swallowed it or raised its own error."""
    wrapped = CheckedFile(file)
    try:
        yield cast(BinaryIO, wrapped)
    except Exception:
        if not wrapped.failure:
            raise
    if wrapped.failure:
        raise wrapped.failure


@contextmanager
def writing(path: Path, rescue: bool = True, may_be_input: bool = False) -> Iterator[BinaryIO]:
    """Yields a seekable file, which takes the place of `path` only if all goes well.

    A link stays a link, and the file keeps its permissions. Windows cannot replace a file that a
    program has open. With `rescue`, the finished file then gets another name, which the error
    gives. Only with `may_be_input` is a file replaced that this run has read, as a scene is.
    """
    if not may_be_input:
        inputs.refuse_to_replace(path)
    is_clearing_up = signalled.is_pending()
    with blaming(f"Cannot write {path}"):
        if path.exists() and not path.is_file():
            raise HinterError(f"Cannot write {path}: it is a folder or a device")
        if path.exists() and not os.access(path, os.W_OK):
            raise HinterError(f"Cannot write {path}: it is read-only")
        make_folder(path.parent)
        target = Path(os.path.realpath(path))
        partial = _new_partial_in(target.parent)
        try:
            with partial.open("x+b", buffering=0) as file:
                with suppress(FileNotFoundError, PermissionError):  # a drive may have no modes
                    shutil.copymode(path, partial)
                with checked(file) as output:
                    yield output
                _sync(file)
            if not is_clearing_up:
                signalled.exit_if_pending()
            if not may_be_input:
                inputs.refuse_to_replace(path)
            _replace(target, partial, rescue)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def writing_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Line ends are written as they are given."""
    with (
        writing(path) as file,
        io.TextIOWrapper(file, encoding, errors="replace", newline="") as text,
    ):
        yield text


def write_bytes(path: Path, data: bytes | bytearray | memoryview, rescue: bool = True) -> None:
    """For what a library can only make in memory, such as Qt in a QBuffer."""
    with writing(path, rescue) as file:
        file.write(data)


@contextmanager
def writing_in_place(path: Path) -> Iterator[BinaryIO]:
    """For a recording, which is kept as far as it came. It never replaces a file."""
    make_folder(path.parent)
    with blaming(f"Cannot write {path}"), path.open("x+b", buffering=0) as file:
        with checked(file) as output:
            yield output
        _sync(file)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder for work on that drive. If the process is killed, a later one clears it."""
    make_folder(parent)
    folder = _new_partial_in(parent)
    with blaming(f"Cannot write in {parent}"):
        folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_leftovers(folder: Path) -> None:
    """Deletes the partial files of Hinter's killed processes, and never one that is in use."""
    for path in folder.glob(".hinter-*.part"):
        with suppress(OSError):
            if not _is_abandoned(path):
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def make_folder(path: Path) -> None:
    with blaming(f"Cannot write in {path}"):
        if path.exists() and not path.is_dir():
            raise HinterError(f"Cannot write in {path}: it is a file, not a folder")
        path.mkdir(parents=True, exist_ok=True)


def unused(path: Path) -> Path:
    """`path`, or the same with a number if that is taken."""
    candidate = path
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def _new_partial_in(folder: Path) -> Path:
    _clear_once(folder)
    return folder / f".hinter-{HOST}-{os.getpid()}-{secrets.token_hex(4)}.part"


# Listing a folder again for each of its frames would take quadratic time.
_clear_once = functools.lru_cache(maxsize=16)(clear_leftovers)


def _is_abandoned(path: Path) -> bool:
    name = PARTIAL_NAME.fullmatch(path.name)
    if not name:
        return False
    if name["host"] == HOST and not psutil.pid_exists(int(name["pid"])):
        return True
    return time.time() - path.stat().st_mtime > ABANDONED_S


def _sync(file: io.FileIO) -> None:
    """A network drive may report a full disk only now, and a power cut must not empty the file."""
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # the drive has no such call
            raise


def _replace(target: Path, partial: Path, rescue: bool) -> None:
    try:
        partial.replace(target)
    except PermissionError as error:
        if not rescue:
            raise
        kept = partial.rename(unused(target))
        raise HinterError(
            f"Cannot replace {target}: it is open in another program, or protected. "
            f"The new file is saved as {kept.name}"
        ) from error
