"""Scores unrelated photos' masks as `hinter mask` writes them."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from hinter.analysis.scores import CLASS_IDS, Tally, truth_of
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.layers import PERSON, SKY, WATER
from hinter.inference.model import STAGES
from hinter.measure.perturbations import PERTURBATIONS
from hinter.measure.scores import masks_found
from hinter.pipeline.pipeline import Pipeline
from hinter.render.renderer import Renderer
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.settings import Settings
from hinter.sources.labels import read_labels
from hinter.sources.photo import read_photo

GROUPS = {
    "sky": (SKY, ("siftflow", "stanford", "camvid", "labelmefacade")),
    "water": (WATER, ("siftflow", "stanford")),
    "portraits": (PERSON, ("eg1800", "picsart")),
    "people": (PERSON, ("voc", "coco")),
}
EMPTY_ROOMS = "houses"
KNOWN_COLLECTIONS = {EMPTY_ROOMS, *(name for _, names in GROUPS.values() for name in names)}


def score_stills(
    photos: Sequence[Path],
    settings: Settings,
    renderer: Renderer,
    advance: Callable[[], None],
    robustness: bool,
) -> dict[str, Any]:
    with offline_pipeline(settings, layers=CLASS_IDS) as pipeline:
        scorer = _Scorer(pipeline, renderer, robustness)
        for photo in photos:
            scorer.add(photo)
            advance()
    return scorer.scores()


class _Scorer:
    def __init__(self, pipeline: Pipeline, renderer: Renderer, robustness: bool) -> None:
        self._pipeline = pipeline
        self._renderer = renderer
        self._perturbations = PERTURBATIONS if robustness else {}
        self._epochs = itertools.count(1)
        self._tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._hard: dict[tuple[str, str], tuple[Tally, Tally]] = {}
        self._times_ms: dict[str, list[float]] = defaultdict(list)
        self._in_rooms: dict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, photo: Path) -> None:
        given, collection = self._pipeline.models.named_layers, photo.parent.name
        groups = {g: layer for g, layer in _groups_of(collection).items() if layer in given}
        if not groups:
            return
        image = read_photo(photo)[0]
        labels, found = (
            read_labels(photo.with_suffix(".png"), size_of(image)),
            self._found(image, groups),
        )
        if collection == EMPTY_ROOMS:
            for layer, kinds in found.items():
                self._in_rooms[layer].append(np.bincount(kinds["refined"].ravel(), minlength=2))
            return
        spent_ms = 1000 * sum(s.length_s for s in self._pipeline.trace if s.stage in STAGES)
        for group, layer in groups.items():
            self._times_ms[group].append(spent_ms)
            for kind, mask in found[group].items():
                self._tallies[group][kind].add(mask, *truth_of(labels, layer))
        for name, perturbation in self._perturbations.items():
            for group, kinds in self._found(perturbation.picture(image), groups).items():
                truth = truth_of(perturbation.labels(labels), groups[group])
                hard, alike = self._hard.setdefault((group, name), (Tally(), Tally()))
                hard.add(kinds["refined"], *truth)
                alike.add(perturbation.labels(found[group]["refined"].view(np.uint8)) == 1, *truth)

    def scores(self) -> dict[str, Any]:
        stills: dict[str, Any] = {
            group: {
                "photos": len(self._times_ms[group]),
                "ms": round(median(self._times_ms[group]), 1),
                **{kind: tally.percentages() for kind, tally in kinds.items()},
            }
            for group, kinds in self._tallies.items()
        }
        robustness: dict[str, Any] = defaultdict(dict)
        for (group, name), (hard, alike) in self._hard.items():
            iou = hard.percentages()["iou"]
            robustness[group][name] = hard.percentages() | {
                "drop": round(stills[group]["refined"]["iou"] - iou, 2),
                # A crop holds other pixels, so its score would differ even with the same mask.
                "drop_on_same_pixels": round(alike.percentages()["iou"] - iou, 2),
            }
        rooms = {
            layer: round(100 * float(np.sum(counts, axis=0)[1] / np.sum(counts)), 3)
            for layer, counts in self._in_rooms.items()
        }
        return {"stills": stills, "empty_rooms": rooms, "robustness": robustness}

    def _found(self, image: np.ndarray, groups: dict[str, str]) -> dict[str, dict[str, np.ndarray]]:
        self._pipeline.trace.clear()
        frame = Frame(image, epoch=next(self._epochs))
        (state,) = self._pipeline.step(frame, frame.captured_s)
        return {group: masks_found(self._renderer, state, layer) for group, layer in groups.items()}


def _groups_of(collection: str) -> dict[str, str]:
    """Photos of other collections make one group for each layer."""
    if collection == EMPTY_ROOMS or collection not in KNOWN_COLLECTIONS:
        return {layer: layer for layer in CLASS_IDS}
    return {name: layer for name, (layer, members) in GROUPS.items() if collection in members}
