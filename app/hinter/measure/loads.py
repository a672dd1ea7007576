"""What large input costs: a national layout, a heavy model, a million triangles, a big photo."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hinter.core.images import resized
from hinter.core.progress import unreported
from hinter.editing.arrival import Arrival
from hinter.loaders.file_kinds import object_for
from hinter.measure import generated_inputs
from hinter.measure.footage import RATE_HZ
from hinter.measure.live import Reel, run_live
from hinter.measure.memory import apart, peak_mb
from hinter.measure.speed import FIXED
from hinter.render.renderer import Renderer
from hinter.runtime.offline.export import Job, run
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.scene_object import Placed
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags
from hinter.windfarm.survey import survey_of

NATIONAL_ROWS, MILLION, PHOTO = 75_000, 1_000_000, (4608, 3456)
MESH_FORMATS = ("glb", "stl", "ply", "obj")
STEPS = 3 + len(MESH_FORMATS)


def load_costs(
    images: Sequence[np.ndarray],
    settings: Settings,
    renderer: Renderer,
    model: Path | None,
    advance: Callable[[], None],
) -> dict[str, Any]:
    placed = settings.changed(FIXED | generated_inputs.AT_THE_VIEWPOINT)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _, tenth_s, whole_s = (
            _layout_s(folder, rows, placed) for rows in (10, NATIONAL_ROWS // 10, NATIONAL_ROWS)
        )
        figures: dict[str, Any] = {"layout_s": whole_s, "layout_growth": whole_s / tenth_s}
        advance()
        model = model or generated_inputs.write_ball(folder / "heavy.glb", 15_000, textured=True)
        figures["load_pause_frames"] = _pause_frames(images, placed, renderer, model)
        advance()
        Image.fromarray(resized(images[0], PHOTO)).save(photo := folder / "photo.jpg")
        montage = placed.changed({"source.name": str(photo)})
        job = Job(montage, folder / "montage.jpg", generated_inputs.farm_in_view(20), caption=True)
        figures["memory_montage_mb"] = apart(_export_mb, job)
        advance()
        figures["memory_mesh_mb"] = _meshes_mb(folder, placed, advance)
    figures["memory_million_triangles_mb"] = max(figures["memory_mesh_mb"].values())
    return figures


def _layout_s(folder: Path, rows: int, settings: Settings) -> float:
    farm = Farm(
        id="all",
        kind="farm",
        file=generated_inputs.write_national_list(folder / f"{rows}.csv", rows),
    )
    started_s = time.perf_counter()
    survey_of(farm, settings, Tags())
    return time.perf_counter() - started_s


def _pause_frames(
    images: Sequence[np.ndarray], settings: Settings, renderer: Renderer, model: Path
) -> float:
    """The longest wait between two pictures while a model is dropped in."""
    obj = object_for(model).edited(anchor="screen", position_m=(0, 2.5, 0))
    rates = run_live(
        Reel(images, capped=True),
        settings,
        renderer,
        2.0,
        at_the_start=lambda session: session.change({}, session.shown_scene.added(obj)),
    )
    return rates.frame_ms[-1] / 1000 * RATE_HZ


def _meshes_mb(folder: Path, settings: Settings, advance: Callable[[], None]) -> dict[str, float]:
    def rendering_mb(*objects: Placed) -> float:
        demo = settings.changed({"source.name": "demo"})
        return apart(_export_mb, Job(demo, folder / "out.png", Scene(), (*map(Arrival, objects),)))

    bare_mb, found = rendering_mb(), {}
    for suffix in MESH_FORMATS:
        path = apart(generated_inputs.write_ball, folder / f"ball.{suffix}", MILLION)
        found[suffix] = rendering_mb(object_for(path)) - bare_mb
        advance()
    return found


def _export_mb(job: Job) -> float:
    return peak_mb(lambda: run(job, unreported))
