"""The visibility map as printable pages: all farms together, and then each one apart."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from hinter.scene.settings import Settings
from hinter.windfarm.reports.caption import CLAIM, farm_sizes
from hinter.windfarm.reports.page import (
    FAINT_INK,
    INK,
    PAPER,
    STATUS_COLOURS,
    Area,
    Colour,
    Page,
    pdf_pages,
)
from hinter.windfarm.reports.plan import draw_turbines
from hinter.windfarm.visibility_map import UNKNOWN, MappedFarm, VisibilityMap, write_geotiff

MAP_SUFFIXES = (".pdf", ".tif", ".tiff")
A3_MM = (420.0, 297.0)
MAP_ROOM = Area(10.5, 20.0, 300.0, 266.0)
SIDE = Area(318.0, 20.0, 91.5, 266.0)
BY_COUNT = ((255, 232, 130), (250, 184, 80), (236, 124, 60), (200, 64, 84), (126, 44, 130))
BY_FARM = ((250, 200, 70), (90, 160, 230), (220, 120, 190), (240, 130, 80), (150, 130, 220))
SEVERAL, ALL_FARMS, NO_TERRAIN = (150, 205, 130), (50, 140, 90), (200, 200, 206)
RING_STEPS_KM = (0.5, 1, 2, 5, 10, 20, 50)
MAX_RINGS = 7
Legend = list[tuple[str, Colour, np.ndarray]]  # each class's words, colour and cells


def write_map(path: Path, seen: VisibilityMap, settings: Settings) -> None:
    """Writes pages if the name ends in .pdf, and else a GeoTIFF."""
    if path.suffix.lower() != ".pdf":
        write_geotiff(path, seen)
        return
    maps = [(f"Tips that show: {farm.name}", [farm]) for farm in seen.farms]
    if len(seen.farms) > 1:
        maps.insert(0, ("Tips that show: all farms together", list(seen.farms)))
    with pdf_pages(path, settings.farm.title) as pages:
        for subject, farms in maps:
            _draw(pages.new(A3_MM), subject, seen, farms, _by_count(farms), settings)
        if 1 < len(seen.farms) <= len(BY_FARM):
            subject = "Which farms show"
            _draw(pages.new(A3_MM), subject, seen, seen.farms, _by_farm(seen.farms), settings)


def _by_count(farms: Sequence[MappedFarm]) -> Legend:
    tips = np.sum([farm.tips for farm in farms], axis=0)
    total = sum(len(farm.numbers) for farm in farms)
    edges = np.unique(np.linspace(0, total, len(BY_COUNT) + 1).round().astype(int)).tolist()
    shades = np.linspace(len(BY_COUNT) - 1, 0, len(edges) - 1).round().astype(int)[::-1].tolist()
    return [
        (
            f"{low + 1} to {high} tips" if high > low + 1 else f"{high} tip{'s' * (high > 1)}",
            BY_COUNT[shade],
            (tips > low) & (tips <= high),
        )
        for (low, high), shade in zip(pairwise(edges), shades, strict=True)
    ]


def _by_farm(farms: Sequence[MappedFarm]) -> Legend:
    count = np.sum([farm.tips > 0 for farm in farms], axis=0)
    legend: Legend = [
        (f"Only {farm.name}", colour, (count == 1) & (farm.tips > 0))
        for farm, colour in zip(farms, BY_FARM, strict=False)
    ]
    if len(farms) > 2:
        legend.append(("Several farms", SEVERAL, (count > 1) & (count < len(farms))))
    return [
        *legend,
        ("All farms" if len(farms) > 2 else "Both farms", ALL_FARMS, count == len(farms)),
    ]


def _draw(
    page: Page,
    subject: str,
    seen: VisibilityMap,
    farms: Sequence[MappedFarm],
    legend: Legend,
    settings: Settings,
) -> None:
    page.write(f"Visibility map  ·  {subject}", Area(10.5, 8, 250, 9), 14)
    page.write(settings.farm.title, Area(270, 8, 139.5, 9), 14, FAINT_INK, "right")
    is_known = seen.counts[0] != UNKNOWN
    height, width = is_known.shape
    mm_per_cell = min(MAP_ROOM.width / width, MAP_ROOM.height / height)
    area = Area(
        MAP_ROOM.middle[0] - width * mm_per_cell / 2,
        MAP_ROOM.top,
        width * mm_per_cell,
        height * mm_per_cell,
    )
    colours = np.full((height, width, 3), PAPER, np.float32)
    for _, colour, cells in legend:
        colours[cells] = colour
    colours *= _relief(seen)[..., None]
    colours[~is_known] = NO_TERRAIN
    page.picture(colours.astype(np.uint8), area, lossless=True)

    mm_per_m = mm_per_cell / seen.cell_m
    sites_m = np.vstack([farm.sites_m for farm in farms])
    sites = (sites_m - (seen.west_m, seen.north_m)) * (mm_per_m, -mm_per_m) + area[:2]
    with page.clipped(area):
        _draw_rings(page, area, sites, 1000 * mm_per_m, settings.farm.range_km)
        numbers = np.concatenate([farm.numbers for farm in farms])
        statuses = np.concatenate([farm.turbines.statuses for farm in farms])
        draw_turbines(page, area, sites, numbers, statuses, ringed=True)
    page.box(area)

    none = is_known & ~np.any([cells for _, _, cells in legend], axis=0)
    entries = [
        (f"{words}: {100 * (cells & is_known).sum() / is_known.sum():.0f}% of the map", colour)
        for words, colour, cells in [*legend, ("None", PAPER, none)]
    ]
    if not is_known.all():
        entries.append(("No terrain", NO_TERRAIN))
    entries += [(f"Turbine, {word}", STATUS_COLOURS[word]) for word in dict.fromkeys(statuses)]
    for row, (words, colour) in enumerate(entries):
        top = SIDE.top + 7 * row
        if words.startswith("Turbine,"):
            page.dot((SIDE.left + 4, top + 2.5), 0.8, colour)
        else:
            page.box(Area(SIDE.left, top, 8, 5), fill=colour)
        page.write(words, Area(SIDE.left + 10, top + 0.4, SIDE.width - 10, 6), 9)
    notes = [
        *(f"{farm.name}: {farm_sizes(farm.turbines)}" for farm in farms),
        f"Rings: the distance to the nearest turbine. None counts beyond "
        f"{settings.farm.range_km:g} km.",
        f"Scale: 1:{1000 / mm_per_m:,.0f} on A3 at 100%. Grid north is up, in {seen.grid_name}. "
        f"The top left corner is at {seen.west_m:.0f} E, {seen.north_m:.0f} N.",
        f"Terrain: {Path(settings.farm.terrain).name}, taken as bare earth, in cells of "
        f"{seen.cell_m:g} m. Trees and buildings hide more than this map shows.",
        f"The eye is {settings.camera.eye_height_m:g} m above the ground. "
        "The earth's curve and refraction are counted.",
        *(f"{problem}." for problem in seen.problems),
        CLAIM,
    ]
    top = SIDE.top + 7 * len(entries) + 4
    page.write("\n\n".join(notes), Area(SIDE.left, top, SIDE.width, SIDE.bottom - top), 9)


def _relief(seen: VisibilityMap) -> np.ndarray:
    """Shading from 0.7 to 1, lit from the north-west."""
    heights_m = np.nan_to_num(seen.heights_m)
    rise = (cv2.Sobel(heights_m, -1, 1, 0) + cv2.Sobel(heights_m, -1, 0, 1)) / (8 * seen.cell_m)
    return np.minimum(0.94 + 0.24 * np.tanh(2 * rise), 1)


def _draw_rings(
    page: Page, area: Area, sites: np.ndarray, mm_per_km: float, range_km: float
) -> None:
    """Each is the outline of the circles around all turbines."""
    reach_km = min(max(area[2:]) / 2 / mm_per_km, range_km)
    step_km = next(step for step in RING_STEPS_KM if reach_km / step <= MAX_RINGS)
    turns = np.radians(np.arange(361))
    around = np.column_stack([np.sin(turns), -np.cos(turns)])
    for ring_km in step_km * np.arange(1, 2 * MAX_RINGS):
        if ring_km > range_km:
            break
        shown = []
        for site in sites:
            points = site + ring_km * mm_per_km * around
            nearest = np.linalg.norm(points[:, None] - sites, axis=2).min(axis=1)
            outer = np.flatnonzero(nearest > ring_km * mm_per_km - 1e-6)
            for run in np.split(outer, np.flatnonzero(np.diff(outer) > 1) + 1):
                page.line(points[run].reshape(-1, 2), INK, 0.15)
            shown.append(points[outer])
        ring = np.vstack(shown)
        ring = ring[(np.abs(ring - area.middle) < np.divide(area[2:], 2) - 7).all(axis=1)]
        if len(ring):
            toward = ring - sites.mean(axis=0)
            x, y = ring[np.abs(np.arctan2(toward[:, 0], -toward[:, 1])).argmin()]
            page.box(Area(x - 5.5, y - 1.8, 11, 3.6), outline=None, fill=PAPER)
            page.label(f"{ring_km:g} km", (x, y), 7.5)
