"""Fetches a listed model from huggingface.co. Nothing else in Hinter contacts a host unasked."""

import os
import tempfile
from pathlib import Path

from app import resources
from app.errors import HinterError
from app.files import make_folder, replacing
from app.inference import catalogue

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the hub's client is imported


def downloadable(name: str) -> catalogue.Listed:
    offered = {known.name: known for known in catalogue.listed().values() if known.download}
    if name not in offered:
        raise HinterError(f"Cannot get {name}: the listed models are {', '.join(offered)}")
    return offered[name]


def download(model: catalogue.Listed) -> Path:
    """Shows progress on stderr. Only a file with the listed hash is kept."""
    kept = resources.added_models() / f"{model.name}{model.file.suffix}"
    if not (kept.is_file() and catalogue.digest(kept) == model.sha256):
        make_folder(kept.parent)
        with replacing(kept) as partial, tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            _fetched(model, folder).replace(partial)
    catalogue.add(model.at(kept), replace=True)
    return kept


def _fetched(model: catalogue.Listed, folder: str) -> Path:
    from huggingface_hub import hf_hub_download

    assert model.download
    repo, revision = model.download.repo, model.download.revision
    what = f"Cannot download {model.name} from {repo}"
    try:
        path = hf_hub_download(
            repo, model.file.as_posix(), revision=revision, local_dir=folder, token=False
        )
    except Exception as error:  # the client's own words speak of its cache, not of the cause
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise HinterError(f"{what}: {cause or type(error).__name__}") from error
    if catalogue.digest(Path(path)) != model.sha256:
        raise HinterError(f"{what}: its SHA-256 is not the listed one, so it was deleted")
    return Path(path)
