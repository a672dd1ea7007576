"""Shapefiles, GeoPackages and GPX as tables, through GDAL."""

import struct
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hinter.windfarm.features import Feature, table_of
from hinter.windfarm.layer_choice import as_one_of, chosen_layer
from hinter.windfarm.table import MAX_ROWS, Table, check_rows

POINT, MULTI_POINT, WITH_Z = 1, 4, 0x80000000
Parts = Mapping[str, bytes]  # a file and those that belong to it, by suffix, with itself first


def read_geopackage(parts: Parts, wanted: str) -> Table:
    import pyogrio

    with _copied(parts) as path:
        layers = pyogrio.list_layers(path)
        names = [name for name, kind in layers if "Point" in str(kind)] or list(layers[:, 0])
        headings = {name: pyogrio.read_info(path, name)["fields"].tolist() for name in names}
    if not names:
        raise ValueError("it holds no layer")
    layer = chosen_layer(headings, wanted)
    return as_one_of(_read(parts, "feature", layer), layer, names, wanted)


def read_shapefile(parts: Parts) -> Table:
    return _read({**parts, **_code_page(parts)}, "feature")


def read_gpx(data: bytes) -> Table:
    return _read({".gpx": data.lstrip()}, "waypoint", "waypoints")


def _code_page(parts: Parts) -> dict[str, bytes]:
    """A .cpg is often missing, or left from another file. Text that is valid UTF-8 is UTF-8."""
    table = parts.get(".dbf", b"")
    records = table[int.from_bytes(table[8:10], "little") :]
    if records.isascii():
        return {}
    if records.decode(errors="ignore").encode() == records:
        return {".cpg": b"UTF-8"}
    return {".cpg": b"1252"} if b"UTF" in parts.get(".cpg", b"").upper() else {}


@contextmanager
def _copied(parts: Parts) -> Iterator[Path]:
    """Gives a copy with a plain name, since pyogrio parses a path as a URI and splits it at "!".

    The caller has checked what the file is, so GDAL follows no link.
    """
    import pyogrio

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        paths = [Path(folder, f"layout{suffix}") for suffix in parts]
        for path, data in zip(paths, parts.values(), strict=True):
            path.write_bytes(data)
        try:
            yield paths[0]
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, ValueError) as error:
            cause = str(error).replace(folder, "")
            raise ValueError(
                f"it is damaged, or a file that belongs to it is missing ({cause})"
            ) from None


def _read(parts: Parts, noun: str, layer: str | None = None) -> Table:
    import pyogrio

    with _copied(parts) as path:
        about, _, shapes, columns = pyogrio.raw.read(path, layer, max_features=MAX_ROWS + 1)
    if shapes is None:
        raise ValueError("it holds a table with no points")
    check_rows(len(shapes), len(shapes) * len(columns))

    def features() -> Iterator[Feature]:
        for shape, *values in zip(shapes, *(column.tolist() for column in columns), strict=True):
            yield _points(shape or b""), dict(zip(about["fields"], values, strict=True))

    return table_of(features(), noun, about["crs"] or "")


def _points(shape: bytes) -> list[list[Any]]:
    """Of little-endian well-known binary, as GDAL gives it."""
    kind = int.from_bytes(shape[1:5], "little")
    numbers = 3 if kind & WITH_Z else 2
    if kind & ~WITH_Z == POINT:
        return [list(struct.unpack_from(f"<{numbers}d", shape, 5))]
    if kind & ~WITH_Z == MULTI_POINT:
        return [list(point) for point in struct.iter_unpack(f"<5x{numbers}d", shape[9:])]
    return []
