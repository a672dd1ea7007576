"""The ground around a foot as seen from above, made from one frame's picture and depth."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.compose.probing import distances_at_m
from hinter.core import space
from hinter.core.images import resized, size_with_area, values_at

UNSEEN, STRIPE = (38, 41, 47), (58, 62, 70)
STRIPE_PX = 7
PICTURE_PIXELS = 640 * 360
DEPTH_PIXELS = 240 * 135
HIDDEN_BELOW = 0.85  # of the ground's distance: a nearer surface hides it
HEIGHTS = (0.12, 1.2)  # in eye heights: what lies between stands in a walker's way
DEPTH_STEP = 0.04  # Where neighbours differ by more, depth is a blur between two surfaces.
ROOM = 1.5  # around a path
LEAST_SPAN = 1.0  # of the way from the camera to the foot


class OverheadFraming(NamedTuple):
    """A square of the ground, in a foot's axes. Its top is where the camera headed."""

    middle_m: np.ndarray
    span_m: float
    mirrored: bool = False
    height_m: float = 0.0  # of the ground

    @classmethod
    def around(cls, points_m: np.ndarray, eye_m: np.ndarray, mirrored: bool) -> "OverheadFraming":
        low_m = points_m[:, :2].min(axis=0)
        high_m = points_m[:, :2].max(axis=0)
        span_m = max(ROOM * (high_m - low_m).max(), LEAST_SPAN * np.linalg.norm(eye_m))
        return cls((low_m + high_m) / 2, float(span_m), mirrored, float(np.median(points_m[:, 2])))

    def places(self, points_m: np.ndarray) -> np.ndarray:
        """Fractions of the square, from its top left corner."""
        return (points_m[..., :2] - self.middle_m) / self._steps_m + 0.5

    def points_m(self, places: np.ndarray) -> np.ndarray:
        """Of N × 2 places, on the ground."""
        level_m = (places - 0.5) * self._steps_m + self.middle_m
        return np.column_stack([level_m, np.full(len(places), self.height_m)])

    @property
    def _steps_m(self) -> np.ndarray:
        return np.array([-1 if self.mirrored else 1, -1]) * self.span_m


def overhead_picture(
    packet: RenderPacket, camera_from_foot: np.ndarray, framing: OverheadFraming, side_px: int
) -> np.ndarray:
    """RGB. Ground that the camera cannot see is striped, and what stands on it is drawn on top."""
    lens = packet.camera.projection
    image = resized(packet.image, size_with_area(lens.size, PICTURE_PIXELS))
    ground_m = space.moved(framing.points_m(_grid((side_px, side_px))), camera_from_foot)
    places = lens.places(ground_m)
    shows = ((places >= 0) & (places < 1)).all(axis=1)
    shows &= distances_at_m(packet, places) > HIDDEN_BELOW * np.linalg.norm(ground_m, axis=1)
    is_stripe = np.indices((side_px, side_px)).sum(axis=0) % STRIPE_PX == 0
    picture = np.where(is_stripe[..., None], STRIPE, UNSEEN).astype(np.uint8)
    picture[shows.reshape(side_px, side_px)] = values_at(image, places[shows])

    size = size_with_area(lens.size, DEPTH_PIXELS)
    places = _grid(size)
    distances_m = np.minimum(distances_at_m(packet, places), 1e6).astype(np.float32)
    steps_m = cv2.morphologyEx(distances_m.reshape(size[::-1]), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    foot_from_camera = space.inverse(camera_from_foot)
    points_m = space.moved(lens.rays_at(places) * distances_m[:, None], foot_from_camera)
    eye_height_m = max(abs(foot_from_camera[2, 3] - framing.height_m), 1e-6)
    heights = (points_m[:, 2] - framing.height_m) / eye_height_m
    cells = np.floor(framing.places(points_m) * side_px).astype(int)
    stands = (heights > HEIGHTS[0]) & (heights < HEIGHTS[1])
    stands &= steps_m.ravel() < DEPTH_STEP * distances_m
    stands &= ((cells >= 0) & (cells < side_px - 1)).all(axis=1)
    upward = np.flatnonzero(stands)[np.argsort(heights[stands])]
    # Lighter than they are, so that dark things stand out from the stripes.
    colours = values_at(image, places[upward]) * 0.7 + 76
    for right, down in np.ndindex(2, 2):
        picture[cells[upward, 1] + down, cells[upward, 0] + right] = colours
    return picture


def _grid(size: tuple[int, int]) -> np.ndarray:
    """The places of all pixels, row by row."""
    return (np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2) + 0.5) / size
