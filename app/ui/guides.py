"""Marks that show with any tool: the output's framing, the horizon, and an arrow to the farm."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from app import space
from app.output import framing
from app.render.lens import Lens
from app.render.marks import Mark
from app.render.placing import MIRROR
from app.render.shot import Shot
from app.ui.pointer import AMBER, BLUE, WHITE, Tool, line
from app.ui.view import View
from app.windfarm import earth

ARROW = np.array([[(-44, 0), (0, 0)], [(-16, -14), (0, 0)], [(-16, 14), (0, 0)]]) @ (1, 1j)


def as_seen(shot: Shot, points_m: np.ndarray) -> np.ndarray:
    """From the world to the camera, as the view shows it."""
    pose = shot.anchors["world"].camera_from_anchor
    return space.moved(points_m, MIRROR @ pose if shot.mirrored else pose)


class Guides(Tool):
    def __init__(self, view: View, shows_horizon: Callable[[], bool]) -> None:
        self._view, self._shows_horizon = view, shows_horizon

    def marks(self, shot: Shot) -> Sequence[Mark]:
        lens, marks = self._view.lens(), []
        if (wanted := shot.settings.output.framing) != "source":
            box = (
                np.reshape(framing.box_in(shot.frame.size, wanted), (2, 2))
                / shot.frame.size
                * lens.size
            )
            corners = box[0] + box[1] * [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
            marks += [line(*ends, 0.8, WHITE) for ends in itertools.pairwise(corners)]
        if "world" in shot.anchors:
            marks += _horizon(shot, lens) if self._shows_horizon() else []
            marks += arrow(shot, lens)
        return marks


def _horizon(shot: Shot, lens: Lens) -> list[Mark]:
    eye_m = shot.survey.eye_above_sea_m if shot.survey else shot.settings.camera.eye_height_m
    around_m = earth.seen_at_m(earth.horizon_m(eye_m), np.arange(0, 361.0), np.full(361, -eye_m))
    pixels = lens.pixels(as_seen(shot, around_m))
    inside = ((pixels >= 0) & (pixels <= lens.size)).all(axis=1)
    return [
        line(pixels[i], pixels[i : i + 2].mean(axis=0), 0.6, BLUE) for i in np.flatnonzero(inside)
    ]


def arrow(shot: Shot, lens: Lens) -> list[Mark]:
    """At the picture's edge, if no hub is in view."""
    if not (survey := shot.survey) or not len(survey.drawn):
        return []
    hubs_m = survey.bases_m[survey.drawn] + np.outer(
        survey.turbines.hub_height_m[survey.drawn], (0, 0, 1)
    )
    hubs_m = as_seen(shot, hubs_m)
    pixels = lens.pixels(hubs_m)
    if ((pixels >= 0) & (pixels <= lens.size)).all(axis=1).any():
        return []
    right, forward, up = hubs_m[(hubs_m[:, 1] / np.linalg.norm(hubs_m, axis=1)).argmax()]
    way = complex(np.arctan2(right, forward), -np.arctan2(up, np.hypot(right, forward))) or 1
    way, half = way / abs(way), np.divide(lens.size, 2)
    tip = (
        complex(*half) + way * ((half - 24) / np.maximum(np.abs([way.real, way.imag]), 1e-6)).min()
    )
    return [line((a.real, a.imag), (b.real, b.imag), 3.5, AMBER) for a, b in tip + ARROW * way]
