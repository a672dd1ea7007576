"""Scores depth against measured depth, as `hinter depth --stills` writes it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import cv2
import numpy as np
from PIL import Image

from hinter.analysis.nearness import ray_lengths
from hinter.compose.compose import compose, raw_layer
from hinter.compose.probing import distance_map_m
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError, blaming
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.layers import DEPTH
from hinter.core.progress import Progress
from hinter.measure.labelled import Labelled, lens_of
from hinter.measure.mattes import played
from hinter.measure.scores import KINDS
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.settings import Settings
from hinter.sources.photo import read_photo
from hinter.sources.video import VideoFile

PAIRS, APART = 20_000, 1.15
STEP_WINDOW, SIDE_WINDOW = np.ones((7, 7), np.uint8), np.ones((21, 21), np.uint8)
NEAREST_M, STEPS_AN_OCTAVE = 0.05, 4096  # of a still's logarithmic map
Example = tuple[str, Frame, np.ndarray]  # its set, and its true depth along the axis; 0 is unknown


def order_error(found: np.ndarray, truth: np.ndarray) -> float | None:
    """Of pairs whose true distances differ by over 15%: the share that is the wrong way round."""
    found, truth = found[truth > 0], truth[truth > 0]
    if not len(truth):
        return None
    first, second = np.random.default_rng(0).integers(len(truth), size=(2, PAIRS))
    farther, nearer = np.where(truth[first] > truth[second], (first, second), (second, first))
    clear = truth[farther] > APART * truth[nearer]
    wrong = (found[farther] < found[nearer]) + 0.5 * (found[farther] == found[nearer])
    return float(wrong[clear].mean()) if clear.any() else None


def outline_error(found: np.ndarray, truth: np.ndarray) -> float | None:
    """Of the pixels beside a true step: the share that lies on the wrong side of it.

    Both are depths. It needs a truth with no unknown pixel, such as a rendered scene's.
    """
    if not (truth > 0).all():
        return None
    is_at_step = cv2.dilate(truth, STEP_WINDOW) > APART * cv2.erode(truth, STEP_WINDOW)
    is_wrong = _is_near_side(found) != _is_near_side(truth)
    return float(is_wrong[is_at_step].mean()) if is_at_step.any() else None


def _is_near_side(depth: np.ndarray) -> np.ndarray:
    inverse = 1 / np.maximum(depth, 1e-9, dtype=np.float32)
    return 2 * inverse > cv2.erode(inverse, SIDE_WINDOW) + cv2.dilate(inverse, SIDE_WINDOW)


def count_depths(labelled: Labelled) -> int:
    return len(labelled.depth_stills) + sum(len(_maps_of(clip)) for clip in labelled.depth_clips)


def score_depths(
    labelled: Labelled, settings: Settings, advance: Callable[[], None]
) -> dict[str, Any]:
    """For each set: the mean order error over its pictures, and the outline error, in %."""
    errors = _Errors()
    with offline_pipeline(settings, layers=[DEPTH]) as pipeline:
        if DEPTH not in pipeline.models.own_layers:
            return {}
        for epoch, (name, frame, truth) in enumerate(_examples(labelled)):
            (state,) = pipeline.step(replace(frame, epoch=epoch), frame.captured_s)
            errors.add(name, state, truth)
            advance()
    return errors.means()


def score_final_depths(
    photos: Sequence[Path], settings: Settings, progress: Progress
) -> dict[str, Any]:
    """Gives the same scores for `hinter depth --final`."""
    errors = _Errors()
    for photo in photos:
        with played(photo, settings, DEPTH, True, True, progress) as found:
            errors.add(photo.parent.name, next(found), _truth_of(photo))
    return errors.means()


class _Errors:
    def __init__(self) -> None:
        # By set, kind and score.
        self._errors: dict[str, dict[str, dict[str, list[float]]]] = {}

    def add(self, name: str, state: FrameState, truth: np.ndarray) -> None:
        lengths = ray_lengths(state.frame.intrinsics, state.frame.size, size_of(truth))
        for kind, packet in zip(KINDS, (raw_layer(state, DEPTH), compose(state)), strict=True):
            along_rays = distance_map_m(packet.at_size(size_of(truth)))
            if (order := order_error(along_rays, truth * lengths)) is None:
                return
            scores = self._errors.setdefault(name, {}).setdefault(kind, defaultdict(list))
            scores["order_error"].append(order)
            if (outline := outline_error(along_rays / lengths, truth)) is not None:
                scores["outline_error"].append(outline)

    def means(self) -> dict[str, Any]:
        return {
            name: {"pictures": len(kinds["raw"]["order_error"])}
            | {
                kind: {score: round(100 * mean(own), 2) for score, own in scores.items()}
                for kind, scores in kinds.items()
            }
            for name, kinds in self._errors.items()
        }


def _truth_of(photo: Path) -> np.ndarray:
    steps = _read_map(photo.with_suffix(".png"))
    return np.where(steps > 0, NEAREST_M * 2 ** (steps / STEPS_AN_OCTAVE), 0)


def _examples(labelled: Labelled) -> Iterator[Example]:
    for photo in labelled.depth_stills:
        yield photo.parent.name, Frame(read_photo(photo)[0]), _truth_of(photo)
    for clip in labelled.depth_clips:
        maps, lens = {int(path.stem): path for path in _maps_of(clip)}, lens_of(clip)
        with VideoFile(clip / "video.mp4") as video:
            for frame in (frame for frame in video.frames() if frame.index in maps):
                truth = _read_map(maps[frame.index]) / 1000
                yield clip.resolve().name, replace(frame, intrinsics=lens), truth


def _maps_of(clip: Path) -> Sequence[Path]:
    return [path for path in (clip / "depth").glob("*.png") if path.stem.isdecimal()]


def _read_map(path: Path) -> np.ndarray:
    what = f"Cannot read the depth {path}"
    with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
        if not image.mode.startswith("I"):
            raise HinterError(f"{what}: it must be one 16-bit channel")
        return np.asarray(image).astype(np.float32)
