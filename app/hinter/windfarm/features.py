"""GeoJSON and KML as tables. Both put the longitude first."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from hinter.windfarm.table import MAX_COLUMNS, Numbered, Table, as_text, check_rows

OWN = ("point x", "point y", "ground")  # the geometry's columns
Feature = tuple[list[list[Any]], dict[str, Any]]  # its points, and its properties


def read_geojson(text: str) -> Table:
    try:
        whole = json.loads(text)
    except ValueError as error:
        raise ValueError(f"it is cut short, or not GeoJSON ({error})") from None
    try:
        features = whole if isinstance(whole, list) else whole.get("features", [whole])
        crs = _crs_of(whole["crs"]["properties"]) if whole.get("crs") else ""
        pairs = ((_points(f.get("geometry", f)), dict(f.get("properties") or {})) for f in features)
        return table_of(pairs, "feature", str(crs))
    except (LookupError, TypeError, AttributeError):
        raise ValueError("it is JSON, but not a collection of GeoJSON features") from None


def _crs_of(properties: dict[str, Any]) -> str:
    """A search and replace over the turbines' names may have changed its key, or added to it."""
    name = str({key.lower(): value for key, value in properties.items()}["name"])
    return name[max(name.find("urn:"), 0) :]


def _points(geometry: dict[str, Any] | None) -> list[list[Any]]:
    match geometry:
        case {"type": "Point", "coordinates": list(point)}:
            return [point]
        case {"type": "MultiPoint", "coordinates": list(points)}:
            return [list(point) for point in points]
        case {"type": "GeometryCollection", "geometries": list(members)}:
            return [point for member in members for point in _points(member)]
    return []


def check_xml(data: bytes, kind: str) -> Element:
    try:
        return ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise ValueError("it declares XML entities, which Hinter does not expand") from None
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is cut short, or not {kind} ({error})") from None


def read_kml(data: bytes) -> Table:
    root = check_xml(data, "KML")
    table = table_of(_placemarks(root), "placemark", "")
    if root.find(".//{*}NetworkLink") is not None:
        table.problems.append("it links to other files, which Hinter does not fetch")
    return table


def _placemarks(root: Element) -> Iterator[Feature]:
    for mark in root.iterfind(".//{*}Placemark"):
        if mark.find(".//{*}Placemark") is not None:
            raise ValueError("it has a placemark inside a placemark")
        properties = {"name": (mark.findtext("{*}name") or "").strip()}
        for data in mark.iterfind(".//{*}Data"):
            properties[data.get("name", "")] = data.findtext("{*}value") or ""
        for data in mark.iterfind(".//{*}SimpleData"):
            properties[data.get("name", "")] = data.text or ""
        points = []
        for shape in mark.findall(".//{*}Point") or mark.findall(".//{*}Model"):
            point = (shape.findtext("{*}coordinates") or "").split(",")
            if (place := shape.find("{*}Location")) is not None:
                point = [
                    place.findtext(f"{{*}}{k}") or "" for k in ("longitude", "latitude", "altitude")
                ]
            above_sea = (shape.findtext("{*}altitudeMode") or "").strip() == "absolute"
            points.append([text.strip() for text in point[: 2 + above_sea]])
        yield points, properties


def table_of(features: Iterable[Feature], noun: str, crs: str) -> Table:
    columns: dict[str, int] = {}
    rows: list[Numbered] = []
    problems: list[str] = []
    for number, (points, properties) in enumerate(features, 1):
        if not points:
            problems.append(f"{noun} {number} is left out: it is not a point")
        for key in properties if points else ():
            if len(columns) < MAX_COLUMNS:
                columns.setdefault(key, len(columns))
        check_rows(
            len(rows) + len(problems) + len(points), (len(rows) + len(points)) * len(columns)
        )
        for point in points:
            x, y, z = (*point, None, None, None)[:3]
            # Tools write 0 for a height that they do not know.
            values = (x, y, z or None, *(properties.get(key) for key in columns))
            rows.append((number, [as_text(value) for value in values]))
    return Table([*OWN, *columns], rows, noun, crs, problems)
