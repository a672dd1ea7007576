"""Keeps the user's changes with their turbines, though the layout's rows may come and go."""

from typing import Any

import numpy as np

from hinter.scene.objects.farm import Farm, Listed, Site
from hinter.windfarm.layout import Layout

SAME_PLACE_DEG = 2e-5  # about two metres


def site_numbers(farm: Farm, layout: Layout) -> list[int | None]:
    """Returns the row that each site's turbine has now, or None where that cannot be told.

    Turbines that the user placed count as rows -1, -2 and so on.
    """
    numbers: list[int | None] = []
    placed = 0
    for site in farm.sites:
        if site.row:
            row = _row_now(site, layout)
            numbers.append(None if row in numbers else row)
        elif site.place:
            placed += 1
            numbers.append(-placed)
        else:
            numbers.append(None)
    return numbers


def site_at(farm: Farm, layout: Layout, row: int) -> Site:
    """Returns what the user has changed of the turbine in that row, which may be nothing."""
    numbers = site_numbers(farm, layout)
    return farm.sites[numbers.index(row)] if row in numbers else Site()


def with_site(farm: Farm, layout: Layout, row: int | None, **changes: Any) -> Farm:
    """Changes the turbine in that row. With no row, it adds one."""
    numbers = site_numbers(farm, layout)
    sites = list(farm.sites)
    if row is not None and row in numbers:
        sites[numbers.index(row)] = sites[numbers.index(row)].edited(**changes)
    else:
        sites.append(Site(**changes))
        numbers.append(row)
    indices = {number: index for index, number in enumerate(layout.rows.tolist())}
    for position, number in enumerate(numbers):
        if (index := indices.get(number)) is not None:
            place = round(float(layout.lat[index]), 6), round(float(layout.lon[index]), 6)
            listed = Listed(name=layout.own_names[index], place=place)
            sites[position] = sites[position].model_copy(update={"row": number, "listed": listed})
    return farm.edited(sites=tuple(sites))


def lost_site_problem(site: Site, layout: Layout) -> str:
    if not site.listed:
        return f"the scene changes {layout.noun} {site.row}, which holds no turbine"
    name = site.listed.name or "the one at {:.5f}, {:.5f}".format(*site.listed.place)
    return (
        f"the layout has changed, and Hinter cannot tell which turbine is now {name}, "
        "so the scene's changes to it are left out"
    )


def _row_now(site: Site, layout: Layout) -> int | None:
    """A turbine is known by its place, and by its name if it has moved or shares its place."""
    if not site.listed:  # up to scene format 3, only the row was kept
        return site.row if site.row in layout.rows else None
    lat, lon = site.listed.place
    is_there = np.hypot(layout.lat - lat, layout.lon - lon) < SAME_PLACE_DEG
    if is_there.sum() == 1:
        return int(layout.rows[is_there][0])
    is_named = np.array([name == site.listed.name != "" for name in layout.own_names], bool)
    is_in_its_row = layout.rows == site.row
    for matches in (is_there & is_named, is_there & is_in_its_row, is_named):
        if matches.sum() == 1:
            return int(layout.rows[matches][0])
    return None
