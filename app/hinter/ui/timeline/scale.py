"""Turns times into places along the timeline, and chooses the ruler's ticks."""

import math
from dataclasses import dataclass, replace

from hinter.ui.clock import clock

LABEL_ROOM_PX = 64
WIDEST_FRAME_PX = 48
FRAME_STEPS = (1, 2, 5, 10, 15)
STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


@dataclass(frozen=True)
class TimeScale:
    duration_s: float = 1.0
    rate_hz: float = 30.0
    left_px: int = 0
    width_px: int = 1
    start_s: float = 0.0  # at its left end
    zoom: float = 1.0  # 1 shows the whole length

    @property
    def span_s(self) -> float:
        return self.duration_s / self.zoom

    @property
    def px_per_s(self) -> float:
        return self.width_px / self.span_s

    def x_of(self, time_s: float) -> float:
        return self.left_px + (min(time_s, self.duration_s) - self.start_s) * self.px_per_s

    def time_at(self, x: float) -> float:
        time_s = self.start_s + (x - self.left_px) / self.px_per_s
        return min(max(time_s, 0.0), self.duration_s)

    def shows(self, time_s: float) -> bool:
        return -0.5 <= self.x_of(time_s) - self.left_px <= self.width_px + 0.5

    def starting_at(self, start_s: float) -> "TimeScale":
        return replace(self, start_s=min(max(start_s, 0.0), self.duration_s - self.span_s))

    def zoomed(self, factor: float, about_s: float) -> "TimeScale":
        """That time keeps its place."""
        most = self.duration_s * self.rate_hz * WIDEST_FRAME_PX / self.width_px
        zoom = max(min(self.zoom * factor, most), 1.0)
        start_s = about_s - (about_s - self.start_s) * self.zoom / zoom
        return replace(self, zoom=zoom).starting_at(start_s)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns the ruler's times in view. Those between the labelled ones have no text."""
        end_s = self.start_s + self.span_s
        frame_px = self.px_per_s / self.rate_hz
        every = next((n for n in FRAME_STEPS if n * frame_px >= LABEL_ROOM_PX), None)
        if every and 2 * every <= round(self.rate_hz):
            return self._frame_ticks(every, end_s)
        wide_enough = (step for step in STEPS_S if step * self.px_per_s >= LABEL_ROOM_PX)
        step_s = next(wide_enough, STEPS_S[-1] * math.ceil(self.span_s / STEPS_S[-1] / 8))
        parts = 4 if step_s in (2, 60, 120) else 5
        numbers = range(int(self.start_s / step_s) * parts, int(end_s / step_s * parts) + 1)
        return [
            (n * step_s / parts, "" if n % parts else clock(n // parts * step_s)) for n in numbers
        ]

    def _frame_ticks(self, every: int, end_s: float) -> list[tuple[float, str]]:
        ticks = []
        for second in range(int(self.start_s), int(end_s) + 1):
            for frame in range(round(self.rate_hz)):
                is_labelled = not frame % every and frame + every <= round(self.rate_hz)
                label = f"{frame}f" if frame else clock(second)
                ticks.append((second + frame / self.rate_hz, label if is_labelled else ""))
        return [tick for tick in ticks if tick[0] <= end_s]

    def cells_s(self, width_px: float) -> list[float]:
        """Returns the middles of even cells in view, each one to two times that wide.

        A cell is the whole length halved some times, so that a small zoom keeps them.
        """
        count = 2 ** max(math.floor(math.log2(max(self.zoom * self.width_px / width_px, 1))), 0)
        cell_s = self.duration_s / count
        last = min(int((self.start_s + self.span_s) / cell_s), count - 1)
        return [(n + 0.5) * cell_s for n in range(int(self.start_s / cell_s), last + 1)]


def timecode(time_s: float, rate_hz: float) -> str:
    """Returns hours, minutes, seconds and frames."""
    whole_s, part_s = divmod(time_s + 0.05 / rate_hz, 1)
    minutes, seconds = divmod(int(whole_s), 60)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{seconds:02d}:{int(part_s * rate_hz):02d}"
