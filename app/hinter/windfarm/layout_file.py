"""Opens a layout by what it holds, whatever its suffix says."""

import zipfile
from pathlib import Path, PurePosixPath

from hinter.core.archives import ZIP_FAULTS, members_of, opened_archive
from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_bytes
from hinter.windfarm.features import check_xml, read_geojson, read_kml
from hinter.windfarm.gis import read_geopackage, read_gpx, read_shapefile
from hinter.windfarm.layer_choice import as_one_of, chosen_layer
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
SIDECARS = (".shx", ".dbf", ".prj", ".cpg")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path, layer: str = "") -> Table:
    """`layer` names one of a GeoPackage's layers, a ZIP's shapefiles or a workbook's sheets."""
    what = f"Cannot read the layout {path}"
    data = read_bytes(path, MAX_BYTES, what)
    try:
        with blaming(what, ValueError):
            if data.startswith(SHAPEFILE):
                beside = {suffix: path.with_suffix(suffix) for suffix in SIDECARS}
                return read_shapefile({".shp": data} | _sidecars(beside, what))
            if data.startswith(SQLITE):
                # While a GIS has it open, the latest edits are in its write-ahead log.
                beside = {".gpkg-wal": path.with_name(f"{path.name}-wal")}
                return read_geopackage({".gpkg": data} | _sidecars(beside, what), layer)
            return _unpacked(data, layer) if data[:4] == b"PK\3\4" else _plain(data)
    except RecursionError:
        raise HinterError(f"{what}: it is nested over the limit of about 900 levels") from None
    except ZIP_FAULTS as error:
        raise HinterError(f"{what}: it is a damaged or locked archive ({error})") from None


def _sidecars(paths: dict[str, Path], what: str) -> dict[str, bytes]:
    """Reads those that are there, with their suffix in either case."""
    return {
        suffix: read_bytes(spelt, MAX_BYTES, what)
        for suffix, path in paths.items()
        for spelt in (path.with_suffix(path.suffix.upper()), path)
        if spelt.is_file() and spelt.stat().st_size
    }


def _unpacked(data: bytes, layer: str) -> Table:
    with opened_archive(data) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names:
            return read_workbook(data, layer)
        kml, shapes = members_of(archive, [".kml"]), members_of(archive, [".shp"])
        if shapes and not kml:
            return _zipped_shapefile(archive, shapes, layer)
        if not kml:
            raise ValueError("it is an archive with no KML, no shapefile and no XLSX workbook")
        kml.sort(key=lambda name: name.lower() != "doc.kml")
        table = read_kml(archive.read(kml[0]))
    table.problems.extend(f"{name} in it is not read, only {kml[0]}" for name in kml[1:])
    return table


def _zipped_shapefile(archive: zipfile.ZipFile, shapes: list[str], wanted: str) -> Table:
    """Each shapefile of points is a layer, named as its file is."""
    members = {name.lower(): name for name in archive.namelist()}

    def read(name: str) -> Table:
        parts = {".shp": archive.read(name)}
        if not parts[".shp"].startswith(SHAPEFILE):
            raise ValueError(f"{name} in it is not a shapefile")
        for suffix in SIDECARS:
            if sidecar := members.get(name.lower().removesuffix(".shp") + suffix):
                parts[suffix] = archive.read(sidecar)
        return read_shapefile(parts)

    of_points = [name for name in shapes if archive.read(name)[32:33] in POINT_TYPES] or shapes[:1]
    stems = [PurePosixPath(name).stem for name in of_points]
    names = stems if len(set(stems)) == len(stems) else of_points
    tables = {name: read(member) for name, member in zip(names, of_points, strict=True)}
    layer = chosen_layer({name: table.headings for name, table in tables.items()}, wanted)
    return as_one_of(tables[layer], layer, names, wanted)


def _plain(data: bytes) -> Table:
    if data.startswith(OLD_EXCEL):
        raise ValueError("it is an old or locked Excel file: save it as XLSX or CSV")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the real file with git lfs pull")
    text = text_of(data)
    start = text[:1000].lstrip()
    if start.startswith("<"):
        if "<gpx" not in start:
            return read_kml(data)
        check_xml(data, "GPX")
        return read_gpx(data)
    packed = "".join(start.split())
    if packed.startswith(("{", "[{", "[[", "[]")) or '"type":"FeatureCollection"' in packed:
        return read_geojson(text)
    return read_delimited(text)
