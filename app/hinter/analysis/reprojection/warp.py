"""Where each pixel of a later frame lay in a keyframe, by that one's depth and the two poses."""

import cv2
import numpy as np

from hinter.analysis.motion.flow import enlarged, pixel_grid, sampled
from hinter.core.camera import Projection
from hinter.core.frame import PixelBox
from hinter.core.images import size_of

CELL_PX = 4  # of the working image: the warp is worked out for cells of this size
STILL_PX = 0.08  # of the working image
# A cell takes the nearest distance around it, so that an outline moves with its nearer side.
# It looks less far up and down, where the ground would come out too near.
CELL = np.ones((3, 7), np.uint8)
NEIGHBOURS = np.ones((9, 9), np.uint8)  # cells, across which a near thing may move


class DepthSurface:
    """What a keyframe sees, as one ray and one inverse distance for each cell."""

    def __init__(self, lens: Projection, inverse: np.ndarray | None) -> None:
        """`lens` is the working image's. With no `inverse`, everything is infinitely far."""
        size = lens.size[0] // CELL_PX, lens.size[1] // CELL_PX
        self.lens = lens.resized(size)
        self.rays = self.lens.rays(pixel_grid(size).reshape(-1, 2))
        self.inverse: np.ndarray | None = None
        if inverse is not None:
            nearest = cv2.dilate(inverse, CELL)
            self.inverse = cv2.resize(nearest, size, interpolation=cv2.INTER_NEAREST_EXACT)


class Warp:
    """`now_from_keyframe` is between the cameras' axes, in the unit of the surface."""

    def __init__(self, surface: DepthSurface, now_from_keyframe: np.ndarray) -> None:
        self._surface = surface
        self._grid = pixel_grid(surface.lens.size)
        self._turned = surface.rays @ now_from_keyframe[:3, :3].T
        self._travel = now_from_keyframe[:3, 3]
        self._places: dict[tuple[int, int], np.ndarray] = {}
        inverse = surface.inverse if self._travel.any() else None
        points = self._points(inverse)
        forward = self._shifts(points)
        # Where a near thing has come to cover a far one, both land on a cell. So the search for
        # the way back starts with the shift of the nearest thing around.
        back = forward
        if inverse is not None:
            back = self._shifts(self._points(cv2.dilate(inverse, NEIGHBOURS)))
        for _ in range(2):
            back = sampled(forward, self._grid - back)
        self._back = -back
        self.is_still = cv2.norm(back, cv2.NORM_INF) * CELL_PX < STILL_PX
        self._nearing = None  # by which each cell's inverse distance has grown
        if inverse is not None:
            lengths = np.sqrt(np.einsum("ij,ij->i", points, points)).astype(np.float32)
            self._nearing = sampled(1 / lengths.reshape(inverse.shape), self._grid - back)

    def image(self, of_keyframe: np.ndarray, part: PixelBox | None = None) -> np.ndarray:
        """Moves an image of any size that covers the frame. What comes into view is its border."""
        if self.is_still:
            return part.of(of_keyframe) if part else of_keyframe
        size = size_of(of_keyframe)
        if size not in self._places:
            scale = size[0] / self._grid.shape[1]
            self._places[size] = cv2.scaleAdd(enlarged(self._back, size), scale, pixel_grid(size))
        places = self._places[size]
        return sampled(of_keyframe, part.of(places) if part else places)

    def nearness(self, of_keyframe: np.ndarray) -> np.ndarray:
        """Moves a depth map, and changes its values by as much as the camera has come nearer."""
        moved = self.image(of_keyframe)
        if self.is_still or self._nearing is None:
            return moved
        nearer = moved * cv2.resize(self._nearing, size_of(moved))
        return nearer / (1 - moved + nearer)

    def _points(self, inverse: np.ndarray | None) -> np.ndarray:
        """Gives each cell's point before the later camera, over its distance in the keyframe."""
        if inverse is None:
            return self._turned
        return self._turned + inverse.reshape(-1, 1) * self._travel

    def _shifts(self, points: np.ndarray) -> np.ndarray:
        pixels = self._surface.lens.pixels(points).astype(np.float32)
        return pixels.reshape(self._grid.shape) - self._grid
