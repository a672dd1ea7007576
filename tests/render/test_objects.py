import gc
from dataclasses import replace

import numpy as np
import pytest

from app.analysis.layers.mask import Mask
from app.analysis.tracking.marker import marker_picture
from app.core import space
from app.core.camera import Anchor
from app.editing.placement import placed_in_view
from app.render.readback import RING
from tests.footage import noisy, town
from tests.gltf import Builder, unlit
from tests.render.test_renderer import live_objects
from tests.staging import GREY, alone, before_us, staged

BALLOON = before_us("balloon", colours=[(200, 200, 200)])


@pytest.mark.parametrize("hasty", [False, True])
def test_a_mesh_is_hidden_just_where_it_is_farther_than_the_person(renderer, tmp_path, hasty):
    (builder := Builder()).square(unlit(1, 0, 0, 1))
    slanted = before_us("model", file=builder.write(tmp_path / "a.glb"), rotation_deg=(50, 0, 0))
    shot = replace(staged(slanted, view_mode="objects"), hasty=hasty)
    shot = replace(
        shot, masks={"person": Mask(np.ones((1, 1), np.float32))}, distances_m={"person": 2.5}
    )
    assert renderer.image(shot, with_alpha=True)[180, [290, 350], 3].tolist() == [0, 255]


def test_meshes_are_whole_and_smooth_at_30_cm_and_at_30_km(renderer):
    near, far = (
        alone(renderer, BALLOON | {"position_m": (0, d, 0), "size_m": d / 2.5})[..., 3]
        for d in (0.3, 30_000)
    )
    assert np.abs(near - far.astype(int)).mean() < 0.05
    assert ((near > 20) & (near < 235)).sum() > 200


def test_a_hasty_mesh_differs_little_and_leaves_no_trace(renderer):
    shot = staged(BALLOON, view_mode="objects")
    before, hasty, after = (
        renderer.image(replace(shot, hasty=hasty), with_alpha=True)
        for hasty in (False, True, False)
    )
    assert 0 < np.abs(hasty - before.astype(int))[before[..., 3] > 0].mean() < 5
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
        shot = staged(ball, view_mode="objects", **more)
        table = Anchor(space.pose(space.rotation(0, 30), (0, 0.6, -0.05)))
        pixels = renderer.image(replace(shot, anchors={"marker": table}), with_alpha=True)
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
    shot = staged(
        *objects,
        image=town((641, 361))[0],
        model=key_model,
        source_mirror=mirror,
        view_compare=True,
        view_tint=False,
    )
    whole, mask = renderer.image(shot), renderer.confidence(shot, "sky")
    renderer.tile_px = 200
    assert np.percentile(np.abs(renderer.image(shot) - whole.astype(int)), 99.7) <= 2
    assert np.abs(renderer.confidence(shot, "sky") - mask.astype(int)).max() <= 2


def test_a_mesh_goes_up_over_several_frames_and_is_freed_with_its_arrays(renderer):
    renderer.draw(staged(BALLOON))
    gc.collect()
    renderer.draw(staged())
    before, shot = live_objects(renderer), staged(BALLOON, BALLOON | {"colours": [(9, 9, 9)]})
    assert [renderer.draw(shot, upload_s=1e-9) for _ in range(2)] == [False, True]
    assert live_objects(renderer) > before
    del shot
    gc.collect()
    renderer.draw(staged())
    assert live_objects(renderer) == before


def test_the_ring_of_buffers_gives_each_frame_in_order(renderer):
    renderer.readback.depth, got = RING, []
    for level in range(8):
        renderer.draw(staged(image=np.full((40 + level, 64, 3), level, np.uint8)))
        renderer.read_later((8, 0, 16, 40 + level), got.append)
    assert len(got) == 8 - RING
    renderer.readback.drain()
    assert [(p.shape, p[5, 5, 0]) for p in got] == [
        ((40 + level, 16, 4), level) for level in range(8)
    ]


def test_a_new_object_arrives_on_a_marker_that_the_scene_did_not_use():
    page = GREY.copy()
    page[80:280, 220:420] = np.pad(marker_picture(160), 20, constant_values=255)[..., None]
    obj = staged(BALLOON).scene.objects[0]
    anchors = [placed_in_view(obj, staged(image=image)).anchor for image in (GREY, page)]
    assert anchors == ["screen", "marker"]
