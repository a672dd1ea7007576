"""Shapefiles, GeoPackages and GPX as tables, through GDAL."""

import struct
import warnings
from collections.abc import Iterator
from typing import Any

from hinter.windfarm.features import Feature, table_of
from hinter.windfarm.table import MAX_ROWS, Table, check_rows

POINT, MULTI_POINT, WITH_Z = 1, 4, 0x80000000


def read_gis(address: str, noun: str = "feature", layer: str | None = None) -> Table:
    """The caller has checked what the file is, so GDAL follows no link. Of several layers, the
    first with points is read."""
    import pyogrio

    others = []
    try:
        with warnings.catch_warnings(action="ignore"):
            if not layer:
                layers = pyogrio.list_layers(address)
                named = [name for name, kind in layers if "Point" in str(kind)] or layers[:1, 0]
                layer, *others = named
            about, _, shapes, columns = pyogrio.raw.read(address, layer, max_features=MAX_ROWS + 1)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, ValueError) as error:
        raise ValueError(
            f"it is damaged, or a file that belongs to it is missing ({error})"
        ) from None
    if shapes is None:
        raise ValueError("it holds a table with no points")
    check_rows(len(shapes), len(shapes) * len(columns))

    def features() -> Iterator[Feature]:
        for shape, *values in zip(shapes, *(column.tolist() for column in columns), strict=True):
            yield _points(shape or b""), dict(zip(about["fields"], values, strict=True))

    table = table_of(features(), noun, about["crs"] or "")
    table.problems.extend(f"the layer {name} is not read, only {layer}" for name in others)
    return table


def _points(shape: bytes) -> list[list[Any]]:
    """Of little-endian well-known binary, as GDAL gives it."""
    kind = int.from_bytes(shape[1:5], "little")
    numbers = 3 if kind & WITH_Z else 2
    if kind & ~WITH_Z == POINT:
        return [list(struct.unpack_from(f"<{numbers}d", shape, 5))]
    if kind & ~WITH_Z == MULTI_POINT:
        return [list(point) for point in struct.iter_unpack(f"<5x{numbers}d", shape[9:])]
    return []
