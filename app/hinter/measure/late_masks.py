"""Scores a model's late masks against its own prompt ones, so that a clip needs no labels."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_at_most, size_of
from hinter.inference.engine import Engine
from hinter.pipeline.mask_tracker import MaskTracker
from hinter.scene.settings import STEPS, Settings, SourceSettings
from hinter.sources.opening import open_source

MAX_FRAMES = 420  # twice the lag of a 7 s model
PIXELS = 640 * 360
MIN_SHARE = 0.01  # a class on less of a clip than this is not what it shows


def stale_index(index: int, lag: int) -> int:
    """Gives the frame of the newest result, as `--lag` plays a model."""
    return max(index // lag - 1, 0) * lag if lag else index


def played_late(
    frames: Iterable[Frame],
    layer: str,
    mask_at: Callable[[int], np.ndarray],
    lag: int,
    settings: Settings,
) -> Iterator[np.ndarray]:
    """Gives Hinter's mask for each frame, from a model that knows `mask_at` but is `lag` late."""
    index = 0
    steps = {step: getattr(settings.occlusion, step) for step in STEPS}
    with MaskTracker(lambda _: mask_at(index), [layer], lag=lag, **steps) as tracker:
        for frame in frames:
            yield tracker.step(frame).mask(layer) > 0.5
            index += 1


def score_clip(
    clip: Path, lags: Sequence[int], settings: Settings, advance: Callable[[], None]
) -> dict[str, Any]:
    """Gives each layer's scores at each lag, over the frames from the lag onward."""
    scores: dict[str, Any] = {}
    for layer, prompt in _prompt_masks(clip, settings, advance).items():
        if np.mean([mask.mean() for mask in prompt]) >= 255 * MIN_SHARE:
            scores[layer] = {
                str(lag): _score(clip, layer, prompt, lag, settings)
                for lag in lags
                if 0 < lag < len(prompt)
            }
    return scores


def _score(
    clip: Path, layer: str, prompt: Sequence[np.ndarray], lag: int, settings: Settings
) -> dict[str, float]:
    """The errors are shares of the pixels, and `worse` is a share of the frames, all in %."""
    played = played_late(_frames(clip), layer, lambda index: prompt[index] / 255, lag, settings)
    rows = []
    for index, found in itertools.islice(enumerate(played), lag, None):
        truth = prompt[index] > 127
        stale = prompt[stale_index(index, lag)] > 127
        small = resized(found.view(np.uint8) * np.uint8(255), size_of(truth)) > 127
        rows.append([np.mean(stale != truth), np.mean(small != truth)])
    raw, refined = 100 * np.transpose(rows)
    return {"raw": raw.mean(), "refined": refined.mean(), "worse": 100 * np.mean(refined > raw)}


def _prompt_masks(
    clip: Path, settings: Settings, advance: Callable[[], None]
) -> dict[str, list[np.ndarray]]:
    model = settings.model
    with Engine(
        model.names[0], backend=model.backend, device=model.device, threaded=False
    ) as engine:
        names = [name for name in engine.layers if engine.specs[name].is_mask]
        masks: dict[str, list[np.ndarray]] = {name: [] for name in names}
        for frame in _frames(clip):
            engine.submit(frame)
            result = engine.get_result()
            assert result
            size = size_at_most(frame.size, PIXELS)
            for name, found in masks.items():
                confidence = resized(result.layers[name].over_frame(), size)
                found.append(cv2.convertScaleAbs(confidence, alpha=255))
            advance()
    return masks


def _frames(clip: Path) -> Iterator[Frame]:
    with open_source(SourceSettings(name=str(clip))) as source:
        if source.still:
            raise HinterError(f"Cannot evaluate {clip}: a photo needs labels, and a list")
        yield from itertools.islice(source.frames(), MAX_FRAMES)
