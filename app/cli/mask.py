"""`hinter mask`."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from app.cli.options import Changes, Frames, SourceName, output
from app.cli.playing import playing
from app.compose.compose import compose, with_raw_masks
from app.core.errors import HinterError
from app.core.files import make_folder
from app.core.layers import MaskName
from app.output.image import write_image
from app.render.renderer import offscreen_renderer
from app.runtime.export import protect_inputs
from app.runtime.offline import offline_pipeline, states
from app.scene.settings import RAW, Settings
from app.sources.folder import Folder
from app.sources.opening import open_source
from app.sources.source import Source


def mask(
    changes: Changes,
    source: SourceName,
    layer: Annotated[MaskName, Option(help="The class that is written as 255.")],
    out: Annotated[Path, output("The folder for the PNGs.")],
    stills: Annotated[bool, Option("--stills", help="A folder's images are unrelated.")] = False,
    raw: Annotated[bool, Option("--raw", help="The model's output, scaled bilinearly.")] = False,
    lag: Annotated[int, Option(min=0, metavar="N", help="Play a model that needs N frames.")] = 0,
    frames: Frames = None,
) -> None:
    """Write the mask that the shader is given, one grey PNG a frame."""
    settings = Settings().changed(changes | {"source.name": source, "scene.name": "empty"})
    if raw:  # their work would be thrown away
        settings = settings.changed(RAW)
    if stills and lag:
        raise HinterError("--lag needs frames that follow each other, so not --stills")
    with (
        open_source(settings.source) as opened,
        offline_pipeline(settings, lag, [layer]) as pipeline,
        offscreen_renderer() as renderer,
    ):
        if layer not in pipeline.models.layers:
            names, given = (
                ", ".join(settings.model.names),
                ", ".join(sorted(pipeline.models.layers)),
            )
            raise HinterError(f"The model {names} gives no {layer} layer, only: {given}")
        protect_inputs(opened, settings, out)
        stems = _stems(opened, frames)
        make_folder(out)
        with playing(opened, frames, "Masking") as played:
            if stills:
                played = (replace(frame, epoch=-frame.index) for frame in played)
            for state, stem in zip(states(pipeline, played), stems, strict=False):
                path = out / f"{stem}.png"
                if opened.still:
                    protect_inputs(opened, settings, path)
                shown = compose(with_raw_masks(state) if raw else state)
                write_image(path, renderer.confidence(shown, layer))


def _stems(source: Source, frames: int | None) -> Iterable[str]:
    if isinstance(source, Folder):
        stems = [path.stem for path in source.files]
        stem, count = Counter(stems).most_common(1)[0]
        if count > 1:
            raise HinterError(f"{source.name} has {count} images named {stem}, for one {stem}.png")
        return stems
    if source.still and (frames or 1) == 1:
        return [Path(source.name).stem]
    return (f"{index:06d}" for index in itertools.count())
