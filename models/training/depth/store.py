"""Arrays kept on disk, one file a picture, so that the costly steps resume."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

Arrays = dict[str, np.ndarray]


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str) -> Arrays:
        with np.load(self._path(name)) as saved:
            return dict(saved)

    def fill(self, names: Sequence[str], make: Callable[[str], Arrays]) -> None:
        """Makes those that are missing."""
        missing = [name for name in names if not self._path(name).exists()]

        def keep(name: str) -> None:
            partial = self._path(name).with_suffix(".part.npz")
            partial.parent.mkdir(parents=True, exist_ok=True)
            np.savez(partial, allow_pickle=False, **make(name))
            partial.replace(self._path(name))

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            for done, _ in enumerate(pool.map(keep, missing), 1):
                if done % 500 == 0:
                    print(f"{self._folder.name}: {done} of {len(missing)}", flush=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.npz"
