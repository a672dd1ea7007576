from dataclasses import replace

import numpy as np
import pytest

from hinter.compose.compose import compose
from tests.staging import state_of

INNER_M, OUTER_M = 0.15, 0.2


@pytest.mark.parametrize(
    ("position_m", "rotation_deg"),
    [
        ((0, 1, 0), (0, 90, 0)),
        ((0.2, 1, 0.05), (10, 80, 25)),
        ((0, 1, 0), (0, 30, 0)),
        ((0, 1, 0), (0, 6, 20)),
    ],
    ids=["face-on", "off the axis", "tilted", "nearly edge-on"],
)
def test_the_halves_meet_with_no_gap_and_no_doubled_seam(renderer, position_m, rotation_deg):
    packet = ring_packet(position_m, rotation_deg)
    far, near = (cover(renderer, replace(packet, items=(item,))) for item in packet.items)
    assert not (far & near).any()
    assert min(far.sum(), near.sum()) > 0.35 * (far | near).sum()
    # Every pixel whose ray meets the band, away from its rims and its dark gap, is drawn.
    pose = packet.items[0].camera_from_object
    rays = packet.projection.rays(np.indices(far.shape)[::-1].reshape(2, -1).T)
    hits_m = rays * (pose[:3, 3] @ pose[:3, 2] / (rays @ pose[:3, 2]))[:, None] - pose[:3, 3]
    across = (np.linalg.norm(hits_m, axis=1) - INNER_M) / (OUTER_M - INNER_M)
    in_band = (np.abs(across - 0.3) < 0.28) | (np.abs(across - 0.85) < 0.13)
    assert in_band.sum() > 500
    assert cover(renderer, packet).ravel()[in_band].all()


@pytest.mark.parametrize("pitch_deg", [0, 0.5])
def test_edge_on_it_is_no_more_than_a_line(renderer, pitch_deg):
    drawn = cover(renderer, ring_packet((0, 1, 0), (0, pitch_deg, 0)))
    assert drawn.any() == bool(pitch_deg)
    drawn[179:181, 195:445] = False  # its smoothed edge may reach a fifth beyond the rim
    assert not drawn.any()


def ring_packet(position_m, rotation_deg):
    ring = {"kind": "ring", "inner_radius_m": INNER_M, "outer_radius_m": OUTER_M}
    placed = ring | {"position_m": position_m, "rotation_deg": rotation_deg}
    return compose(state_of(placed, changes={"view.mode": "objects"}))


def cover(renderer, packet):
    return renderer.image(packet, with_alpha=True)[..., 3] > 0
