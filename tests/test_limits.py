"""Each row of the manual's table of limits, just under and just over, with little memory."""

import importlib
import os
import struct
import sys
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest
import tomli_w
from PIL import Image

from hinter.core.errors import HinterError
from hinter.loaders.mesh_file import read_mesh
from hinter.scene.scene_file import load_scene
from hinter.sources.photo import read_photo
from hinter.windfarm.layout_file import read_table
from hinter.windfarm.terrain_tiles import files_of
from tests.gltf import Builder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")
MORE_MEMORY = 1_500_000_000


@pytest.fixture(autouse=True)
def capped_memory():
    resource = importlib.import_module("resource")
    before = resource.getrlimit(resource.RLIMIT_DATA)
    cap = psutil.Process().memory_info().data + MORE_MEMORY
    resource.setrlimit(resource.RLIMIT_DATA, (cap, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


def written(path, text):
    path.write_text(text)
    return path


def picture_side(folder, count):
    Image.new("1", (count, 2)).save(folder / "a.png")
    read_photo(folder / "a.png")


def picture_rows(folder, count):
    Image.new("1", (12_000, count)).save(folder / "a.png", compress_level=1)
    read_photo(folder / "a.png")


def stl_triangles(folder, count):
    facet = struct.pack("<12f2x", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0)
    (folder / "a.stl").write_bytes(bytes(80) + struct.pack("<I", count) + facet * count)
    read_mesh(folder / "a.stl")


def obj_groups(folder, count):
    groups = "".join(f"g {n}\nf 1 2 3\n" for n in range(count))
    read_mesh(written(folder / "a.obj", f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{groups}"))


def gltf_parts(folder, count):
    (builder := Builder()).square()
    builder.json["nodes"] *= count
    read_mesh(builder.write(folder / "a.glb"))


def gltf_nodes(folder, count):
    (builder := Builder()).square()
    builder.json["nodes"] += [{}] * (count - 1)
    read_mesh(builder.write(folder / "a.glb"))


def gltf_joints(folder, count):
    builder = Builder().rigged()
    more = [builder.add("nodes") for _ in range(count - 2)]
    builder.json["skins"] = [{"joints": [0, 1, *more]}]
    read_mesh(builder.write(folder / "a.glb"))


def model_bytes(folder, count):
    (builder := Builder()).square()
    os.truncate(builder.write(folder / "a.glb"), count)
    read_mesh(folder / "a.glb")


def layout_rows(folder, count):
    read_table(written(folder / "a.csv", "A farm\n\nlat,lon\n" + "5,5\n" * count))


def layout_cells(folder, count):
    head = "lat,lon" + ",x" * 298 + "\n"
    rows, rest = divmod(count, 300)
    read_table(
        written(folder / "a.csv", head + ("5" + ",5" * 299 + "\n") * (rows - 1) + "5" * rest)
    )


def layout_bytes(folder, count):
    with zipfile.ZipFile(folder / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", "<kml/>")
    data = (folder / "a.kmz").read_bytes()
    (folder / "a.kmz").write_bytes(data[:4].ljust(count - len(data), b"\0") + data)
    read_table(folder / "a.kmz")


def unpacked_bytes(folder, count):
    with zipfile.ZipFile(folder / "a.kmz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("doc.kml", "<kml/>")
        archive.writestr("picture", bytes(count - 6))
    read_table(folder / "a.kmz")


def terrain_tiles(folder, count):
    for number in range(count):
        (folder / f"{number}.asc").touch()
    files_of(folder)


def scene_with(folder, **values):
    (folder / "a.toml").write_text(tomli_w.dumps({"format": 3, **values}))
    load_scene(folder / "a.toml")


def scene_bytes(folder, count):
    load_scene(written(folder / "a.toml", "format = 3\n#".ljust(count)))


def scene_objects(folder, count):
    scene_with(folder, objects=[{"id": str(n), "kind": "planet"} for n in range(count)])


def scene_shots(folder, count):
    scene_with(folder, shots=[{"source": f"{n}.jpg"} for n in range(count)])


def scene_corrections(folder, count):
    stroke = {"sky": True, "points": [[0.5, 0.5]], "radius": 0.01}
    scene_with(folder, shots=[{"corrections": [stroke] * count}])


def object_keys(folder, count):
    keys = [{"time_s": n} for n in range(count)]
    scene_with(folder, objects=[{"id": "a", "kind": "planet", "keys": keys}])


def text_characters(folder, count):
    scene_with(folder, objects=[{"id": "a", "kind": "text", "text": "x" * count}])


LIMITS = {
    picture_side: (16_384, "16384 pixels"),
    picture_rows: (10_000, "120 megapixels"),
    stl_triangles: (3_000_000, "3,000,000"),
    obj_groups: (10_000, "10,000 parts"),
    gltf_parts: (10_000, "10,000 parts"),
    gltf_nodes: (20_000, "20,000 nodes"),
    gltf_joints: (1024, "1,?024"),
    model_bytes: (400_000_000, "400 MB"),
    layout_rows: (300_000, "300,000 rows"),
    layout_cells: (12_000_000, "12,000,000 cells"),
    layout_bytes: (120_000_000, "120 MB"),
    unpacked_bytes: (250_000_000, "250 MB"),
    terrain_tiles: (20_000, "20,000 tiles"),
    scene_bytes: (4_000_000, "4 MB"),
    scene_objects: (2000, "2,000"),
    scene_shots: (250, "250"),
    scene_corrections: (2000, "2,000"),
    object_keys: (500, "500"),
    text_characters: (1000, "1,000"),
}


@pytest.mark.timeout(90)
@pytest.mark.parametrize("read", LIMITS, ids=lambda read: read.__name__)
def test_the_limit_is_read_and_one_more_is_refused_by_name(read):
    limit, named = LIMITS[read]
    with tempfile.TemporaryDirectory() as folder:  # which pytest would keep
        read(Path(folder), limit)
        with pytest.raises(HinterError, match=f"limit.* {named}"):
            read(Path(folder), limit + 1)
