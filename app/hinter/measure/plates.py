"""The light error: a ball stood in a path-traced view, against the path tracer's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, PositiveFloat

from hinter.compose.compose import compose
from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_bytes
from hinter.core.images import size_of
from hinter.editing.arrival import Arrival
from hinter.render.renderer import Renderer
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.objects.model import Model
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source

BLUR_PX = 1.5
# In radii of the true ball.
ON_THE_BALL, CLEAR_OF_THE_BALL, AROUND_THE_FOOT = 0.85, 1.15, 3.0
LIGHTS = ("picture", "environment")


class _PlateView(BaseModel, allow_inf_nan=False):
    fov_deg: PositiveFloat
    pitch_deg: float
    eye_height_m: PositiveFloat
    ball_m: PositiveFloat
    foot_px: tuple[float, float]
    centre_px: tuple[float, float]
    radius_px: PositiveFloat


def score_plates(
    plates: Sequence[Path], settings: Settings, renderer: Renderer, advance: Callable[[], object]
) -> dict[str, dict[str, float]]:
    """The mean errors on the ball and on the ground, in sRGB levels, for each of the `LIGHTS`."""
    errors: dict[str, list[tuple[float, float]]] = {light: [] for light in LIGHTS}
    for folder in plates:
        errors["picture"].append(light_error(folder, settings, renderer))
        if (panorama := folder / "environment.exr").is_file():
            lit = settings.changed({"light.environment": str(panorama)})
            errors["environment"].append(light_error(folder, lit, renderer))
        advance()
    return {
        light: dict(zip(("ball", "ground"), np.mean(rows, axis=0).round(1).tolist(), strict=True))
        for light, rows in errors.items()
        if rows
    }


def light_error(folder: Path, settings: Settings, renderer: Renderer) -> tuple[float, float]:
    """The RMS on the ball, and that of the change from the plate on the ground around it."""
    what = f"Cannot read {folder / 'view.json'}"
    with blaming(what, ValueError):
        view = _PlateView.model_validate_json(read_bytes(folder / "view.json", 10**6, what))
    plate, drawn, coverage = _with_the_ball(folder, view, settings, renderer)
    with open_source(_of_file(settings, folder / "with_ball.jpg").source) as source:
        truth = next(source.frames()).image
    moments = cv2.moments(coverage)
    if not moments["m00"] or truth.shape != plate.shape:
        raise HinterError(
            f"Cannot score {folder}: the ball is hidden, or the pictures differ in size"
        )
    centre_px = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    scale = view.radius_px / np.sqrt(moments["m00"] / np.pi)
    true_centre_px = np.subtract(view.centre_px, 0.5)
    onto_truth = np.column_stack([np.eye(2) * scale, true_centre_px - scale * centre_px])

    def aligned(pixels: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(pixels.astype(np.float32), onto_truth, size_of(plate))

    def rms(difference: np.ndarray, where: np.ndarray) -> float:
        return float(np.sqrt(np.mean(cv2.GaussianBlur(difference, (0, 0), BLUR_PX)[where] ** 2)))

    pixels = np.dstack(np.meshgrid(*map(np.arange, size_of(plate)))) + 0.5
    from_centre, from_foot = (
        np.linalg.norm(pixels - at, axis=2) / view.radius_px
        for at in (view.centre_px, view.foot_px)
    )
    is_ground = (from_centre > CLEAR_OF_THE_BALL) & (from_foot < AROUND_THE_FOOT)
    changes = aligned(drawn) - aligned(plate), truth.astype(np.float32) - plate
    on_the_ball = rms(aligned(drawn) - truth, from_centre < ON_THE_BALL)
    return on_the_ball, rms(changes[0] - changes[1], is_ground)


def _with_the_ball(
    folder: Path, view: _PlateView, settings: Settings, renderer: Renderer
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The plate, Hinter's picture of it with the ball, and the ball's coverage."""
    lens = {f"camera.{key}": getattr(view, key) for key in ("fov_deg", "pitch_deg", "eye_height_m")}
    settings = _of_file(settings, folder / "plate.jpg").changed(lens)
    ball = Model(id="ball", kind="model", file=folder.parent / "ball.gltf")
    with open_source(settings.source) as source, offline_pipeline(settings) as pipeline:
        pipeline.want_ground(True)
        frame = next(source.frames())
        (state,) = pipeline.step(frame, 0.0)
        pipeline.stage("", Arrival(ball, view.foot_px, size_m=view.ball_m).put_in(Scene(), state))
        state = pipeline.again() or state
    for error in state.assets.failures.values():
        raise error
    packet = compose(state)
    bare = replace(packet.styled(mode="objects"), lighting=replace(packet.lighting, shadows=False))
    coverage = renderer.image(bare, with_alpha=True)[..., 3] / np.float32(255)
    return frame.image, renderer.image(packet), coverage


def _of_file(settings: Settings, path: Path) -> Settings:
    return settings.changed({"source.name": str(path)})
