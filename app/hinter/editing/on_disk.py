"""What each scene's file held when it was last opened or saved here."""

import hashlib
from contextlib import suppress
from pathlib import Path


class SeenOnDisk:
    def __init__(self) -> None:
        self._digests: dict[Path, bytes | None] = {}

    def note(self, path: Path | None) -> None:
        if path:
            self._digests[path.absolute()] = _digest(path)

    def has_changed(self, path: Path) -> bool:
        """Whether saving would lose what another program has written."""
        return _digest(path) not in (None, self._digests.get(path.absolute()))


def _digest(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return None
