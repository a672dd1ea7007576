"""Draws a source frame by frame and writes it: `hinter render`, and the window's export."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from app.errors import HinterError
from app.frame import Frame
from app.output import framing, sheet
from app.output.export import Export
from app.output.sound import FileSound
from app.output.spreadsheet import write_csv
from app.pipeline import farm_view
from app.pipeline.arriving import arrived
from app.pipeline.notices import scene_notice
from app.pipeline.offline import offline_pipeline, shots
from app.pipeline.pipeline import Pipeline
from app.render.renderer import Renderer, offscreen_renderer
from app.render.shot import Shot
from app.scene.scene import Movable, Scene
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
    arriving: tuple[Movable, ...] = ()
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
        renderer = stack.enter_context(offscreen_renderer())
        pipeline.new_source(source)
        pipeline.stage(settings.scene.name, job.scene)
        frames, total = limited(source, 1 if export.is_image else job.frames)
        played = shots(pipeline, frames)
        first = _prepared(job, pipeline, next(played))
        rows = farm_view.visibility(first) if job.table else []
        sound = None
        if export.holds_sound and source.sound and settings.output.sound in ("auto", "source"):
            sound = stack.enter_context(closing(FileSound(source.sound)))
        advance = stack.enter_context(progress(total))

        def pictures() -> Iterator[tuple[np.ndarray, float]]:
            for shot in itertools.chain([first], played):
                yield _picture(job, renderer, shot, with_alpha), shot.frame.time_s
                advance()

        export.write(pictures(), source.rate_hz, sound)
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
    files = [*(job.scene.files if job.scene else ()), *Scene(objects=job.arriving).files]
    numbered = [path for path in (Path(source.name), *files) if path.stem.isdigit()]
    frames = [job.out / f"{path.stem}.png" for path in numbered if export.is_folder]
    for output in filter(None, (job.out, job.table, *frames)):
        protect_inputs(source, job.settings, output, files)
    if job.table and job.table.resolve() == job.out.resolve():
        raise HinterError(f"Cannot write both the picture and the table to {job.out}")


def _prepared(job: Job, pipeline: Pipeline, shot: Shot) -> Shot:
    """The first shot with the new objects in it. It says what a user should know."""
    if not job.scene:
        log.info("no scene was chosen, and %s suits frame 0", pipeline.scene_name)
    known = {thing.id for thing in shot.scene.objects if thing.kind != "farm"}
    for thing in job.arriving:
        pipeline.stage(pipeline.scene_name, shot.scene.added(arrived(thing, shot)))
        shot = pipeline.again() or shot
    for name, error in pipeline.props.failures.items():
        if name not in known:
            raise error
        log.warning("%s. The scene is drawn without %s.", error, name)
    if survey := shot.survey:
        report_problems(survey)
        if survey.out_of_range:
            raise HinterError(survey.out_of_range)
        log.info("%s", survey.count)
        for name, value in farm_view.facts(shot).items():
            log.info("%s: %s", name, value)
        log.info("%s", farm_view.assumed(shot))
    elif job.sheet == "wireline" or job.caption or job.table:
        raise HinterError("A wireline, a caption and a table each need a farm: give --layout FILE")
    if notice := scene_notice(shot, pipeline.models.layers):
        log.warning("frame 0: %s", notice.text)
    return shot


def _picture(job: Job, renderer: Renderer, shot: Shot, with_alpha: bool) -> np.ndarray:
    def framed(pixels: np.ndarray) -> np.ndarray:
        return framing.cropped(pixels, job.settings.output.framing)

    picture = framed(
        farm_view.wireline_of(shot) if job.sheet == "wireline" else renderer.image(shot, with_alpha)
    )
    if job.sheet == "pair":
        before = framed(shot.frame.image[:, :: -1 if shot.mirrored else 1])
        picture = sheet.pair(before, picture)
    return farm_view.captioned(picture, shot) if job.caption else picture
