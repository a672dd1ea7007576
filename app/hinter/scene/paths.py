"""A path over the ground, which an object walks along at an even pace."""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hinter.core.files import Record
from hinter.scene.anchor_view import AnchorView
from hinter.scene.fields import editable
from hinter.scene.motions import Offset
from hinter.scene.timing import Time

MAX_POINTS = 100
SAMPLES = 24  # of the curve, from one point to the next
SAME_PLACE_M = 1e-4
USUAL_SPEED_M_S = 0.8
TURN_S = 0.6  # over which headings are averaged, so that a sharp corner takes time
Points = tuple[tuple[Offset, Offset, Offset], ...]


class Walk(NamedTuple):
    """Where a walker is, at one time."""

    position_m: np.ndarray
    heading_deg: float  # of its way
    walked_m: float
    speed_m_s: float  # while it walks
    resting_s: float  # until it sets out, or since it arrived. It is 0 on the way


class Curve(NamedTuple):
    """A path as short straight steps."""

    points_m: np.ndarray
    along_m: np.ndarray
    headings_rad: np.ndarray  # of each step, with no jumps of a full turn

    @property
    def length_m(self) -> float:
        return float(self.along_m[-1])


class GroundPath(Record):
    points_m: Annotated[Points, Field(min_length=1, max_length=MAX_POINTS)]  # in the anchor's axes
    speed_m_s: Annotated[float, Field(ge=0.001, le=1000)] | None = editable(
        None,
        "Pace",
        "On Auto, the walk takes all the time that the object shows.",
        (0.05, 10),
        "m/s",
        unset=("Auto", USUAL_SPEED_M_S),
    )
    loops: bool = editable(False, "Loop", "It returns to its first point, and goes round again.")
    until_s: Time | None = None  # the source's end, for an object that has no end of its own
    # By this it keeps its pixels when the file is solved anew, with other metres or another lens.
    drawn_in: AnchorView | None = None

    @property
    def curve(self) -> Curve:
        return _curve_through(self.points_m, self.loops)

    def walk(self, start_s: float, end_s: float | None, time_s: float) -> Walk:
        """`start_s` and `end_s` are the object's."""
        curve = self.curve
        if not curve.length_m:
            return Walk(curve.points_m[0], 180.0, 0.0, 0.0, math.inf)
        lasts_s = (end_s or self.until_s or 0.0) - start_s
        speed_m_s = self.speed_m_s or (curve.length_m / lasts_s if lasts_s > 0 else USUAL_SPEED_M_S)
        due_m = speed_m_s * (time_s - start_s)
        walked_m = min(max(due_m, 0.0), math.inf if self.loops else curve.length_m)
        along_m = walked_m % curve.length_m if self.loops else walked_m
        position_m = [np.interp(along_m, curve.along_m, axis) for axis in curve.points_m.T]
        around_m = walked_m + speed_m_s * TURN_S * np.linspace(-0.5, 0.5, 33)
        return Walk(
            position_m=np.array(position_m),
            heading_deg=math.degrees(self._headings_rad(around_m).mean()),
            walked_m=walked_m,
            speed_m_s=speed_m_s,
            resting_s=abs(due_m - walked_m) / speed_m_s,
        )

    def _headings_rad(self, walked_m: np.ndarray) -> np.ndarray:
        curve = self.curve
        middles_m = (curve.along_m[1:] + curve.along_m[:-1]) / 2
        if not self.loops:
            return np.interp(walked_m, middles_m, curve.headings_rad)
        laps, along_m = np.divmod(walked_m, curve.length_m)
        turns = round((curve.headings_rad[-1] - curve.headings_rad[0]) / math.tau)
        return np.interp(along_m, middles_m, curve.headings_rad) + laps * turns * math.tau


@lru_cache(maxsize=64)
def _curve_through(given_m: Points, loops: bool) -> Curve:
    """A centripetal Catmull-Rom spline, which makes no knots where points lie close together."""
    points_m = np.array([*given_m, *given_m[:loops]], float)
    is_new = np.linalg.norm(np.diff(points_m[:, :2], axis=0), axis=1) > SAME_PLACE_M
    points_m = points_m[[True, *is_new]]
    if len(points_m) < 2:
        return Curve(points_m, np.zeros(1), np.zeros(0))
    before, after = 2 * points_m[0] - points_m[1], 2 * points_m[-1] - points_m[-2]
    if loops:
        before, after = points_m[-2], points_m[1]
    chords = np.diff([before, *points_m, after], axis=0)
    spans = np.sqrt(np.linalg.norm(chords, axis=1, keepdims=True))
    slopes = chords / spans
    tangents = (slopes[:-1] * spans[1:] + slopes[1:] * spans[:-1]) / (spans[:-1] + spans[1:])
    t = np.linspace(0, 1, SAMPLES, endpoint=False)[:, None, None]
    bends = spans[1:-1] * t * (1 - t) * ((1 - t) * tangents[:-1] - t * tangents[1:])
    samples_m = points_m[:-1] + chords[1:-1] * t * t * (3 - 2 * t) + bends
    samples_m = np.vstack([samples_m.transpose(1, 0, 2).reshape(-1, 3), points_m[-1]])
    steps_m = np.diff(samples_m, axis=0)
    return Curve(
        points_m=samples_m,
        along_m=np.r_[0, np.cumsum(np.linalg.norm(steps_m, axis=1))],
        headings_rad=np.unwrap(np.arctan2(steps_m[:, 0], steps_m[:, 1])),
    )
