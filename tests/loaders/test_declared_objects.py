"""What an object's file declares is honoured, or Hinter says what it left out."""

import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from hinter.core.errors import HinterError
from hinter.loaders.file_kinds import is_model, object_for
from hinter.loaders.mesh_file import read_mesh
from tests.fuzzing import damaged, fuzzed
from tests.gltf import Builder
from tests.loaders.test_plain_meshes import write_obj
from tests.media import ffmpeg
from tests.staging import alone, before_us

U = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]


def polygon_file(path, points, faces):
    rows = "".join("{} {} {}\n".format(*point) for point in points)
    if path.suffix == ".obj":
        lines = ("f " + " ".join(str(corner + 1) for corner in face) for face in faces)
        text = "".join(f"v {row}\n" for row in rows.splitlines()) + "\n".join(lines)
    else:
        text = f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n"
        text += "".join(f"property double {axis}\n" for axis in "xyz")
        text += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
        text += rows + "".join(" ".join(map(str, (len(face), *face))) + "\n" for face in faces)
    path.write_text(text)
    return path


def areas(path):
    """Of its triangles, with a sign for their winding."""
    (placed,) = read_mesh(path).posed(None, 0)
    a, b, c = placed.part.vertices["position"][placed.part.triangles.T]
    return np.cross(b - a, c - a)[:, 2] / 2


@pytest.mark.parametrize("others", [[], [(0, 1, 4)]], ids=["alone", "mixed"])
@pytest.mark.parametrize("name", ["u.obj", "u.ply"])
def test_a_concave_face_keeps_its_notch(tmp_path, name, others):
    found = areas(polygon_file(tmp_path / name, [(*p, -1) for p in U], [range(8), *others]))
    assert (found.min() >= 0, found.sum()) == (True, 7 + 1.5 * len(others))


@given(st.lists(st.floats(0.2, 1), min_size=4, max_size=12), st.sampled_from([1, -1]))
def test_a_star_keeps_its_area_and_its_winding(scratch, radii, way):
    turns = way * np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    x, y = radii * np.array([np.cos(turns), np.sin(turns)])
    points = np.column_stack([x, y, x * 0]).tolist()
    found = way * areas(polygon_file(scratch / "star.obj", points, [range(len(x))]))
    assert found.min() > -1e-6
    assert found.sum() == pytest.approx(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2, abs=1e-5)


@pytest.mark.parametrize("name", ["utm.obj", "utm.ply"])
def test_map_coordinates_keep_their_detail(tmp_path, name):
    points = [(512345 + x / 100, 6012345 + y / 100, 51.5) for x, y in U]
    found = areas(polygon_file(tmp_path / name, points, [range(8)]))
    assert found.sum() == pytest.approx(7e-4, rel=1e-3)


@pytest.mark.parametrize(
    "laying",
    [
        {"texCoord": 1},
        {"extensions": {"KHR_texture_transform": {"scale": [0, 0], "offset": [0.75, 0.25]}}},
    ],
)
def test_each_map_has_its_own_coordinates(renderer, tmp_path, laying):
    builder, four = Builder(), [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]]
    material = {
        "pbrMetallicRoughness": {"baseColorTexture": builder.texture(np.zeros((2, 2, 3)))},
        "emissiveTexture": builder.texture(four) | laying,
        "emissiveFactor": [1, 1, 1],
    }
    builder.square(material, attributes={"TEXCOORD_1": builder.rows([(0.75, 0.25)] * 4)})
    pixels = alone(renderer, before_us("model", file=builder.write(tmp_path / "a.glb")))
    assert np.unique(pixels[130:231:100, 270:371:100, :3] > 128, axis=0).tolist() == [
        [[False, True, False]] * 2
    ]


def test_what_a_gltf_loses_is_said(tmp_path, caplog):
    (builder := Builder()).square()
    builder.square(mode=1)
    builder.json["extensionsUsed"] = ["KHR_materials_transmission", "KHR_materials_unlit"]
    read_mesh(builder.write(tmp_path / "a.glb"))
    assert "without KHR_materials_transmission, its points and lines" in caplog.text


def test_a_map_of_an_obj_is_scaled_and_shifted_and_other_maps_are_named(tmp_path, caplog):
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    obj = write_obj(tmp_path, "map_Kd -s 2 3 1 -o 0.5 0 0 a.png\nmap_Bump b.png")
    uv = read_mesh(obj["file"]).posed(None, 0)[0].part.vertices["uv0"]
    assert [*uv.min(axis=0), *uv.max(axis=0)] == [0.5, -2, 2.5, 1]
    assert "without its maps of map_bump" in caplog.text


def test_a_zip_gives_its_model_with_its_textures(renderer, tmp_path):
    Image.new("RGB", (2, 2), (0, 0, 255)).save(tmp_path / "blue.png")
    write_obj(tmp_path, "map_Kd art\\Blue.png")
    with zipfile.ZipFile(path := tmp_path / "model.zip", "w") as archive:
        archive.writestr("__MACOSX/source/._a.glb", "x")
        for name, folder in {
            "a.OBJ": "source",
            "my paint.mtl": "source",
            "blue.png": "textures",
        }.items():
            archive.write(tmp_path / name, f"{folder}/{name}")
    assert (is_model(path), object_for(path).kind) == (True, "model")
    red, _, blue, _ = alone(renderer, before_us("model", file=path))[180, 300].tolist()
    assert blue > red + 100


def test_a_zip_with_no_readable_model_says_what_it_holds(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("source/fox.fbx", "x")
    with pytest.raises(HinterError, match=r"no glTF.*only source/fox\.fbx"):
        read_mesh(tmp_path / "a.zip")


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.mov", "a.webm"])
def test_a_moving_sticker_moves_and_stays_clear(renderer, tmp_path, name):
    images = [Image.new("RGBA", (64, 64)) for _ in range(2)]
    for image, colour in zip(images, ("red", "blue"), strict=True):
        ImageDraw.Draw(image).ellipse((16, 16, 48, 48), colour)
    codec = {"a.mov": "qtrle", "a.webm": "libvpx-vp9"}.get(name)
    path = tmp_path / ("frames.gif" if codec else name)
    images[0].save(path, save_all=True, append_images=images[1:], duration=500)
    path = ffmpeg("-i", path, "-c:v", codec, tmp_path / name) if codec else path
    for time_s, channel in ((0.1, 0), (0.5, 2)):
        pixels = alone(renderer, before_us(object_for(path).kind, file=path), time_s=time_s)
        assert (pixels[180, 320, :3].argmax(), *pixels[180, [320, 240], 3]) == (channel, 255, 0)


@fuzzed(150)
@given(st.sampled_from(["u.obj", "u.ply", "u.zip"]), st.data())
def test_a_damaged_polygon_or_archive_is_refused_or_has_a_size(scratch, name, data):
    path = polygon_file(
        scratch / name.replace("zip", "obj"), [(*p, 1) for p in U], [range(8), (0, 1, 4)]
    )
    if name == "u.zip":
        with zipfile.ZipFile(path := scratch / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("u.obj"), (scratch / "u.obj").read_bytes())
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with suppress(HinterError):
        assert 0 < np.ptp(read_mesh(path).box(None), axis=0).max() < np.inf
