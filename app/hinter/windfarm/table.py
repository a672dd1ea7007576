"""A layout of any format as headings and rows of text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from statistics import mode

from charset_normalizer import from_bytes

from hinter.windfarm.columns import names_a_place

MAX_ROWS, MAX_COLUMNS = 300_000, 300
MAX_CELLS = 12_000_000
HEADER_WITHIN = 60  # rows
SEPARATORS = ",;\t| "
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets save
UNITS = {"m", "ft", "feet", "metres", "meters", "°", "deg", "degrees"}  # in a row of their own
Numbered = tuple[int, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Table:
    headings: Sequence[str]
    rows: list[Numbered]  # each with the number that a user would find it under
    noun: str = "row"
    crs: str = ""  # if the file says
    problems: list[str] = field(default_factory=list)
    layer: str = ""  # the one that was read, of a file that has layers or sheets
    layers: Sequence[str] = ()
    doubt: str = ""  # why it may be the wrong one


def text_of(data: bytes) -> str:
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    # Other encodings are seldom valid UTF-8 by chance, however odd its characters look.
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if decoded is None or "\0" in (text := str(decoded))[:10_000]:
        raise ValueError(
            "it is not text: Hinter reads CSV, TSV, XLSX, GeoJSON, KML, KMZ, GPX, "
            "shapefiles and GeoPackages"
        )
    return text.removeprefix("\ufeff")


def check_rows(rows: int, cells: int = 0) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise ValueError(f"it is over the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")


def read_delimited(text: str) -> Table:
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:100_000], separator))
    try:
        table = _headed(_split(text, separator))
    except csv.Error as error:
        raise ValueError(f"a quotation mark is never closed, or it is no table ({error})") from None
    least = len(table.headings) - 1
    for number, row in table.rows if '"' in text else ():
        lines = (line for cell in row for line in cell.splitlines()[1:])
        if separator in ",;" and any(line.count(separator) >= least for line in lines):
            raise ValueError(f"row {number} has a stray quotation mark, which swallows later rows")
    return table


def _split(text: str, separator: str) -> Iterator[Numbered]:
    lines = io.StringIO(text, newline="")
    return _filled(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _fit(start: str, separator: str) -> tuple[bool, bool, bool]:
    rows = [row[:MAX_COLUMNS] for _, row in islice(_split(start, separator), HEADER_WITHIN)]
    splits = separator != " " and mode([len(row) for row in rows] or [0]) > 1
    # Decimal commas also split every row, so a rarer separator that does so wins.
    return any(map(names_a_place, rows)), splits, splits and separator != ","


def read_workbook(data: bytes, wanted: str = "") -> Table:
    """The sheet of that name, or the first that names coordinates, or that holds anything."""
    import openpyxl

    def rows(sheet: object) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # type: ignore[attr-defined]
        for row in sheet.iter_rows(values_only=True):  # type: ignore[attr-defined]
            yield [as_text(value) for value in row[:MAX_COLUMNS]]

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheets = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True
            ).worksheets
            titles = [sheet.title for sheet in sheets]
            if wanted:
                sheets = [s for s in sheets if s.title.casefold() == wanted.strip().casefold()]
                if not sheets:
                    raise ValueError(f"it has no sheet {wanted[:80]}, only {', '.join(titles)}")
            starts = [[row for _, row in islice(_filled(rows(s)), HEADER_WITHIN)] for s in sheets]
            headed = [
                s for s, start in zip(sheets, starts, strict=True) if any(map(names_a_place, start))
            ]
            used = [s for s, start in zip(sheets, starts, strict=True) if start]
            table = _headed(_filled(rows((headed or used)[0]))) if used else Table([], [])
    except (LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise ValueError(f"it is a damaged workbook ({error})") from None
    table.problems.extend(
        f"the sheet {s.title} is not read, only {headed[0].title}" for s in headed[1:]
    )
    return replace(table, layer=(headed or used)[0].title, layers=titles) if used else table


def as_text(value: object) -> str:
    """Of a typed value. A number's text must not look like 1.234, which can mean thousands."""
    if isinstance(value, float) and len(repr(value).partition(".")[2]) == 3:
        return f"{value}0"
    return "" if value is None else str(value)


def _filled(rows: Iterable[Sequence[str]]) -> Iterator[Numbered]:
    count = cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row) or 1
        if filled := any(map(str.strip, row)):
            count += 1
        check_rows(count - HEADER_WITHIN, cells)
        if filled:
            yield number, row


def _headed(numbered: Iterator[Numbered]) -> Table:
    """Titles and remarks may stand above the header, and the header may be missing."""
    rows = list(numbered)
    start = [row[:MAX_COLUMNS] for _, row in rows[:HEADER_WITHIN]]
    at = next((i for i, row in enumerate(start) if names_a_place(row)), None)
    if at is None:
        at = next((i for i, row in enumerate(start) if sum(map(bool, row)) > 1), 0)
        if not start or sum(cell.strip(" +-")[:1].isdigit() for cell in start[at]) > 1:
            check_rows(len(rows) - at)
            return Table([""] * max(map(len, start), default=0), rows[at:])
    headings = [" ".join(heading.split()) for heading in start[at]]
    body = [row for row in rows[at + 1 :] if row[1] != start[at]]
    below = [cell.strip(" ()[]").lower() for cell in body[0][1]] if body else []
    if UNITS & {*below} and not any(re.search(r"\d", cell) for cell in below):
        units = zip_longest(headings, below[: len(headings)], fillvalue="")
        headings, body = [f"{h} ({unit})" if unit else h for h, unit in units], body[1:]
    check_rows(len(body))
    return Table(headings, body)
