"""Draws a source frame by frame and writes it: `hinter render`, and the window's export.

Decoding, inference, analysis, drawing and encoding each have a thread, and overlap.
"""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from app.compose.compose import compose
from app.compose.notices import scene_notice
from app.compose.state import FrameState
from app.core.errors import HinterError
from app.core.frame import Frame
from app.editing.placement import placed_in_view
from app.output import framing, montage, sheet
from app.output.export import Export
from app.output.sound import FileSound
from app.output.spreadsheet import write_csv
from app.render.renderer import Renderer, offscreen_renderer
from app.runtime.ahead import ahead
from app.runtime.offline import offline_pipeline, overlapped_states, states
from app.runtime.pipeline import Pipeline
from app.scene.scene import Scene
from app.scene.scene_object import Placed
from app.scene.settings import AUTO, Settings
from app.sources.folder import Folder
from app.sources.opening import open_source, path_of
from app.sources.source import Source
from app.windfarm.survey import report_problems

Sheet = Literal["pair", "wireline"]
Progress = Callable[[int | None], AbstractContextManager[Callable[[], None]]]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    settings: Settings
    out: Path
    scene: Scene | None = None  # else frame 0 chooses one
    new_objects: tuple[Placed, ...] = ()
    frames: int | None = None
    sheet: Sheet | None = None
    caption: bool = False
    table: Path | None = None


def run(job: Job, progress: Progress) -> None:
    settings, export = job.settings, Export(job.out)
    with_alpha = (
        settings.view.mode == "objects" and export.holds_alpha and not (job.sheet or job.caption)
    )
    with ExitStack() as stack:
        source = stack.enter_context(open_source(settings.source))
        _protect(job, source, export)
        if settings.view.mode == "objects" and not export.holds_alpha:
            log.warning("%s has no alpha, so the objects are on a chequerboard", job.out.suffix)
        # The job's scene is the one that counts, and its file may be gone.
        pipeline = stack.enter_context(offline_pipeline(settings.changed({"scene.name": AUTO})))
        pipeline.new_source(source)
        pipeline.stage(settings.scene.name, job.scene)
        frames, total = limited(source, 1 if export.is_image else job.frames)
        # The first frame settles the scene, and so which models run on the others.
        first = _prepared(job, pipeline, next(states(pipeline, frames)))
        played = stack.enter_context(overlapped_states(pipeline, frames))
        rows = montage.visibility(first) if job.table else []
        sound = None
        if export.holds_sound and source.sound and settings.output.sound in ("auto", "source"):
            sound = stack.enter_context(closing(FileSound(source.sound)))
        advance = stack.enter_context(progress(total))
        analysed = stack.enter_context(ahead(itertools.chain([first], played), "analysis"))
        drawn = stack.enter_context(ahead(_pictures(job, analysed, with_alpha), "drawing"))

        def counted() -> Iterator[tuple[np.ndarray, float]]:
            for picture in drawn:
                yield picture
                advance()

        export.write(counted(), source.rate_hz, sound)
        if job.table:
            write_csv(job.table, rows)


def limited(source: Source, limit: int | None) -> tuple[Iterator[Frame], int | None]:
    """The frames to take, and how many they are if that is known."""
    if source.live and not limit:
        raise HinterError(f"{source.name} never ends: say how much to take with --frames N")
    limit = limit or (1 if source.still else None)
    count = source.count or (source.duration_s and round(source.duration_s * source.rate_hz))
    return itertools.islice(source.frames(), limit), min(
        filter(None, (limit, int(count or 0))), default=None
    )


def protect_inputs(
    source: Source, settings: Settings, output: Path, more: Iterable[Path] = ()
) -> None:
    """No output may replace an input, nor mix with a folder's frames."""
    names = (
        settings.source.name,
        settings.scene.name,
        settings.farm.terrain,
        *settings.model.names,
    )
    inputs = [*(path for name in names if name and (path := path_of(name))), *more]
    if isinstance(source, Folder):
        inputs += source.files
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise HinterError(f"Cannot write {output}: it is the input, which must not be replaced")


def _protect(job: Job, source: Source, export: Export) -> None:
    files = [*(job.scene.files if job.scene else ()), *Scene(objects=job.new_objects).files]
    numbered = [path for path in (Path(source.name), *files) if path.stem.isdigit()]
    frames = [job.out / f"{path.stem}.png" for path in numbered if export.is_folder]
    for output in filter(None, (job.out, job.table, *frames)):
        protect_inputs(source, job.settings, output, files)
    if job.table and job.table.resolve() == job.out.resolve():
        raise HinterError(f"Cannot write both the picture and the table to {job.out}")


def _prepared(job: Job, pipeline: Pipeline, state: FrameState) -> FrameState:
    """The first frame with the new objects in it. It says what a user should know."""
    if not job.scene:
        log.info("no scene was chosen, and %s suits frame 0", pipeline.scene_name)
    known = {obj.id for obj in state.scene.objects if obj.kind != "farm"}
    for obj in job.new_objects:
        pipeline.stage(pipeline.scene_name, state.scene.added(placed_in_view(obj, state)))
        pipeline.step(None, state.frame.captured_s)
        state = pipeline.again() or state
    for name, error in state.assets.failures.items():
        if name not in known:
            raise error
        log.warning("%s. The scene is drawn without %s.", error, name)
    if survey := state.survey:
        report_problems(survey)
        if survey.out_of_range:
            raise HinterError(survey.out_of_range)
        log.info("%s", survey.count)
        for name, value in montage.facts(state).items():
            log.info("%s: %s", name, value)
        log.info("%s", montage.assumed(state))
    elif job.sheet == "wireline" or job.caption or job.table:
        raise HinterError("A wireline, a caption and a table each need a farm: give --layout FILE")
    if notice := scene_notice(state, compose(state), pipeline.models.layers):
        log.warning("frame 0: %s", notice.text)
    return state


def _pictures(
    job: Job, states: Iterable[FrameState], with_alpha: bool
) -> Iterator[tuple[np.ndarray, float]]:
    with offscreen_renderer() as renderer:
        for state in states:
            yield _picture(job, renderer, state, with_alpha), state.frame.time_s


def _picture(job: Job, renderer: Renderer, state: FrameState, with_alpha: bool) -> np.ndarray:
    def framed(pixels: np.ndarray) -> np.ndarray:
        return framing.cropped(pixels, job.settings.output.framing)

    picture = framed(
        montage.wireline_of(state)
        if job.sheet == "wireline"
        else renderer.image(compose(state), with_alpha)
    )
    if job.sheet == "pair":
        before = framed(state.frame.image[:, :: -1 if state.mirrored else 1])
        picture = sheet.pair(before, picture)
    return montage.captioned(picture, state) if job.caption else picture
