"""A farm's turbines, with the user's changes made and the sizes that were missing filled in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from hinter.core.errors import blaming
from hinter.scene.objects.farm import Farm, Role
from hinter.scene.settings import TURBINE_TYPES, FarmSettings
from hinter.windfarm.layout import LENGTHS, Layout, layout_of
from hinter.windfarm.layout_file import read_table
from hinter.windfarm.sites import lost_site_problem, site_numbers

CLEARANCE = 0.06  # the least room under the rotor, in diameters
NAMED_HEIGHT = re.compile(r"(?<![\d.,])([1-3]\d\d|[5-9]\d) ?m\b")
_ARRAYS = ("rows", "lat", "lon", "hub_height_m", "rotor_diameter_m", "ground_m", "statuses")


@dataclass(frozen=True, eq=False)
class Turbines:
    """One entry a turbine. Those that the user placed have a row of -1, -2 and so on."""

    rows: np.ndarray
    names: Sequence[str]
    lat: np.ndarray
    lon: np.ndarray
    hub_height_m: np.ndarray
    rotor_diameter_m: np.ndarray
    ground_m: np.ndarray  # NaN where the layout and the user are silent
    assumed: dict[str, np.ndarray]  # for each size, where it was filled in
    statuses: np.ndarray
    noun: str
    problems: Sequence[str]

    def selected(self, indices: np.ndarray) -> "Turbines":
        return replace(
            self,
            names=[self.names[index] for index in indices],
            assumed={key: flags[indices] for key, flags in self.assumed.items()},
            **{name: getattr(self, name)[indices] for name in _ARRAYS},
        )


def turbines_of(farm: Farm, wanted: FarmSettings) -> Turbines:
    own = {"hub_height_m": farm.hub_height_m, "rotor_diameter_m": farm.rotor_diameter_m}
    wanted = wanted.model_copy(update={key: size for key, size in own.items() if size})
    listed = read_layout(farm)
    statuses = listed.statuses
    layout = _with_sites(listed, farm)
    given, problems = layout.lengths_m, list(layout.problems)
    hub_m, rotor_m = _sizes_m(layout, wanted)
    for index in np.flatnonzero(rotor_m / 2 >= hub_m):
        problems.append(
            f"{layout.noun} {layout.rows[index]}: a {rotor_m[index]:g} m rotor on a "
            f"{hub_m[index]:g} m hub would touch the ground"
        )
    assumed = {f"{role}_m": np.isnan(given[role]) for role in LENGTHS[:2]}
    return Turbines(
        rows=layout.rows,
        names=layout.names,
        lat=layout.lat,
        lon=layout.lon,
        hub_height_m=hub_m,
        rotor_diameter_m=rotor_m,
        ground_m=given["ground"],
        assumed=assumed,
        statuses=np.array([statuses.get(row, farm.status) for row in layout.rows.tolist()], str),
        noun=layout.noun,
        problems=problems,
    )


def read_layout(farm: Farm) -> Layout:
    """Returns the turbines of its file, without the user's changes."""
    if not farm.file:
        none = np.empty(0)
        return Layout(none.astype(int), [], none, none, dict.fromkeys(LENGTHS, none))
    with blaming(f"Cannot read the layout {farm.file}", ValueError):
        about = farm.file.stat()
    version = about.st_mtime_ns, about.st_size
    return _read(farm.file, version, farm.layer, farm.crs, tuple(farm.columns.items()))


def joined_turbines(parts: Sequence[Turbines]) -> Turbines:
    return Turbines(
        names=[name for part in parts for name in part.names],
        assumed={key: np.concatenate([p.assumed[key] for p in parts]) for key in parts[0].assumed},
        noun=parts[0].noun,
        problems=(),
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS},
    )


@lru_cache(maxsize=8)
def _read(
    path: Path, version: object, layer: str, crs: str, columns: tuple[tuple[Role, str], ...]
) -> Layout:
    return layout_of(read_table(path, layer), path, crs, dict(columns))


def _with_sites(layout: Layout, farm: Farm) -> Layout:
    sites = list(zip(site_numbers(farm, layout), farm.sites, strict=True))
    placed = [site for row, site in sites if row and row < 0]
    rows = np.concatenate([layout.rows, -1 - np.arange(len(placed))])
    names = [*layout.names, *(f"New {number + 1}" for number in range(len(placed)))]
    given = {"lat": layout.lat, "lon": layout.lon, **layout.lengths_m}
    values = {key: np.append(array, [np.nan] * len(placed)) for key, array in given.items()}
    kept, where = np.ones(len(rows), bool), {row: i for i, row in enumerate(rows.tolist())}
    problems = list(layout.problems)
    for row, site in sites:
        if (index := where.get(row)) is None:
            if site.row:
                problems.append(lost_site_problem(site, layout))
            continue
        kept[index], names[index] = not site.removed, site.name or names[index]
        own = (
            *(site.place or (None, None)),
            site.hub_height_m,
            site.rotor_diameter_m,
            site.ground_m,
        )
        for key, value in zip(("lat", "lon", *LENGTHS[:2], "ground"), own, strict=True):
            if value is not None:
                values[key][index] = value
    values = {key: array[kept] for key, array in values.items()}
    names = [name for name, keep in zip(names, kept, strict=True) if keep]
    lat, lon = values.pop("lat"), values.pop("lon")
    return Layout(rows[kept], names, lat, lon, values, layout.noun, problems)


def _sizes_m(layout: Layout, wanted: FarmSettings) -> tuple[np.ndarray, np.ndarray]:
    """What a row gives is kept. The rest follows from its tip height, or else from the type."""
    hub_m, rotor_m, tip_m = (layout.lengths_m[role] for role in LENGTHS[:3])
    usual_hub_m, usual_rotor_m = TURBINE_TYPES[wanted.turbine_type]
    usual_hub_m = wanted.hub_height_m or usual_hub_m
    usual_rotor_m = wanted.rotor_diameter_m or usual_rotor_m

    def filled(values: np.ndarray, others: np.ndarray | float) -> np.ndarray:
        return np.where(np.isnan(values), others, values)

    if not (wanted.hub_height_m or wanted.rotor_diameter_m):
        named = (NAMED_HEIGHT.search(name) if " " in name else None for name in layout.names)
        in_name_m = np.array([float(found[1]) if found else np.nan for found in named])
        tip_m = filled(tip_m, np.where(np.isnan(hub_m) & np.isnan(rotor_m), in_name_m, np.nan))
    # A height that the rotor would not fit under can only be the hub's, as in OpenStreetMap.
    hub_m = filled(
        hub_m, np.where(tip_m > rotor_m * (1 + CLEARANCE), tip_m - rotor_m / 2, tip_m + 0 * rotor_m)
    )
    hub_m = filled(hub_m, tip_m * usual_hub_m / (usual_hub_m + usual_rotor_m / 2))
    rotor_m = filled(rotor_m, np.where(tip_m > hub_m, 2 * (tip_m - hub_m), np.nan))
    hub_m = filled(hub_m, np.fmax(usual_hub_m, rotor_m * (0.5 + CLEARANCE)))
    return hub_m, filled(rotor_m, np.minimum(usual_rotor_m, hub_m / (0.5 + CLEARANCE)))
