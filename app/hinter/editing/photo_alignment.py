"""Edits to what a scene keeps about its picture: landmarks, and the camera that they give."""

from collections.abc import Sequence

import numpy as np

from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError, blaming
from hinter.core.files import validated
from hinter.editing.editor import Edit, Editor
from hinter.scene import typed
from hinter.scene.shot import Fit, Landmark
from hinter.windfarm import cells
from hinter.windfarm.landmarks import Aim, aligned, misses_deg, spare_checks

UNCHANGED_DEG, UNMOVED_DEG = 1e-3, 0.01


def without(editor: Editor, part: str) -> Edit:
    """Takes away every one of the "landmarks", or of the "corrections"."""
    return Edit(editor.scene.with_shot(editor.shot.edited(**{part: ()})))


def typed_landmark(point: tuple[float, float], place: str, height: str) -> Landmark:
    with blaming("Bad landmark", ValueError):
        height_m = None if cells.is_missing(height) else cells.metres(height)
        values = {"point": point, "place": typed.place_deg(place), "height_m": height_m}
    return validated(Landmark, values, "Bad landmark")


def aligned_by(editor: Editor, state: FrameState, landmarks: Sequence[Landmark]) -> Edit:
    """Keeps the landmarks, and turns the camera to them."""
    if not state.survey:
        raise HinterError("Landmarks need a farm and a viewpoint")
    before = _aim(state)
    aim = aligned(before, landmarks, state.survey, state.frame.size)
    # The settings are those of the first frame.
    first = space.rotation(*aim[:3]) @ state.analysis.camera.rotation.T
    found = [*space.angles_deg(first).round(3).tolist(), aim.fov_deg]
    changes = {
        f"camera.{name}": value
        for name, value, old, new in zip(Aim._fields, found, before, aim, strict=True)
        if abs(old - new) > UNCHANGED_DEG or name == "heading_deg"
    }
    editor.settings.changed(changes)  # so that a bad value is refused before anything changes
    misses = misses_deg(aim, landmarks, state.survey, state.frame.size)
    is_checked = spare_checks(landmarks, state.survey) > 0
    residual_deg = round(float(np.linalg.norm(misses, axis=1).max()), 2) if is_checked else None
    # What an earlier landmark gave is fitted still, though this one may not change it.
    earlier = editor.shot.fit
    fitted = earlier.settings if earlier and earlier.to == "landmarks" else {}
    fit = Fit(to="landmarks", settings=fitted | changes, residual_deg=residual_deg)
    kept = editor.shot.edited(landmarks=tuple(landmarks), fit=fit)
    return Edit(editor.scene.with_shot(kept), changes)


def remaining_error(state: FrameState, landmarks: Sequence[Landmark]) -> str:
    if not (state.survey and landmarks):
        return ""
    misses = misses_deg(_aim(state), landmarks, state.survey, state.frame.size)
    worst_deg = np.linalg.norm(misses, axis=1).max()
    error = (
        f"{worst_deg:.2f}°, or {np.radians(worst_deg) * state.camera.projection.focal_px:.0f} px"
    )
    if spare_checks(landmarks, state.survey) < 1 and worst_deg < UNMOVED_DEG:
        count = "One landmark always fits" if len(landmarks) == 1 else "These landmarks always fit"
        return f"Nothing is checked yet. {count}, so add another"
    return f"Remaining error, at the worst of {len(landmarks)} landmarks: {error}"


def _aim(state: FrameState) -> Aim:
    heading_deg, pitch_deg, roll_deg = space.angles_deg(state.camera.rotation).tolist()
    return Aim(heading_deg, pitch_deg, roll_deg, state.frame.intrinsics.fov_deg)
