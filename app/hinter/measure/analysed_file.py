"""A numbered video whose passes have all run, for the window to play."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.passes import passes_for
from hinter.core.prompts import Prompt
from hinter.editing.picking import with_prompts
from hinter.measure.footage import RATE_HZ
from hinter.measure.frame_numbers import numbered
from hinter.measure.memory import apart
from hinter.output.export import Export
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source

PICKED = Prompt(point=(0.3, 0.25), corner=(0.7, 0.7))  # whatever the walk goes around


def analysed_file(
    images: Sequence[np.ndarray], folder: Path, changes: Mapping[str, Any], picks: bool
) -> dict[str, Any]:
    """Returns the changes that open it. Its camera, its dense depth and a pick are in the store."""
    clip, scene_file = folder / "walk.mp4", folder / "walk.toml"
    pictures = ((numbered(image, index), index / RATE_HZ) for index, image in enumerate(images))
    Export(clip).write(pictures, RATE_HZ)
    scene = with_prompts(Scene(), str(clip), "thing", [PICKED]) if picks else Scene()
    save_scene(scene, scene_file)
    opening = {"source.name": str(clip), "scene.name": str(scene_file)}
    apart(_run_passes, scene, Settings().changed({**changes, **opening}))
    return opening


def _run_passes(scene: Scene, settings: Settings) -> None:
    with open_source(settings.source) as source:
        passes = passes_for(scene, settings, source, follows_travel=True)
        clip = ClipAnalysis(source, passes, settings.source)
        clip.complete(lambda doing, total: nullcontext(lambda: None))
