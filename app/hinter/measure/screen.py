"""Starts a player on numbered footage, and counts the frames that reach the screen."""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

import mss
import numpy as np
import psutil

from hinter.core.errors import HinterError
from hinter.measure.frame_numbers import Box, find_strip, number_in

POLL_S, SEARCH_EVERY_S, PATIENCE_S = 0.004, 0.25, 60.0


@dataclass(frozen=True)
class Watched:
    rate_hz: float  # of distinct frames
    delay_ms: float  # the median, from sending a frame to its showing. For a file it is 0
    dropped: int  # frames between two that showed
    longest_gap_ms: float
    cpu_cores: float  # of the player's process
    span_s: tuple[float, float]  # on the `time.time` clock
    printed: str


@contextmanager
def held_screen() -> Iterator[tuple[int, int] | None]:
    """Its size, or None if there is none to read.

    An X server resets when its last client leaves, and refuses new ones meanwhile. So this stays.
    """
    try:
        screen = mss.MSS()
    except mss.ScreenShotError:
        yield None
        return
    with screen:
        yield screen.monitors[0]["width"], screen.monitors[0]["height"]


def watch(
    command: Sequence[str],
    environment: Mapping[str, str],
    sent_s: Mapping[int, float] | None,
    warm_up_s: float,
    seconds: float,
) -> Watched:
    """`sent_s` is a stream's, and None for a file."""
    with mss.MSS() as screen, tempfile.TemporaryFile("w+") as output:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        player = psutil.Popen(command, env=environment, **pipes)
        try:
            strip = _await_strip(screen, player)
            time.sleep(warm_up_s)
            strip = strip and _await_strip(screen, player)  # the window may have moved since
            if strip:
                started_s, cpu_s = time.time(), sum(player.cpu_times()[:2])
                shown = _shown(screen, strip, sent_s, seconds)
                ended_s, cpu_s = time.time(), sum(player.cpu_times()[:2]) - cpu_s
        finally:
            if player.poll() is None:
                player.kill()
            player.wait()
        output.seek(0)
        printed = output.read()
    if not strip or len(shown) < 2:
        raise HinterError(f"Cannot time {command[0]}: its picture did not show. {printed[-300:]}")
    numbers, times_s, delays_s = np.transpose(shown)
    return Watched(
        rate_hz=len(shown) / seconds,
        delay_ms=1000 * median(delays_s.tolist()),
        dropped=int(np.maximum(np.diff(numbers) - 1, 0).sum()),  # A loop's start counts as none.
        longest_gap_ms=1000 * float(np.diff(times_s).max()),
        cpu_cores=cpu_s / (ended_s - started_s),
        span_s=(started_s, ended_s),
        printed=printed,
    )


def _await_strip(screen: mss.MSS, player: psutil.Popen) -> Box | None:
    deadline_s, whole = time.monotonic() + PATIENCE_S, screen.monitors[0]
    while player.poll() is None and time.monotonic() < deadline_s:
        if box := find_strip(np.asarray(screen.grab(whole))):
            left, top, right, bottom = np.add(box, (whole["left"], whole["top"]) * 2).tolist()
            return left, top, right, bottom
        time.sleep(SEARCH_EVERY_S)
    return None


def _shown(
    screen: mss.MSS, strip: Box, sent_s: Mapping[int, float] | None, seconds: float
) -> list[tuple[int, float, float]]:
    """For each new frame: its number, when it showed, and how long after it was sent."""
    shown, end_s = [], time.perf_counter() + seconds
    last = number_in(np.asarray(screen.grab(strip)))
    while time.perf_counter() < end_s:
        number, now_s = number_in(np.asarray(screen.grab(strip))), time.perf_counter()
        if number not in (None, last) and (sent_s is None or number in sent_s):
            assert number is not None
            shown.append((number, now_s, 0.0 if sent_s is None else now_s - sent_s[number]))
            last = number
        time.sleep(POLL_S)
    return shown
