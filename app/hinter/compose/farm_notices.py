"""Says when a real farm's picture should not be trusted."""

import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.compose.probing import confidence_at, probe
from hinter.compose.skyline import above_terrain_deg, skyline_places
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.images import values_at
from hinter.core.layers import SKY
from hinter.windfarm.survey import Survey

SKYLINE_PIXELS = 160 * 90
DISAGREE_DEG = 1.0
FLOATS_DEG = 0.5  # of sky under a turbine's lowest visible part


def farm_doubts(survey: Survey, packet: RenderPacket) -> list[str]:
    doubts, drawn = [], survey.drawn
    if survey.horizon:
        places = skyline_places(packet, SKYLINE_PIXELS)
        above_deg = np.abs(above_terrain_deg(places, packet.camera, survey.horizon.slopes[-1]))
        if len(above_deg) and (apart_deg := np.median(above_deg)) > DISAGREE_DEG:
            doubts.append(
                f"The photo's skyline and the terrain's differ by {apart_deg:.1f}°. "
                "Check the viewpoint and the alignment"
            )
    if survey.has_terrain and (beyond := np.count_nonzero(~survey.reached[drawn])):
        doubts.append(f"The terrain does not reach {beyond} of {len(drawn)} turbines")
    if floating := _floating(survey, packet):
        doubts.append(
            f"{floating} of {len(drawn)} turbines float above the land. "
            "Check the pitch and the heights"
        )
    return doubts


def foreground_doubt(state: FrameState, packet: RenderPacket) -> list[str]:
    """Asks the user to settle what is near, where that decides whether a tip shows."""
    survey, found = state.survey, state.alignment.foreground
    if not (survey and found and packet.occlusion.enabled):
        return []
    drawn = survey.drawn[(survey.tips_m > survey.under_earth_m)[survey.drawn]]
    if not len(drawn):
        return []
    tips_m = survey.points_m(drawn, survey.tips_m[drawn])
    seen_m = space.moved(tips_m, packet.camera.camera_from_world)
    inside, showing = probe(packet, seen_m, survey.farms[0].hidden_by)
    places = packet.camera.projection.places(seen_m)
    possible_m = values_at(found.possible_m, places)
    is_behind = (possible_m > 0) & (possible_m < survey.distance_m[drawn])
    if not (count := np.count_nonzero(inside & showing & is_behind)):
        return []
    return [
        f"{count} of {len(survey.drawn)} turbines are drawn over what may be foreground. "
        "Pick it as foreground, or as far land"
    ]


def _floating(survey: Survey, packet: RenderPacket) -> int:
    drawn = survey.drawn
    if SKY not in packet.occlusion.layers:
        return 0
    hidden_m = survey.under_earth_m[drawn]
    shows = hidden_m < survey.tips_m[drawn]
    under_m = hidden_m - np.radians(FLOATS_DEG) * survey.distance_m[drawn]
    points_m = survey.points_m(drawn, under_m)
    places = packet.camera.projection.places(space.moved(points_m, packet.camera.camera_from_world))
    in_view = ((places > 0) & (places < 1)).all(axis=1)
    return int(np.count_nonzero(shows & in_view & (confidence_at(packet, SKY, places) > 0.5)))
