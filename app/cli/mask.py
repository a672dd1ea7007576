"""`hinter mask`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from app.cli.options import Changes, Frames, SourceName, output
from app.cli.per_frame import Lag, LayerFiles, Raw, Stills
from app.core.layers import MaskName
from app.render.renderer import offscreen_renderer
from app.scene.settings import Settings


def mask(
    changes: Changes,
    source: SourceName,
    layer: Annotated[MaskName, Option(help="The class that is written as 255.")],
    out: Annotated[Path, output("The folder for the PNGs.")],
    stills: Stills = False,
    raw: Raw = False,
    lag: Lag = 0,
    frames: Frames = None,
) -> None:
    """Write the mask that the shader is given, one grey PNG a frame."""
    settings = Settings().changed(changes | {"source.name": source})
    with offscreen_renderer() as renderer:
        files = LayerFiles(settings, layer, out, stills, raw, lag, frames)
        files.write(".png", "Masking", partial(renderer.confidence, layer=layer))
