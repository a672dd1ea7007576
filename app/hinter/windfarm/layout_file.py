"""Opens a layout by what it holds, whatever its suffix says."""

import tempfile
import zipfile
from pathlib import Path

from hinter.core.archives import ZIP_FAULTS, members_of, opened_archive
from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_bytes
from hinter.windfarm.features import check_xml, read_geojson, read_kml
from hinter.windfarm.gis import read_gis
from hinter.windfarm.table import Table, read_delimited, read_workbook, text_of

SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xlsm",
    ".geojson",
    ".json",
    ".kml",
    ".kmz",
    ".shp",
    ".zip",
    ".gpkg",
    ".gpx",
)
MAX_BYTES = 120_000_000
SHAPEFILE, SQLITE = b"\0\0\x27\x0a", b"SQLite format 3\0"
POINT_TYPES = [bytes([kind]) for kind in (1, 11, 21, 8, 18, 28)]
SIDECARS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path) -> Table:
    what = f"Cannot read the layout {path}"
    data = read_bytes(path, MAX_BYTES, what)
    try:
        with blaming(what, ValueError):
            if data.startswith((SHAPEFILE, SQLITE)):
                return read_gis(str(path.absolute()))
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
        kml, shapes = members_of(archive, [".kml"]), members_of(archive, [".shp"])
        if shapes and not kml:
            return _zipped_shapefile(archive, shapes)
        if not kml:
            raise ValueError("it is an archive with no KML, no shapefile and no XLSX workbook")
        kml.sort(key=lambda name: name.lower() != "doc.kml")
        table = read_kml(archive.read(kml[0]))
    table.problems.extend(f"{name} in it is not read, only {kml[0]}" for name in kml[1:])
    return table


def _zipped_shapefile(archive: zipfile.ZipFile, shapes: list[str]) -> Table:
    """Of several, the first that holds points."""
    of_points = [name for name in shapes if archive.read(name)[32:33] in POINT_TYPES]
    chosen = (of_points or shapes)[0]
    if not archive.read(chosen).startswith(SHAPEFILE):
        raise ValueError(f"{chosen} in it is not a shapefile")
    members = {name.lower(): name for name in archive.namelist()}
    with tempfile.TemporaryDirectory() as folder:
        for suffix in SIDECARS:
            if name := members.get(chosen.lower().removesuffix(".shp") + suffix):
                Path(folder, f"layout{suffix}").write_bytes(archive.read(name))
        table = read_gis(str(Path(folder, "layout.shp")))
    table.problems.extend(
        f"{name} in it is not read, only {chosen}" for name in shapes if name != chosen
    )
    return table


def _gpx(data: bytes) -> Table:
    check_xml(data, "GPX")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "layout.gpx").write_bytes(data.lstrip())
        return read_gis(str(Path(folder, "layout.gpx")), "waypoint", "waypoints")


def _plain(data: bytes) -> Table:
    if data.startswith(OLD_EXCEL):
        raise ValueError("it is an old or locked Excel file: save it as XLSX or CSV")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the real file with git lfs pull")
    text = text_of(data)
    start = text[:1000].lstrip()
    if start.startswith("<"):
        return _gpx(data) if "<gpx" in start else read_kml(data)
    packed = "".join(start.split())
    if packed.startswith(("{", "[{", "[[", "[]")) or '"type":"FeatureCollection"' in packed:
        return read_geojson(text)
    return read_delimited(text)
