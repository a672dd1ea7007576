"""From a table to turbines: which column is which, and each row's place and sizes."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError
from hinter.scene import typed
from hinter.scene.objects.farm import GROUND_LIMITS_M, MAX_SIZE_M, Role, Status
from hinter.windfarm import cells, systems
from hinter.windfarm.columns import candidates, looks_like_a_size, status_of, words_of
from hinter.windfarm.features import OWN
from hinter.windfarm.systems import WGS84
from hinter.windfarm.table import Table

PLACE_ROLES: tuple[tuple[Role, ...], ...] = (
    ("latitude", "longitude"),
    ("northing", "easting"),
    ("position",),
)
LENGTHS: tuple[Role, ...] = ("hub_height", "rotor_diameter", "tip_height", "ground")
TIP_TOLERANCE = 0.01  # of its height, for rounding
TOTALS = {"total", "totals", "sum", "summe", "gesamt", "totaal", "average", "mean", "mittelwert"}
CHOOSE = "name the columns, as in --column latitude=NAME --column longitude=NAME"


class AmbiguousError(HinterError):
    """The user can say how to read the table."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"Cannot read the layout {path}: {cause}")
        self.path = path
        self.cause = cause


@dataclass(frozen=True, eq=False)
class Layout:
    """One entry a turbine, in the file's order. A length that the file lacks is NaN."""

    rows: np.ndarray
    names: Sequence[str]
    lat: np.ndarray
    lon: np.ndarray
    lengths_m: Mapping[str, np.ndarray]
    noun: str = "row"
    problems: Sequence[str] = ()
    own_names: Sequence[str] = ()  # as in the file, where some may be empty
    statuses: Mapping[int, Status] = field(default_factory=dict)  # by row, where it gives one


def columns_of(table: Table, chosen: Mapping[Role, str]) -> dict[Role, list[int]]:
    """What the user chose, and for the other roles what the headings suggest."""
    own = len(OWN) if table.noun != "row" else 0
    found = {r: [c + own for c in found] for r, found in candidates(table.headings[own:]).items()}
    if own:  # a geometry outranks properties that repeat it
        found = {r: c for r, c in found.items() if not any(r in roles for roles in PLACE_ROLES)}
        found = {"ground": [2]} | found | {"easting": [0], "northing": [1]}  # type: ignore[assignment]
    picked = {role: [_column(table, name)] if name else [] for role, name in chosen.items()}
    for roles in PLACE_ROLES:
        if any(picked.get(role) for role in roles):
            others = {role for group in PLACE_ROLES if group != roles for role in group}
            found = {role: columns for role, columns in found.items() if role not in others}
    taken = {column for columns in picked.values() for column in columns}
    found = {role: [c for c in columns if c not in taken] for role, columns in found.items()}
    return {role: columns for role, columns in (found | picked).items() if columns}


def _column(table: Table, name: str) -> int:
    headings = [heading.casefold() for heading in table.headings]
    if (wanted := " ".join(name.split()).casefold()) in headings:
        return headings.index(wanted)
    if name.isdecimal() and 1 <= int(name[:9]) <= len(headings):
        return int(name) - 1
    raise ValueError(f"it has no column {name}, only {_listed(table, range(len(headings)))}")


def _listed(table: Table, columns: Sequence[int]) -> str:
    return ", ".join(table.headings[c][:40] or str(c + 1) for c in columns[:40])


def layout_of(table: Table, path: Path, crs: str, chosen: Mapping[Role, str]) -> Layout:
    if table.doubt:
        raise AmbiguousError(path, table.doubt)
    if not table.rows:
        why = "".join(f"; {problem}" for problem in table.problems[-1:])
        raise HinterError(f"Cannot read the layout {path}: it is empty, with no turbines{why}")
    try:
        return _Reader(table, columns_of(table, chosen), crs or table.crs).layout()
    except ValueError as error:
        raise AmbiguousError(path, str(error)) from None


class _Reader:
    def __init__(self, table: Table, columns: dict[Role, list[int]], crs: str) -> None:
        self._table = table
        self._columns = columns
        self._crs = crs
        self._projected = bool(crs) and systems.system(crs).is_projected
        self._faults: dict[int, str] = {}  # why a row is left out, by its index
        self._remarks: list[tuple[int, str]] = []
        self._of_the_file = systems.datum_remarks(crs) if crs else []

    def layout(self) -> Layout:
        table, names = self._table, [name.strip() for name in self._cells("name")]
        for index, (_, row) in enumerate(table.rows if table.noun == "row" else ()):
            if row[0].strip(" :").lower() in TOTALS:
                self._faults[index] = "it is a total"
        lat, lon = self._places()
        lengths_m = {role: self._lengths_m(role) for role in LENGTHS}
        self._check_tips(lengths_m)
        statuses = self._statuses()

        def label(index: int) -> str:
            name = f" ({' '.join(names[index].split())[:40]})" if names[index] else ""
            return f"{table.noun} {table.rows[index][0]}{name}"

        if len(self._faults) == len(table.rows):
            raise ValueError(f"no {table.noun} has a place. In {label(0)}, {self._faults[0]}")
        told = [(i, f"{label(i)} is left out: {fault}") for i, fault in self._faults.items()]
        told += [(i, f"{label(i)}: {text}") for i, text in self._remarks if i not in self._faults]
        kept = [index for index in range(len(table.rows)) if index not in self._faults]
        return Layout(
            np.array([table.rows[index][0] for index in kept]),
            [names[index] or f"T{index + 1}" for index in kept],
            lat[kept],
            lon[kept],
            {str(role): values[kept] for role, values in lengths_m.items()},
            table.noun,
            [
                *table.problems,
                *self._of_the_file,
                *self._unused_sizes(),
                *(text for _, text in sorted(told)),
            ],
            own_names=[names[index] for index in kept],
            statuses=statuses,
        )

    def _statuses(self) -> dict[int, Status]:
        found = {}
        texts = self._cells("status")
        meanings = {text: status_of(text) for text in set(texts)}
        for index, text in enumerate(texts):
            if status := meanings[text]:
                found[self._table.rows[index][0]] = status
            elif not cells.is_missing(text):
                remark = f"its status {text[:40]!r} is not built, consented or proposed"
                self._remarks.append((index, f"{remark}, so it is drawn with the farm's"))
        return found

    def _check_tips(self, lengths_m: Mapping[Role, np.ndarray]) -> None:
        tips_m = lengths_m["tip_height"]
        reached_m = lengths_m["hub_height"] + lengths_m["rotor_diameter"] / 2
        for index in np.flatnonzero(np.abs(tips_m - reached_m) > TIP_TOLERANCE * tips_m).tolist():
            remark = f"its tip height of {tips_m[index]:g} m is not used"
            self._remarks.append(
                (index, f"{remark}: its hub and rotor reach {reached_m[index]:g} m")
            )

    def _unused_sizes(self) -> list[str]:
        """Only where a size will be assumed in their place."""
        if len(self._columns.keys() & LENGTHS[:3]) > 1:
            return []
        used = {column for columns in self._columns.values() for column in columns}
        return [
            f"the column {heading[:40]} looks like a size, but is not used: "
            "name it with --column ROLE=NAME"
            for column, heading in enumerate(self._table.headings)
            if column not in used and looks_like_a_size(heading)
        ]

    def _cells(self, role: Role) -> list[str]:
        if role not in self._columns:
            return [""] * len(self._table.rows)
        found = self._columns[role]
        filled = [[row[c] if c < len(row) else "" for _, row in self._table.rows] for c in found]
        if role == "name" or len(filled) == 1:
            return filled[0]
        # Two spellings of one heading are no conflict if each row uses only one of them.
        merged = [
            {c for c in values if not cells.is_missing(c)} for values in zip(*filled, strict=True)
        ]
        if any(len(values) > 1 for values in merged):
            options = _listed(self._table, found)
            raise ValueError(
                f"{options} could each be the {role}: choose with --column {role}=NAME"
            )
        return [min(values, default="") for values in merged]

    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        order = [PLACE_ROLES[i] for i in ((1, 0, 2) if self._projected else (0, 1, 2))]
        offered = [roles for roles in order if set(roles) <= self._columns.keys()]
        if not offered:
            found = _listed(self._table, range(len(self._table.headings)))
            raise ValueError(f"none of its columns ({found}) is known as a coordinate: {CHOOSE}")
        filled = (
            roles for roles in offered if not all(map(cells.is_missing, self._cells(roles[0])))
        )
        roles = next(filled, offered[0])
        texts = (
            [self._pair(text) for text in self._cells("position")]
            if len(roles) == 1
            else list(zip(*map(self._cells, roles), strict=True))
        )
        self._check_widths()
        large = [_is_large(pair) for pair in texts[:200] if not any(map(cells.is_missing, pair))]
        if sum(large) > len(large) / 2:
            return self._unprojected(*self._numbers(texts, as_angles=False))
        if self._projected and roles[0] == "northing":
            raise ValueError(f"its coordinates look like degrees, but {self._crs} is in metres")
        north, east = self._numbers(texts, as_angles=True)
        self._check_degrees(north, east)
        if self._crs and not self._projected:
            east, north = systems.transformed(east, north, self._crs, WGS84)
        return north, east

    def _check_widths(self) -> None:
        """A decimal comma or a name's comma, unquoted, shifts every cell after it."""
        width = len(self._table.headings)
        for index, (_, row) in enumerate(self._table.rows if self._table.noun == "row" else ()):
            if len(row) > width and any(map(str.strip, row[width:])):
                self._faults[index] = "it has more cells than the header: is a comma unquoted?"

    @staticmethod
    def _pair(text: str) -> tuple[str, str]:
        if point := re.search(r"POINT\s*Z?\s*\(\s*(\S+)\s+([^\s)]+)", text[:200], re.IGNORECASE):
            return point[2], point[1]
        try:
            lat, lon = typed.place_deg(text)
        except ValueError:
            return text, text
        return f"{lat:.9f}", f"{lon:.9f}"

    def _numbers(self, texts: Sequence[Sequence[str]], as_angles: bool) -> np.ndarray:
        values = np.full((len(texts), 2), np.nan)
        for index, pair in enumerate(texts):
            try:
                values[index] = [
                    _angle_deg(t) if as_angles else cells.metres(t, 1, ".,") for t in pair
                ]
            except ValueError as error:
                self._faults.setdefault(index, str(error))
        for index in np.flatnonzero(
            ~np.isfinite(values).all(axis=1) | ~values.any(axis=1)
        ).tolist():
            self._faults.setdefault(index, "its coordinates are missing")
        return values.T

    def _check_degrees(self, lat: np.ndarray, lon: np.ndarray) -> None:
        for index in np.flatnonzero((np.abs(lat) > 90) | (np.abs(lon) > 180)):
            fault = f"latitude {lat[index]:.10g} and longitude {lon[index]:.10g} are impossible"
            if abs(lon[index]) <= 90 and abs(lat[index]) <= 180:
                fault += f": they may be swapped. If all are, {CHOOSE}"
            self._faults.setdefault(int(index), fault)

    def _unprojected(self, north: np.ndarray, east: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self._projected:
            zone = {32: "EPSG:4647", 33: "EPSG:5650"}.get(int(np.nanmax([0, *east[:9]]) // 1e6))
            hint = f"--crs {zone}, which they look like" if zone else "--crs, such as EPSG:27700"
            raise ValueError(f"its coordinates are not degrees: name their system with {hint}")
        lon, lat = systems.transformed(east, north, self._crs, WGS84)
        for index in np.flatnonzero(~systems.is_covered(self._crs, lat, lon)):
            pair = f"easting {east[index]:.10g} and northing {north[index]:.10g}"
            fault = f"{pair} lie outside {self._crs}: they may be swapped, or --crs may be wrong"
            self._faults.setdefault(int(index), fault)
        return lat, lon

    def _z_unit_m(self) -> float:
        """A point's third coordinate is counted along its system's vertical axis."""
        vertical = systems.vertical_of(self._crs or WGS84)
        if vertical.is_guessed:
            self._of_the_file.append("its points' heights are taken to be in feet, like its grid")
        if vertical.is_ellipsoidal:
            self._of_the_file.append(systems.ELLIPSOIDAL)
        return -vertical.unit_m if vertical.is_depth else vertical.unit_m

    def _lengths_m(self, role: Role) -> np.ndarray:
        texts, values_m = self._cells(role), np.full(len(self._table.rows), np.nan)
        if role not in self._columns:
            return values_m
        words = words_of(self._table.headings[self._columns[role][0]])
        unit_m = cells.FOOT_M if {"ft", "feet", "foot"} & set(words) else 1.0
        times = 2 if "radius" in "".join(words) else 1
        if self._table.noun != "row" and self._columns[role][0] == OWN.index("ground"):
            unit_m = self._z_unit_m() if any(texts) else 1.0
        low, high = GROUND_LIMITS_M if role == "ground" else (0.1, MAX_SIZE_M)
        # Only ground reaches thousands. Their mark is the one that the table's decimals lack.
        sample = " ".join(cell for _, row in self._table.rows[:50] for cell in row)
        commas = len(re.findall(r"\d,(\d\d?|\d{4,})\b", sample))
        points = len(re.findall(r"\d\.(\d\d?|\d{4,})\b(?!\.)", sample))
        grouping = ("." if commas > points else ",") if role == "ground" else ""
        for index, text in enumerate(texts):
            try:
                value_m = cells.metres(text, unit_m, grouping) * times
                if low <= value_m <= high:
                    values_m[index] = value_m
                elif value_m and not math.isnan(value_m):
                    raise ValueError(f"{value_m:g} m is not credible")
            except ValueError as error:
                self._remarks.append((index, f"its {role.replace('_', ' ')} is not used: {error}"))
        return values_m


def _angle_deg(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        return math.nan if cells.is_missing(text) else typed.angle_deg(text)
    return math.nan if value in cells.MISSING_NUMBERS else value


def _is_large(pair: Sequence[str]) -> bool:
    """Whether these are a grid's metres: not angles, and large if read with thousands."""
    with suppress(ValueError):
        if max(abs(_angle_deg(text)) for text in pair) <= 360:
            return False
    with suppress(ValueError):
        return min(abs(cells.metres(text, 1, ".,")) for text in pair) > 360
    return False
