"""Window rate and delay: the real window beside `ffplay`, on the same stream, turn about."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from hinter.core import process, resources
from hinter.core.prompts import Prompt
from hinter.editing.picking import with_prompts
from hinter.inference.catalogue import NotFetchedError
from hinter.inference.sam2 import weights
from hinter.measure.analysed_file import analysed_file
from hinter.measure.frame_numbers import BLUR_PROOF_PX
from hinter.measure.numbered_stream import NumberedStream
from hinter.measure.screen import Watched, held_screen, watch
from hinter.measure.speed import SLOW_MODEL_S, summarised
from hinter.scene.scene_file import load_scene, save_scene

PICTURE = (1152, 648)
SCREEN_NEEDED = (1700, 820)  # for the picture and the panel
WARM_UP_S, SECONDS = 2.5, 4.0
SLOWEST_MODEL_S = 7.0
PICK_WARM_UP_S = 8.0  # in which SAM 2 loads, and gives the results from which the student starts
PICKED = Prompt(point=(0.34, 0.02), corner=(0.9, 0.98))  # about where a speaker sits
# As little delay as it can have: no probing, no buffer, and each frame shown as it comes.
FFPLAY = (
    "ffplay", "-loglevel", "error", "-probesize", "32", "-analyzeduration", "0",
    "-fflags", "nobuffer", "-flags", "low_delay", "-vf", "setpts=0",
    "-x", str(PICTURE[0]), "-y", str(PICTURE[1]),
)  # fmt: skip
log = logging.getLogger(__name__)


class Run(NamedTuple):
    footage: str
    changes: Mapping[str, Any] | None  # None for ffplay
    stands_a_model: bool = False
    records: bool = False
    picks: bool = False


RUNS = {
    "ffplay_landscape": Run("landscape", None),
    "wind_farm": Run("landscape", {"scene.name": "wind-farm"}),
    "no_model": Run("landscape", {"scene.name": "wind-farm", "model.names": []}),
    "slow_model": Run("landscape", {"scene.name": "wind-farm", "model.slow_s": SLOW_MODEL_S}),
    "slowest_model": Run("landscape", {"scene.name": "wind-farm", "model.slow_s": SLOWEST_MODEL_S}),
    "ffplay_speaker": Run("speaker", None),
    "orbit": Run("speaker", {"scene.name": "orbit"}),
    "recording": Run("speaker", {"scene.name": "orbit"}, records=True),
    "live_pick": Run("speaker", {"scene.name": "title"}, picks=True),
    "room": Run("speaker", {"scene.name": "room"}),
    "ffplay_large_number": Run("large_number", None),
    "blur": Run("large_number", {"scene.name": "title", "scene.background": "blur"}),
    "ffplay_walk": Run("walk", None),
    "standing": Run("walk", {"scene.name": "empty"}, stands_a_model=True),
    "analysed_file": Run("file", {}, stands_a_model=True),
}
AGAINST_FFPLAY = {
    name: f"ffplay_{RUNS[name].footage}"
    for name in ("wind_farm", "orbit", "recording", "blur", "room", "live_pick", "standing")
}


def window_rates(
    footage: Mapping[str, Sequence[np.ndarray]],
    changes: Mapping[str, Any],
    rounds: int,
    advance: Callable[[], None],
    model: Path | None = None,
) -> dict[str, Any]:
    """`footage` holds the pictures of a landscape, of a speaker, and of a walk."""
    watched: dict[str, list[Watched]] = {name: [] for name in RUNS}
    try:
        weights.check_fetched()
    except NotFetchedError as error:
        log.warning("Picks are not timed. %s", error)
        del watched["live_pick"]
    with held_screen() as size, ExitStack() as stack:
        if not (size and np.greater_equal(size, SCREEN_NEEDED).all() and shutil.which("ffplay")):
            log.warning(
                "The window is not timed: that needs ffplay, and a screen of %d×%d or more, such "
                'as xvfb-run -s "-screen 0 1920x1080x24" gives',
                *SCREEN_NEEDED,
            )
            return {}
        streams = {
            name: stack.enter_context(closing(NumberedStream(images)))
            for name, images in footage.items()
        }
        large = NumberedStream(footage["speaker"], BLUR_PROOF_PX)
        streams["large_number"] = stack.enter_context(closing(large))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        of_the_file = analysed_file(footage["walk"], folder, changes, "live_pick" in watched)

        def watch_run(run: Run) -> Watched:
            stream = streams.get(run.footage)
            if stream and run.changes is None:
                return watch_ffplay(stream)
            both = {**changes, **(run.changes or {}), **({} if stream else of_the_file)}
            return watch_window(
                stream,
                both,
                seconds=max(SECONDS, both.get("model.slow_s", 0)),  # so that a result falls in
                model=str(model or "") if run.stands_a_model else None,
                records=run.records,
                picks=run.picks,
            )

        for turn in range(rounds):
            for name in list(watched)[:: -1 if turn % 2 else 1]:  # so that drift cancels
                watched[name].append(watch_run(RUNS[name]))
                advance()
    return summarised(_compared(watched)) | {
        "window_runs": {name: _medians(rows) for name, rows in watched.items()}
    }


def watch_ffplay(stream: NumberedStream, seconds: float = SECONDS) -> Watched:
    return watch([*FFPLAY, stream.url], os.environ, stream.sent_s, 1.0, seconds)


def watch_window(
    stream: NumberedStream | None,
    changes: Mapping[str, Any],
    seconds: float = SECONDS,
    model: str | None = None,
    records: bool = False,
    picks: bool = False,
) -> Watched:
    """With the default settings but for `changes`, and with adaptive quality off.

    With no stream, the changes name a numbered file.
    """
    changes = {**changes, "window.adaptive": False}
    if stream:
        changes["source.name"] = stream.url
    with tempfile.TemporaryDirectory() as folder:
        changes |= {"output.folder": folder, "output.countdown_s": 0, "output.sound": "none"}
        if picks or not stream:
            _lend_the_pick_weights(Path(folder))
        if picks:
            changes["scene.name"] = _scene_with_a_pick(changes, Path(folder))
        asked = json.dumps([changes, PICTURE, model, records])
        command = process.command("hinter.cli.timed_window", asked)
        environment = process.environment() | {"HINTER_CONFIG_DIR": folder}
        warm_up_s = PICK_WARM_UP_S if picks else WARM_UP_S
        return watch(command, environment, stream.sent_s if stream else None, warm_up_s, seconds)


def _lend_the_pick_weights(config_folder: Path) -> None:
    with suppress(NotFetchedError):
        fetched = weights.check_fetched().parent
        own = config_folder / fetched.relative_to(resources.settings_file().parent)
        shutil.copytree(fetched, own)


def _scene_with_a_pick(changes: Mapping[str, Any], folder: Path) -> str:
    """Saves that scene in the folder, and returns its name."""
    scene = load_scene(changes["scene.name"])
    path = folder / "picked.toml"
    save_scene(with_prompts(scene, changes["source.name"], "thing", [PICKED]), path)
    return str(path)


def mask_hz(watched: Watched) -> float:
    """From the counts that the timed window prints."""
    rows = [line.split()[1:] for line in watched.printed.splitlines() if line.startswith("masks ")]
    if not rows:
        return 0.0
    first, last = np.interp(watched.span_s, *np.array(rows, float).T)
    return float((last - first) / np.ptp(watched.span_s))


def _compared(watched: Mapping[str, Sequence[Watched]]) -> dict[str, list[float]]:
    def pairs(first: str, second: str) -> list[tuple[Watched, Watched]]:
        return list(zip(watched[first], watched[second], strict=True))

    samples = {}
    for name in filter(watched.get, AGAINST_FFPLAY):
        limit = AGAINST_FFPLAY[name]
        samples[f"window_ratio_{name}"] = [a.rate_hz / b.rate_hz for a, b in pairs(name, limit)]
        samples[f"window_delay_{name}_ms"] = [
            a.delay_ms - b.delay_ms for a, b in pairs(name, limit)
        ]
    for key, name in (("680_ms_model", "slow_model"), ("7_s_model", "slowest_model")):
        both = pairs(name, "ffplay_landscape")
        samples[f"window_ratio_{key}"] = [a.rate_hz / b.rate_hz for a, b in both]
        samples[f"window_delay_{key}_ms"] = [a.delay_ms - b.delay_ms for a, b in both]
    samples["window_ratio_slow_model"] = [
        slow.rate_hz / none.rate_hz for slow, none in pairs("slow_model", "no_model")
    ]
    samples["window_dropped_analysed_file"] = [run.dropped for run in watched["analysed_file"]]
    return samples


def _medians(rows: Sequence[Watched]) -> dict[str, float]:
    keys = ("rate_hz", "delay_ms", "dropped", "longest_gap_ms", "cpu_cores")
    medians = {key: median(getattr(row, key) for row in rows) for key in keys}
    return medians | {"mask_hz": median(map(mask_hz, rows))}
