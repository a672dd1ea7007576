"""How high the bare earth rises, by bearing and distance, from one viewpoint.

It is cast once, and the picture, the wireline, the table and alignment all read it. A *slope* is
the tangent of an angle above the level, with the earth's curve and refraction in it.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from hinter.windfarm import earth
from hinter.windfarm.terrain import Terrain

BEARINGS, STEPS = 7200, 768  # a twentieth of a degree; distances, which grow by one factor
LOWEST = -1e3  # the slope where nothing is known
RING = 4  # each is read at the resolution that its distance needs, and is so many times the last
FINEST = 0.001  # of its distance: the least spacing of the samples along a ray
FAR_FROM_M = 250.0  # nearer ground is too coarse in any terrain file to match a photo by
# The ground beside the eye reaches so many cells, and at least so far. An error of a few metres in
# it, or in the eye's place, is an error of degrees in what it hides.
NEAR_CELLS, LEAST_NEAR_M = 10, 100.0
NEAR_ERRORS_M = (1.0, 15.0)
RIDGE_GAP = 1.25  # a ridge hides the ground up to so many times its distance
RIDGE_SLOPE = 0.002  # and stands so high over the last ridge


@dataclass(frozen=True, eq=False)
class Horizon:
    """Its tables have a row for each distance, with the highest of the ground up to there."""

    near_slopes: np.ndarray  # of the ground beside the eye. Its last row holds for all beyond
    far_slopes: np.ndarray  # STEPS × BEARINGS, of all other ground
    far_skyline: np.ndarray  # for each bearing, of the ground beyond FAR_FROM_M
    known_to_m: np.ndarray  # for each bearing: how far the terrain goes without a gap
    nearest_m: float
    farthest_m: float

    @cached_property
    def slopes(self) -> np.ndarray:
        """STEPS × BEARINGS, of all the ground."""
        slopes = np.maximum(self.far_slopes, self.near_slopes[-1])
        rows = len(self.near_slopes)
        slopes[:rows] = np.maximum(self.far_slopes[:rows], self.near_slopes)
        return slopes

    @cached_property
    def with_near_ground_lowered(self) -> "Horizon":
        """By as much as it may be off: a third of a cell's width, within limits."""
        error_m = np.clip(self.nearest_m / 3, *NEAR_ERRORS_M)
        distances_m = self.distances_m[: len(self.near_slopes), None]
        lowered = np.where(self._near_rises, self.near_slopes - error_m / distances_m, LOWEST)
        return replace(self, near_slopes=np.maximum.accumulate(lowered).astype(np.float32))

    @property
    def _near_rises(self) -> np.ndarray:
        """Where the near ground itself stands, rather than being hidden by what is nearer."""
        return np.diff(self.near_slopes, axis=0, prepend=LOWEST) > 0

    @property
    def foot_of_far_ground(self) -> np.ndarray:
        """For each bearing: the slope of the ground just beyond the near ground."""
        return self.far_slopes[min(len(self.near_slopes), STEPS - 1)]

    def with_near_ground_below(self, limits: np.ndarray) -> "Horizon":
        """The limits are a slope for each bearing."""
        return replace(self, near_slopes=np.minimum(self.near_slopes, limits.astype(np.float32)))

    def far_distance_m(self, bearing_deg: np.ndarray, slope: np.ndarray) -> np.ndarray:
        """Where rays meet the far ground, by bisection. It is infinite above the skyline."""
        columns = columns_of(bearing_deg)
        low, high = np.zeros(np.shape(slope), int), np.full(np.shape(slope), STEPS - 1)
        for _ in range(STEPS.bit_length()):
            middle = (low + high) // 2
            has_met = self.far_slopes[middle, columns] >= slope
            high = np.where(has_met, middle, high)
            low = np.where(has_met, low, middle)
        return np.where(slope > self.far_slopes[-1, columns], np.inf, self.distances_m[high])

    def rise_to_see_over_m(self, limits: np.ndarray) -> np.ndarray:
        """For each bearing: how much higher the eye must be, for near ground to stay so low."""
        rises = self._near_rises
        above_m = (self.near_slopes - limits) * self.distances_m[: len(rises), None]
        return np.where(rises, above_m, 0).max(axis=0, initial=0)

    @property
    def steps_per_log(self) -> float:
        return (STEPS - 1) / math.log(self.farthest_m / self.nearest_m)

    @cached_property
    def distances_m(self) -> np.ndarray:
        return np.geomspace(self.nearest_m, self.farthest_m, STEPS)

    @cached_property
    def skyline_m(self) -> np.ndarray:
        """For each bearing: how far away the highest ground is."""
        return self.distances_m[(self.slopes == self.slopes[-1]).argmax(axis=0)]

    @cached_property
    def texture(self) -> np.ndarray:
        """For terrain.glsl: the slopes, and under them the skyline's distances."""
        return np.vstack([self.slopes, self.skyline_m.astype(np.float32)])

    def slope_before(self, bearing_deg: np.ndarray, distance_m: np.ndarray) -> np.ndarray:
        """Of the ground that is nearer. It stays a step short, so that no slope hides itself."""
        step = np.log(np.maximum(distance_m, 1e-3) / self.nearest_m) * self.steps_per_log - 1
        rows = np.clip(step, 0, STEPS - 1.001)
        columns = bearing_deg % 360 * (BEARINGS / 360)
        row, column = rows.astype(int), columns.astype(int)
        down, across = rows - row, columns - column
        first, second = (
            self.slopes[row, at] * (1 - down) + self.slopes[row + 1, at] * down
            for at in (column % BEARINGS, (column + 1) % BEARINGS)
        )
        return np.where(step < 0, LOWEST, first + (second - first) * across)

    def skyline(self, bearing_deg: np.ndarray) -> np.ndarray:
        return self.slope_before(bearing_deg, np.full(np.shape(bearing_deg), 2 * self.farthest_m))

    def reaches(self, bearing_deg: np.ndarray, distance_m: np.ndarray) -> np.ndarray:
        return distance_m <= self.known_to_m[columns_of(bearing_deg)]

    @cached_property
    def skyline_points_m(self) -> np.ndarray:
        """A closed line of points in the world."""
        columns = np.arange(BEARINGS + 1) % BEARINGS
        return _points_m(
            columns * (360 / BEARINGS), self.slopes[-1, columns], self.skyline_m[columns]
        )

    @cached_property
    def ridges_m(self) -> list[np.ndarray]:
        """The skyline and the crests before it, as lines of points in the world."""
        rises = np.diff(self.slopes, axis=0, append=self.slopes[-1:]) > 0
        gap = max(round(math.log(RIDGE_GAP) * self.steps_per_log), 2)
        rises_soon = cv2.dilate(rises.view(np.uint8), np.ones((gap, 1), np.uint8), anchor=(0, 0))
        is_top = (rises_soon == 0) & np.roll(rises, 1, axis=0) & (self.slopes > LOWEST)
        is_top &= self.slopes > np.roll(self.slopes, gap, axis=0) + RIDGE_SLOPE
        is_top[:gap] = False
        joined = cv2.dilate(is_top.view(np.uint8), np.ones((gap // 2 + 1, 1), np.uint8))
        steps, columns = np.nonzero(is_top)
        labels = cv2.connectedComponents(joined)[1][steps, columns]
        order = np.lexsort((columns, labels))
        lines = np.column_stack(
            [columns * (360 / BEARINGS), self.slopes[steps, columns], self.distances_m[steps]]
        )
        crests = np.split(lines[order], np.flatnonzero(np.diff(labels[order])) + 1)
        around = np.column_stack(
            [np.arange(BEARINGS) * (360 / BEARINGS), self.slopes[-1], self.skyline_m]
        )
        known = np.split(around, np.flatnonzero(np.diff(self.slopes[-1] > LOWEST)) + 1)
        return [
            _points_m(*line.T)
            for line in (*known, *crests)
            if len(line) > 20 and line[0, 1] > LOWEST
        ]


def _points_m(bearing_deg: np.ndarray, slope: np.ndarray, distance_m: np.ndarray) -> np.ndarray:
    east, north = np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))
    return np.column_stack([east, north, slope]) * distance_m[:, None]


def columns_of(bearing_deg: np.ndarray) -> np.ndarray:
    return np.round(bearing_deg * (BEARINGS / 360)).astype(int) % BEARINGS


@lru_cache(maxsize=2)
def cast(
    terrain: Terrain, place: earth.Place, eye_m: float, range_m: float, sea_below_m: float
) -> Horizon:
    """From an eye so high above the sea. The ground of the eye's own cell hides nothing."""
    nearest_m = min(max(terrain.cell_m, 2.0), range_m / RING)
    steps_m = np.geomspace(nearest_m, range_m, STEPS)
    bearings_deg = np.arange(BEARINGS) * (360 / BEARINGS)
    slopes = np.full((STEPS, BEARINGS), LOWEST, np.float32)
    near_m = min(max(NEAR_CELLS * terrain.cell_m, LEAST_NEAR_M), FAR_FROM_M)
    near_steps_m = steps_m[: np.searchsorted(steps_m, near_m) + 1]
    near_slopes = np.full((len(near_steps_m), BEARINGS), LOWEST, np.float32)
    highest, far_skyline = np.full((2, BEARINGS), LOWEST, np.float32)
    known_to_m = np.full(BEARINGS, range_m)
    for distances_m in _rings(nearest_m, range_m, terrain.cell_m):
        ring = terrain.along(place, bearings_deg, distances_m)
        ring[ring < sea_below_m] = 0
        ring -= (eye_m + earth.drop_m(distances_m)).astype(np.float32)
        ring /= distances_m.astype(np.float32)
        is_gap = np.isnan(ring)
        first_gap_m = np.where(is_gap.any(axis=1), distances_m[is_gap.argmax(axis=1)], np.inf)
        known_to_m = np.minimum(known_to_m, first_gap_m)
        ring[is_gap] = LOWEST
        is_far = distances_m >= FAR_FROM_M
        far_skyline = np.maximum(far_skyline, ring[:, is_far].max(axis=1, initial=LOWEST))
        if (is_near := distances_m < near_m).any():
            near = np.maximum.accumulate(ring[:, is_near], axis=1)
            last = np.searchsorted(distances_m[is_near], near_steps_m, "right") - 1
            near_slopes[last >= 0] = np.maximum(near_slopes[last >= 0], near[:, last[last >= 0]].T)
            ring[:, is_near] = LOWEST
        ring[:, 0] = np.maximum(ring[:, 0], highest)
        highest = np.maximum.accumulate(ring, axis=1, out=ring)[:, -1].copy()
        later = np.flatnonzero(steps_m >= distances_m[0])
        slopes[later] = ring[:, np.searchsorted(distances_m, steps_m[later], "right") - 1].T
    return Horizon(near_slopes, slopes, far_skyline, known_to_m, nearest_m, range_m)


def _rings(nearest_m: float, range_m: float, cell_m: float) -> list[np.ndarray]:
    """The distances to sample, from near to far."""
    rings, outer_m = [], range_m
    while outer_m > nearest_m:
        inner_m = outer_m / RING if outer_m / RING > 100 * cell_m else nearest_m
        spacing_m = max(cell_m / 2, FINEST * math.sqrt(inner_m * outer_m))
        rings.append(np.linspace(inner_m, outer_m, math.ceil((outer_m - inner_m) / spacing_m) + 1))
        outer_m = inner_m
    return rings[::-1]
