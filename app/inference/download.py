"""Fetches a listed model from huggingface.co. Nothing else in Hinter contacts a host unasked."""

import os
import shutil
import tempfile
from pathlib import Path

from app import resources
from app.errors import HinterError, blaming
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
    from huggingface_hub import hf_hub_download

    assert model.download
    kept = resources.added_models() / f"{model.name}{model.file.suffix}"
    if not (kept.is_file() and catalogue.digest(kept) == model.sha256):
        what = f"Cannot download {model.name} from {model.download.repo}"
        make_folder(kept.parent)
        with blaming(what, Exception), tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            fetched = hf_hub_download(
                model.download.repo,
                model.file.as_posix(),
                revision=model.download.revision,
                local_dir=folder,
                token=False,
                force_download=True,  # so that a failure is reported with its own cause
            )
            if catalogue.digest(Path(fetched)) != model.sha256:
                raise HinterError(f"{what}: its SHA-256 is not the listed one, so it was deleted")
            with replacing(kept) as partial:
                shutil.move(fetched, partial)
    catalogue.add(model.at(kept), replace=True)
    return kept
