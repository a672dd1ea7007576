"""`hinter mask`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from hinter.cli.options import Changes, Final, Frames, SourceName, output
from hinter.cli.per_frame import Lag, LayerFiles, Raw, Stills
from hinter.cli.picking import NotPicks, Picks, prompts_of
from hinter.core.errors import HinterError
from hinter.core.layers import LAYERS
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import Settings


def mask(
    changes: Changes,
    source: SourceName,
    layer: Annotated[str, Option(help="What is written as 255: sky, person, a pick or another.")],
    out: Annotated[Path, output("A folder (no suffix) for PNGs, a video, or one image.")],
    stills: Stills = False,
    raw: Raw = False,
    lag: Lag = 0,
    frames: Frames = None,
    picks: Picks = None,
    not_picks: NotPicks = None,
    final: Final = False,
) -> None:
    """Write the mask that the shader is given, one grey PNG a frame."""
    layer = layer.lower()
    if not LAYERS.spec(layer).is_mask:
        raise HinterError(f"The {layer} layer is no mask: `hinter depth` writes it")
    settings = Settings().changed(changes | {"source.name": source})
    prompts = prompts_of(picks, not_picks, settings.source)
    with offscreen_renderer() as renderer:
        files = LayerFiles(settings, layer, out, stills, raw, lag, frames, prompts, final)
        files.write(".png", "Masking", partial(renderer.confidence, layer=layer))
