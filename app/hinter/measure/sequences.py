"""Scores a labelled sequence's masks at each lag, as `hinter mask` writes them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hinter.analysis.scores import CLASS_IDS, truth_of
from hinter.measure.labelled import sequence_labels
from hinter.measure.scores import masks_found
from hinter.render.renderer import Renderer
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.folder import Folder
from hinter.sources.labels import read_labels

MIN_LABELLED = 0.01  # a class on less of a sequence than this is not what it shows


def lags_played(folder: Path, lags: Sequence[int]) -> list[int]:
    """No lag is always played, as the measure of the others. One beyond the end never is."""
    frames = len(sequence_labels(folder))
    return sorted({0, *(lag for lag in lags if lag < frames)})


def score_sequence(
    folder: Path,
    lags: Sequence[int],
    settings: Settings,
    renderer: Renderer,
    advance: Callable[[], None],
) -> dict[str, Any]:
    """Per layer and lag. Counts are of pixels, summed over the frames from the lag onward."""
    played = {
        lag: _play(folder, lag, settings, renderer, advance) for lag in lags_played(folder, lags)
    }
    scores: dict[str, Any] = {}
    for layer, prompt in played[0].items():
        scores[layer] = {}
        for lag in (lag for lag in sorted(set(lags)) if lag < len(prompt["raw"])):
            best = int(prompt["raw"][lag:, 0].sum())
            scores[layer][str(lag)] = {
                kind: {"wrong": wrong, "lag_damage": wrong - best, "flicker": flicker}
                for kind, counts in played[lag][layer].items()
                for wrong, flicker in [counts[lag:].sum(axis=0).tolist()]
            }
    return scores


def _play(
    folder: Path, lag: int, settings: Settings, renderer: Renderer, advance: Callable[[], None]
) -> dict[str, dict[str, np.ndarray]]:
    """For each frame: the wrong pixels, and those that flipped although the truth did not."""
    counts: dict[str, dict[str, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    shares: dict[str, list[float]] = defaultdict(list)
    before: dict[tuple[str, str], tuple[np.ndarray, np.ndarray]] = {}
    with offline_pipeline(settings, lag, CLASS_IDS) as pipeline:
        named = pipeline.models.named_layers
        played = states(pipeline, Folder(folder, tells_of_labels=False).frames())
        for state, path in zip(played, sequence_labels(folder), strict=True):
            labels = read_labels(path, state.frame.size)
            for layer in (name for name in state.analysis.layers.masks if name in named):
                truth, known = truth_of(labels, layer)
                shares[layer].append(float(truth.mean()))
                for kind, found in masks_found(renderer, state, layer).items():
                    was_found, was_true = before.get((layer, kind), (found, truth))
                    if was_found.shape != found.shape:
                        was_found, was_true = found, truth
                    flipped = (found != was_found) & (truth == was_true) & known
                    wrong = (found != truth) & known
                    counts[layer][kind].append((int(wrong.sum()), int(flipped.sum())))
                    before[layer, kind] = found, truth
            advance()
    return {
        layer: {kind: np.array(rows) for kind, rows in kinds.items()}
        for layer, kinds in counts.items()
        if np.mean(shares[layer]) >= MIN_LABELLED
    }
