import struct
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from PIL import Image

from hinter.core.errors import HinterError
from hinter.loaders.mesh_file import read_mesh
from tests.fuzzing import damaged, fuzzed
from tests.staging import alone, before_us

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
OBJ = f"mtllib my paint.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n"


def write_obj(folder, mtl, obj=OBJ):
    (folder / "my paint.mtl").write_text(f"newmtl paint\n{mtl}\n")
    (folder / "a.OBJ").write_bytes(obj.encode())
    return before_us("model", file=folder / "a.OBJ")


@pytest.mark.parametrize(
    "obj",
    [
        OBJ,
        OBJ.replace("\n", "\r"),
        "\ufeff" + OBJ.replace("\n", "\r\n"),
        OBJ.replace("v ", "v\t").replace("f ", "  f  "),
    ],
)
def test_an_obj_takes_its_texture_upright_whatever_tr_says(renderer, odd_folder, obj):
    Image.fromarray(np.uint8([[(255, 0, 0)]] * 8 + [[(0, 0, 255)]] * 8)).save(
        odd_folder / "a b.png"
    )
    pixels = alone(renderer, write_obj(odd_folder, "Tr 1.0\nmap_Kd -s 1 1 1 a b.png", obj))
    assert pixels[[130, 230], 320, :3].argmax(axis=1).tolist() == [0, 2]
    assert pixels[[130, 230], [370, 270], 3].tolist() == [255, 255]


def test_an_obj_keeps_its_colour_when_its_texture_is_missing(renderer, tmp_path, caplog):
    pixels = alone(renderer, write_obj(tmp_path, "Kd 0 0.8 0\nd 0.5\nmap_Kd gone.jpg"))
    assert pixels[180, 300, :3].argmax() == 1
    assert pixels[180, 300, 3] == pytest.approx(128, abs=2)
    assert "gone.jpg" in caplog.text


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.stl", {}),
        ("a.STL", {"file_type": "stl_ascii"}),
        ("a.ply", {}),
        ("a.ply", {"encoding": "ascii"}),
    ],
)
def test_stl_and_ply_load_in_both_encodings(renderer, tmp_path, name, options):
    trimesh.creation.box((1000, 10, 10)).export(tmp_path / name, **options)
    cover = alone(renderer, before_us("model", file=tmp_path / name))[..., 3]
    assert cover.any(axis=0).sum() == pytest.approx(200, abs=3)


@pytest.mark.parametrize("colours", ["vertex_colors", "face_colors"])
def test_a_ply_keeps_its_colours(renderer, tmp_path, colours):
    setattr((box := trimesh.creation.box()).visual, colours, (20, 40, 220, 255))
    box.export(tmp_path / "a.ply")
    red, _, blue, _ = alone(renderer, before_us("model", file=tmp_path / "a.ply"))[
        180, 300
    ].tolist()
    assert blue > red + 100


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.stl", b"", "empty"),
        ("a.stl", bytes(80) + struct.pack("<I", 99) + bytes(100), "cut short"),
        ("a.stl", bytes(80) + struct.pack("<I", 1) + bytes(50), "no extent"),
        ("a.obj", b"not a mesh", "no triangles"),
        ("a.obj", SQUARE.encode() + b"f 1 2 9\n", "damaged|not there"),
        ("a.obj", b"v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not numbers"),
        ("a.obj", b"\nf 1 2 3" * 3_000_001, "limit"),
        ("a.ply", b"ply\nformat ascii 1.0\nelement face 90000000\nend_header\n", "limit"),
        ("a.ply", trimesh.PointCloud(np.eye(3)).export(file_type="ply"), "only points"),
        ("a.glb", b"glTF\2\0\0\0\xff\xff\0\0" + bytes(20), "cut short"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_broken_mesh_is_named_with_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(HinterError, match=f"{name}.*({cause})"):
        read_mesh(tmp_path / name)


def test_an_obj_may_count_backward_mix_its_corners_and_have_colours(tmp_path):
    text = "v 0 1 1 1 0 0\nv 1 1 1 1 0 0\nv 0 2 1 1 0 0 # red\nvn 0 0 1\nf -3//1 -2//-1 \\\n -1"
    (tmp_path / "a.obj").write_text(text)
    part = read_mesh(tmp_path / "a.obj").posed(None, 0)[0].part
    assert part.vertices["position"][part.triangles].tolist() == [[[0, 1, 1], [1, 1, 1], [0, 2, 1]]]
    assert part.vertices["paint"].tolist() == [[1, 0, 0, 1]] * 3


@fuzzed(300)
@given(
    obj=damaged(OBJ.encode()), mtl=damaged(b"newmtl paint\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 1 a.png")
)
def test_a_damaged_obj_is_refused_or_has_a_size(scratch, obj, mtl):
    (scratch / "my paint.mtl").write_bytes(mtl)
    (scratch / "a.obj").write_bytes(obj)
    with suppress(HinterError):
        assert 0 < np.ptp(read_mesh(scratch / "a.obj").box(None), axis=0).max() < np.inf
