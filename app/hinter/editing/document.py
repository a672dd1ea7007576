"""The scene as a document on disk: saving it, recent files, and recovery after a crash."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hinter.core import resources
from hinter.core.errors import HinterError, blaming
from hinter.core.files import Record, read_toml, write_toml
from hinter.core.writing import make_folder, unused
from hinter.editing.editor import Editor
from hinter.scene.homes import as_saved, source_to_open
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, save_scene
from hinter.scene.settings import AUTO

RECENT_FORMAT, MAX_RECENT = 1, 10


class _Recent(Record):
    files: tuple[str, ...] = ()


class Document:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.recent: list[str] = []
        self._open: set[str] = set()
        with suppress(HinterError):  # a list of shortcuts is not worth an alarm
            listed = read_toml(resources.recent_file(), _Recent, RECENT_FORMAT, "list")
            self.recent = list(listed.files)
        self._kept = unused(resources.recovery_folder() / f"{os.getpid()}.toml")
        self._lock = _lock_of(self._kept)

    def save(self, path: Path) -> bool:
        save_scene(scene := self._whole(), path)
        self._editor.history.note_save(self._editor.settings.scene.name, str(path.absolute()))
        self._editor.seen_on_disk.note(path)
        return self._editor.put({"scene.name": str(path.absolute())}, scene, unsaved=False)

    def note_open_files(self, source: Path | None) -> None:
        """`source` is the file that is playing, if one is."""
        now = {str(path.absolute()) for path in (source, self._editor.scene_file) if path}
        opened = now - self._open
        self._open = now
        if opened:
            self.recent = list(dict.fromkeys([*sorted(opened), *self.recent]))[:MAX_RECENT]
            with suppress(HinterError):
                write_toml(resources.recent_file(), {"files": self.recent}, RECENT_FORMAT)

    def keep_a_copy(self) -> None:
        """Of unsaved work, for `recover` to find if this process ends."""
        if self._editor.unsaved:
            self._claim()
            save_scene(self._whole(), self._kept)
        elif self._lock.is_locked:
            self._kept.unlink(missing_ok=True)

    def recover(self, orphan: Path) -> None:
        scene = load_scene(orphan)
        playing = self._editor.settings.source.name
        changes = {"scene.name": AUTO}
        if (source := source_to_open(scene, playing)) != playing:
            changes["source.name"] = source
        self._editor.edit(scene, changes=changes)
        self._claim()
        orphan.replace(self._kept)

    def close(self) -> None:
        _free(self._lock)

    def _claim(self) -> None:
        make_folder(self._kept.parent)
        with blaming(f"Cannot keep a copy of the scene in {self._kept.parent}"):
            if not self._lock.is_locked:
                self._lock.acquire()

    def _whole(self) -> Scene:
        return as_saved(self._editor.scene, self._editor.settings)


def orphans() -> list[Path]:
    """Kept scenes that no running Hinter owns, the newest last."""
    found = []
    for path in resources.recovery_folder().glob("[0-9]*.toml"):
        with suppress(Timeout, OSError):
            lock = _lock_of(path)
            lock.acquire()
            _free(lock)
            found.append(path)
    return sorted(found, key=lambda path: path.stat().st_mtime)


def _lock_of(kept: Path) -> FileLock:
    """The system frees it when its process ends."""
    return FileLock(kept.with_suffix(".lock"), timeout=0)


def _free(lock: FileLock) -> None:
    if lock.is_locked:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
