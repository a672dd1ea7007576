import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.core.errors import HinterError
from hinter.scene.objects.farm import Farm
from hinter.scene.settings import FarmSettings
from hinter.windfarm.turbines import turbines_of
from tests.fuzzing import damaged, fuzzed, mutated

ROWS = [("Süd 1", 54.40125, 9.55075, 122.5, 155), ("Ærø", 54.415, 9.565, 100, 140)]
CLEAN = "name,latitude,longitude,hub_height,rotor_diameter\n" + "".join(
    f"{','.join(map(str, r))}\n" for r in ROWS
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
GEOJSON = {
    "type": "FeatureCollection",
    "features": [
        {
            "type": "Feature",
            "properties": {"name": name, "height:hub": f"{hub} m", "rotor:diameter": rotor},
            "geometry": {"type": "Point", "coordinates": [lon, lat, 0]},
        }
        for name, lat, lon, hub, rotor in ROWS
    ],
}
KML = '<kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{}</Folder></kml>'.format(
    "".join(
        f'<Placemark><name>{name}</name><ExtendedData><Data name="Hub height"><value>{hub}</value>'
        f'</Data><SchemaData><SimpleData name="RD">{rotor}</SimpleData></SchemaData></ExtendedData>'
        f"<Point><coordinates>\n {lon},{lat},0 </coordinates></Point></Placemark>"
        for name, lat, lon, hub, rotor in ROWS
    )
)


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Turbines")
    for row in (["Appendix 3"], [], [None, "WTG", "Lat", "Long", "Hub height (m)", "Rotor Ø"]):
        sheet.append(row)
    for row in ROWS:
        sheet.append([None, *row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def headed(header, text=CLEAN):
    return f"{header}\n{text.partition(chr(10))[2]}"


def read(folder, data, name="a.csv", wanted=None, **farm):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return turbines_of(
        Farm(id="f", kind="farm", file=folder / name, **farm), wanted or FarmSettings()
    )


def values(turbines):
    return np.column_stack(
        [turbines.lat, turbines.lon, turbines.hub_height_m, turbines.rotor_diameter_m]
    )


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "german": headed("Anlage;Breitengrad;Längengrad;NABENHÖHE [m];Rotordurchmesser", GERMAN).encode(
        "cp1252"
    ),
    "french": headed("Nom;Latitude;Longitude;Hauteur du moyeu;Diamètre du rotor", GERMAN),
    "spanish": headed("Nombre;Latitud;Longitud;Altura de buje;Diámetro de rotor", GERMAN),
    "dutch": headed("naam;breedtegraad;lengtegraad;ashoogte;rotordiameter", GERMAN),
    "danish": headed("Navn;Breddegrad;Længdegrad;Navhøjde (m);Rotor-diameter (m)", GERMAN),
    "excel unicode": CLEAN.replace(",", "\t").encode("utf-16"),
    "a title and gaps": "sep=,\nTable 2, turbines\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "pipes": CLEAN.replace(",", "|"),
    "quoted commas": "\n".join(
        ",".join(f'"{c}"' for c in line.split(";")) for line in GERMAN.splitlines()
    ),
    "x and y": headed("ID,Y,X,HubHeight_m,RotorDiam"),
    "two tables": CLEAN.replace("\nÆ", "\n" + CLEAN.splitlines()[0] + "\nÆ"),
    "units": CLEAN.replace("122.5", "122.5m").replace("140", "459.3176 ft"),
    "feet": "name,lat,lon,Hub (ft),Rotor radius\n"
    "Süd 1,54.40125,9.55075,401.9029,77.5\nÆrø,54.415,9.565,328.084,70",
    "a row of units": CLEAN.replace("\nSüd", "\n,°,°,[m],[ft]\nSüd")
    .replace("155", "508.5302")
    .replace("140", "459.3176"),
    "full width": CLEAN.replace("9.565", "\uff19\uff0e\uff15\uff16\uff15").replace(
        "122.5", "122\uff0e5"
    ),
    "dms": CLEAN.replace("54.40125", "54°24′04.5″N").replace("9.565", "E 9 33.9"),
    "one column": 'name,coordinates,hh,rd\nSüd 1,"54.40125, 9.55075",122.5,155\n'
    "Ærø,POINT (9.565 54.415),100,140",
    "xlsx": workbook(),
    "geojson": json.dumps(GEOJSON),
    "kml": KML,
    "kmz": zipped(doc_kml=KML, picture_png="x"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_layout_reads_the_same_however_it_was_saved(odd_folder, kind):
    turbines = read(odd_folder, SAVED[kind])
    assert values(turbines) == pytest.approx(np.array([row[1:] for row in ROWS]), abs=1e-4)
    assert (turbines.names, turbines.problems) == (["Süd 1", "Ærø"], [])
    assert not any(where.any() for where in turbines.assumed.values())


@pytest.mark.parametrize(
    ("crs", "header", "style"),
    [
        ("EPSG:4647", "Ostwert;Nordwert", "{:.2f}"),
        ("epsg: 25832", "X (UTM 32N);Y (UTM 32N)", "{:,.0f}"),
        ("31467", "Rechtswert;Hochwert", "{:_.1f}"),  # whose own axes are northing first
    ],
)
def test_grid_coordinates_need_their_system_and_then_agree(tmp_path, crs, header, style):
    grid = pyproj.Transformer.from_crs(4326, crs.replace(" ", ""), always_xy=True).transform(
        9.55, 54.4
    )
    text = f"{header}\n" + ";".join(style.format(v).replace("_", " ") for v in grid)
    with pytest.raises(HinterError, match="--crs"):
        read(tmp_path, text)
    assert values(read(tmp_path, text, crs=crs))[0, :2] == pytest.approx((54.4, 9.55), abs=1e-5)
    with pytest.raises(HinterError, match="--crs may be wrong"):
        read(tmp_path, text, crs="EPSG:28992")


def test_a_table_with_no_header_is_read_by_column_numbers(tmp_path):
    bare = CLEAN.partition("\n")[2]
    with pytest.raises(HinterError, match="--column latitude="):
        read(tmp_path, bare)
    assert read(tmp_path, bare, columns={"latitude": "2", "longitude": "3"}).lon.tolist() == [
        9.55075,
        9.565,
    ]


def test_each_row_that_is_left_out_is_named(tmp_path):
    rows = [
        "a,54,9",
        "b,,",
        "c,118.4,35",
        "d,north,9",
        "e,0,0",
        "f,54,4,9,5",
        "g,-9999,-9999",
        "Total,80,20",
        "h,55,9",
    ]
    turbines = read(tmp_path, "\n".join(["name,lat,lon", *rows]))
    assert turbines.names == ["a", "h"]
    assert [text.partition(" is left out")[0] for text in turbines.problems] == [
        f"row {number} ({name})" for number, name in enumerate([*"bcdefg", "Total"], 3)
    ]
    assert "swapped" in turbines.problems[1]


@pytest.mark.parametrize(
    ("cells", "sizes_m", "assumed"),
    [
        ("-9999,missing,", (90, 126), [True, True]),
        (",100,150", (100, 100), [True, False]),
        ("80,,130", (80, 100), [False, True]),
        (",130,85", (85, 130), [True, False]),  # too low for a tip, so it is the hub's height
        (",240,", (134.4, 240), [True, False]),
        ("28,0,", (28, 50), [False, True]),
        ("90000,tall,", (90, 126), [True, True]),
    ],
)
def test_missing_sizes_are_filled_in_marked_and_clear_the_ground(tmp_path, cells, sizes_m, assumed):
    text, wanted = f"lat,lon,hub,rotor,height\n54,9,{cells}", FarmSettings(turbine_type="nrel-5mw")
    turbines = read(tmp_path, text, wanted=wanted)
    assert values(turbines)[0, 2:] == pytest.approx(sizes_m)
    assert [where[0] for where in turbines.assumed.values()] == assumed
    assert len(turbines.problems) == 2 * ("tall" in cells)


def test_ground_heights_may_have_thousands(tmp_path):
    assert read(tmp_path, 'lat,lon,elevation\n54.5,9.5,"1,250"').ground_m[0] == 1250
    assert read(tmp_path, "lat;lon;Geländehöhe\n54,5;9,5;1.250").ground_m[0] == 1250
    assert read(tmp_path, "lat,lon,ground\n54.5,9.5,1.250").ground_m[0] == 1.25


def test_the_user_can_move_change_remove_and_add_turbines(tmp_path):
    sites = [
        {"row": 2, "removed": True},
        {"row": 3, "place": (50, 8), "ground_m": 12},
        {"place": (51, 7)},
    ]
    turbines = read(tmp_path, CLEAN, sites=sites)
    assert values(turbines).tolist() == [[50, 8, 100, 140], [51, 7, 110, 140]]
    assert (turbines.rows.tolist(), turbines.ground_m[0]) == ([3, -1], 12)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ('// a note\n{"type": "FeatureCollection", "features": []}', "not GeoJSON.*line 1"),
        ("name,lat,lon\n\n", "empty"),
        ('{"type": "FeatureCollection", "features": []}', "empty"),
        ("<kml><Placemark><LineString/></Placemark></kml>", "placemark 1.*not a point"),
        ("lat,lon\n-118.4,35.1", "row 2.*swapped"),
        ("lat,Latitude,lon\n54,55,9", "--column latitude=NAME"),
        ('name,lat,lon\n"a,54,9\nb,54,9\nc,54,9', "row 2.*quotation"),
        (json.dumps(GEOJSON)[:-9], "cut short"),
        ('{"a":' * 100_000, "nested"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "http://127.0.0.1:9/">]><kml>&b;</kml>', "entities"),
        (zipped(a_txt="x"), "no KML"),
        (workbook()[:-200], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "XLSX"),
        (bytes(range(256)) * 9, "not text"),
        ("lat,lon\n" + "5,5\n" * 301_000, "limit of 300,000 rows"),
    ],
    ids=range(16),
)
def test_a_bad_layout_is_named_with_its_cause(tmp_path, data, cause):
    with pytest.raises(HinterError, match=f"a.csv.*{cause}"):
        read(tmp_path, data)


def test_an_archive_that_swells_is_refused_under_a_memory_cap(tmp_path):
    resource = pytest.importorskip("resource")  # Windows has no such limits
    with (
        zipfile.ZipFile(tmp_path / "a.kmz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("doc.kml", "w") as member,
    ):
        for _ in range(300):
            member.write(b" " * 10**6)
    run = subprocess.run(
        [sys.executable, "-m", "hinter", "farm", tmp_path / "a.kmz", "--viewpoint", "54,9"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9,) * 2),
        capture_output=True,
        text=True,
    )
    assert "unpacks to over the limit of 250 MB" in run.stderr


ORIGINALS = [d.encode() if isinstance(d, str) else d for d in SAVED.values()]


@fuzzed(500)
@given(data=st.sampled_from(ORIGINALS).flatmap(damaged) | mutated(GEOJSON).map(json.dumps))
def test_a_damaged_layout_is_refused_or_gives_possible_turbines(scratch, data):
    with suppress(HinterError):
        turbines = read(scratch, data, f"{abs(hash(data))}.csv")
        assert (np.abs(values(turbines)) <= (90, 180, 500, 1000)).all()


@pytest.mark.parametrize(
    ("name", "viewpoint", "count", "first"),
    [
        ("hill_of_towie_turbines.csv", "57.5,-3.1", 21, (57.49921, -3.08674, 110, 82)),
        ("osm_zaragoza_turbines.geojson", "41.5,-0.9", 62, (41.52731, -0.88118, 110, 140)),
        ("scenario3a.kmz", "52,5.6", 4, (51.98854, 5.62706, 122.222, 155.556)),
        ("schleswig_holstein_2019_excerpt.csv", "54.4,9.5", 18, (54.40715, 9.55751, 65, 70)),
        ("schleswig_holstein_2023_excerpt.csv", "54.3,10", 33, (54.26586, 10.09942, 134, 131)),
        ("uswtdb_2018_excerpt.csv", "35,-118.4", 19, (35.08378, -118.36072, 110, 140)),
    ],
)
def test_real_layouts(hinter, shared, name, viewpoint, count, first):
    crs = ("--crs", "EPSG:4647") if "holstein" in name else ()
    run = hinter("farm", shared / "files/layouts" / name, "--viewpoint", viewpoint, "--json", *crs)
    rows = json.loads(run.out)
    assert (len(rows), run.err.count("\n")) == (count, 1)
    assert [
        rows[0][k] for k in ("lat", "lon", "hub_height_m", "rotor_diameter_m")
    ] == pytest.approx(first, abs=1e-5)
