"""Draws a source frame by frame and writes it: `hinter render`, and the window's export.

Decoding, inference, analysis, drawing and encoding each have a thread, and overlap.
"""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from hinter.compose import farm_report
from hinter.compose.compose import compose
from hinter.compose.farm_visibility import survey_in, visibility
from hinter.compose.notices import scene_notice
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core import inputs, space
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, PERSON
from hinter.core.progress import Progress
from hinter.editing.arrival import Arrival
from hinter.loaders.titles import lettered
from hinter.output.audio.sound import FileSound
from hinter.output.bars import picture_box_in, with_bars
from hinter.output.export import Export
from hinter.output.following import FollowingCrop
from hinter.output.shaping import Shaping
from hinter.output.spreadsheet import write_csv
from hinter.output.stills import sheet
from hinter.pipeline.pipeline import Pipeline
from hinter.render.renderer import Renderer, offscreen_renderer
from hinter.runtime.offline.ahead import ahead
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.arrivals import looked_up
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.final import check_can_be_final, make_final
from hinter.runtime.offline.frames import (
    kept_if_cut,
    offline_pipeline,
    overlapped_states,
    states,
)
from hinter.runtime.offline.inputs import protect_inputs
from hinter.runtime.offline.mattes import cut_out
from hinter.runtime.offline.typed_picks import NamedPrompt, with_picks
from hinter.scene.background import fill_of
from hinter.scene.homes import shot_values
from hinter.scene.scene import Scene
from hinter.scene.settings import AUTO, Settings
from hinter.scene.viewpoints import ListedViewpoint, viewpoints_of
from hinter.sources.fades import end_of_fade, is_faint
from hinter.sources.opening import open_source
from hinter.sources.source import Source
from hinter.windfarm.lookout import NoViewpointError
from hinter.windfarm.reports import caption
from hinter.windfarm.survey import report_problems
from hinter.windfarm.verdicts import TurbineView

Sheet = Literal["pair", "wireline"]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    settings: Settings
    out: Path
    scene: Scene | None = None  # else frame 0 chooses one
    new_objects: tuple[Arrival, ...] = ()
    frames: int | None = None
    sheet: Sheet | None = None
    caption: bool = False
    table: Path | None = None
    from_s: float = 0.0
    to_s: float | None = None
    size: tuple[int, int] | None = None
    prompts: tuple[NamedPrompt, ...] = ()  # of new picks
    final: bool = False
    cutout: str | None = None  # a layer that is written alone, with alpha, in place of the scene
    layers: tuple[str, ...] = ()  # made everywhere, whether the scene needs them or not


class Composed(NamedTuple):
    source: Source
    first: FrameState  # the one that settled the scene
    packets: Iterator[tuple[FrameState, RenderPacket]]
    advance: Callable[[], None]  # for the progress, once a frame is done


@inputs.guarded()
def run(job: Job, progress: Progress) -> None:
    if job.out.suffix.lower() == ".pdf":
        _write_sheets(job, progress)
        return
    export = Export(job.out, job.settings.output.quality)
    if job.cutout:
        job = _for_the_cutout(job, export)
    settings = job.settings
    if job.caption or job.sheet == "wireline":
        lettered("", 1, (0, 0, 0))  # which starts Qt's fonts, as only this thread may
    with_alpha = (
        settings.view.mode == "objects" and export.holds_alpha and not (job.sheet or job.caption)
    )
    if settings.view.mode == "objects" and not export.holds_alpha:
        log.warning("%s has no alpha, so the objects are on a chequerboard", job.out.suffix)
    job = replace(job, frames=1) if export.is_image else job
    outputs = list(job.out.glob("[0-9]*.png")) if export.is_folder else []
    with ExitStack() as stack:
        source, first, packets, advance = stack.enter_context(
            composed(job, progress, "Rendering", outputs, [job.cutout] if job.cutout else [])
        )
        verdicts = _verdicts(first) if job.table or job.caption else []
        remarks = " ".join(farm_report.remarks(first, verdicts)) if job.caption else ""
        sound = None
        if export.holds_sound and source.sound and settings.output.sound in ("auto", "source"):
            sound = stack.enter_context(closing(FileSound(source.sound)))
        drawn = stack.enter_context(ahead(_pictures(job, packets, with_alpha, remarks), "drawing"))
        drawn = stack.enter_context(kept_if_cut(source, drawn))

        def counted() -> Iterator[tuple[np.ndarray, float]]:
            for picture in drawn:
                yield picture
                advance()

        export.write(counted(), source.rate_hz, sound, lambda: source.end_s)
        if job.table:
            write_csv(job.table, [row._asdict() for row in verdicts])


@contextmanager
def composed(
    job: Job,
    progress: Progress,
    doing: str,
    more_outputs: Sequence[Path] = (),
    cutouts: Sequence[str] = (),
) -> Iterator[Composed]:
    """Runs the job's passes, and then plays its frames on threads of their own.

    It raises if any of `more_outputs` is an input, or if any of `cutouts` is no mask.
    """
    with ExitStack() as stack:
        source = stack.enter_context(open_source(job.settings.source))
        _protect(job, source, more_outputs)
        pipeline = stack.enter_context(_staged(job, source))
        wanted = Excerpt(source, job.settings, job.from_s, job.to_s, job.frames)
        # The first frame settles the scene, and so which models run on the others.
        frames = source.frames()
        opening = next(frames)
        lit = _after_a_fade(job, source, opening)
        settling = _first_state(job, pipeline, wanted, lit or opening, progress)
        _protect(job, source, more_outputs)  # now that the objects' own files are read
        masks = [name for name in pipeline.given_layers if pipeline.layer_table.spec(name).is_mask]
        if unknown := [name for name in cutouts if name not in masks]:
            there_are = ", ".join(sorted(masks)) or "none"
            raise HinterError(f"Cannot cut out {unknown[0]}: the masks and picks are {there_are}")
        _report(job, pipeline, settling)
        first = next(states(pipeline, [opening])) if lit else settling
        later = wanted.needed(first.frame, frames)
        played = stack.enter_context(overlapped_states(pipeline, later))
        advance = stack.enter_context(progress(doing, wanted.count))
        packets = _packets(job, itertools.chain([first], played), wanted)
        yield Composed(source, settling, stack.enter_context(ahead(packets, "analysis")), advance)


def _for_the_cutout(job: Job, export: Export) -> Job:
    """Of the scene, only the picks are needed."""
    assert job.cutout
    if not export.holds_alpha:
        raise HinterError(
            f"Cannot cut out {job.cutout}: {job.out.suffix} has no alpha. "
            "Use .mov, .webm, .png, or no suffix for a folder"
        )
    return replace(
        job,
        settings=job.settings.changed({"scene.background": "", "view.mode": "composite"}),
        scene=Scene(shots=job.scene.shots if job.scene else ()),
        new_objects=(),
        layers=(job.cutout,),
    )


def _after_a_fade(job: Job, source: Source, opening: Frame) -> Frame | None:
    """Returns the frame that settles the scene in the place of one that shows too little."""
    if source.live or source.still or not is_faint(opening.image):
        return None
    with open_source(job.settings.source) as again:
        return end_of_fade(again.frames())


@contextmanager
def _staged(job: Job, source: Source) -> Iterator[Pipeline]:
    """The job's scene is the one that counts, and its file may be gone."""
    if job.final:
        check_can_be_final(source, job.settings)
    layers = [*job.layers, PERSON] if job.size else [*job.layers]
    with offline_pipeline(job.settings.changed({"scene.name": AUTO}), layers=layers) as pipeline:
        if fill_of(job.settings.scene.background) and PERSON not in pipeline.models.layers:
            raise HinterError("The background needs a person layer, which the model does not give")
        pipeline.new_source(source)
        pipeline.stage(job.settings.scene.name, job.scene)
        yield pipeline


def _write_sheets(job: Job, progress: Progress) -> None:
    """Of every viewpoint of the scene, in the order of their numbers."""
    from hinter.windfarm.reports import sheets  # which loads Qt

    scene = job.scene
    if not (scene and scene.farm):
        raise HinterError("A PDF sheet needs a farm: give --layout FILE")
    listed = viewpoints_of(scene, job.settings)

    def state_of(viewpoint: ListedViewpoint) -> FrameState:
        one = job
        if not viewpoint.is_open:
            aim = shot_values(scene, viewpoint.shot.source) | {"source.name": viewpoint.shot.source}
            one = replace(job, settings=job.settings.changed(aim), new_objects=(), prompts=())
        with open_source(one.settings.source) as source, _staged(one, source) as pipeline:
            _protect(one, source)
            first = Excerpt(source, one.settings, frames=1)
            state = _first_state(one, pipeline, first, next(source.frames()), progress)
            _report(one, pipeline, state)
        return replace(state, mirrored=False)  # or its scale of bearings would be false

    def sheets_of(viewpoint: ListedViewpoint, state: FrameState) -> sheets.ViewpointSheets:
        verdicts = _verdicts(state)
        if job.table and viewpoint.is_open:
            write_csv(job.table, [row._asdict() for row in verdicts])
        plain = compose(state).styled(mode="composite", comparison=None, tinted=False)
        return sheets.ViewpointSheets(
            number=viewpoint.number,
            name=viewpoint.name,
            survey=survey_in(state),
            heading_deg=space.angles_deg(state.camera.rotation)[0],
            facts=farm_report.facts(state),
            remarks="\n".join(farm_report.remarks(state, verdicts)),
            photos=sheets.Photos(
                before=state.frame.image,
                montage=renderer.image(plain),
                camera=state.camera,
                skyline=farm_report.photo_skyline(state),
                verdicts=verdicts,
            ),
        )

    def drawn() -> Iterator[sheets.ViewpointSheets]:
        """A photo with no position is left out, as long as another has one."""
        left_out = 0
        for viewpoint in listed:
            title = f"Viewpoint {viewpoint.number} ({viewpoint.name})"
            try:
                yield sheets_of(viewpoint, state_of(viewpoint))
            except NoViewpointError:
                left_out += 1
                if left_out == len(listed):
                    raise
                log.warning("%s has no position, so it has no sheets.", title)
            except HinterError as error:
                if len(listed) == 1:
                    raise
                raise HinterError(f"{title}: {error}") from None
            advance()

    with offscreen_renderer() as renderer, progress("Drawing viewpoints", len(listed)) as advance:
        sheets.write_sheets(job.out, job.settings.farm, drawn())


def _verdicts(state: FrameState) -> list[TurbineView]:
    verdicts = visibility(state)
    for sentence in caption.of_the_verdicts(verdicts):
        log.info("%s", sentence)
    return verdicts


def _protect(job: Job, source: Source, more_outputs: Sequence[Path] = ()) -> None:
    new = Scene(objects=tuple(arrival.obj for arrival in job.new_objects))
    files = [*(job.scene.files if job.scene else ()), *new.files]
    for output in filter(None, (job.out, job.table)):
        protect_inputs(source, job.settings, output, files)
    for output in more_outputs:
        inputs.refuse_to_replace(output)
    if job.table and job.table.resolve() == job.out.resolve():
        raise HinterError(f"Cannot write both the picture and the table to {job.out}")


def _first_state(
    job: Job, pipeline: Pipeline, wanted: Excerpt, frame: Frame, progress: Progress
) -> FrameState:
    """Returns the first frame with the new objects in it, once the scene's passes have run."""
    # In a source with no end, a path takes as long as the output.
    until_s = wanted.from_s + ((wanted.count or 1) - 1) / wanted.source.rate_hz
    new_objects = [replace(one, until_s=until_s or None) for one in job.new_objects]
    arrivals = looked_up(new_objects, job.settings)  # a bad place fails before a long solve
    standing_s = [time_s for one in arrivals for time_s in one.times_s]
    if any(one.pixel for one in arrivals) and DEPTH in pipeline.models.layers:
        pipeline.want_ground(True)
    clip = analyse_clip(pipeline, wanted, progress, standing_s)
    if clip and standing_s:
        arrivals = looked_up(new_objects, job.settings, clip)
    state = next(states(pipeline, [frame]))

    def renewed() -> FrameState:
        pipeline.step(None, frame.captured_s)
        return pipeline.again() or state

    is_stopgap = pipeline.scene_name == "room" and DEPTH not in pipeline.models.named_layers
    if arrivals and is_stopgap and not job.scene:  # It was chosen only so that something shows.
        pipeline.stage("empty", Scene())
        state = renewed()
    for arrival in arrivals:
        if arrival.needs_ground(state):
            pipeline.want_ground(True)
            state = renewed()
        if "ground" in state.provisional and arrival.placed(state, state.scene).anchor == "ground":
            pipeline.want_ground(True)
            analyse_clip(pipeline, wanted, progress, [frame.time_s])
            state = renewed()
        pipeline.stage(pipeline.scene_name, arrival.put_in(state.scene, state))
        pipeline.want_ground(False)
        state = renewed()
    if job.prompts:
        picked = with_picks(state.scene, job.settings.source.name, job.prompts)
        pipeline.stage(pipeline.scene_name, picked)
        pipeline.picks.offer(frame, pipeline.models)
        state = renewed()
    # The masks may have chosen the scene by now, and new objects may need more.
    if (arrivals or job.prompts or not job.scene) and analyse_clip(pipeline, wanted, progress):
        state = renewed()
    if job.final:
        make_final(pipeline, wanted, progress, _preview(job, pipeline, wanted, progress))
        state = renewed()
    return state


def _preview(
    job: Job, staged: Pipeline, wanted: Excerpt, progress: Progress
) -> Iterator[RenderPacket] | None:
    """Gives the frames without final edges, which show where those are needed.

    It gives None if they are needed everywhere.
    """
    settings = job.settings
    shows_layers = job.layers or settings.view.mode not in ("composite", "objects", "ghost")
    if shows_layers or fill_of(settings.scene.background) or job.sheet or wanted.source.still:
        return None

    def packets() -> Iterator[RenderPacket]:
        with (
            open_source(settings.source) as source,
            _staged(replace(job, scene=staged.scene), source) as pipeline,
            progress("Finding where objects lie", wanted.count) as advance,
        ):
            pipeline.use_clip(staged.clip)
            frames = source.frames()
            first = next(frames)
            played = states(
                pipeline, itertools.chain([first], wanted.needed(first, frames, source))
            )
            for state in wanted.among(played, lambda state: state.frame):
                yield compose(state)
                advance()

    return packets()


def _report(job: Job, pipeline: Pipeline, state: FrameState) -> None:
    """Says what a user should know of the first frame, or raises."""
    number = state.frame.index
    if not job.scene:
        log.info("no scene was chosen, and %s suits frame %d", pipeline.scene_name, number)
    followed = job.settings.output.crop_follows
    if job.size and followed not in (PERSON, *pipeline.given_layers):
        raise HinterError(f"The crop cannot follow {followed}: there is no pick of that name")
    new = state.scene.objects[len(state.scene.objects) - len(job.new_objects) :]
    known = {obj.id for obj in state.scene.objects if obj.kind != "farm" and obj not in new}
    for name, error in state.assets.failures.items():
        if name not in known:
            raise error
        log.warning("%s. The scene is drawn without %s.", error, name)
    if survey := state.survey:
        report_problems(survey)
        if survey.out_of_range:
            raise HinterError(survey.out_of_range)
        log.info("%s", survey.count)
        for name, value in farm_report.facts(state).items():
            log.info("%s: %s", name, value)
        log.info("%s", farm_report.assumed(state))
    elif job.sheet == "wireline" or job.caption or job.table:
        raise HinterError("A wireline, a caption and a table each need a farm: give --layout FILE")
    if notice := scene_notice(state, compose(state), pipeline.models.layers):
        log.warning("frame %d: %s", number, notice.text)


def _packets(
    job: Job, states: Iterable[FrameState], wanted: Excerpt
) -> Iterator[tuple[FrameState, RenderPacket]]:
    crop = FollowingCrop(job.size) if job.size else None
    shaping = Shaping()
    windows = ((state, crop.window(state) if crop else None) for state in states)
    for state, window in wanted.among(windows, lambda pair: pair[0].frame):
        if job.size and (box := picture_box_in(state.frame, job.size)):
            yield state, compose(state, size=(box.width, box.height))
        elif job.size:
            yield state, compose(state, window, job.size)
        else:
            yield state, shaping.packet(state, follows=False)


def _pictures(
    job: Job, packets: Iterable[tuple[FrameState, RenderPacket]], with_alpha: bool, remarks: str
) -> Iterator[tuple[np.ndarray, float]]:
    with offscreen_renderer() as renderer:
        for state, packet in packets:
            picture = _picture(job, renderer, state, packet, with_alpha)
            if job.caption:
                facts = [f"{name}: {value}" for name, value in farm_report.facts(state).items()]
                picture = sheet.with_caption(picture, facts, remarks)
            yield picture, state.frame.time_s


def _picture(
    job: Job, renderer: Renderer, state: FrameState, packet: RenderPacket, with_alpha: bool
) -> np.ndarray:
    if job.cutout:
        return framed(job, state, cut_out(renderer, packet, job.cutout), blank=True)

    def as_in_the_view(unmirrored: np.ndarray) -> np.ndarray:
        return framed(
            job, state, renderer.image(RenderPacket(unmirrored, 0.0, packet.camera, packet.view))
        )

    if job.sheet == "wireline":
        from hinter.windfarm.reports.wireline import wireline_picture  # which loads Qt

        skyline = farm_report.photo_skyline(state)
        lines = wireline_picture(survey_in(state), skyline, state.camera, state.mirrored)
        picture = as_in_the_view(lines[:, :: -1 if state.mirrored else 1])
    else:
        picture = framed(job, state, renderer.image(packet, with_alpha))
    if job.sheet == "pair":
        picture = sheet.pair(as_in_the_view(state.frame.image), picture)
    return picture


def framed(job: Job, state: FrameState, pixels: np.ndarray, blank: bool = False) -> np.ndarray:
    """Returns it inside its bars, `blank` or the file's. A crop to another shape has none."""
    settings = job.settings
    if not job.size and settings.output.framing != "source":
        return pixels
    # A blurred fill would show the room that a new background hides.
    shows_room = settings.view.mode in ("composite", "ghost")
    blank = blank or not shows_room or bool(fill_of(settings.scene.background))
    return with_bars(pixels, state.frame, job.size, blank, state.mirrored)
