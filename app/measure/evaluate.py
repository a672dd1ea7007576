"""Scores masks as `hinter mask` writes them: through the same pipeline and shader."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from app.inference.model import STAGES
from app.measure.labelled import read_labels, sequence_labels
from app.measure.scores import CLASS_IDS, Tally, truth_of
from app.pipeline.offline import offline_pipeline, shots
from app.render.renderer import Renderer
from app.render.shot import Shot
from app.scene.settings import Settings
from app.sources.folder import Folder
from app.sources.photo import Photo

GROUPS = {
    "sky": ("sky", ("siftflow", "stanford", "camvid", "labelmefacade")),
    "water": ("water", ("siftflow", "stanford")),
    "portraits": ("person", ("eg1800", "picsart")),
    "people": ("person", ("voc", "coco")),
}
KNOWN_COLLECTIONS = {"houses", *(name for _, names in GROUPS.values() for name in names)}
MIN_LABELLED = 0.01  # a class on less of a sequence than this is not what it shows
KINDS = ("raw", "refined")


def _found(renderer: Renderer, shot: Shot, layer: str) -> dict[str, np.ndarray]:
    both = (replace(shot, masks=shot.stale_masks), shot)
    return {k: renderer.confidence(s, layer) > 127 for k, s in zip(KINDS, both, strict=True)}


def _groups_of(photo: Path) -> dict[str, str]:
    """Photos of other collections make one group for each layer."""
    if photo.parent.name not in KNOWN_COLLECTIONS:
        return {layer: layer for layer in CLASS_IDS}
    return {
        name: layer for name, (layer, members) in GROUPS.items() if photo.parent.name in members
    }


def score_stills(
    photos: Sequence[Path], settings: Settings, renderer: Renderer, advance: Callable[[], None]
) -> dict[str, Any]:
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    times_ms: dict[str, list[float]] = defaultdict(list)
    with offline_pipeline(settings, layers=CLASS_IDS) as pipeline:
        for photo in photos:
            groups = {
                g: layer
                for g, layer in _groups_of(photo).items()
                if layer in pipeline.models.layers
            }
            advance()
            if not groups:
                continue
            pipeline.trace.clear()
            shot = next(shots(pipeline, Photo(photo).frames()))
            labels = read_labels(photo.with_suffix(".png"), shot.frame.size)
            for group, layer in groups.items():
                times_ms[group].append(
                    1000 * sum(s.length_s for s in pipeline.trace if s.stage in STAGES)
                )
                for kind, found in _found(renderer, shot, layer).items():
                    tallies[group][kind].add(found, *truth_of(labels, layer))
    return {
        group: {
            "photos": len(times_ms[group]),
            "ms": round(median(times_ms[group]), 1),
            **{k: t.percentages() for k, t in kinds.items()},
        }
        for group, kinds in tallies.items()
    }


def score_sequence(
    folder: Path,
    lags: Sequence[int],
    settings: Settings,
    renderer: Renderer,
    advance: Callable[[], None],
) -> dict[str, Any]:
    """Per layer and lag. Counts are of pixels, summed over the frames from the lag onward."""
    played = {lag: _play(folder, lag, settings, renderer, advance) for lag in sorted({0, *lags})}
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
        played = shots(pipeline, Folder(folder).frames())
        for shot, path in zip(played, sequence_labels(folder), strict=True):
            labels = read_labels(path, shot.frame.size)
            for layer in shot.masks:
                truth, known = truth_of(labels, layer)
                shares[layer].append(float(truth.mean()))
                for kind, found in _found(renderer, shot, layer).items():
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
