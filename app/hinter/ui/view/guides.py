"""Marks that show with any tool: the horizon, and an arrow to the farm."""

import math
from typing import Any

import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.marks import AMBER, BLUE, Mark, line
from hinter.editing.gizmo import points_of
from hinter.windfarm import earth
from hinter.windfarm.horizon import BEARINGS, Horizon

RIDGE_STEP_PX, MAX_RIDGE_MARKS = 6, 4000
_last_ridges: list[Any] = [None, []]
ARROW = np.array([[(-44, 0), (0, 0)], [(-16, -14), (0, 0)], [(-16, 14), (0, 0)]]) @ (1, 1j)


def guide_marks(
    packet: RenderPacket, state: FrameState, with_horizon: bool, with_terrain: bool = False
) -> list[Mark]:
    marks: list[Mark] = []
    if not state.awaits_masks:
        marks += _horizon(packet, state) if with_horizon else []
        marks += _ridges(packet, state) if with_horizon or with_terrain else []
        marks += arrow(packet, state)
    return marks


def _as_seen(packet: RenderPacket, points_m: np.ndarray) -> np.ndarray:
    """From the world to the camera, as the view shows it."""
    pose = packet.camera.camera_from_world
    return space.moved(points_m, space.MIRROR @ pose if packet.view.mirrored else pose)


def _horizon(packet: RenderPacket, state: FrameState) -> list[Mark]:
    eye_m = state.survey.eye_above_sea_m if state.survey else state.settings.camera.eye_height_m
    around_m = earth.seen_at_m(earth.horizon_m(eye_m), np.arange(0, 361.0), np.full(361, -eye_m))
    pixels = points_of(packet.projection, _as_seen(packet, around_m))
    inside = ((pixels >= 0) & (pixels <= packet.view.size)).all(axis=1)
    return [
        line(pixels[i], pixels[i : i + 2].mean(axis=0), 0.6, BLUE) for i in np.flatnonzero(inside)
    ]


def _ridges(packet: RenderPacket, state: FrameState) -> list[Mark]:
    horizon = state.survey.horizon if state.survey else None
    if not horizon:
        return []
    aim = packet.camera.rotation.tobytes(), packet.projection.pixel_from_ray.tobytes(), packet.view
    if _last_ridges[0] != (horizon, aim):  # a photo's are the same for frame after frame
        _last_ridges[:] = (horizon, aim), _ridge_marks(packet, horizon)
    return _last_ridges[1]


def _ridge_marks(packet: RenderPacket, horizon: Horizon) -> list[Mark]:
    lens = packet.projection
    marks = []
    every = max(round(RIDGE_STEP_PX / lens.focal_px * BEARINGS / math.tau), 1)
    for points_m in horizon.ridges_m:
        pixels = points_of(lens, _as_seen(packet, points_m[::every]))
        inside = np.asarray(((pixels >= 0) & (pixels <= lens.size)).all(axis=1))
        joins = inside[1:] & inside[:-1] & (np.abs(np.diff(pixels[:, 0])) < lens.size[0] / 2)
        marks += [line(pixels[i], pixels[i + 1], 0.5, AMBER) for i in np.flatnonzero(joins)]
    return marks[:MAX_RIDGE_MARKS]


def arrow(packet: RenderPacket, state: FrameState) -> list[Mark]:
    """At the picture's edge, if no hub is in view."""
    if not (survey := state.survey) or not len(survey.drawn):
        return []
    hubs_m = survey.bases_m[survey.drawn] + np.outer(
        survey.turbines.hub_height_m[survey.drawn], (0, 0, 1)
    )
    hubs_m = _as_seen(packet, hubs_m)
    pixels = points_of(packet.projection, hubs_m)
    if ((pixels >= 0) & (pixels <= packet.view.size)).all(axis=1).any():
        return []
    right, forward, up = hubs_m[(hubs_m[:, 1] / np.linalg.norm(hubs_m, axis=1)).argmax()]
    way = complex(np.arctan2(right, forward), -np.arctan2(up, np.hypot(right, forward))) or 1
    way = way / abs(way)
    half = np.divide(packet.view.size, 2)
    tip = (
        complex(*half) + way * ((half - 24) / np.maximum(np.abs([way.real, way.imag]), 1e-6)).min()
    )
    return [line((a.real, a.imag), (b.real, b.imag), 3.5, AMBER) for a, b in tip + ARROW * way]
