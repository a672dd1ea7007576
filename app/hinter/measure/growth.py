"""How the time and memory of an export grow with the picture's size and the video's length."""

import itertools
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from hinter.compose.compose import compose
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.writing import writing_in_place
from hinter.measure.footage import RATE_HZ, clip_of, footage, forth_and_back
from hinter.measure.memory import apart, peak_mb, resident_mb
from hinter.measure.speed import FIXED
from hinter.output.video.encoder import VideoWriter
from hinter.render.renderer import offscreen_renderer
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings

SIZES = {"360p": (640, 360), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
MINUTES, LONG_LAG = (1, 10), 10
FRAMES = 16
STEPS = len(SIZES) + 1


def growth(settings: Settings, advance: Callable[[], None]) -> dict[str, Any]:
    by_size = {}
    for name, size in SIZES.items():
        by_size[name] = apart(_at_size, settings.changed(FIXED), size)
        advance()
    by_length = apart(_over_time, settings.changed(FIXED))
    advance()
    (small, *_, large), (short, long) = by_size.values(), by_length.values()
    return {
        "growth": by_size | by_length,
        "time_growth_4k": large["ms"] / small["ms"],
        "memory_growth_4k": large["mb"] / small["mb"],
        "time_growth_ten_minutes": long["ms"] / short["ms"],
        "memory_growth_ten_minutes": long["mb"] / short["mb"],
    }


def _recorded(settings: Settings, size: tuple[int, int], lag: int) -> Generator[None, None, None]:
    """Masks, draws and encodes one frame at each step, without end."""
    images = [frame.image for frame in footage(clip_of(settings), FRAMES)]
    reel = itertools.cycle(forth_and_back(images))
    frames = (
        Frame(resized(image, size)[:], i, i / RATE_HZ, epoch=1) for i, image in enumerate(reel)
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        offline_pipeline(settings, lag) as pipeline,
        offscreen_renderer() as renderer,
        writing_in_place(path := Path(folder, "take.mp4")) as file,
        closing(VideoWriter(file, path, RATE_HZ, live=True)) as writer,
    ):
        for state in states(pipeline, frames):
            renderer.draw(compose(state))
            writer.write(renderer.read(), state.frame.time_s)
            yield


def _frame_ms(steps: Iterator[None], count: int) -> float:
    started_s = time.process_time()
    return 1000 / sum(1 for _ in itertools.islice(steps, count)) * (time.process_time() - started_s)


def _at_size(settings: Settings, size: tuple[int, int]) -> dict[str, float]:
    times_ms: list[float] = []
    with closing(_recorded(settings, size, 0)) as steps:
        megabytes = peak_mb(
            lambda: times_ms.extend([_frame_ms(steps, 4), _frame_ms(steps, FRAMES)])
        )
    return {"ms": times_ms[-1], "mb": megabytes}


def _over_time(settings: Settings) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    with closing(_recorded(settings, SIZES["360p"], LONG_LAG)) as steps:
        for minute in range(1, MINUTES[-1] + 1):
            figures = {"ms": _frame_ms(steps, 60 * RATE_HZ), "mb": resident_mb()}
            found |= {f"minute {minute}": figures} if minute in MINUTES else {}
    return found
