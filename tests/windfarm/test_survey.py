import json
import math

import numpy as np
import pyproj
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.errors import HinterError
from hinter.core.frame import Intrinsics
from hinter.scene import typed
from hinter.scene.objects.farm import Farm
from hinter.scene.settings import Settings
from hinter.scene.shot import Landmark
from hinter.sources.photo import read_photo
from hinter.sources.tags import Tags, video_tags
from hinter.windfarm import earth
from hinter.windfarm.compass import declination_deg
from hinter.windfarm.landmarks import Aim, aligned, misses_deg
from hinter.windfarm.survey import survey_of
from hinter.windfarm.viewpoint import sun_deg, viewpoint_of

GEOD = pyproj.Geod(ellps="WGS84")
HERE = (57.5, -3.5)


def survey(*sites, **changes):
    changes = {"camera.viewpoint": "57.5,-3.5"} | {
        k.replace("_", ".", 1): v for k, v in changes.items()
    }
    return survey_of(Farm(id="f", kind="farm", sites=sites), Settings().changed(changes), Tags())


@given(
    lat=st.floats(-85, 85),
    lon=st.floats(-180, 180),
    bearing=st.floats(0.1, 359.9),
    distance=st.floats(50, 2e5),
)
def test_distance_and_bearing_are_geodesic_anywhere(lat, lon, bearing, distance):
    to_lon, to_lat, _ = GEOD.fwd(lon, lat, bearing, distance)
    found = survey({"place": (to_lat, to_lon)}, camera_viewpoint=f"{lat:.10f},{lon:.10f}")
    assert found.distance_m[0] == pytest.approx(distance, rel=1e-5)
    assert found.bearing_deg[0] == pytest.approx(bearing, abs=1e-3)


def test_drops_and_hidden_heights_match_the_reference_figures():
    assert earth.drop_m(np.array([5, 10, 20, 30, 50]) * 1e3).round(1).tolist() == [
        1.7,
        6.7,
        26.7,
        60.1,
        166.9,
    ]
    far = {"place": earth.reached(HERE, 0, 30_000)}
    assert survey(far).cut_m[0] == pytest.approx(42.6, abs=0.05)
    assert survey(far, camera_ground_m=18.5, farm_ground_m=0).cut_m[0] == pytest.approx(
        10.7, abs=0.05
    )


@pytest.mark.parametrize(
    ("place", "when", "wanted"),
    [
        # The worked example of Reda and Andreas, "Solar Position Algorithm" (NREL, 2008).
        ((39.742476, -105.1786), "2003-10-17 12:30:30-07:00", (194.340, 90 - 50.112)),
        # Solar noon at the solstice: due north, and as high as the tropic is near.
        ((-33.87, 151.21), "2026-06-21 11:57+10:00", (0, 90 - 33.87 - 23.44)),
    ],
)
def test_the_sun(place, when, wanted):
    azimuth_deg, elevation_deg = sun_deg(place, typed.moment(when))
    assert (math.remainder(azimuth_deg - wanted[0], 360), elevation_deg) == pytest.approx(
        (0, wanted[1]), abs=0.1
    )


def test_ground_comes_from_the_turbine_then_the_farm_and_else_is_level():
    sites = [{"place": earth.reached(HERE, 0, 3000), **more} for more in ({"ground_m": 300}, {})]
    assert survey(*sites, camera_ground_m=100, farm_ground_m=150).rise_m.tolist() == [200, 50]
    assert survey(*sites, camera_ground_m=100).level.tolist() == [False, True]
    assert survey(*sites, farm_ground_m=150).rise_m.tolist() == [0, 0]


def test_an_srtm_tile_gives_heights_and_its_gaps_are_told(odd_folder):
    heights = (np.arange(1201)[:, None] + 2 * np.arange(1201)).astype(">i2")
    heights[:200] = -32768
    heights.tofile(odd_folder / "n57w004.hgt")
    places = [(57.25, -3.9 + 0.5 / 1200), (57.9, -3.5), (57.5, -2.9)]
    found = survey(*({"place": p} for p in places), farm_terrain=str(odd_folder / "n57w004.hgt"))
    assert (found.own_ground_m, found.ground_m[0]) == pytest.approx((600 + 1200, 900 + 241))
    assert found.problems == ("n57w004.hgt has no height for 2 turbines",)


def test_a_projected_geotiff_gives_heights_and_a_plain_one_is_refused(tmp_path):
    x, y = pyproj.Transformer.from_crs(4326, 27700, always_xy=True).transform(*HERE[::-1])
    placed = rasterio.Affine(10, 0, x - 205, 0, -10, y + 105)
    with rasterio.open(
        tmp_path / "a.tif",
        "w",
        "GTiff",
        50,
        50,
        1,
        "EPSG:27700",
        placed,
        "float32",
        compress="deflate",
    ) as file:
        file.write(100 * np.arange(50, dtype="f4")[:, None] + np.arange(50, dtype="f4"), 1)
    assert survey(farm_terrain=str(tmp_path / "a.tif")).own_ground_m == pytest.approx(1020, abs=0.5)
    Image.new("L", (9, 9)).save(tmp_path / "b.tif")
    (tmp_path / "c.tif").write_text("<VRTDataset/>")
    for name, cause in (
        ("b.tif", "where it lies"),
        ("c.tif", "not a GeoTIFF"),
        ("d.hgt", "No such"),
    ):
        with pytest.raises(HinterError, match=f"{name}.*{cause}"):
            survey(farm_terrain=str(tmp_path / name))


def test_landmarks_find_the_camera_and_show_what_error_remains():
    true, size, here = Aim(215, 4, -2, 48), (4000, 3000), survey(camera_ground_m=50)

    def landmark(bearing_deg, distance_m, height_m):
        seen = earth.seen_at_m(distance_m, bearing_deg, height_m - 51.5) @ space.rotation(*true[:3])
        point = Projection(Intrinsics(48).pixel_from_ray(size), size).places(seen[None])[0]
        return Landmark(
            point=point.tolist(),
            place=earth.reached(HERE, bearing_deg, distance_m),
            height_m=height_m,
        )

    marks = [landmark(200, 900, 90), landmark(232, 6000, 400), landmark(215, 2000, 60)]
    assert aligned(Aim(0, 0, 0, 65), marks, here, size) == pytest.approx(true, abs=0.01)
    flat = [marks[2].edited(height_m=None)]
    assert aligned(Aim(30, 4, -2, 48), flat, here, size) == pytest.approx(true, abs=0.01)
    marks[2] = marks[2].edited(place=earth.reached(HERE, 216, 2000))
    assert 0.5 < np.abs(misses_deg(aligned(true, marks, here, size), marks, here, size)).max() < 1


def tagged(path, exif=None, **gps):
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[k]: v for k, v in (exif or {}).items()})
    tags.get_ifd(ExifTags.IFD.GPSInfo).update({ExifTags.GPS[f"GPS{k}"]: v for k, v in gps.items()})
    Image.new("RGB", (400, 300)).save(path, exif=tags)
    return read_photo(path)[1]


def test_credible_tags_are_used_and_options_overrule_them(tmp_path):
    exif = {"FocalLengthIn35mmFilm": 26, "DateTimeOriginal": "2024:06:05 18:30:00"}
    place = {
        "Latitude": (33, 54, 0),
        "LatitudeRef": "S",
        "Longitude": (18, 24, 0),
        "LongitudeRef": "E",
    }
    tags = tagged(tmp_path / "a.jpg", exif, **place, ImgDirection=82.5, ImgDirectionRef="M")
    found = viewpoint_of(Settings(), tags)
    east_deg = declination_deg(tags.place, tags.taken)
    assert (*found.place, found.heading_deg, found.fov_deg) == pytest.approx(
        (-33.9, 18.4, 82.5 + east_deg, 67.3), abs=0.05
    )
    assert -27 < east_deg < -24  # at Cape Town, a compass points far to the west
    assert "magnetic" in found.origins["camera.heading_deg"]
    assert "zone assumed" in found.origins["light.time"]
    told = viewpoint_of(
        Settings().changed({"camera.heading_deg": 0, "camera.viewpoint": "1,2"}), tags
    )
    assert (told.place, told.heading_deg, told.origins["camera.viewpoint"]) == ((1, 2), 0, "given")


def test_tags_that_are_not_credible_are_not_used(tmp_path):
    exif = {"FocalLengthIn35mmFilm": 1, "DateTimeOriginal": "1980:01:01 00:00:00"}
    nowhere = {
        "Latitude": (0, 0, 0),
        "LatitudeRef": "N",
        "Longitude": (0, 0, 0),
        "LongitudeRef": "E",
    }
    assert tagged(tmp_path / "a.jpg", exif, **nowhere, ImgDirection=0) == Tags()
    assert (
        video_tags({"creation_time": "1970-01-01T00:00:00Z", "location": "+99.0+000.1/"}) == Tags()
    )
    assert video_tags({"location": "+51.5334-000.1255+026.756/"}).place == (51.5334, -0.1255)


def test_the_farm_command_keeps_its_contract(hinter, tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,lat,lon,hub\n[b]\x1bA,-33.8,18.4,95\nfar,-30,18.4,\nB,18.41,-33.81,\n"
    )
    arguments = ("farm", tmp_path / "a.csv", "--viewpoint", "-33.9,18.4")
    run = hinter(*arguments, "--json")
    near, far, _ = json.loads(run.out)
    assert [near[k] for k in ("distance_m", "bearing_deg", "drop_m")] == pytest.approx(
        (11092, 0, 8.21), rel=1e-3
    )
    assert (near["assumed"], len(far["assumed"])) == (["rotor_diameter_m"], 2)
    assert "1 of 3 turbines are in range" in run.err
    assert "row 4 (B)" in run.err
    assert "[b] A" in hinter(*arguments).out


@pytest.mark.parametrize(
    ("viewpoint", "hint"), [("10,10", "km away"), ("-3.1,57.5", "swapped"), ("57.5,3.1", "sign")]
)
def test_a_viewpoint_far_from_every_turbine_is_told(hinter, tmp_path, viewpoint, hint):
    (tmp_path / "a.csv").write_text("lat,lon\n57.5,-3.11")
    listed = hinter("farm", tmp_path / "a.csv", "--viewpoint", viewpoint)
    drawn = hinter(
        "render",
        "demo",
        "--layout",
        tmp_path / "a.csv",
        "--viewpoint",
        viewpoint,
        "-o",
        tmp_path / "o.png",
    )
    assert (listed.status, drawn.status) == (0, 1)
    assert all(
        "No turbine is within 60 km" in run.err and hint in run.err for run in (listed, drawn)
    )
