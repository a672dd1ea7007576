"""Where one model's time and memory go."""

from collections import defaultdict
from statistics import median
from typing import Any

import psutil

from hinter.core.errors import blaming
from hinter.core.frame import Frame
from hinter.core.trace import TraceSpan
from hinter.inference import backends
from hinter.inference.loading import load_model
from hinter.inference.model import STAGES
from hinter.scene.settings import ModelSettings

BUDGET_S = 2.0


def profile_model(name: str, settings: ModelSettings, frame: Frame) -> dict[str, Any]:
    before = psutil.Process().memory_info().rss
    model = load_model(name, settings.backend, settings.device)
    first_s = sum(span.length_s for span in model(frame).spans)
    runs = min(max(round(BUDGET_S / first_s), 3), 50)
    spans = [span for _ in range(runs) for span in model(frame).spans]
    memory_mb = (psutil.Process().memory_info().rss - before) / 1e6
    with blaming(f"Cannot profile {name} on {model.backend}", Exception):
        feeds = model.feed.fill(frame)[0]
        steps = backends.runtime(model.backend).profile(
            model.manifest.file, model.device, feeds, runs
        )
    kinds: dict[str, list[float]] = defaultdict(list)
    for step in steps:
        kinds[step.kind].append(step.ms)
    return {
        "model": model.name,
        "backend": model.backend,
        "device": model.device,
        "input_size": model.feed.size,
        "runs": runs,
        "file_mb": model.manifest.file.stat().st_size / 1e6,
        "memory_mb": memory_mb,
        "stages_ms": {k: 1000 * median(s.length_s for s in spans if s.stage == k) for k in STAGES},
        "kinds": [
            {"kind": kind, "count": len(times), "ms": sum(times)}
            for kind, times in sorted(kinds.items(), key=lambda item: -sum(item[1]))
        ],
        "layers": [step._asdict() for step in steps],
    }


def as_spans(profile: dict[str, Any]) -> list[TraceSpan]:
    """One typical run: the stages, and the layers laid end to end under inference."""
    spans, clock_s = [], 0.0
    for stage, ms in profile["stages_ms"].items():
        spans.append(TraceSpan(stage, clock_s, ms / 1000))
        clock_s += ms / 1000
    clock_s = spans[1].start_s
    for layer in profile["layers"]:
        spans.append(
            TraceSpan("layers", clock_s, layer["ms"] / 1000, f"{layer['kind']} {layer['name']}")
        )
        clock_s += layer["ms"] / 1000
    return spans
