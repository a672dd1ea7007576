"""ZIP archives, under a limit on what they unpack to."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

MAX_UNPACKED_BYTES = 250_000_000
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def opened_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile reads no more of a member than its stated size.
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    return archive


def members_of(archive: zipfile.ZipFile, suffixes: Sequence[str]) -> list[str]:
    """In the order of their suffixes. The copies that macOS adds are left out."""
    names = [name for name in archive.namelist() if "__MACOSX" not in name]
    return [name for suffix in suffixes for name in names if name.lower().endswith(suffix)]


def holds_any(path: Path, suffixes: Sequence[str]) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(members_of(archive, suffixes))
    except (OSError, ValueError, *ZIP_FAULTS):
        return False
