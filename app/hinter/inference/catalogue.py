"""The models that Hinter knows: bundled, added by the user, and listed by their hash."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from hinter.core import resources
from hinter.core.errors import HinterError, blaming
from hinter.core.files import Record, read_toml
from hinter.core.writing import write_bytes
from hinter.inference.manifest import FORMAT, Manifest, Weights, read_manifest, write_manifest

DEFAULT_MODEL = "fast"
BEST_MODEL = "precise"
FINAL = "final"  # as a model's name, it stands for what final edges need
WEIGHTS_LIST = "weights.toml"


class NotFetchedError(HinterError):
    fault = "is not here yet"

    def __init__(self, name: str) -> None:
        super().__init__(f"The model {name} {self.fault}: run hinter models get {name}")
        self.name = name


class DamagedWeightsError(NotFetchedError):
    fault = "has damaged weights"


class Download(Record):
    repo: str
    revision: str = "main"
    megabytes: float


class ListedModel(Manifest):
    """Someone else's model. Its `file` is its place in the hub's repository, if it has one."""

    licence: str
    download: Download | None = None

    def at(self, file: Path) -> Manifest:
        return Manifest(
            **{key: getattr(self, key) for key in Manifest.model_fields} | {"file": file}
        )


class _List(Record):
    models: tuple[ListedModel, ...]


@cache
def listed() -> dict[str, ListedModel]:
    return {m.name: m for m in read_toml(resources.CATALOGUE, _List, FORMAT, "catalogue").models}


@cache
def published() -> dict[str, Weights]:
    """The weights that bundled graphs with no manifest point into, by the graphs' folder."""
    lists = sorted(resources.MODELS.glob(f"*/{WEIGHTS_LIST}"))
    return {path.parent.name: read_toml(path, Weights, 1, "list of weights") for path in lists}


def named() -> dict[str, Path]:
    """The manifests that `--model NAME` finds."""
    added = {path.stem: path for path in sorted(resources.added_models().glob("*.toml"))}
    bundled = {path.stem: path for path in sorted(resources.MODELS.glob("*.toml"))}
    return bundled | {name: path for name, path in added.items() if name not in bundled}


def locate(model: str | Path) -> Manifest | Path:
    """The manifest for a name, a manifest's path or a model file; else the file itself."""
    found = _located(model)
    return found if isinstance(found, Path) else _beside_its_weights(found)


def place_of(weights: Weights) -> Path:
    return resources.added_models() / "weights" / weights.sha256[:16] / weights.file


def has_best_model() -> bool:
    return place_of(_best_weights()).is_file()


@cache
def _best_weights() -> Weights:
    weights = read_manifest(resources.MODELS / f"{BEST_MODEL}.toml").weights
    assert weights
    return weights


def beside(weights: Path, graph: Path) -> Path:
    """Runtimes look for a graph's weights in its own folder, so a copy of it goes to them."""
    copy = weights.with_name(f"{digest(graph)[:16]}.onnx")
    if not (copy.is_file() and digest(copy) == digest(graph)):
        write_bytes(copy, graph.read_bytes(), rescue=False)
    return copy


def _beside_its_weights(manifest: Manifest) -> Manifest:
    if not manifest.weights:
        return manifest
    weights = place_of(manifest.weights)
    if not weights.is_file():
        raise NotFetchedError(manifest.name)
    return manifest.model_copy(update={"file": beside(weights, manifest.file)})


def _located(model: str | Path) -> Manifest | Path:
    path = named().get(str(model)) or Path(model)
    if path.suffix.lower() == ".toml":
        return read_manifest(path)
    if not path.is_file():
        if (wanted := listed().get(str(model))) and wanted.download:
            raise NotFetchedError(wanted.name)
        names = ", ".join(named())
        raise HinterError(f"Cannot load the model {model}: no such file, nor one of: {names}")
    if path.with_suffix(".toml").is_file():
        return read_manifest(path.with_suffix(".toml")).model_copy(update={"file": path})
    return _by_hash(path) or path


def add(manifest: Manifest, replace: bool = False) -> Path:
    """Saves a manifest, so that its name and its file's hash both find it."""
    if not re.fullmatch(r"\w[\w .+-]{0,99}", manifest.name):
        raise HinterError(f"Cannot add {manifest.name!r}: a name has letters, digits and . _ + -")
    path, sha256 = resources.added_models() / f"{manifest.name}.toml", digest(manifest.file)
    if named().get(manifest.name, path) != path:
        raise HinterError(f"Cannot add {manifest.name}: a bundled model has that name")
    if path.exists() and not replace and read_manifest(path).sha256 != sha256:
        raise HinterError(f"Cannot add {manifest.name}: another file has that name, in {path}")
    saved = manifest.model_copy(update={"file": manifest.file.absolute(), "sha256": sha256})
    write_manifest(saved, path)
    return path


def is_added(name: str) -> bool:
    return name in named() and named()[name].parent == resources.added_models()


def added_name(model: str) -> str | None:
    """The added manifest that a name or a model's file stands for, if any."""
    if model in named():
        return model if is_added(model) else None
    for name in filter(is_added, named()):
        with suppress(HinterError):
            if read_manifest(named()[name]).file == Path(model).absolute():
                return name
    return None


def forget(name: str) -> None:
    """Deletes an added manifest, but never the model's own file."""
    if not is_added(name):
        added = ", ".join(filter(is_added, named())) or "none"
        raise HinterError(f"Cannot forget {name}: the added models are: {added}")
    with blaming(f"Cannot forget {name}"):
        named()[name].unlink()


def digest(path: Path) -> str:
    with blaming(f"Cannot load the model {path}"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_bundled(file: Path) -> bool:
    return file.parent in (resources.MODELS, resources.DEPTH_MODELS)


def bundled_depth(model: str | Path) -> Path | None:
    """The manifest of the depth network that goes with a bundled model's name."""
    return {path.stem: path for path in resources.DEPTH_MODELS.glob("*.toml")}.get(str(model))


def _by_hash(file: Path) -> Manifest | None:
    sha256 = digest(file)
    for path in sorted(named().values(), key=lambda path: -path.stat().st_mtime):
        try:
            known = read_manifest(path)
        except HinterError:
            continue  # it is reported when it is asked for by name
        if sha256 == (digest(known.file) if is_bundled(known.file) else known.sha256):
            return known if is_bundled(known.file) else known.model_copy(update={"file": file})
    return next((known.at(file) for known in listed().values() if known.sha256 == sha256), None)
