"""Writes rows as CSV in which text stays text."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from hinter.core.writing import writing_text

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """With a byte-order mark, without which Excel takes UTF-8 for the system's code page."""

    def inert(value: object) -> object:
        if isinstance(value, str):
            formula = value.startswith(FORMULA_STARTS) or value.lstrip().startswith(FORMULA_STARTS)
            return f"'{value}" if formula else value
        return value if type(value) in (int, float) else cell(value)

    with writing_text(path, "utf-8-sig") as file:
        file.write(",".join(rows[0] if rows else ()) + "\r\n")
        # Quoted, so that a semicolon in a name starts no cell where that is the separator.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [map(inert, row.values()) for row in rows]
        )
