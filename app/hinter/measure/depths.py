"""Scores depth against measured depth, as `hinter depth --stills` writes it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hinter.analysis.nearness import ray_lengths
from hinter.compose.compose import compose, raw_layer
from hinter.compose.probing import distance_map_m
from hinter.core.errors import HinterError, blaming
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.layers import DEPTH
from hinter.measure.labelled import Labelled, lens_of
from hinter.measure.scores import KINDS
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.settings import Settings
from hinter.sources.photo import read_photo
from hinter.sources.video import Video

PAIRS, APART = 20_000, 1.15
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


def count_depths(labelled: Labelled) -> int:
    return len(labelled.depth_stills) + sum(len(_maps_of(clip)) for clip in labelled.depth_clips)


def score_depths(
    labelled: Labelled, settings: Settings, advance: Callable[[], None]
) -> dict[str, Any]:
    """For each set: the mean order error over its pictures, in %."""
    errors: dict[str, list[list[float]]] = defaultdict(list)
    with offline_pipeline(settings, layers=[DEPTH]) as pipeline:
        if DEPTH not in pipeline.models.own_layers:
            return {}
        for epoch, (name, frame, truth) in enumerate(_examples(labelled)):
            (state,) = pipeline.step(replace(frame, epoch=epoch), frame.captured_s)
            lengths = ray_lengths(state.frame.intrinsics, frame.size, size_of(truth))
            both = []
            for packet in (raw_layer(state, DEPTH), compose(state)):
                along_rays = distance_map_m(packet.at_size(size_of(truth)))
                both.append(order_error(along_rays, truth * lengths))
            if None not in both:
                errors[name].append(both)  # type: ignore[arg-type]
            advance()
    return {
        name: {"pictures": len(rows)}
        | {
            kind: {"order_error": round(100 * float(mean), 2)}
            for kind, mean in zip(KINDS, np.mean(rows, axis=0), strict=True)
        }
        for name, rows in errors.items()
    }


def _examples(labelled: Labelled) -> Iterator[Example]:
    for photo in labelled.depth_stills:
        steps = _read_map(photo.with_suffix(".png"))
        truth = np.where(steps > 0, NEAREST_M * 2 ** (steps / STEPS_AN_OCTAVE), 0)
        yield photo.parent.name, Frame(read_photo(photo)[0]), truth
    for clip in labelled.depth_clips:
        maps, lens = {int(path.stem): path for path in _maps_of(clip)}, lens_of(clip)
        with Video(clip / "video.mp4") as video:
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
