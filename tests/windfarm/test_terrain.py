import json

import numpy as np
import pyproj
import pytest
import rasterio

from hinter.windfarm.terrain import open_terrain
from tests.terrains import (
    CRS,
    EAST_M,
    NORTH_M,
    VIEWPOINT,
    mountains_m,
    ridges_m,
    slopes,
    write_layout,
    write_terrain,
)

SPOTS = (0, 1500), (0, 4000), (10, 8500), (0, 12_000)


@pytest.fixture
def listed(hinter, tmp_path):
    def run(terrain, *more, spots=SPOTS):
        layout = write_layout(tmp_path / "a.csv", *spots)
        done = hinter(
            "farm", layout, "--viewpoint", VIEWPOINT, "--terrain", terrain, "--json", *more
        )
        return (None if done.status else json.loads(done.out)), done.err

    return run


def hidden_m(rows):
    return [row["hidden_m"] for row in rows]


def test_hidden_heights_agree_with_a_plain_line_of_sight(listed, tmp_path):
    spots = np.random.default_rng(1).uniform((0, 1000), (360, 8500), (100, 2))
    rows, _ = listed(write_terrain(tmp_path / "t.tif", mountains_m, cell_m=25), spots=spots)
    agree = []
    for row, (bearing_deg, distance_m) in zip(rows, spots, strict=True):
        sight_m = 101.5 + slopes(mountains_m, bearing_deg, distance_m) * distance_m + row["drop_m"]
        true_m = max(sight_m - row["ground_m"], 0)
        agree.append(abs(row["hidden_m"] - true_m) <= max(5, 0.15 * true_m))
    assert np.mean(agree) >= 0.95
    assert np.count_nonzero(hidden_m(rows)) > 20 and max(hidden_m(rows)) > 400


def in_feet(folder):
    return [write_terrain(folder / "t.tif", lambda *at: ridges_m(*at) / 0.3048, unit="ft")]


def as_ascii(folder):
    path = write_terrain(folder / "T.ASC", ridges_m, driver="AAIGrid", crs=None)
    return [path, "--terrain-crs", CRS]


def in_tiles(folder):
    write_terrain(folder / "tiles/south.tif", ridges_m, (-9000, -9000, 9000, 2000))
    write_terrain(folder / "tiles/more/north.tiff", ridges_m, (-9000, 2000, 9000, 9000))
    (folder / "tiles/licence.txt").write_text("open")
    return [folder / "tiles"]


@pytest.mark.parametrize(
    "saved",
    [lambda folder: [write_terrain(folder / "t.tif", ridges_m)], in_feet, as_ascii, in_tiles],
)
def test_every_form_of_a_terrain_hides_the_same(listed, tmp_path, saved):
    rows, said = listed(*saved(tmp_path))
    assert hidden_m(rows) == [0, pytest.approx(199, abs=3), pytest.approx(718, abs=8), None]
    assert "has no height for 1 turbines" in said


def test_a_void_on_the_way_is_named_and_gives_no_verdict(listed, tmp_path):
    def holed_m(east_m, north_m):
        return np.where(np.hypot(east_m, north_m - 3000) < 200, -9999, ridges_m(east_m, north_m))

    rows, said = listed(write_terrain(tmp_path / "t.tif", holed_m, nodata=-9999))
    assert hidden_m(rows)[:3] == [0, None, pytest.approx(718, abs=8)]
    assert "a gap on the way to 1 turbines, the nearest 2.8 km away at 0°" in said


def test_a_terrain_that_cannot_be_placed_or_read_says_why(listed, tmp_path):
    assert "--terrain-crs" in listed(write_terrain(tmp_path / "a.tif", ridges_m, crs=None))[1]
    assert "'fathom'" in listed(write_terrain(tmp_path / "b.tif", ridges_m, unit="fathom"))[1]
    (tmp_path / "c.tif").write_text('<VRTDataset rasterXSize="1" rasterYSize="1"/>')
    assert "damaged, or not a GeoTIFF" in listed(tmp_path / "c.tif")[1]


def test_the_map_shows_where_tips_and_hubs_are_seen_from(hinter, tmp_path):
    terrain = write_terrain(tmp_path / "t.tif", ridges_m)
    farm = "farm", write_layout(tmp_path / "a.csv", (0, 3000)), "--terrain", terrain
    assert hinter(*farm, "--visibility-map", tmp_path / "seen.tif").status == 0
    with rasterio.open(tmp_path / "seen.tif") as file:
        placed = pyproj.Transformer.from_crs(CRS, file.crs, always_xy=True)
        places = [placed.transform(EAST_M, NORTH_M + m) for m in (4000, 1000, -3000, 8500)]
        # From the south, the ridge's shadow on the turbine is 200 m high at 1 km, and 120 m at -3.
        assert [list(seen) for seen in file.sample(places)] == [[1, 1], [0, 0], [1, 0], [0, 0]]
    assert "it is the input" in hinter(*farm, "--visibility-map", terrain).err


def test_the_hill_hides_every_tip_from_hebden_bridge(hinter, shared):
    folder = shared / "files/terrain/calderdale"
    terrain = "--terrain", folder / "pan50m.tif", "--terrain-crs", "EPSG:27700", "--crs", "27700"
    done = hinter(
        "farm", folder / "ovenden.csv", "--viewpoint", "53.74163,-2.01285", *terrain, "--json"
    )
    rows = json.loads(done.out)
    assert len(rows) == 23
    assert all(r["hidden_m"] > r["hub_height_m"] + r["rotor_diameter_m"] / 2 + 300 for r in rows)


def test_a_unit_on_the_command_line_overrules_the_files(listed, tmp_path):
    path = write_terrain(tmp_path / "t.tif", lambda *at: ridges_m(*at) / 0.3048, unit="m")
    assert listed(path, "--terrain-unit", "FT")[0][1]["hidden_m"] == pytest.approx(199, abs=3)
    assert "'us-ft'" in listed(path, "--terrain-unit", "yard")[1]


@pytest.mark.parametrize(
    ("low_m", "more", "ground_m", "hides_m"),
    [
        (-40, (), 0, 32),
        (-40, ("--set", "farm.ground_m=0"), 0, 32),
        (-40, ("--set", "farm.below_sea_level=land"), -40, 3.5),
        (-4, (), -4, 25.7),
    ],
)
def test_turbines_stand_on_the_sea_and_on_a_polders_floor(
    listed, tmp_path, low_m, more, ground_m, hides_m
):
    def shore_m(east_m, north_m):
        return np.where(north_m < 150, 10, low_m) + 0 * east_m

    path = write_terrain(tmp_path / "t.tif", shore_m, (-1000, -1000, 1000, 40_000), cell_m=100)
    (row,), _ = listed(path, *more, spots=[(0, 35_000)])
    assert (row["ground_m"], row["hidden_m"]) == (ground_m, pytest.approx(hides_m, abs=1))


def one_height_m(path, crs="", unit="auto"):
    """Reads the middle of a grid, wherever it lies."""
    terrain = open_terrain(str(path), crs, unit)
    lon, lat = terrain.outline("EPSG:4326")[:, 40:41]
    return terrain.heights_m(lat, (lon + 180) % 360 - 180)[0], " ".join(terrain.remarks)


def level(path, height, **more):
    return write_terrain(path, lambda x, y: height + 0 * x * y, (0, 0, 500, 500), **more)


IN_NEW_YORK = rasterio.Affine(50, 0, 1_000_000, 0, -50, 200_000)
IN_BRITAIN = rasterio.Affine(50, 0, 400_000, 0, -50, 400_000)
PAST_180 = rasterio.Affine(0.01, 0, 357, 0, -0.01, 54)


@pytest.mark.parametrize(
    ("saved", "unit", "height_m", "remark"),
    [
        ({"crs": "EPSG:2263", "transform": IN_NEW_YORK}, "auto", 99.97, "taken to be in feet"),
        ({"crs": "EPSG:2263", "transform": IN_NEW_YORK}, "m", 328, ""),
        ({"crs": "EPSG:2263+6360", "transform": IN_NEW_YORK}, "auto", 99.97, ""),
        ({"crs": "EPSG:27700+5715", "transform": IN_BRITAIN}, "auto", -328, ""),
        ({"crs": "EPSG:4979", "transform": PAST_180}, "auto", 328, "above the ellipsoid"),
        ({"crs": "EPSG:4326", "transform": PAST_180}, "auto", 328, ""),
        ({"crs": 'LOCAL_CS["grid",UNIT["metre",1]]'}, "auto", 328, ""),
        ({"unit": "unknown"}, "auto", 328, ""),
        ({"unit": "m.a.s.l."}, "auto", 328, ""),
        ({"unit": "fathom"}, "ft", 99.97, ""),
    ],
)
def test_heights_come_out_in_metres_upward(tmp_path, saved, unit, height_m, remark):
    found_m, remarks = one_height_m(level(tmp_path / "t.tif", 328, **saved), CRS, unit)
    assert found_m == pytest.approx(height_m, abs=0.01)
    assert remark in remarks if remark else not remarks


def test_an_old_esri_prj_names_the_unit_of_heights(tmp_path):
    path = level(tmp_path / "t.asc", 328, driver="AAIGrid", crs=None)
    lines = "Projection UTM", "Zone 32", "Datum WGS84", "Zunits FEET", "Units METERS", "Parameters"
    path.with_suffix(".prj").write_text("\n".join(lines))
    assert one_height_m(path)[0] == pytest.approx(99.97, abs=0.01)


def test_gdals_cache_holds_a_row_of_blocks_while_terrain_is_read(tmp_path, monkeypatch):
    sizes, open_raster = [], rasterio.open

    def watched(*given, **more):
        sizes.append(rasterio.env.get_gdal_config("GDAL_CACHEMAX"))
        return open_raster(*given, **more)

    path = level(tmp_path / "t.tif", 1)
    monkeypatch.setattr(rasterio, "open", watched)
    one_height_m(path)
    assert min(sizes) > 256 * 20_000 * 4
