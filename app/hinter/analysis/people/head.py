"""Finds a head in the person mask, and its distance from its size."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.smoothing import Fade, OneEuro
from hinter.core.camera import Projection
from hinter.core.frame import PixelBox

HEAD_RADIUS_M = 0.09  # of the widest circle inside a head's outline, hair included
MIN_RADIUS_PX = 1.5
THINNEST = 0.19  # of the body's own radius: anything thinner is an arm or a hand


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


class HeadTracker:
    def __init__(self) -> None:
        self.position_m: np.ndarray | None = None
        self.fade = Fade()
        self._circle: Circle | None = None
        self._direction = OneEuro(0.8, 25.0)
        self._log_distance = OneEuro(0.25, 1.5)

    def update(
        self, person: np.ndarray, lens: Projection, elapsed_s: float, known: Circle | None = None
    ) -> None:
        """`known` is the head as keypoints give it, which is used before the mask's."""
        if self.fade.opacity == 0:
            self._circle = None
            self._direction.reset()
            self._log_distance.reset()
        circle = known or find_head(person, self._circle)
        self.fade.update(circle is not None, elapsed_s)
        if circle:
            self._circle = circle
            ray = self._direction(lens.rays(np.array([circle[:2]]))[0], elapsed_s)
            depth_m = HEAD_RADIUS_M * lens.focal_px / circle.radius
            distance_m = np.exp(self._log_distance(np.log([depth_m / ray[1]]), elapsed_s))
            self.position_m = ray * distance_m


def find_head(person: np.ndarray, last: Circle | None = None) -> Circle | None:
    """The widest circle under a crown of the outline, once thin limbs are taken away."""
    if not person.max() > 0.5:
        return None
    inside = (person > 0.5).view(np.uint8)
    box = PixelBox(*cv2.boundingRect(inside))
    padded = cv2.copyMakeBorder(box.of(inside).copy(), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]
    _, body_radius, _, (body_x, body_y) = cv2.minMaxLoc(depth)
    if body_radius < 2 * MIN_RADIUS_PX:
        return None
    core = depth >= max(THINNEST * body_radius, MIN_RADIUS_PX)
    tops = np.where(core.any(axis=0), core.argmax(axis=0), len(core)).astype(np.float32)
    reach = 2 * round(0.4 * body_radius) + 1
    highest = cv2.erode(tops[None], np.ones((1, reach), np.uint8))[0]
    columns = np.flatnonzero((tops == highest) & (tops < len(core)))
    crowns = [
        run[len(run) // 2] for run in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    ]
    in_box = [_under(depth, x, int(tops[x]), body_radius) for x in crowns]
    circles = [Circle(box.left + x, box.top + y, radius) for x, y, radius in in_box]
    body_x += box.left
    body_y += box.top

    def merit(circle: Circle) -> float:
        """A head is thick and high, stands over the body, and is where it was."""
        score = 3.5 * min(circle.radius / body_radius, 0.4)
        score += 0.6 * min((body_y - circle.y) / body_radius, 1.5)
        score -= 0.45 * min(abs(circle.x - body_x) / body_radius, 3)
        if last:
            score += 0.8 * np.exp(-((np.linalg.norm(np.subtract(circle, last)) / last.radius) ** 2))
        return score

    return max(circles, key=merit)


def _under(depth: np.ndarray, x: int, y: int, body_radius: float) -> Circle:
    crown, reach = y - depth[y, x], round(body_radius) + 1
    left = max(x - reach // 2, 0)
    near = depth[y : y + reach, left : x + reach // 2 + 1]
    below_crown = np.arange(y, y + len(near))[:, None] - crown
    # Going down, a circle that still touches the crown grows as fast as it sinks.
    fit = near - 0.62 * below_crown
    weights = np.maximum(fit - fit.max() + max(0.1 * float(depth[y, x]), 0.8), 0)
    moments = cv2.moments(weights)
    x_mean, y_mean = (moments[first] / moments["m00"] for first in ("m10", "m01"))
    radius = near[weights > 0].max()
    return Circle(float(left + x_mean), float(y + y_mean), float(radius))
