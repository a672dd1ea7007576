"""What `hinter mask` and `hinter depth` share: one file for each frame of a source."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from hinter.cli.console import progress
from hinter.cli.playing import playing
from hinter.compose.compose import compose, raw_layer
from hinter.compose.packet import RenderPacket
from hinter.core.errors import HinterError
from hinter.core.files import make_folder
from hinter.output.stills.image import name_leftovers, write_image
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.runtime.offline.inputs import protect_inputs
from hinter.runtime.offline.solving import follow_travel
from hinter.scene.settings import RAW, Settings
from hinter.sources.folder import Folder
from hinter.sources.opening import open_source
from hinter.sources.source import Source

Stills = Annotated[bool, Option("--stills", help="A folder's images are unrelated.")]
Raw = Annotated[bool, Option("--raw", help="The model's output, scaled bilinearly.")]
Lag = Annotated[int, Option(min=0, metavar="N", help="Play a model that needs N frames.")]


@dataclass(frozen=True)
class LayerFiles:
    settings: Settings
    layer: str
    folder: Path
    stills: bool
    raw: bool
    lag: int
    frames: int | None

    def write(self, suffix: str, doing: str, make: Callable[[RenderPacket], np.ndarray]) -> None:
        settings = self.settings.changed({"scene.name": "empty"} | (RAW if self.raw else {}))
        if self.stills and self.lag:
            raise HinterError("--lag needs frames that follow each other, so not --stills")
        with (
            open_source(settings.source) as source,
            offline_pipeline(settings, self.lag, [self.layer]) as pipeline,
        ):
            if self.layer not in (given := pipeline.models.own_layers):
                names, others = ", ".join(settings.model.names), ", ".join(sorted(given))
                raise HinterError(f"The model {names} gives no {self.layer} layer, only: {others}")
            protect_inputs(source, settings, self.folder)
            stems = _stems(source, self.frames, suffix)
            if self.layer == "depth" and not (self.raw or self.lag or self.stills or source.still):
                follow_travel(pipeline, source, progress)
            make_folder(self.folder)
            written = []
            with playing(source, self.frames, doing) as played:
                if self.stills:
                    played = (replace(frame, epoch=-frame.index) for frame in played)
                for state, stem in zip(states(pipeline, played), stems, strict=False):
                    path = self.folder / f"{stem}{suffix}"
                    if source.still:
                        protect_inputs(source, settings, path)
                    packet = raw_layer(state, self.layer) if self.raw else compose(state)
                    write_image(path, make(packet))
                    written.append(stem)
            if isinstance(source, Folder):
                name_leftovers(self.folder, suffix, written, [*stems])
            elif written[0].isdigit():
                name_leftovers(self.folder, suffix, written)


def _stems(source: Source, frames: int | None, suffix: str) -> Iterable[str]:
    if isinstance(source, Folder):
        stems = [path.stem for path in source.files]
        stem, count = Counter(stems).most_common(1)[0]
        if count > 1:
            raise HinterError(
                f"{source.name} has {count} images named {stem}, for one {stem}{suffix}"
            )
        return stems
    if source.still and (frames or 1) == 1:
        return [Path(source.name).stem]
    return (f"{index:06d}" for index in itertools.count())
