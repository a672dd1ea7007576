import gc
import sys
import threading
from collections import defaultdict
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.packet import SAMPLES
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.core.images import boxes_of
from hinter.render.program import Program
from hinter.render.readback import RING
from tests.footage import figure, noisy, textured, town, with_person
from tests.gltf import Builder, unlit
from tests.networks import LAND
from tests.render.test_renderer import live_objects
from tests.staging import GREY, alone, before_us, staged, with_analysis, with_masks

BALLOON = before_us("balloon", colours=[(200, 200, 200)])


@pytest.mark.parametrize("samples", [SAMPLES, 0])
def test_a_mesh_is_hidden_just_where_it_is_farther_than_the_person(renderer, tmp_path, samples):
    (builder := Builder()).square(unlit(1, 0, 0, 1))
    slanted = before_us("model", file=builder.write(tmp_path / "a.glb"), rotation_deg=(50, 0, 0))
    state = staged(slanted, view_mode="objects", occlusion_person_distance_m=2.5)
    packet = compose(with_masks(state, person=Mask(np.ones((1, 1), np.float32))))
    assert renderer.image(packet.styled(samples=samples), with_alpha=True)[
        180, [290, 350], 3
    ].tolist() == [0, 255]


def test_meshes_are_whole_and_smooth_at_30_cm_and_at_30_km(renderer):
    near, far = (
        alone(renderer, BALLOON | {"position_m": (0, d, 0), "size_m": d / 2.5})[..., 3]
        for d in (0.3, 30_000)
    )
    assert np.abs(near - far.astype(int)).mean() < 0.05
    assert ((near > 20) & (near < 235)).sum() > 200


def test_a_mesh_without_multisampling_differs_little_and_leaves_no_trace(renderer):
    packet = compose(staged(BALLOON, view_mode="objects"))
    before, coarse, after = (
        renderer.image(packet.styled(samples=samples), with_alpha=True)
        for samples in (SAMPLES, 0, SAMPLES)
    )
    assert 0 < np.abs(coarse - before.astype(int))[before[..., 3] > 0].mean() < 5
    assert np.array_equal(before, after)


def test_exposure_and_tint_follow_the_picture_unless_switched_off(renderer):
    def seen(colour, **more):
        return alone(renderer, BALLOON, image=np.full_like(GREY, colour), **more)[
            150, 320, :3
        ].astype(int)

    assert (seen(40) < seen(124) - 50).all()
    assert np.array_equal(seen(40, light_match=False), seen(124, light_match=False))
    red, _, blue = seen((150, 120, 80)) - seen(124)
    assert red > blue + 20


def test_the_sunny_side_is_the_brighter(renderer):
    west, east = (
        alone(renderer, BALLOON, light_sun_azimuth_deg=a)[150, [275, 365], 1] for a in (260, 100)
    )
    assert west[0] > west[1] + 25
    assert east[1] > east[0] + 25


def test_grain_is_as_strong_as_the_pictures_own(renderer):
    image = np.repeat(noisy(GREY, np.random.default_rng(0), 6.0)[..., :1], 3, axis=2)
    smooth, grainy = (
        alone(renderer, BALLOON, image=image, light_grain=on)[120:180, 300:340, 1]
        for on in (False, True)
    )
    assert (grainy - smooth.astype(float)).std() == pytest.approx(6, rel=0.2)


def test_a_shadow_lies_on_the_marker_and_fades_as_the_object_rises(renderer):
    def shade(height_m, **more):
        ball = {
            "kind": "planet",
            "anchor": "marker",
            "radius_m": 0.04,
            "position_m": (0, 0, height_m),
        }
        state = staged(ball, view_mode="objects", **more)
        table = Anchor(space.pose(space.rotation(0, 30), (0, 0.6, -0.05)))
        pixels = renderer.image(compose(with_analysis(state, marker=table)), with_alpha=True)
        return pixels[..., 3][pixels[..., :3].max(axis=2) == 0].max()

    assert shade(0.04) > shade(0.2) > 20
    assert shade(0.04, light_shadows=False) < 5


@pytest.mark.parametrize("mirror", [False, True])
def test_tiles_make_the_same_picture(renderer, key_model, mirror):
    turbine = {"kind": "turbine", "position_m": (60, 400, -30), "rotation_deg": (180, 0, 0)}
    objects = (
        turbine,
        BALLOON | {"position_m": (-0.7, 3, 0.4)},
        before_us("text", text="Tiles", size_m=0.5),
    )
    state = staged(
        *objects,
        image=town((641, 361))[0],
        model=key_model,
        source_mirror=mirror,
        view_compare=True,
        view_tint=False,
    )
    packet = compose(state)
    whole, mask = renderer.image(packet), renderer.confidence(packet, "sky")
    renderer.tile_px = 200
    assert np.percentile(np.abs(renderer.image(packet) - whole.astype(int)), 99.7) <= 2
    assert np.abs(renderer.confidence(packet, "sky") - mask.astype(int)).max() <= 2


def test_a_mesh_goes_up_over_several_frames_and_is_freed_with_its_arrays(renderer, until):
    renderer.draw(compose(staged(BALLOON)))
    gc.collect()
    renderer.draw(compose(staged()))
    before = live_objects(renderer)
    packet = compose(staged(BALLOON, BALLOON | {"colours": [(9, 9, 9)]}))
    assert not renderer.draw(packet, upload_s=1e-9)
    until(partial(renderer.draw, packet, upload_s=1e-9))
    assert live_objects(renderer) > before
    del packet
    gc.collect()
    renderer.draw(compose(staged()))
    assert live_objects(renderer) == before


def test_the_ring_of_buffers_gives_each_frame_in_order(renderer):
    renderer.readback.depth, got = RING, []
    for level in range(8):
        renderer.draw(compose(staged(image=np.full((40 + level, 64, 3), level, np.uint8))))
        renderer.read_later((8, 0, 16, 40 + level), got.append)
    assert len(got) == 8 - RING
    renderer.readback.drain()
    assert [(p.shape, p[5, 5, 0]) for p in got] == [
        ((40 + level, 16, 4), level) for level in range(8)
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only there has software GL a cache")
@pytest.mark.parametrize(
    "obj",
    [BALLOON, before_us("text", text="Hi"), before_us("planet")],
    ids=["model", "title", "planet"],
)
def test_a_new_kinds_shaders_are_compiled_beside_the_live_picture(
    renderer, until, monkeypatch, obj
):
    if not renderer.context.is_software:
        pytest.skip("a GPU compiles quickly")
    compiled, sources = defaultdict(set), Program.sources

    def noted(program):
        compiled[threading.current_thread().name].add(sources(program))
        return sources(program)

    monkeypatch.setattr(Program, "sources", noted)
    packet = compose(staged(obj))
    renderer.draw(packet, upload_s=1)
    assert np.array_equal(renderer.read()[..., :3], packet.image)
    until(lambda: renderer.draw(packet, upload_s=1))
    assert set() < compiled["MainThread"] <= compiled["shader warm-up"]
    assert np.array_equal(renderer.read()[..., :3], renderer.image(packet))


def test_a_far_pattern_is_averaged_in_linear_light(renderer, tmp_path):
    Image.fromarray(np.uint8(np.indices((1024, 1024)).sum(axis=0) % 2 * 255)).save(
        tmp_path / "a.png"
    )
    pixels = alone(renderer, before_us("picture", file=tmp_path / "a.png", lit=False))
    assert pixels[180, 320].tolist() == pytest.approx([188, 188, 188, 255], abs=3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("fill", ["blur", "#2040c0"])
def test_the_quick_ways_of_software_gl_change_no_pixel(
    renderer, key_model, monkeypatch, fill, mirrored
):
    image = with_person(textured((640, 360), LAND), figure((640, 360), 200, 130, 40))
    title = before_us("text", text="Åg\njé!", size_m=0.5, shadow=0.5)
    more = {"scene_background": fill, "source_mirror": mirrored}
    quick = renderer.image(compose(staged(title, image=image, model=key_model, **more)))
    monkeypatch.setattr("hinter.loaders.titles._inked", lambda pixels: None)
    monkeypatch.setattr("hinter.render.background.MAX_BOXES", 0)
    plain = renderer.image(compose(staged(title, image=image, model=key_model, **more)))
    assert np.abs(quick - plain.astype(int)).max() <= 3


@pytest.mark.parametrize("samples", [SAMPLES, 0])
def test_an_msaa_target_that_fits_the_vertices_changes_no_pixel(renderer, monkeypatch, samples):
    packet = compose(staged(BALLOON, source_mirror=True)).styled(samples=samples)
    fitted = renderer.image(packet)
    monkeypatch.setattr("hinter.render.painters.mesh.MAX_OUTLINED_VERTICES", 0)
    differences = np.abs(fitted - renderer.image(packet).astype(int)).max(axis=2)
    # Another viewport rounds a vertex otherwise, which shows on a dark sliver.
    assert np.count_nonzero(differences > 1) <= 3
    assert differences.max() <= 6


@given(arrays(bool, (5, 7)))
def test_boxes_cover_each_true_cell_once_and_no_other(cells):
    covered = np.zeros(cells.shape, int)
    for left, top, right, bottom in boxes_of(cells):
        covered[top:bottom, left:right] += 1
    assert np.array_equal(covered, cells)
