"""Scores a folder's mattes as `hinter mask` writes them: against alpha, and against labels."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image

from hinter.analysis.scores import Tally, truth_of
from hinter.compose.compose import compose
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError, blaming
from hinter.core.layers import PERSON, SKY
from hinter.core.progress import Progress
from hinter.render.renderer import Renderer
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.final import make_final
from hinter.runtime.offline.frames import limited, offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.folder import frame_files
from hinter.sources.labels import read_labels
from hinter.sources.opening import open_source


def has_alpha(folder: Path) -> bool:
    return (folder / "alpha").is_dir()


def score_mattes(
    folder: Path, settings: Settings, final: bool, renderer: Renderer, progress: Progress
) -> dict[str, float]:
    """Gives IoU and edge error in %. With alpha, it adds two errors in thousandths.

    Those are the mean absolute error of alpha, and of its change from one frame to the next.
    """
    files = frame_files(folder)
    stills = not _is_a_sequence(files)
    layer = PERSON if has_alpha(folder) else _likeliest_layer(files[0])
    tally = Tally()
    errors: dict[str, list[float]] = defaultdict(list)
    before = None
    with played(folder, settings, layer, stills, final, progress) as found:
        for state, file in zip(found, files, strict=True):
            matte = renderer.confidence(compose(state), layer)
            labels = read_labels(file.with_suffix(".png"), state.frame.size)
            tally.add(matte > 127, *truth_of(labels, layer))
            if not has_alpha(folder):
                continue
            error = (matte - _read_alpha(file, state.frame.size)) / 255
            errors["matte_error"].append(float(np.abs(error).mean()))
            if before is not None and not stills:
                errors["change_error"].append(float(np.abs(error - before).mean()))
            before = error
    return tally.percentages() | {name: round(1000 * mean(own), 2) for name, own in errors.items()}


@contextmanager
def played(
    path: Path, settings: Settings, layer: str, stills: bool, final: bool, progress: Progress
) -> Iterator[Iterator[FrameState]]:
    """Gives the state of each frame of a folder or a photo."""
    settings = settings.changed({"source.name": str(path), "source.crop_bars": False})
    with (
        open_source(settings.source) as source,
        offline_pipeline(settings, layers=[layer]) as pipeline,
    ):
        if layer not in pipeline.models.own_layers:
            raise pipeline.models.lacking(layer, ", ".join(settings.model.names))
        pipeline.new_source(source)
        if final:
            make_final(pipeline, Excerpt(source, settings), progress, stills=stills)
        frames, _ = limited(source, None)
        if stills:
            frames = (replace(frame, epoch=-frame.index) for frame in frames)
        yield states(pipeline, frames)


def _is_a_sequence(files: list[Path]) -> bool:
    """Tells whether the pictures are numbered with no gap."""
    if not all(file.stem.isdecimal() for file in files):
        return False
    return int(files[-1].stem) - int(files[0].stem) == len(files) - 1


def _likeliest_layer(file: Path) -> str:
    with blaming(f"Cannot read {file}", ValueError, SyntaxError), Image.open(file) as picture:
        labels = read_labels(file.with_suffix(".png"), picture.size)
    return max((PERSON, SKY), key=lambda layer: truth_of(labels, layer)[0].sum())


def _read_alpha(file: Path, size: tuple[int, int]) -> np.ndarray:
    path = file.parent / "alpha" / f"{file.stem}.png"
    what = f"Cannot read the alpha {path}"
    with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
        if image.size != size or image.mode != "L":
            raise HinterError(f"{what}: it must be 8-bit grey, and of its picture's size")
        return np.asarray(image, np.float32)
