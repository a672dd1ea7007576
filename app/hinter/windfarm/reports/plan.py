"""The small plan on a sheet: the turbines, the viewpoint and its view. North is up."""

import numpy as np

from hinter.windfarm.reports import labels
from hinter.windfarm.reports.page import FAINT_INK, INK, PAPER, STATUS_COLOURS, Area, Page
from hinter.windfarm.survey import Survey

WEDGE, EYE = (222, 233, 250), (70, 140, 255)
NUMBER_PT = 6.0
MAX_NUMBERED = 80


def draw_plan(page: Page, area: Area, survey: Survey, heading_deg: float, fov_deg: float) -> None:
    points_m = np.vstack([survey.bases_m[survey.drawn, :2], (0, 0)])
    span_m = 1.3 * max(float(np.ptp(points_m, axis=0).max()), 500)
    from_middle_m = (points_m - (points_m.min(axis=0) + points_m.max(axis=0)) / 2) * (1, -1)
    points = from_middle_m * area.width / span_m + area.middle
    eye = points[-1]
    bearings = np.radians(heading_deg + np.linspace(-0.5, 0.5, 24) * fov_deg)
    rim = eye + 2 * area.width * np.column_stack([np.sin(bearings), -np.cos(bearings)])
    with page.clipped(area):
        page.fill(np.vstack([eye, rim]), WEDGE)
        page.dot(eye, 1.0, EYE)
        below_the_heading = Area(area.left, area.top + 4, area.width, area.height - 4)
        statuses = survey.turbines.statuses[survey.drawn]
        draw_turbines(page, below_the_heading, points[:-1], survey.drawn + 1, statuses)
    page.box(area)
    heading = Area(area.left + 1.5, area.top + 0.5, area.width, 4)
    page.write(f"N ↑   {span_m / 1000:.1f} km across", heading, 7, INK)


def draw_turbines(
    page: Page,
    area: Area,
    points: np.ndarray,
    numbers: np.ndarray,
    statuses: np.ndarray,
    ringed: bool = False,
) -> None:
    """A number that is not beside its dot gets a line to it. Dots may be `ringed` in white."""
    if 0 < len(points) <= MAX_NUMBERED:
        width, height = page.size_of(str(numbers.max()), NUMBER_PT)
        corners = np.array(area[:2]), np.array([area.right, area.bottom])
        middles = labels.beside(points, (width + 0.4, height), *corners)
        has_room = np.isfinite(middles).all(axis=1)
        for point, middle in zip(points[has_room], middles[has_room], strict=True):
            if np.linalg.norm(middle - point) > width + height:
                page.line([point, middle], FAINT_INK, 0.08)
        for index in np.flatnonzero(has_room):
            x, y = middles[index]
            page.box(Area(x - width / 2, y - height / 2, width, height), outline=None, fill=PAPER)
            page.label(str(numbers[index]), (x, y), NUMBER_PT, STATUS_COLOURS[statuses[index]])
    for point, status in zip(points, statuses, strict=True):
        if ringed:
            page.dot(point, 0.7, PAPER)
        page.dot(point, 0.45, STATUS_COLOURS[status])
