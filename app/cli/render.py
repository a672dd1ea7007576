"""`hinter render`."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from app.cli.options import Changes, Frames, SourceName, output
from app.cli.playing import playing, protect_inputs
from app.output.export import Export
from app.pipeline.notices import scene_notice
from app.pipeline.offline import offline_pipeline, shots
from app.render.renderer import offscreen_renderer
from app.scene.settings import AUTO, Settings, ViewMode
from app.sources.opening import open_source

log = logging.getLogger(__name__)


def render(
    changes: Changes,
    source: SourceName,
    out: Annotated[Path, output("A video, an image, or a folder (no suffix) for PNGs.")],
    view: Annotated[ViewMode | None, Option(help="What to draw.")] = None,
    frames: Frames = None,
) -> None:
    """Draw without a window, each frame with its own mask."""
    settings = Settings().changed(changes | {"source.name": source})
    settings = settings.changed({"view.mode": view or settings.view.mode})
    export = Export(out)
    with_alpha = settings.view.mode == "objects" and export.holds_alpha
    with (
        open_source(settings.source) as opened,
        offline_pipeline(settings) as pipeline,
        offscreen_renderer() as renderer,
    ):
        protect_inputs(opened, settings, out)
        if export.is_folder and Path(source).stem.isdigit():
            protect_inputs(opened, settings, out / f"{Path(source).stem}.png")
        if settings.view.mode == "objects" and not with_alpha:
            log.warning("%s has no alpha, so the objects are on a chequerboard", out.suffix)

        def pictures() -> Iterator[tuple[np.ndarray, float]]:
            for index, shot in enumerate(shots(pipeline, played)):
                if index == 0 and settings.scene.name == AUTO:
                    log.info("no scene was chosen, and %s suits frame 0", pipeline.scene_name)
                if index == 0 and (notice := scene_notice(shot, pipeline.models.layers)):
                    log.warning("frame 0: %s", notice.text)
                yield renderer.image(shot, with_alpha), shot.frame.time_s

        with playing(opened, 1 if export.is_image else frames, "Rendering") as played:
            export.write(pictures(), opened.rate_hz)
