import json
import struct
import zipfile

import numpy as np
import pyogrio
import pytest

from hinter.scene.grid_reference import grid_reference_of
from hinter.scene.typed import place_deg
from hinter.windfarm import earth
from hinter.windfarm.layout import AmbiguousError, layout_of
from hinter.windfarm.layout_file import read_table

T1 = 53.78588, -1.94507
GPX = '<?xml version="1.0"?><gpx version="1.1"><wpt lat="{}" lon="{}"><name>T1</name></wpt></gpx>'


def write_points(path, name="T1", size="HubHeight", **more):
    point = np.array([struct.pack("<BIdd", 1, 1, 403_717, 432_174)], object)
    fields = [np.array([name], object), np.array([122.5])], ["Name", size]
    pyogrio.raw.write(path, point, *fields, geometry_type="Point", crs="EPSG:27700", **more)
    return path


def read(path, crs="", layer=""):
    return layout_of(read_table(path, layer), path, crs, {})


def oddly_named(suffix):
    def write(folder):
        write_points(folder / f"a{suffix}")
        (folder / "wow!").mkdir()
        for file in folder.glob("a.*"):
            file.rename(folder / "wow!" / f"Layout; v2!{file.suffix}")
        return folder / "wow!" / f"Layout; v2!{suffix}"

    return write


def zipped(folder):
    write_points(folder / "a.shp")
    with zipfile.ZipFile(folder / "download.zip", "w") as archive:
        for file in folder.glob("a.*"):
            archive.write(file, f"Layout v2/{file.name.upper()}")
    return folder / "download.zip"


def typed(name, text):
    def write(folder):
        (folder / name).write_text(text, "utf-8")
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
        (oddly_named(".shp"), 122.5),
        (oddly_named(".gpkg"), 122.5),
        (typed("a.csv", "Name,Latitude,Longitude\nT1,53.785875,−1.945066\n"), 110),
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


@pytest.mark.parametrize(
    ("encoding", "code_page"), [("UTF-8", None), ("cp1252", "UTF-8"), ("UTF-8", "1252")]
)
def test_a_shapefiles_text_survives_a_missing_or_wrong_code_page(tmp_path, encoding, code_page):
    path = write_points(tmp_path / "a.shp", "Mühle", encoding=encoding)
    path.with_suffix(".cpg").unlink()
    if code_page:
        path.with_suffix(".cpg").write_text(code_page)
    assert read(path).names == ["Mühle"]


def test_a_points_height_is_counted_in_its_systems_unit(tmp_path):
    point = np.array([struct.pack("<BIddd", 1, 1001, 1_000_000, 200_000, 328)], object)
    path = tmp_path / "a.gpkg"
    pyogrio.raw.write(path, point, [], [], geometry_type="Point Z", crs="EPSG:2263+6360")
    assert read(path).lengths_m["ground"] == pytest.approx([99.97], abs=0.01)


def test_the_british_grid_keeps_its_datum_shift_out_at_sea(tmp_path):
    rows = "x,y\n681750,268000\n682250,268000\n706000,268000"
    layout = read(typed("a.csv", rows)(tmp_path), "EPSG:27700")
    apart_m, _ = earth.distance_and_bearing((layout.lat[0], layout.lon[0]), layout.lat, layout.lon)
    assert apart_m == pytest.approx([0, 500, 24_250], rel=0.001)
    assert place_deg("TM 82250 68000") == pytest.approx((layout.lat[1], layout.lon[1]), abs=1e-5)
    assert grid_reference_of(place_deg("TM 82250 68000")) == "TM 82250 68000"
    assert not layout.problems


def test_a_system_with_no_datum_shift_is_named(tmp_path):
    path = typed("a.csv", "x,y\n5000,6000000")(tmp_path)
    assert "no known datum shift" in read(path, "+proj=tmerc +lon_0=9 +ellps=bessel").problems[0]


def test_of_several_layers_the_turbines_are_read_or_the_user_is_asked(tmp_path):
    path = write_points(tmp_path / "a.gpkg", "Rose Cottage", "Height", layer="dwellings")
    write_points(path, "Church", "Height", layer="points")
    with pytest.raises(AmbiguousError, match="dwellings, points could each hold the turbines"):
        read(path)
    assert read(path, layer="Points").names == ["Church"]
    write_points(path, "T1", "Height", layer="turbines")
    assert read(path).names == ["T1"]
    assert "the layer dwellings is not read, only turbines" in read(path).problems


def test_a_layer_is_chosen_on_the_command_line(hinter, tmp_path):
    path = write_points(tmp_path / "a.gpkg", "T1", layer="turbines")
    write_points(path, "T9", layer="revision b")
    farm = "farm", path, "--viewpoint", "53.75,-2", "--json", "--layout-layer"
    assert json.loads(hinter(*farm, "Revision B").out)[0]["name"] == "T9"
    assert "no layer c, only turbines, revision b" in hinter(*farm, "c").err


def test_a_status_is_used_and_a_tip_that_contradicts_its_hub_is_named(hinter, tmp_path):
    words = "Operational", "Under construction", "Application submitted", "Refused"
    rows = [f"53.7{n},-2,90,120,{180 if n else 150},{word}" for n, word in enumerate(words)]
    path = typed("a.csv", "\n".join(["lat,lon,hub,rotor,tip,Status", *rows]))(tmp_path)
    farm = "farm", path, "--viewpoint", "53.6,-2", "--json"
    done = hinter(*farm)
    statuses = [row["status"] for row in json.loads(done.out)]
    assert statuses == ["built", "consented", "proposed", "proposed"]
    assert "row 5: its status 'Refused'" in done.err
    assert done.err.count("tip height of 180 m is not used: its hub and rotor reach 150 m") == 3
    assert {row["status"] for row in json.loads(hinter(*farm, "--status", "built").out)} == {
        "built"
    }
