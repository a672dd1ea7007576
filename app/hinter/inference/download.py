"""Fetches a listed model from huggingface.co. Nothing else in Hinter contacts a host unasked."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.writing import scratch_folder, writing
from hinter.inference import catalogue
from hinter.inference.manifest import read_manifest

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the hub's client is imported


class WantedFile(NamedTuple):
    repo: str
    revision: str
    file: str
    sha256: str
    megabytes: float
    licence: str
    kept: Path


def downloadable(name: str) -> WantedFile:
    offered = {}
    for known in catalogue.listed().values():
        if known.download:
            offered[known.name] = WantedFile(
                **dict(known.download),
                file=known.file.as_posix(),
                sha256=known.sha256,
                licence=known.licence,
                kept=resources.added_models() / f"{known.name}{known.file.suffix}",
            )
    for path in resources.MODELS.glob("*.toml"):
        if weights := read_manifest(path).weights:
            offered[path.stem] = WantedFile(**dict(weights), kept=catalogue.place_of(weights))
    for folder, weights in catalogue.published().items():
        offered[folder] = WantedFile(**dict(weights), kept=catalogue.place_of(weights))
    offered[catalogue.FINAL] = offered[catalogue.BEST_MODEL]
    if name not in offered:
        raise HinterError(f"Cannot get {name}: the listed models are {', '.join(offered)}")
    return offered[name]


def download(name: str) -> Path:
    """Shows progress on stderr. Only a file with the listed hash is kept."""
    wanted = downloadable(name)
    kept = wanted.kept
    if not (kept.is_file() and catalogue.digest(kept) == wanted.sha256):
        with (
            writing(kept, rescue=False) as file,
            scratch_folder(kept.parent) as folder,
            _fetched(name, wanted, folder).open("rb") as fetched,
        ):
            shutil.copyfileobj(fetched, file)
    if known := catalogue.listed().get(name):
        catalogue.add(known.at(kept), replace=True)
    return kept


def share_fetched(name: str) -> float:
    """Returns how far a download on another thread has come, from 0 to 1."""
    wanted = downloadable(name)
    size_bytes = 0
    with suppress(FileNotFoundError):  # It has just ended.
        for partial in wanted.kept.parent.glob(".*/**/*"):
            size_bytes = max(size_bytes, partial.stat().st_size)
    return min(size_bytes / (wanted.megabytes * 1e6), 1.0)


def _fetched(name: str, wanted: WantedFile, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    what = f"Cannot download {name} from {wanted.repo}"
    try:
        path = hf_hub_download(
            wanted.repo, wanted.file, revision=wanted.revision, local_dir=folder, token=False
        )
    except Exception as error:  # the client's own words speak of its cache, not of the cause
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise HinterError(f"{what}: {cause or type(error).__name__}") from error
    if catalogue.digest(Path(path)) != wanted.sha256:
        raise HinterError(f"{what}: its SHA-256 is not the listed one, so it was deleted")
    return Path(path)
