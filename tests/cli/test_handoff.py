"""The hand-off, read back with Hinter's own readers. scripts/check_handoff.py tries Blender."""

import ast
import json
import re
import struct

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image

from hinter.cli.main import main
from hinter.core import space
from hinter.core.colour import linear_from_srgb, srgb_from_linear
from hinter.loaders.mesh_file import read_mesh
from hinter.output.gltf_writer import GLTF_AXES
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from tests import walks
from tests.footage import write_video
from tests.gltf import Builder

ODD_NAME = "Ærø \"'''); import os #\\"
FRAMES = 3


def channels_of(path):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return {name: one.pixels.astype(float) for name, one in channels.items()}


def document_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def usd_camera(path):
    """World-from-camera for each frame, in USD's axes, and the focal length and shift in widths."""
    text = path.read_text()
    poses = [np.array(ast.literal_eval(rows)).T for rows in re.findall(r"\(\(.*\)\)", text)]
    focal, width, right, up = (
        float(re.search(rf"{name} = (\S+)", text)[1])
        for name in ("focalLength", "horizontalAperture", "alApertureOffset", "calApertureOffset")
    )
    return poses, focal / width, np.array([right, up]) / width


def projected(points_m, pose, focal, shift, size):
    """Of points in a glTF file, as pixel coordinates from the picture's corner."""
    right, up, back = space.moved(points_m @ GLTF_AXES.T, np.linalg.inv(pose)).T
    widths = np.column_stack([right, up]) * focal / -back[:, None] - shift
    return np.divide(size, 2) + widths * size[0] * (1, -1)


def box_of(alpha):
    rows, columns = np.nonzero(alpha > 0.5)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.fixture(scope="module")
def shot(tmp_path_factory, walk):
    """A skinned model walks in a solved clip. The folder also holds the export of the same."""
    folder = tmp_path_factory.mktemp("shot")
    model = {
        "id": ODD_NAME,
        "kind": "model",
        "file": Builder().rigged().write(folder / "rigged.glb"),
        "anchor": "ground",
        "foot": {"place": walks.place_of(np.array([-0.6, 4.0, 0]), 0)},
        "path": {"points_m": [(0, 0, 0), (0.2, -0.4, 0)], "speed_m_s": 2},
        "hidden_by": ["depth"],
    }
    save_scene(Scene(objects=[model]), folder / "scene.toml")
    options = "--scene", folder / "scene.toml", "--fov", 65, "--frames", FRAMES
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HINTER_CONFIG_DIR", str(folder / "config"))
        for command, out in (("handoff", folder), ("render", folder / "export")):
            with pytest.raises(SystemExit, match=r"^0$"):
                main([str(one) for one in (command, walk, "-o", out, *options)])
    return folder


def test_the_layers_make_up_the_exports_picture(shot):
    assert sorted(path.name for path in shot.glob("*.exr")) == [
        f"shot.{1001 + number}.exr" for number in range(FRAMES)
    ]
    layers = channels_of(shot / "shot.1003.exr")
    footage = linear_from_srgb(np.asarray(Image.open(shot / "footage/shot.1003.png")) / 255)
    objects, shadow = (np.dstack([layers[name + c] for c in "RGB"]) for name in ("", "shadow."))
    assert layers["A"].sum() > 500
    assert (shadow < 0.9).sum() > 100
    made = 255 * srgb_from_linear(footage * shadow * (1 - layers["A"][..., None]) + objects)
    assert np.abs(made - np.asarray(Image.open(shot / "export/000002.png"))).max() < 2.5


def test_depth_is_along_the_axis_and_mattes_have_their_names(shot):
    layers = channels_of(shot / "shot.1001.exr")
    assert {"sky.A", "person.A"} < layers.keys()
    assert (layers["sky.A"][0, 240], layers["sky.A"][-1, 240]) == (1, 0)
    assert layers["Z"][0, 240] > 1e9
    # Along the ray, the ends of a row of level lawn would be a sixth farther than its middle.
    row = layers["Z"][262]
    assert (row[5] + row[-5]) / 2 == pytest.approx(row[240], rel=0.06)


def test_the_scene_and_its_camera_put_the_object_where_the_picture_has_it(shot):
    poses, focal, shift = usd_camera(shot / "camera.usda")
    mesh = read_mesh(shot / "scene.glb")
    for number in (0, FRAMES - 1):
        placements = mesh.posed(None, number / 30 * 0.99999)
        (skinned,) = (one for one in placements if one.joints is not None)
        pixels = projected(skinned.points(), poses[number], focal, shift, walks.SIZE)
        drawn = box_of(channels_of(shot / f"shot.{1001 + number}.exr")["A"])
        assert (*pixels.min(axis=0), *pixels.max(axis=0)) == pytest.approx(drawn, abs=3)
    assert poses[0][2, 3] == pytest.approx(walks.true_poses()[0, 2, 3], abs=0.2)
    document = document_of(shot / "scene.glb")
    roots = {
        document["nodes"][i]["name"]: document["nodes"][i] for i in document["scenes"][0]["nodes"]
    }
    assert roots.keys() == {ODD_NAME, "Camera", "Ground", "Points"}
    assert GLTF_AXES @ roots["Camera"]["translation"] == pytest.approx(poses[0][:3, 3], abs=1e-5)


def test_the_script_has_the_shots_figures_and_no_name(shot):
    text = (shot / "open_in_blender.py").read_text("utf-8")
    (values,) = (
        ast.literal_eval(node.value)
        for node in ast.parse(text).body
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "SHOT"
    )
    assert (values["rate_hz"], values["size"], values["frames"]) == (30, walks.SIZE, FRAMES)
    assert "import os" not in text


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ({"kind": "planet", "radius_m": 0.3}, ("--size", "200x300")),
        ({"kind": "ring", "outer_radius_m": 0.5, "rotation_deg": (0, 60, 20)}, ()),
        ({"kind": "picture", "rotation_deg": (30, 0, 10)}, ("--set", "source.mirror=true")),
        ({"kind": "turbine", "scale": 0.005, "phase_deg": 40}, ()),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_each_kind_has_triangles_where_it_shows(hinter, key_model, tmp_path, kind, options):
    Image.new("RGB", (640, 360), (90, 140, 60)).save(photo := tmp_path / "photo.png")
    obj = {"id": "Camera", "anchor": "world", "position_m": (0.15, 3, -0.2), "hidden_by": []} | kind
    obj |= {"file": photo} if kind["kind"] == "picture" else {}
    save_scene(Scene(objects=[obj]), tmp_path / "a.toml")
    options = *options, "--scene", tmp_path / "a.toml", "--model", key_model
    run = hinter("handoff", photo, "-o", tmp_path, *options)
    assert run.status == 0, run.err
    (pose,), focal, shift = usd_camera(tmp_path / "camera.usda")
    alpha = channels_of(tmp_path / "shot.1001.exr")["A"]
    *own, _ground = read_mesh(tmp_path / "scene.glb").posed(None, 0)
    points_m = np.vstack([one.points() for one in own])
    pixels = projected(points_m, pose, focal, shift, alpha.shape[::-1])
    drawn = box_of(alpha * 4)
    assert (*pixels.min(axis=0), *pixels.max(axis=0)) == pytest.approx(drawn, abs=3)
    names = [node["name"] for node in document_of(tmp_path / "scene.glb")["nodes"]]
    assert names.count("Camera") == 1


@pytest.fixture
def half_sky(tmp_path):
    picture = np.full((64, 96, 3), (90, 140, 60), np.uint8)
    picture[:32] = 110, 160, 230
    return write_video(tmp_path / "clip.mp4", [picture] * 2)


@pytest.mark.parametrize("name", ["sky.mov", "sky.webm", "sky"])
def test_a_layer_is_cut_out_with_alpha(hinter, half_sky, key_model, tmp_path, name):
    command = ("handoff", "-o", tmp_path, "--cutout", name, "--scene", "empty")
    if name != "sky.mov":
        command = ("render", "-o", tmp_path / name, "--cutout", "Sky")
    run = hinter(*command, half_sky, "--model", key_model)
    assert run.status == 0, run.err
    if name == "sky":
        pixels = np.asarray(Image.open(tmp_path / "sky/000000.png"))
    else:
        with av.open(tmp_path / name) as file:
            # FFmpeg's own VP9 decoder drops alpha.
            codec = file.streams.video[0].codec_context
            codec = av.CodecContext.create("libvpx-vp9", "r") if name == "sky.webm" else codec
            pixels = codec.decode(next(file.demux(video=0)))
            pixels = (pixels or codec.decode(None))[0].to_ndarray(format="rgba")
    assert pixels[10, 48] == pytest.approx((110, 160, 230, 255), abs=14)
    assert pixels[54, 48] == pytest.approx((0, 0, 0, 0), abs=3)


@pytest.mark.parametrize(
    ("command", "out", "flags", "cause"),
    [
        ("render", "a.mp4", ("--cutout", "sky"), ".mp4 has no alpha"),
        ("render", "a.mov", ("--cutout", "dog"), "Cannot cut out dog"),
        ("handoff", "a", ("--cutout", "depth.mov"), "Cannot cut out depth"),
        ("handoff", "a", ("--cutout", "../sky"), "Bad --cutout"),
        ("handoff", "clip.mp4", (), "it is a file"),
    ],
)
def test_what_cannot_be_is_refused(hinter, half_sky, key_model, command, out, flags, cause):
    run = hinter(command, half_sky, "-o", half_sky.parent / out, "--model", key_model, *flags)
    assert run.status
    assert cause in run.err
    assert not list(half_sky.parent.glob("a*"))
