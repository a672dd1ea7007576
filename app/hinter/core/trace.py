"""How long each stage of the recent frames took. Any thread may add to a trace."""

import json
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hinter.core.writing import write_bytes

MASK_AGE = "mask age"
STAGES = (
    "capture",
    "tracking",
    "pre-processing",
    "inference",
    "decoding",
    "masks",
    "upload",
    "drawing",
    MASK_AGE,
)


class TraceSpan(NamedTuple):
    stage: str
    start_s: float  # on the time.perf_counter clock
    length_s: float
    detail: str = ""


class Trace(deque[TraceSpan]):
    def __init__(self) -> None:
        super().__init__(maxlen=6000)  # over 20 s at 30 fps

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started_s = time.perf_counter()
        yield
        self.append(TraceSpan(stage, started_s, time.perf_counter() - started_s))


def write_chrome_trace(spans: Iterable[TraceSpan], path: Path) -> None:
    """In the Trace Event Format that Perfetto and chrome://tracing open. Each stage gets a row."""
    rows: dict[str, int] = {}
    events = []
    for stage, start_s, length_s, detail in spans:
        event = {"pid": 1, "tid": rows.setdefault(stage, len(rows) + 1), "ts": start_s * 1e6}
        if stage == MASK_AGE:
            events.append({**event, "ph": "C", "name": stage, "args": {"ms": length_s * 1000}})
        else:
            events.append({**event, "ph": "X", "name": detail or stage, "dur": length_s * 1e6})
    for stage, row in rows.items():
        events.append(
            {"pid": 1, "tid": row, "ph": "M", "name": "thread_name", "args": {"name": stage}}
        )
    write_bytes(path, json.dumps({"traceEvents": events}).encode())
