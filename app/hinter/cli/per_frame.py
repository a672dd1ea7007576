"""What `hinter mask` and `hinter depth` share: one layer of each frame of a source."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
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
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, LAYERS
from hinter.output.bars import with_bars
from hinter.output.layer_export import LayerExport, LayerPicture, stems_for
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.final import check_can_be_final, make_final
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.runtime.offline.inputs import protect_inputs
from hinter.runtime.offline.typed_picks import NamedPrompt, with_picks
from hinter.scene.scene import Scene
from hinter.scene.scene_file import is_scene_file, load_scene
from hinter.scene.settings import RAW, Settings
from hinter.scene.shot import Shot
from hinter.sources.folder import Folder
from hinter.sources.opening import is_live, open_source
from hinter.sources.source import Source

Stills = Annotated[bool, Option("--stills", help="A folder's images are unrelated.")]
Raw = Annotated[bool, Option("--raw", help="The model's output, scaled bilinearly.")]
Lag = Annotated[int, Option(min=0, metavar="N", help="Play a model that needs N frames.")]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LayerFiles:
    settings: Settings
    layer: str
    out: Path
    stills: bool
    raw: bool
    lag: int
    frames: int | None
    prompts: tuple[NamedPrompt, ...] = ()
    final: bool = False

    def write(self, suffix: str, doing: str, make: Callable[[RenderPacket], np.ndarray]) -> None:
        settings = self.settings.changed({"scene.name": "empty"} | (RAW if self.raw else {}))
        if self.stills and self.lag:
            raise HinterError("--lag needs frames that follow each other, so not --stills")
        if self.final and (self.lag or self.raw):
            raise HinterError(
                "--final gives the best result, so it goes with neither --lag nor --raw"
            )
        picked = self._picked()
        is_pick = self.layer not in LAYERS and picked.shot(settings.source.name).pick(self.layer)
        is_stored = is_pick and not (self.lag or is_live(settings.source.name))
        if is_stored:  # Its pass has all the work.
            settings = settings.changed({"model.names": (), "tracking.enabled": False} | RAW)
        is_raw = self.raw and not is_stored
        export = LayerExport(self.out, suffix)
        with (
            open_source(settings.source) as source,
            offline_pipeline(settings, self.lag, [self.layer]) as pipeline,
        ):
            if not (is_pick or self.layer in pipeline.models.own_layers):
                raise pipeline.models.lacking(self.layer, ", ".join(settings.model.names))
            protect_inputs(source, settings, self.out)
            if self.final:
                check_can_be_final(source, settings)
            if self.layer == DEPTH and not (self.raw or self.lag or self.stills or source.still):
                pipeline.want_ground(True)
            pipeline.new_source(source)
            pipeline.stage(settings.scene.name, picked)
            frames = 1 if export.is_image else self.frames
            excerpt = Excerpt(source, settings, frames=frames)
            analyse_clip(pipeline, excerpt, progress)
            if self.final:
                make_final(pipeline, excerpt, progress, stills=self.stills)
            if export.is_image and not source.still and self.frames != 1:
                log.info("%s holds only the first frame. A folder would hold all", self.out)
            named = stems_for(source.files) if isinstance(source, Folder) else []
            stems = named or _stems(source, self.frames)

            def pictures(played: Iterable[Frame]) -> Iterator[LayerPicture]:
                if self.stills:
                    played = (replace(frame, epoch=-frame.index) for frame in played)
                for state, stem in zip(states(pipeline, played), stems, strict=False):
                    if source.still and export.is_folder:
                        protect_inputs(source, settings, self.out / f"{stem}{suffix}")
                    packet = raw_layer(state, self.layer) if is_raw else compose(state)
                    values = with_bars(make(packet), state.frame, blank=True)
                    yield LayerPicture(values, stem, state.frame.time_s)

            with playing(source, frames, doing) as played:
                export.write(pictures(played), source.rate_hz, lambda: source.end_s, named)

    def _picked(self) -> Scene:
        """Returns a scene with only those picks that bear on the layer: saved ones, and new."""
        source, scene_name = self.settings.source.name, self.settings.scene.name
        if self.stills and self.prompts:
            raise HinterError("--pick needs frames that follow each other, so not --stills")
        scene = load_scene(scene_name) if is_scene_file(scene_name) else Scene()
        picks = with_picks(scene, source, self.prompts).shot(source).picks
        names = [pick.name for pick in picks]
        if self.prompts and self.layer not in (*names, *LAYERS):
            raise HinterError(f"There is no pick named {self.layer}, only: {', '.join(names)}")
        needed = tuple(pick for pick in picks if self.layer in (pick.name, DEPTH))
        return Scene(shots=(Shot(picks=needed),))


def _stems(source: Source, frames: int | None) -> Iterable[str]:
    if source.still and (frames or 1) == 1:
        return [Path(source.name).stem]
    return (f"{index:06d}" for index in itertools.count())
