"""Made-up ground around one viewpoint, and photos of it."""

import numpy as np
import pyproj
import rasterio

from hinter.core import space
from hinter.core.frame import Frame, Intrinsics
from hinter.windfarm import earth
from tests.footage import textured
from tests.networks import LAND
from tests.staging import BLUE

CRS = "EPSG:32632"
EAST_M, NORTH_M = 500_000.0, 6_000_000.0  # on the zone's meridian, where the grid's north is true
HERE = pyproj.Transformer.from_crs(CRS, "EPSG:4326").transform(EAST_M, NORTH_M)
VIEWPOINT = "{:.8f},{:.8f}".format(*HERE)


def ridges_m(east_m, north_m):
    """A plain at 100 m, with a ridge 2 km north that is 100 m higher, and one 600 m at 7 km."""
    near, far = np.exp(-(((north_m - 2000) / 300) ** 2)), np.exp(-(((north_m - 7000) / 600) ** 2))
    return 100 + 100 * near + 600 * far + 0 * east_m


def mountains_m(east_m, north_m):
    random = np.random.default_rng(3)
    heights_m = np.full(np.broadcast(east_m, north_m).shape, 100.0)
    for turn, away_m, high_m, wide_m in random.uniform(
        (0, 3500, 150, 250), (2 * np.pi, 7500, 900, 900), (70, 4)
    ):
        apart_m = np.hypot(east_m - away_m * np.sin(turn), north_m - away_m * np.cos(turn))
        heights_m = np.maximum(heights_m, 100 + high_m * (1 - apart_m / (1.6 * wide_m)))
    return heights_m


def write_terrain(path, ground_m, box_m=(-9000, -9000, 9000, 9000), cell_m=50, **more):
    """The box is west, south, east and north of the viewpoint."""
    west, south, east, north = box_m
    across, down = np.arange(west, east, cell_m), np.arange(north, south, -cell_m)
    heights_m = ground_m(across[None] + cell_m / 2, down[:, None] - cell_m / 2).astype("f4")
    unit, placing = (
        more.pop("unit", None),
        rasterio.Affine(cell_m, 0, EAST_M + west, 0, -cell_m, NORTH_M + north),
    )
    about = {"crs": CRS, "count": 1, "dtype": "float32", "transform": placing} | more
    path.parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", width=len(across), height=len(down), **about) as file:
        file.write(heights_m, 1)
        if unit:
            file.units = [unit]
    return path


def write_layout(path, *spots, around=HERE):
    """Each is a bearing and a distance, for a turbine whose tip is 150 m high."""
    places = (earth.reached(around, *spot) for spot in spots)
    rows = [f"T{n},{lat},{lon},100,100" for n, (lat, lon) in enumerate(places, 1)]
    path.write_text("\n".join(["name,lat,lon,hub height,rotor diameter", *rows]))
    return path


def slopes(ground_m, bearing_deg, reach_m, eye_m=101.5):
    """The highest slope up to a distance, by a plain walk along each ray."""
    away_m = np.arange(50, reach_m, 10.0)
    east, north = np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))
    heights_m = ground_m(np.multiply.outer(east, away_m), np.multiply.outer(north, away_m))
    return ((heights_m - eye_m - away_m**2 * 0.85 / 2 / 6_367_000) / away_m).max(axis=-1)


def photo_of(ground_m, heading_deg=0, pitch_deg=0, roll_deg=0, fov_deg=65, size=(960, 540)):
    image = textured(size, LAND)
    lens = Frame(image, intrinsics=Intrinsics(fov_deg)).projection
    pixels = np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2)
    east, north, up = space.rotation(heading_deg, pitch_deg, roll_deg) @ lens.rays(pixels).T
    around_deg = heading_deg + np.linspace(-50, 50, 500)
    aside_deg = (np.degrees(np.arctan2(east, north)) - heading_deg + 180) % 360 - 180
    skyline = np.interp(heading_deg + aside_deg, around_deg, slopes(ground_m, around_deg, 9000))
    image[(up / np.hypot(east, north) > skyline).reshape(size[::-1])] = BLUE
    return image


def hazy_photo_of(ground_m, size=(960, 540), visibility_m=25_000):
    """Due north and level, with dark land that fades toward the sky's colour by its distance."""
    lens = Frame(textured(size, LAND)).projection
    away_m = np.geomspace(5, 9000, 500)
    image = np.empty((size[1], size[0], 3))
    land = (textured(size, (45, 55, 35)) / 255) ** 2.2
    sky = (np.array(BLUE) / 255) ** 2.2
    for x in range(size[0]):
        east, north, up = lens.rays(np.column_stack([np.full(size[1], x), range(size[1])])).T
        level = np.hypot(east, north)
        heights_m = ground_m(away_m * east[0] / level[0], away_m * north[0] / level[0])
        highest = np.maximum.accumulate((heights_m - 101.5 - earth.drop_m(away_m)) / away_m)
        met_m = np.append(away_m, np.inf)[np.searchsorted(highest, up / level)]
        clear = np.exp(-3.912 * met_m / visibility_m)[:, None]
        image[:, x] = land[:, x] * clear + sky * (1 - clear)
    return (255 * image ** (1 / 2.2)).round().astype(np.uint8)
