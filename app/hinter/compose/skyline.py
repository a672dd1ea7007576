"""The photo's own skyline, and how it agrees with the terrain's."""

import numpy as np

from hinter.analysis.horizon import skyline_rows
from hinter.compose.packet import RenderPacket
from hinter.compose.probing import confidence_at
from hinter.core.camera import Camera
from hinter.core.images import size_with_area
from hinter.core.layers import SKY
from hinter.windfarm.horizon import LOWEST, columns_of


def skyline_places(packet: RenderPacket, pixels: int) -> np.ndarray:
    """N × 2, from left to right, with the user's corrections. A column with no sky has none."""
    if SKY not in packet.occlusion.layers:
        return np.empty((0, 2))
    size = size_with_area(packet.camera.projection.size, pixels)
    places = (np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2) + 0.5) / size
    columns, rows = skyline_rows(confidence_at(packet, SKY, places).reshape(size[::-1]))
    return np.column_stack([columns + 0.5, rows + 1])[rows < size[1] - 1] / size


def above_terrain_deg(places: np.ndarray, camera: Camera, skyline: np.ndarray) -> np.ndarray:
    """How far each place lies above a skyline, which has a slope for each bearing that it knows."""
    east, north, up = camera.rotation @ camera.projection.rays_at(places).T
    slopes = skyline[columns_of(np.degrees(np.arctan2(east, north)))]
    return np.degrees(np.arcsin(up.clip(-1, 1)) - np.arctan(slopes))[slopes > LOWEST / 2]
