"""`hinter mask`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from hinter.cli.options import Changes, Frames, SourceName, output
from hinter.cli.per_frame import Lag, LayerFiles, Raw, Stills
from hinter.core.layers import MaskName
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import Settings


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
