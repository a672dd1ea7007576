"""A wireline: numbered turbines that face the viewer with one blade up, over the land."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from hinter.core.camera import Camera
from hinter.windfarm import earth
from hinter.windfarm.reports import labels
from hinter.windfarm.reports.page import (
    FAINT_INK,
    INK,
    PAPER,
    STATUS_COLOURS,
    Area,
    Colour,
    Page,
    drawing_on,
)
from hinter.windfarm.survey import Survey

LAND, SKYLINE, RIDGE = (226, 234, 222), (70, 128, 70), (130, 165, 130)
HORIZON, LEADER = (110, 140, 190), (190, 190, 198)
HIDDEN_INK = 0.3  # of a turbine's colour, for its part that the earth hides
NUMBER_PT, KEY_PT = 8.0, 7.5
NUMBERS_MM, SCALE_MM = 8.0, 7.0  # the room that those take, above and below a picture
PICTURE_WIDTH_MM = 320.0  # a wireline of pixels has the lines and letters of one printed so wide
Project = Callable[[np.ndarray], np.ndarray]  # from N × 3 in the world to N × 2 on the page


def wireline_picture(
    survey: Survey, skyline: np.ndarray | None, camera: Camera, mirrored: bool
) -> np.ndarray:
    """Draws it as the camera sees it, at the photo's size."""
    width, height = camera.projection.size
    dots_per_mm = max(width / PICTURE_WIDTH_MM, 3.5)
    area = Area(0, 0, width / dots_per_mm, height / dots_per_mm)

    def project(world: np.ndarray) -> np.ndarray:
        places = camera.projection.places(world @ camera.rotation)
        return (places * (-1, 1) + (1, 0) if mirrored else places) * area[2:]

    pixels = np.full((height, width, 3), PAPER, np.uint8)
    with drawing_on(pixels, dots_per_mm) as page:
        draw_wireline(page, area, project, survey, skyline)
        tips = project(survey.points_m(survey.drawn, survey.tips_m[survey.drawn]))
        highest = tips[_within(tips, area), 1].min(initial=area.bottom)
        draw_numbers(page, area._replace(top=max(highest - 1, NUMBERS_MM)), project, survey, True)
        above_the_foot = area._replace(height=area.height - SCALE_MM)
        draw_bearings(page, above_the_foot, project)
        draw_key(page, (2, above_the_foot.bottom - 4), survey)
    return pixels


def draw_wireline(
    page: Page, area: Area, project: Project, survey: Survey, skyline: np.ndarray | None
) -> None:
    """With terrain it shows the bare earth, and else `skyline`: rays along the photo's own."""
    around_deg = np.arange(0, 360.01, 0.25)
    eye_m = survey.eye_above_sea_m
    sea = earth.seen_at_m(earth.horizon_m(eye_m), around_deg, np.full(len(around_deg), -eye_m))
    if survey.horizon:
        skyline = survey.horizon.skyline_points_m
    with page.clipped(area):
        for run in _runs(project(sea if skyline is None else skyline), area):
            feet = [(run[-1, 0], area.bottom), (run[0, 0], area.bottom)]
            page.fill(np.vstack([run, feet]), LAND)
            page.line(run, SKYLINE, 0.25)
        for run in () if survey.horizon else _runs(project(sea), area):
            page.line(run, HORIZON, 0.12)
        for ridge_m in survey.horizon.ridges_m if survey.horizon else ():
            for run in _runs(project(ridge_m), area):
                page.line(run, RIDGE, 0.18)
        hubs = project(survey.points_m(survey.drawn, survey.turbines.hub_height_m[survey.drawn]))
        for index in survey.drawn[np.abs(hubs[:, 0] - area.middle[0]) < 0.6 * area.width]:
            _draw_turbine(page, project, survey, index)


def draw_numbers(
    page: Page,
    area: Area,
    project: Project,
    survey: Survey,
    with_leaders: bool,
    texts: Mapping[int, str] | None = None,
) -> None:
    """Writes them in a row above the area. `texts` says which turbines get one, by index."""
    if texts is None:
        texts = {index: str(index + 1) for index in survey.drawn.tolist()}
    indices = np.array(list(texts), int)
    tips = project(survey.points_m(indices, survey.tips_m[indices]))
    indices, tips = indices[_within(tips, area)], tips[_within(tips, area)]
    if not len(indices):
        return
    pitch = page.size_of(max(texts.values(), key=len), NUMBER_PT)[0] + 0.8
    across = labels.in_a_row(tips[:, 0], pitch, area.left, area.right)
    for index, (tip_x, tip_y), x in zip(indices.tolist(), tips, across, strict=True):
        if np.isfinite(x):
            end = np.clip(tip_y - 1, area.top, area.bottom) if with_leaders else area.top
            page.line([(x, area.top - 4), (tip_x, area.top - 1.5), (tip_x, end)], LEADER, 0.15)
            colour = STATUS_COLOURS[survey.turbines.statuses[index]]
            page.label(texts[index], (x, area.top - 5.7), NUMBER_PT, colour)


def draw_bearings(page: Page, area: Area, project: Project) -> None:
    """Draws a scale of true bearings under the area, as they lie along the eye's level."""
    tenths = np.arange(3600)
    bearing = np.radians(tenths / 10)
    points = project(np.column_stack([np.sin(bearing), np.cos(bearing), 0 * bearing]))
    tenths, across = tenths[_within(points, area)], points[_within(points, area), 0]
    mm_per_tenth = area.width / max(len(tenths), 1)
    named = next((step for step in (1, 5, 10, 50, 100) if step * mm_per_tenth > 14), 300)
    page.line([(area.left, area.bottom), (area.right, area.bottom)], FAINT_INK, 0.15)
    for tenth, x in zip(tenths.tolist(), across.tolist(), strict=True):
        if tenth % named == 0:
            page.line([(x, area.bottom), (x, area.bottom + 2)], INK, 0.2)
            page.label(f"{tenth / 10:g}°", (x, area.bottom + 4), KEY_PT)
        elif tenth % max(named // 5, 1) == 0:
            page.line([(x, area.bottom), (x, area.bottom + 1)], FAINT_INK, 0.15)


def draw_key(page: Page, start: tuple[float, float], survey: Survey) -> None:
    statuses = dict.fromkeys(survey.turbines.statuses[survey.drawn].tolist())
    entries: dict[str, Colour] = {status: STATUS_COLOURS[status] for status in statuses}
    entries["hidden by the earth"] = _faint(next(iter(entries.values()), INK))
    entries["skyline"] = SKYLINE
    if survey.horizon:
        entries["ridge"] = RIDGE
    else:
        entries["the sea's horizon"] = HORIZON
    x, y = start
    for text, colour in entries.items():
        width = page.size_of(text, KEY_PT)[0]
        page.line([(x, y), (x + 5, y)], colour, 0.6)
        page.label(text, (x + 6.5 + width / 2, y), KEY_PT)
        x += width + 11


def _draw_turbine(page: Page, project: Project, survey: Survey, index: int) -> None:
    """What the earth hides is drawn too, but faintly."""
    turbines, base_m = survey.turbines, survey.bases_m[index]
    east, north = base_m[:2] / max(survey.distance_m[index], 1e-6)
    turns = np.radians([0, 120, 240])
    blades = np.outer(np.sin(turns), (north, -east, 0)) + np.outer(np.cos(turns), (0, 0, 1))
    hub_m = base_m + np.array([0, 0, turbines.hub_height_m[index]])
    cut_m = base_m[2] + survey.under_earth_m[index]
    colour = STATUS_COLOURS[turbines.statuses[index]]
    for end_m in (base_m, *(hub_m + blades * turbines.rotor_diameter_m[index] / 2)):
        low_m, high_m = sorted((hub_m, end_m), key=lambda point_m: point_m[2])
        hidden = np.clip((cut_m - low_m[2]) / (high_m[2] - low_m[2]), 0, 1)
        low, cut, high = project(np.array([low_m, low_m + hidden * (high_m - low_m), high_m]))
        if hidden > 0:
            page.line([low, cut], _faint(colour), 0.2)
        if hidden < 1:
            page.line([cut, high], colour, 0.3)


def _faint(colour: Colour) -> Colour:
    return tuple((LAND + HIDDEN_INK * np.subtract(colour, LAND)).astype(int).tolist())


def _within(points: np.ndarray, area: Area) -> np.ndarray:
    return (points[:, 0] >= area.left) & (points[:, 0] <= area.right)


def _runs(points: np.ndarray, area: Area) -> Iterator[np.ndarray]:
    """The stretches of a line that are near the area, and do not jump across it."""
    apart = np.abs(points - area.middle)
    near = np.flatnonzero((apart < (0.6 * area.width, 20 * area.width)).all(axis=1))
    jumps = (np.diff(near) > 1) | (np.abs(np.diff(points[near, 0])) > area.width / 2)
    return (points[run] for run in np.split(near, np.flatnonzero(jumps) + 1) if len(run) > 1)
