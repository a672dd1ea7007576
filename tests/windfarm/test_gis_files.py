import json
import struct
import zipfile

import numpy as np
import pyogrio
import pytest

from hinter.scene.typed import place_deg

T1 = 53.78588, -1.94507
GPX = '<?xml version="1.0"?><gpx version="1.1"><wpt lat="{}" lon="{}"><name>T1</name></wpt></gpx>'


def write_points(path):
    point = np.array([struct.pack("<BIdd", 1, 1, 403_717, 432_174)], object)
    fields = [np.array(["T1"], object), np.array([122.5])], ["Name", "HubHeight"]
    pyogrio.raw.write(path, point, *fields, geometry_type="Point", crs="EPSG:27700")
    return path


def zipped(folder):
    write_points(folder / "a.shp")
    with zipfile.ZipFile(folder / "download.zip", "w") as archive:
        for file in folder.glob("a.*"):
            archive.write(file, f"Layout v2/{file.name.upper()}")
    return folder / "download.zip"


def typed(name, text):
    def write(folder):
        (folder / name).write_text(text)
        return folder / name

    return write


ODD_CRS = {
    "type": "FeatureCollection",
    "crs": {"type": "Name", "properties": {"Name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},
    "features": [
        {
            "type": "Feature",
            "properties": {"name": "T1"},
            "geometry": {"type": "Point", "coordinates": T1[::-1]},
        }
    ],
}


@pytest.mark.parametrize(
    ("saved", "hub_m"),
    [
        (lambda folder: write_points(folder / "a.shp"), 122.5),
        (lambda folder: write_points(folder / "a.gpkg"), 122.5),
        (zipped, 122.5),
        (typed("a.gpx", GPX.format(*T1)), 110),
        (typed("a.geojson", json.dumps(ODD_CRS)), 110),
        (typed("a.csv", "Turbine,Grid Ref,Indicative Hub Height\nT1,SE 03717 32174,122.5"), 122.5),
    ],
)
def test_a_planners_files_give_the_same_turbine(hinter, tmp_path, saved, hub_m):
    done = hinter("farm", saved(tmp_path), "--viewpoint", "53.75,-2", "--json")
    (row,) = json.loads(done.out)
    assert (row["name"], row["hub_height_m"]) == ("T1", hub_m)
    assert (row["lat"], row["lon"]) == pytest.approx(T1, abs=3e-5)


@pytest.mark.parametrize(
    "text",
    [
        "se0371732174",
        "https://www.google.com/maps/place/Moor/@53.7,-1.9,15z/data=!3d53.78588!4d-1.94507",
        "https://www.openstreetmap.org/#map=16/53.78588/-1.94507",
        "https://maps.apple.com/?ll=53.78588%2C-1.94507",
        "geo:53.78588,-1.94507",
    ],
)
def test_a_viewpoint_may_be_a_grid_reference_or_a_link(text):
    assert place_deg(text) == pytest.approx(T1, abs=3e-5)


def test_a_short_link_is_not_followed():
    with pytest.raises(ValueError, match="holds no coordinates"):
        place_deg("https://maps.example/abc")
