"""J&F of a pick on clips of one thing each, from the box in `prompt.json`, and what it costs."""

import itertools
import json
import math
import tempfile
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import mean

import numpy as np
from pydantic import BaseModel

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.passes import passes_for
from hinter.clip.store import Store
from hinter.compose.compose import compose
from hinter.core.errors import blaming
from hinter.core.layers import PERSON
from hinter.core.progress import unreported
from hinter.inference import catalogue
from hinter.inference.sam2 import weights
from hinter.measure.things import THING, j_and_f, labelled_frames
from hinter.output.bars import with_bars
from hinter.render.renderer import Renderer
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.runtime.offline.typed_picks import TypedPrompt, looked_up, with_picks
from hinter.scene.scene import Scene
from hinter.scene.settings import RAW, Settings
from hinter.sources.opening import open_source

PROMPT_FILE = "prompt.json"
IN_A_FILE = "file"
TIMED_FRAMES = 6  # of `precise`, which takes as long for one frame as for another


class _Prompted(BaseModel, allow_inf_nan=False):
    box: tuple[float, float, float, float]  # left, top, right and bottom, in the first frame


def score_pick(
    clip: Path,
    lags: Sequence[int],
    settings: Settings,
    renderer: Renderer,
    advance: Callable[[], None],
) -> dict[str, dict[str, float]]:
    """Scores the pick as a file's is followed, and as a camera's is at each lag.

    The masks are those that `hinter mask` writes. Loading the networks is not timed.
    """
    settings = settings.changed({"source.name": str(clip / "video.mp4")})
    scene = _with_the_pick(clip / PROMPT_FILE, settings)
    weights.load_sam2()
    scores = {}
    for lag in (0, *sorted({*lags} - {0})):
        frames = []
        cpu_s = 0.0
        with closing(_masks(settings, scene, THING, lag, renderer)) as masks:
            for _, truth in labelled_frames(clip):
                started_s = time.process_time()
                found = next(masks)
                cpu_s += time.process_time() - started_s
                frames.append(j_and_f(found, truth))
                advance()
        row = {"j_and_f": mean(frames), "cpu_s_a_frame": cpu_s / len(frames)}
        scores[str(lag or IN_A_FILE)] = row
    if catalogue.has_best_model():
        in_a_file = scores[IN_A_FILE]
        in_a_file["share_of_precise"] = in_a_file["cpu_s_a_frame"] / _precise_s(settings, renderer)
    return scores


def _with_the_pick(path: Path, settings: Settings) -> Scene:
    with blaming(f"Cannot read the box in {path}", ValueError):
        box = _Prompted.model_validate(json.loads(path.read_bytes())).box
    typed = TypedPrompt(text=f"box in {path}", name=THING, pixels=box, frame=0, inside=True)
    return with_picks(Scene(), settings.source.name, looked_up([typed], settings.source))


def _masks(
    settings: Settings, scene: Scene, layer: str, lag: int, renderer: Renderer
) -> Generator[np.ndarray, None, None]:
    """A file's pass gets an empty store, so that all its work is done and timed."""
    if layer == THING and not lag:  # Its pass has all the work.
        settings = settings.changed({"model.names": (), "tracking.enabled": False} | RAW)
    with (
        tempfile.TemporaryDirectory() as folder,
        open_source(settings.source) as source,
        offline_pipeline(settings, lag, [layer]) as pipeline,
    ):
        pipeline.new_source(source)
        pipeline.stage(settings.scene.name, scene)
        if not lag and (passes := passes_for(scene, settings, source)):
            analysed = ClipAnalysis(source, passes, settings.source)
            analysed.store = Store(Path(folder))
            analysed.complete(unreported)
            pipeline.use_clip(analysed)
        for state in states(pipeline, source.frames()):
            yield (
                with_bars(renderer.confidence(compose(state), layer), state.frame, blank=True) > 127
            )


def _precise_s(settings: Settings, renderer: Renderer) -> float:
    """Gives the CPU time of one frame of `hinter mask --model precise`."""
    precise = settings.changed({"model.names": [catalogue.BEST_MODEL]})
    with closing(_masks(precise, Scene(), PERSON, 0, renderer)) as masks:
        next(masks)
        started_s = time.process_time()
        count = sum(1 for _ in itertools.islice(masks, TIMED_FRAMES))
        return (time.process_time() - started_s) / count if count else math.inf
