import json
from contextlib import suppress

import DracoPy
import numpy as np
import pytest
from hypothesis import given
from PIL import Image

from hinter.core.errors import HinterError
from hinter.loaders.mesh_file import read_mesh
from tests.fuzzing import damaged, fuzzed, mutated
from tests.gltf import SQUARE, UV, Builder, unlit
from tests.staging import GREY, alone, before_us

QUARTERS = np.kron([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.ones((8, 8, 1)))
IN_QUARTERS = np.s_[130:231:100, 270:371:100]


def drawn(renderer, builder, path, time_s=0.0, **obj):
    model = before_us("model", file=builder.write(path), **obj)
    return alone(renderer, model, time_s=time_s, light_match=False, light_visibility_km=300)


def textured():
    builder = Builder()
    builder.square(unlit(1, 1, 1, 1, pbr={"baseColorTexture": builder.texture(QUARTERS)}))
    return builder


@pytest.mark.parametrize("name", ["a.glb", "a.GLTF"])
def test_a_texture_is_upright_unmirrored_and_true_in_colour(renderer, odd_folder, name):
    pixels = drawn(renderer, textured(), odd_folder / name)
    assert np.abs(pixels[IN_QUARTERS][..., :3] - QUARTERS[::8, ::8]).max() <= 2
    assert pixels[..., 3].sum() / 255 == pytest.approx(200**2, rel=0.01)
    model = before_us("model", file=odd_folder / name)
    mirrored = alone(renderer, model, light_match=False, source_mirror=True)
    assert np.abs(mirrored[IN_QUARTERS] - pixels[IN_QUARTERS].astype(int)).max() <= 2


def test_a_texture_transform_and_mirrored_wrapping(renderer, tmp_path):
    builder = Builder()
    use = builder.texture(QUARTERS, wrapS=33648) | {
        "extensions": {"KHR_texture_transform": {"offset": (1, 0)}}
    }
    builder.square(unlit(1, 1, 1, 1, pbr={"baseColorTexture": use}))
    pixels = drawn(renderer, builder, tmp_path / "a.glb")
    assert np.abs(pixels[IN_QUARTERS][..., :3] - QUARTERS[::8, ::-8]).max() <= 2


@pytest.mark.parametrize(
    ("mode", "cutoff", "alpha"),
    [("OPAQUE", 0.5, 255), ("BLEND", 0.5, 102), ("MASK", 0.5, 0), ("MASK", 0.3, 255)],
)
def test_alpha_modes(renderer, tmp_path, mode, cutoff, alpha):
    (builder := Builder()).square(unlit(1, 0, 0, 0.4, alphaMode=mode, alphaCutoff=cutoff))
    assert drawn(renderer, builder, tmp_path / "a.glb")[180, 300, 3] == pytest.approx(alpha, abs=2)


def test_nearer_parts_cover_farther_ones_in_any_order(renderer, tmp_path):
    builder = Builder()
    builder.square(unlit(0, 0, 1, 0.5, alphaMode="BLEND"), node={"translation": (0, 0, 0.2)})
    builder.square(unlit(0, 1, 0, 1), node={"translation": (0, 0, 0.1)})
    builder.square(unlit(1, 0, 0, 1))
    assert drawn(renderer, builder, tmp_path / "a.glb")[180, 300] == pytest.approx(
        (0, 188, 188, 255), abs=3
    )


@pytest.mark.parametrize(
    ("node", "two_sided", "shows"),
    [
        ({"rotation": (0, 1, 0, 0)}, False, False),
        ({"rotation": (0, 1, 0, 0)}, True, True),
        ({"scale": (-1, 1, 1)}, False, True),
    ],
)
def test_a_back_shows_only_if_the_material_has_two_sides(
    renderer, tmp_path, node, two_sided, shows
):
    (builder := Builder()).square(unlit(1, 0, 0, 1, doubleSided=two_sided), node=node)
    assert drawn(renderer, builder, tmp_path / "a.glb")[180, 300, 3] == 255 * shows


def test_a_normal_map_leans_toward_its_red_and_its_green(renderer, tmp_path):
    builder = Builder()
    right, left, up, down = (218, 128, 218), (37, 128, 218), (128, 218, 218), (128, 37, 218)
    bumps = builder.texture(np.kron([[right, left], [up, down]], np.ones((8, 8, 1))))
    grey = {"baseColorFactor": (0.5, 0.5, 0.5, 1), "metallicFactor": 0}
    builder.square({"normalTexture": bumps, "pbrMetallicRoughness": grey})
    model = before_us("model", file=builder.write(tmp_path / "a.glb"))
    levels = alone(renderer, model, light_sun_azimuth_deg=135, light_sun_elevation_deg=40)[
        IN_QUARTERS
    ]
    assert (levels[:, 0, 1] > levels[:, 1, 1] + 25).all()


@pytest.mark.parametrize(
    ("kind", "values", "wanted"),
    [
        ("STEP", [0, 8], 0),
        ("LINEAR", [0, 8], 2),
        ("CUBICSPLINE", [0, 0, 0, 0, 8, 0], 1.25),
        ("CUBICSPLINE", [9, 0, 4, 4, 8, 9], 2),
    ],
)
def test_keys_are_interpolated_as_the_specification_says_and_loop(tmp_path, kind, values, wanted):
    builder = Builder()
    builder.animate(builder.square(), "translation", [0, 2], np.outer(values, (1, 0, 0)), kind)
    mesh = read_mesh(builder.write(tmp_path / "a.glb"))
    assert [mesh.posed(None, t)[0].mesh_from_part[0, 3] for t in (0.5, 4.5)] == pytest.approx(
        [wanted] * 2
    )


def test_a_rotation_takes_the_short_way_at_an_even_pace(tmp_path):
    builder = Builder()
    builder.animate(builder.square(), "rotation", [0, 1], [(0, 0, 0, 1), (0, 0, -0.866025, -0.5)])
    pose = read_mesh(builder.write(tmp_path / "a.glb")).posed(None, 0.25)[0].mesh_from_part
    assert np.degrees(np.arctan2(pose[1, 0], pose[0, 0])) == pytest.approx(30, abs=0.01)


def test_a_skin_bends_and_a_clip_can_be_chosen_or_stopped(renderer, tmp_path):
    def lean_px(**more):
        cover = drawn(renderer, Builder().rigged(), tmp_path / "a.glb", 0.5, **more)[..., 3] > 127
        top, *_, bottom = cover[cover.any(axis=1)]
        return (top.argmax() - bottom.argmax()) / top.sum()

    assert lean_px() == lean_px(animation="Lean") == pytest.approx(0.5, abs=0.02)
    assert lean_px(animation="") == 0
    with pytest.raises(HinterError, match=r"no animation named Run.*Lean"):
        lean_px(animation="Run")


def test_a_morph_moves_and_may_be_sparse(renderer, tmp_path):
    builder = Builder()
    sparse = {
        "count": 2,
        "indices": {"bufferView": builder.view(bytes([2, 3])), "componentType": 5121},
        "values": {"bufferView": builder.view(np.float32([(0, -2, 0)] * 2).tobytes())},
    }
    offsets = builder.add("accessors", componentType=5126, count=4, type="VEC3", sparse=sparse)
    builder.animate(builder.square(targets=[{"POSITION": offsets}]), "weights", [0, 1], [0, 1])
    areas = [drawn(renderer, builder, tmp_path / "a.glb", t)[..., 3].sum() for t in (0, 0.75)]
    assert areas[1] / areas[0] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(("mode", "corners"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans(renderer, tmp_path, mode, corners):
    builder = Builder()
    builder.square(unlit(1, 0, 0, 1), mode=mode, indices=builder.rows(corners, "uint8"))
    assert drawn(renderer, builder, tmp_path / "a.glb")[IN_QUARTERS][..., 3].all()


def packed(data):
    builder = Builder()
    builder.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    draco = {"bufferView": builder.view(data), "attributes": {"POSITION": 0}}
    position = builder.add("accessors", componentType=5126, count=4, type="VEC3")
    primitive = {
        "attributes": {"POSITION": position},
        "extensions": {"KHR_draco_mesh_compression": draco},
    }
    builder.add("nodes", mesh=builder.add("meshes", primitives=[primitive]))
    return builder


def test_draco_loads_or_names_the_damage(renderer, tmp_path):
    data = DracoPy.encode(SQUARE, np.uint32([(0, 1, 2), (0, 2, 3)]))
    assert drawn(renderer, packed(data), tmp_path / "a.glb")[IN_QUARTERS][..., 3].all()
    with pytest.raises(HinterError, match="Draco"):
        read_mesh(packed(data[:20]).write(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        ("gone.png", "No such file"),
        ("http://127.0.0.1:9/a.png", "fetches nothing"),
        ("a.gltf", "not a picture"),
    ],
)
def test_a_model_shows_without_a_texture_that_cannot_be_had(renderer, tmp_path, caplog, uri, cause):
    builder = textured()
    builder.json["images"] = [{"uri": uri}]
    assert drawn(renderer, builder, tmp_path / "a.gltf")[180, 300, 3] == 255
    assert caplog.text.partition("without a texture")[2].count(uri) == 1
    assert cause in caplog.text


def test_a_texture_is_found_under_an_exporters_own_path(tmp_path, caplog):
    builder = textured()
    view = builder.json["bufferViews"][0]
    (tmp_path / "my map.PNG").write_bytes(builder.data[: view["byteLength"]])
    builder.json["images"] = [{"uri": "C:\\Users\\me\\My%20Map.png"}]
    assert read_mesh(builder.write(tmp_path / "a.gltf")).posed(None, 0)[0].part.material.maps
    assert not caplog.text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"buffers": [{"uri": "https://127.0.0.1:9/a.bin"}]}, "fetches nothing"),
        ({"buffers": [{"uri": "\\\\server\\share\\a.bin"}]}, "fetches nothing"),
        ({"buffers": [{"uri": "gone.bin"}]}, "gone.bin: No such file"),
        ({"buffers": [{"uri": "data:;base64,AAAA"}]}, "cut short"),
        ({"asset": {"version": "1.0"}}, "glTF 2"),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "EXT_meshopt_compression"),
        ({"nodes": [{"mesh": 0, "scale": [0, 0, 0]}]}, "no extent"),
        ({"nodes": [{"mesh": 0, "children": [0]}], "scenes": [{"nodes": [0]}]}, "loop"),
        ({"nodes": [{"mesh": 5}]}, r"meshes\[5\]"),
        ({"nodes": [{}]}, "no triangles"),
        ({"accessors": [{"count": 10**10}] * 3}, "limit is 3,000,000"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(tmp_path, change, cause):
    (builder := Builder()).square()
    builder.json |= change
    with pytest.raises(HinterError, match=f"a.gltf.*{cause}"):
        read_mesh(builder.write(tmp_path / "a.gltf"))


def everything():
    builder = textured().rigged()
    node = builder.square(
        targets=[{"POSITION": builder.rows(SQUARE)}], attributes={"TEXCOORD_1": builder.rows(UV)}
    )
    builder.animate(node, "weights", [0, 1], [0, 0, 0, 0, 1, 0], "CUBICSPLINE")
    builder.animate(node, "rotation", [0, 1], [(0, 0, 0, 1), (0, 1, 0, 0)])
    return builder


def loads_or_is_refused(path):
    with suppress(HinterError):
        mesh = read_mesh(path)
        with np.errstate(all="ignore"):
            for clip in (None, *mesh.clips):
                assert mesh.posed(clip, 0.7)
                assert mesh.box(clip).shape == (2, 3)


@fuzzed(400)
@given(tree=mutated(everything().whole()))
def test_no_json_crashes_the_reader(scratch, tree):
    (scratch / "a.gltf").write_text(json.dumps(tree))
    loads_or_is_refused(scratch / "a.gltf")


@fuzzed(150)
@given(data=damaged(everything().data))
def test_no_buffer_crashes_the_reader(scratch, data):
    builder = everything()
    builder.data = data
    loads_or_is_refused(builder.write(scratch / "a.glb"))


def test_every_real_model_arrives_in_view_at_a_sensible_size(hinter, shared, key_model, tmp_path):
    Image.fromarray(GREY).save(tmp_path / "grey.png")
    suffixes = (".gltf", ".glb", ".obj", ".stl")
    files = [p for p in (shared / "files/objects").rglob("*") if p.suffix.lower() in suffixes]
    for file in files:
        options = ("--scene", "empty", "--view", "objects", "--model", key_model, "--object", file)
        run = hinter("render", tmp_path / "grey.png", "-o", tmp_path / "out.png", *options)
        assert (run.status, run.err.strip()) == (0, "")
        with Image.open(tmp_path / "out.png") as image:
            left, top, right, bottom = image.getbbox()
        assert min(left, top, 640 - right, 360 - bottom) > 0
        assert 60 < max(right - left, bottom - top) < 260, file
    assert len(files) >= 9
