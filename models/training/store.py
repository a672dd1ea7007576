"""Arrays kept on disk, one file a picture, so that the costly steps resume."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from models.training.hardware import made_ahead

Arrays = dict[str, np.ndarray]


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str) -> Arrays:
        with np.load(self._path(name)) as saved:
            return dict(saved)

    def write(self, name: str, arrays: Arrays) -> None:
        partial = self._path(name).with_suffix(".part.npz")
        partial.parent.mkdir(parents=True, exist_ok=True)
        np.savez(partial, allow_pickle=False, **arrays)
        partial.replace(self._path(name))

    def missing(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self._path(name).exists()]

    def fill(self, names: Sequence[str], make: Callable[[str], Arrays]) -> None:
        """Makes those that are missing."""
        if missing := self.missing(names):
            kept = made_ahead(lambda name: self.write(name, make(name)), missing)
            for done, _ in enumerate(kept, 1):
                if done % 2000 == 0 or done == len(missing):
                    print(f"{self._folder.name}: {done} of {len(missing)}", flush=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.npz"
