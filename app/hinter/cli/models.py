"""`hinter models list`, `add`, `forget` and `get`."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from hinter.cli.console import print_json, print_table
from hinter.cli.options import AsJson
from hinter.core.errors import HinterError
from hinter.inference import catalogue
from hinter.inference.download import download, downloadable
from hinter.inference.loading import load_model
from hinter.inference.manifest import DecoderName, read_manifest
from hinter.inference.model import LoadedModel
from hinter.inference.recognise import IncompleteError
from hinter.inference.sketch import SCALINGS, Scaling, sketch_of

models = typer.Typer(help="List, add, forget and download models.", no_args_is_help=True)
Triple = tuple[float, float, float]
log = logging.getLogger(__name__)


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models that --model NAME finds, and those that can be downloaded."""
    rows = {}
    for name, path in catalogue.named().items():
        try:
            manifest = read_manifest(path)
        except HinterError as error:
            log.warning("%s", error)
            continue
        state = "bundled" if catalogue.is_bundled(manifest.file) else "added"
        state = state if manifest.file.is_file() else "its file is missing"
        rows[name] = {"name": name, "layers": [*manifest.layers], "state": state, "licence": ""}
        if weights := manifest.weights:
            rows[name]["licence"] = weights.licence
            if not catalogue.place_of(weights).is_file():
                rows[name]["state"] = f"to get ({weights.megabytes:g} MB)"
    for name, known in catalogue.listed().items():
        if known.download:
            state = f"to get ({known.download.megabytes:g} MB)"
            rows.setdefault(name, {"name": name, "layers": [*known.layers], "state": state})
            rows[name]["licence"] = known.licence
    for name, weights in catalogue.published().items():
        is_there = catalogue.place_of(weights).is_file()
        state = "bundled" if is_there else f"to get ({weights.megabytes:g} MB)"
        rows[name] = {"name": name, "layers": [], "state": state, "licence": weights.licence}
    rows[catalogue.FINAL] = rows[catalogue.BEST_MODEL] | {"name": catalogue.FINAL, "layers": []}
    if as_json:
        print_json(list(rows.values()))
        return
    table = ([r["name"], ", ".join(r["layers"]), r["state"], r["licence"]] for r in rows.values())
    print_table("Models", ("Name", "Layers", "State", "Licence"), table)


@models.command()
def add(
    file: Annotated[Path, Argument(help="A model file or a manifest.")],
    name: Annotated[str | None, Option(help="Default: the file's stem.")] = None,
    layer: Annotated[str | None, Option(help="What the model gives.")] = None,
    classes: Annotated[
        list[int] | None, Option("--class", metavar="N", help="That layer's class. May repeat.")
    ] = None,
    scaling: Annotated[Scaling | None, Option(help="Of the input's values.")] = None,
    order: Annotated[Literal["rgb", "bgr"] | None, Option(help="Of the input's channels.")] = None,
    mean: Annotated[
        Triple | None, Option(metavar="A B C", help="Of levels up to 255, in place of --scaling.")
    ] = None,
    std: Annotated[Triple | None, Option(metavar="A B C", help="Goes with --mean.")] = None,
    decoder: Annotated[DecoderName | None, Option(help="Default: by the output's values.")] = None,
) -> None:
    """Save a model's manifest, so that its name and its file both work with --model."""
    if (classes or decoder) and not layer:
        raise HinterError("--class and --decoder need --layer")
    feed: dict[str, Any] = dict(SCALINGS[scaling]) if scaling else {}
    own = {"order": order, "mean": mean, "std": std}
    feed |= {key: value for key, value in own.items() if value}
    try:
        model = load_model(file)
        manifest, network = model.manifest, model.network
        manifest = manifest.model_copy(update={"input": manifest.input.edited(**feed)})
        if layer:
            sketch = sketch_of(manifest.file, network)
            chosen = sketch.manifest("0..1", {layer: sketch.reading(layer, classes, decoder)})
            manifest = manifest.model_copy(update={"layers": chosen.layers})
    except IncompleteError as error:
        sketch, network = error.sketch, error.sketch.network
        scaling = scaling or ("0..255" if mean or std else sketch.scaling)
        if not (layer and scaling):
            raise
        manifest = sketch.manifest(
            scaling, {layer: sketch.reading(layer, classes, decoder)}, **feed
        )
    LoadedModel(manifest, network)  # which refuses what does not fit
    print(catalogue.add(manifest.model_copy(update={"name": name or file.stem})))


@models.command()
def forget(name: Annotated[str, Argument(help="As hinter models list gives it.")]) -> None:
    """Delete the manifest that add saved. The model's own file stays."""
    catalogue.forget(name)
    print(f"Forgot {name}")


@models.command()
def get(
    name: Annotated[str, Argument(help="As hinter models list gives it.")],
    yes: Annotated[
        bool, Option("--yes", "-y", help="Do not ask, after showing the licence.")
    ] = False,
) -> None:
    """Download a listed model from huggingface.co, and check its hash."""
    wanted = downloadable(name)
    log.info("%s: %g MB from %s", name, wanted.megabytes, wanted.repo)
    log.info("licence: %s", wanted.licence)
    if sys.stdin.isatty() and not yes:
        typer.confirm("Download it?", default=True, abort=True, err=True)
    print(download(name))
