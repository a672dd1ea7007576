"""`hinter depth`."""

from pathlib import Path
from typing import Annotated

from hinter.cli.options import Changes, Final, Frames, SourceName, output
from hinter.cli.per_frame import Lag, LayerFiles, Raw, Stills
from hinter.cli.picking import NotPicks, Picks, prompts_of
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
    picks: Picks = None,
    not_picks: NotPicks = None,
    final: Final = False,
) -> None:
    """Write the distance that the shader is given, in metres, one float TIFF a frame."""
    settings = Settings().changed(changes | {"source.name": source})
    prompts = prompts_of(picks, not_picks, settings.source)
    LayerFiles(settings, DEPTH, out, stills, raw, lag, frames, prompts, final).write(
        ".tif", "Finding depth", distance_map_m
    )
