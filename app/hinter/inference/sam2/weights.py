"""Finds SAM 2's graphs and the published weights that they point into, and loads them."""

from functools import lru_cache
from pathlib import Path

from hinter.core import resources
from hinter.inference import catalogue
from hinter.inference.sam2.networks import GRAPHS, Sam2

NAME = "pick"  # as `hinter models get` knows it


def bundled_files() -> list[Path]:
    """Returns the graphs, and last the list that has the weights' hash."""
    folder = resources.MODELS / NAME
    return [*(folder / f"{graph}.onnx" for graph in GRAPHS), folder / catalogue.WEIGHTS_LIST]


def check_fetched() -> Path:
    """Returns the file of the weights, if it is there."""
    file = catalogue.place_of(catalogue.published()[NAME])
    if not file.is_file():
        raise catalogue.NotFetchedError(NAME)
    return file


def load_sam2() -> Sam2:
    """The networks are loaded once in a process, and shared."""
    file = check_fetched().resolve()
    if not (sam := _loaded(file, file.stat().st_mtime_ns)):
        raise catalogue.DamagedWeightsError(NAME)
    return sam


@lru_cache(maxsize=1)
def _loaded(file: Path, changed_ns: int) -> Sam2 | None:
    if catalogue.digest(file) != catalogue.published()[NAME].sha256:
        return None
    return Sam2([catalogue.beside(file, graph) for graph in bundled_files()[:-1]])
