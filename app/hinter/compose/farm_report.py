"""What a frame with a real farm has to say of itself, in the window, a caption or a sheet."""

from collections.abc import Sequence

import numpy as np

from hinter.compose.compose import compose
from hinter.compose.farm_notices import farm_doubts
from hinter.compose.farm_visibility import survey_in
from hinter.compose.skyline import skyline_places
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.windfarm.reports import caption
from hinter.windfarm.verdicts import TurbineView

SKYLINE_PIXELS = 960 * 540


def facts(state: FrameState) -> dict[str, str]:
    """Each value, with where it came from."""
    survey, viewpoint = survey_in(state), state.alignment.viewpoint
    assert viewpoint
    heading_deg, pitch_deg, _ = space.angles_deg(state.camera.rotation)
    pitch = f"{pitch_deg:z.1f}° ({state.alignment.pitch_origin})"
    return {
        **caption.of_the_place(survey, viewpoint),
        **caption.of_the_photo(viewpoint, heading_deg, pitch, state.frame, state.settings),
        **caption.of_the_farms(survey, state.settings),
    }


def assumed(state: FrameState) -> str:
    survey, alignment = survey_in(state), state.alignment
    assert alignment.viewpoint
    listed = caption.assumptions(survey)
    listed += caption.assumptions_of_the_photo(survey, alignment.viewpoint, state.settings)
    if alignment.pitch_origin.startswith(("guessed", "assumed")):
        listed.append(f"a pitch of {alignment.pitch_deg:z.1f}°")
    return f"Assumed: {'; '.join(listed)}."


def remarks(state: FrameState, verdicts: Sequence[TurbineView]) -> list[str]:
    """Sentences: what shows, what is uncertain, and what was assumed or corrected."""
    survey = survey_in(state)
    told = caption.of_the_bare_earth(survey) if survey.horizon else []
    told += [*caption.of_the_verdicts(verdicts), assumed(state)]
    told += [f"{doubt}." for doubt in farm_doubts(survey, compose(state))]
    if state.settings.farm.worst_case:
        told.append("Worst case: each turbine is lit to stand out from what is behind it.")
    if state.alignment.horizon:
        told.append(
            "Beside the eye, the photo shows less ground than the terrain, and was followed."
        )
    if state.alignment.paint is not None or state.scene.shot(state.settings.source.name).picks:
        told.append("The foreground was corrected by hand.")
    return [*told, caption.CLAIM]


def photo_skyline(state: FrameState) -> np.ndarray | None:
    """Rays in the world along the photo's own skyline, if it has one."""
    places = skyline_places(compose(state), SKYLINE_PIXELS)
    if not len(places):
        return None
    return state.camera.projection.rays_at(places) @ state.camera.rotation.T
