"""Opens a layout by what it holds, whatever its suffix says."""

from pathlib import Path

from app.core.errors import HinterError, blaming
from app.core.files import read_bytes
from app.windfarm.features import read_geojson, read_kml
from app.windfarm.table import (
    ZIP_FAULTS,
    Table,
    opened_archive,
    read_delimited,
    read_workbook,
    text_of,
)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".geojson", ".json", ".kml", ".kmz")
MAX_BYTES = 120_000_000
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path) -> Table:
    what = f"Cannot read the layout {path}"
    data = read_bytes(path, MAX_BYTES, what)
    try:
        with blaming(what, ValueError):
            return _unpacked(data) if data[:4] == b"PK\3\4" else _plain(data)
    except RecursionError:
        raise HinterError(f"{what}: it is nested over the limit of about 900 levels") from None
    except ZIP_FAULTS as error:
        raise HinterError(f"{what}: it is a damaged or locked archive ({error})") from None


def _unpacked(data: bytes) -> Table:
    with opened_archive(data) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names:
            return read_workbook(data)
        kml = [name for name in names if name.lower().endswith(".kml") and "__MACOSX" not in name]
        if not kml:
            raise ValueError("it is an archive with no KML and no XLSX workbook")
        kml.sort(key=lambda name: name.lower() != "doc.kml")
        table = read_kml(archive.read(kml[0]))
    table.problems.extend(f"{name} in it is not read, only {kml[0]}" for name in kml[1:])
    return table


def _plain(data: bytes) -> Table:
    if data.startswith(OLD_EXCEL):
        raise ValueError("it is an old or locked Excel file: save it as XLSX or CSV")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the real file with git lfs pull")
    text = text_of(data)
    start = text[:1000].lstrip()
    if start.startswith("<"):
        return read_kml(data)
    packed = "".join(start.split())
    if packed.startswith(("{", "[{", "[[", "[]")) or '"type":"FeatureCollection"' in packed:
        return read_geojson(text)
    return read_delimited(text)
