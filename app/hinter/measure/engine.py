"""What the engine and the label path cost, besides the network."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.packet import OccludingLayer, Occlusion
from hinter.core.frame import Frame
from hinter.core.instance import WHOLE
from hinter.core.noise import fractal
from hinter.inference.decoders import labels
from hinter.inference.decoders.raw import Raw
from hinter.inference.engine import Engine
from hinter.inference.manifest import Output
from hinter.measure.live import Reel, run_live
from hinter.measure.speed import FIXED, peer, turn_about
from hinter.render.renderer import Renderer
from hinter.scene.settings import Settings

POSE_FILE = "yolo11n-pose_int8.onnx"
SIDE, PERSON = 513, 15


def engine_costs(frame: Frame, renderer: Renderer) -> dict[str, float]:
    overheads, shares = [], []
    with Engine() as engine:
        for _ in range(60):
            started_s = time.perf_counter()
            engine.submit(frame)
            result = engine.get_result(None)
            whole_s = time.perf_counter() - started_s
            assert result
            before_s, call_s, after_s = (span.length_s for span in result.spans)
            overheads.append((whole_s - before_s - call_s - after_s) / call_s)
            shares.append((before_s + after_s) / call_s)
        started_s = time.process_time()
        time.sleep(1)
        idle = time.process_time() - started_s
    return {
        "engine_overhead": median(overheads),
        "prepost_share": median(shares),
        "idle_cpu_share": idle,
        **_label_map(frame, renderer),
    }


def _label_map(frame: Frame, renderer: Renderer) -> dict[str, float]:
    """From the model's int32 output to a mask on the GPU, ready for the occlusion shader."""
    noise = fractal(np.random.default_rng(0), (SIDE, SIDE), (4, 4), 3)
    output = np.clip(PERSON + 2 * noise, 0, 20).astype(np.int32)
    wanted = Output(decoder="labels", channels=(PERSON,))

    def hand_over(mask: Mask) -> None:
        renderer.upload(Occlusion({"person": OccludingLayer(mask)}))
        renderer.context.finish()

    def by_hinter() -> None:
        layer = labels.decode(Raw([output], ["labels"], (SIDE, SIDE), WHOLE, frame), wanted).layer
        hand_over(Mask(layer.confidence, None, layer.labels, layer.classes))

    def by_loop() -> None:
        mask = np.empty((SIDE, SIDE), np.uint8)
        for row in range(SIDE):
            for column in range(SIDE):
                mask[row, column] = 255 if output[row, column] == PERSON else 0
        hand_over(Mask(mask))

    times_ms = turn_about({"hinter": by_hinter, "loop": by_loop}, rounds=15)
    return {
        "label_map_speedup": times_ms["loop"] / times_ms["hinter"],
        "label_map_ms": times_ms["hinter"],
    }


def async_gain(images: Sequence[np.ndarray], peers: Path, renderer: Renderer) -> dict[str, float]:
    posing = Settings().changed(FIXED | {"model.names": [str(peer(peers, POSE_FILE))]})
    rates = {
        mode: run_live(Reel(images, False), posing.changed({"model.mode": mode}), renderer, 3)
        for mode in ("async", "sync")
    }
    return {"async_speedup": rates["async"].display_hz / rates["sync"].display_hz}
