"""`hinter depth`."""

from pathlib import Path
from typing import Annotated

from hinter.cli.options import Changes, Frames, SourceName, output
from hinter.cli.per_frame import Lag, LayerFiles, Raw, Stills
from hinter.compose.probing import distance_map_m
from hinter.core.layers import DEPTH
from hinter.scene.settings import Settings


def depth(
    changes: Changes,
    source: SourceName,
    out: Annotated[Path, output("A folder (no suffix) for TIFFs, or one .tif or .exr.")],
    stills: Stills = False,
    raw: Raw = False,
    lag: Lag = 0,
    frames: Frames = None,
) -> None:
    """Write the distance that the shader is given, in metres, one float TIFF a frame."""
    settings = Settings().changed(changes | {"source.name": source})
    LayerFiles(settings, DEPTH, out, stills, raw, lag, frames).write(
        ".tif", "Finding depth", distance_map_m
    )
