import itertools
from dataclasses import replace

import numpy as np
import pytest

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.render.program import Program
from hinter.scene.scene_file import load_scene
from tests.staging import BLUE, at_time, state_of, with_scene

LEFT_HALF = np.float32([[1] * 32 + [0] * 32])
TURBINE = {"kind": "turbine", "position_m": (0, 250, -110), "rotation_deg": (180, 0, 0), "rpm": 0}


def planet(distance_m, x_m=0.0, size=0.1, **more):
    return {
        "kind": "planet",
        "position_m": (x_m, distance_m, 0),
        "radius_m": size * distance_m,
        **more,
    }


def picture(renderer, state, with_alpha=False):
    return renderer.image(compose(state), with_alpha)


def drawn(renderer, state):
    """Where the picture was changed."""
    return np.abs(picture(renderer, state) - state.frame.image.astype(int)).max(axis=2) > 6


def alpha(renderer, state):
    alone = replace(state, settings=state.settings.changed({"view.mode": "objects"}))
    return picture(renderer, alone, with_alpha=True)[..., 3] / 255


def linear(level):
    return ((np.asarray(level) / 255 + 0.055) / 1.055) ** 2.4


@pytest.mark.parametrize("size", [(1280, 480), (320, 480), (641, 481), (16, 16)])
def test_the_picture_passes_through_unchanged_and_mirrors(renderer, size):
    image = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    assert np.array_equal(picture(renderer, state_of(image=image)), image)
    assert np.array_equal(picture(renderer, state_of(image=image, mirrored=True)), image[:, ::-1])


def test_the_blade_over_sky_shows_and_the_one_over_land_is_hidden(renderer):
    plain = drawn(renderer, state_of(TURBINE))
    hidden = drawn(renderer, state_of(TURBINE, masks={"sky": LEFT_HALF}))
    assert plain[:, 330:].sum() > 300
    assert not hidden[:, 330:].any()
    assert np.array_equal(hidden[:, :310], plain[:, :310])
    switched_off = state_of(TURBINE, masks={"sky": LEFT_HALF}, changes={"occlusion.enabled": False})
    assert np.array_equal(drawn(renderer, switched_off), plain)


def test_a_turbine_has_its_true_size_and_turns_clockwise_from_upwind(renderer):
    state = state_of(TURBINE)
    rows, _ = np.nonzero(alpha(renderer, state) > 0.1)
    assert 180 - rows.min() == pytest.approx(
        state.frame.intrinsics.focal_px(640) * 70 / 250, rel=0.03
    )
    later = state_of(TURBINE | {"rpm": 5})
    later = at_time(later, 0.5)
    assert np.nonzero(alpha(renderer, later)[:90] > 0.1)[1].min() > 330
    assert np.nonzero(alpha(renderer, replace(later, mirrored=True))[:90] > 0.1)[1].min() > 330


def test_a_tower_thinner_than_a_pixel_keeps_its_weight_as_it_moves(renderer):
    made = [state_of(TURBINE | {"position_m": (x, 5000, 0)}) for x in np.linspace(0, 10, 7)]
    weights = [alpha(renderer, state)[178].sum() for state in made]
    assert 0.4 < min(weights) < 0.7
    assert np.ptp(weights) < 0.03


@pytest.mark.parametrize(("layer", "near_m", "far_m"), [("person", 0.7, 1.4), ("sky", 150, 300)])
def test_a_layer_hides_only_what_is_farther(renderer, layer, near_m, far_m):
    masks = {layer: [[float(layer == "person")]]}
    assert drawn(renderer, state_of(planet(near_m), masks=masks)).any()
    assert not drawn(renderer, state_of(planet(far_m), masks=masks)).any()
    assert drawn(renderer, state_of(planet(far_m, hidden_by=()), masks=masks)).any()


def test_a_ring_passes_before_and_behind_the_person(renderer):
    ring = {"kind": "ring", "anchor": "head", "rotation_deg": (0, 30, 0)}
    seen = drawn(renderer, state_of(ring, masks={"person": [[1]]}))
    assert seen[190:, 320].any()
    assert not seen[:170].any()


def test_order_holds_at_30_cm_and_at_30_km_in_one_frame(renderer):
    changes = {"light.visibility_km": 300}
    for distance_m, x in itertools.product((0.3, 30_000), (-0.3, 0.3)):
        near = planet(distance_m, x * distance_m, 0.0002, surface="desert") | {
            "radius_m": 0.05 * distance_m
        }
        behind = planet(distance_m * 1.001, x * distance_m * 1.001, 0.04, surface="ice")
        others = [planet(0.3, size=0.02), planet(30_000, size=0.04)]
        both = picture(renderer, state_of(near, behind, *others, changes=changes))
        assert np.array_equal(
            both, picture(renderer, state_of(near, *others[::-1], changes=changes))
        )


@pytest.mark.parametrize("size", [(640, 360), (480, 360), (200, 360)])
def test_circles_stay_round(renderer, size):
    cover = alpha(renderer, state_of(planet(2), size=size))
    assert cover.sum(axis=0).max() == pytest.approx(cover.sum(axis=1).max(), abs=0.3)
    assert ((cover > 0.1) & (cover < 0.9)).sum() > 40  # antialiased


def test_half_hidden_blends_in_linear_light(renderer):
    whole = picture(renderer, state_of(planet(2, surface="desert")))[180, 320]
    half = picture(renderer, state_of(planet(2, surface="desert"), masks={"person": [[0.5]]}))[
        180, 320
    ]
    assert np.allclose(linear(half), (linear(whole) + linear(BLUE)) / 2, atol=0.012)


def test_objects_alone_have_straight_alpha(renderer):
    changes = {"view.mode": "objects"}
    whole = picture(renderer, state_of(planet(2), changes=changes), with_alpha=True)
    half = picture(renderer, state_of(planet(2), masks={"person": [[0.5]]}, changes=changes), True)
    assert (whole[0, 0, 3], whole[180, 320, 3]) == (0, 255)
    assert np.abs(half[180, 320] - [*whole[180, 320, :3].tolist(), 128]).max() <= 2


def test_a_mixed_pixel_loses_its_sky_and_keeps_its_branch(renderer):
    branch = (40, 30, 20)
    mixed = ((linear(BLUE) + linear(branch)) / 2) ** (1 / 2.4) * 1.055 * 255 - 0.055 * 255
    obj, sky = planet(400, surface="desert"), np.uint8([[(*BLUE, 255)]])
    whole = picture(renderer, state_of(obj, sky_colour=sky))[180, 320]
    wanted = (linear(whole) + linear(branch)) / 2
    for unmix in (True, False):
        image = np.full((360, 640, 3), np.round(mixed), np.uint8)
        changes = {"occlusion.unmix": unmix}
        state = state_of(obj, image=image, masks={"sky": [[0.5]]}, sky_colour=sky, changes=changes)
        assert np.allclose(linear(picture(renderer, state)[180, 320]), wanted, atol=0.015) == unmix


def test_haze_follows_koschmieder(renderer):
    sky = np.uint8([[(*BLUE, 255)]])
    near, far = (
        linear(picture(renderer, state_of(planet(d, surface="desert"), sky_colour=sky))[180, 320])
        for d in (1, 10_000)
    )
    contrast = (far - linear(BLUE))[2] / (near - linear(BLUE))[2]
    assert contrast == pytest.approx(np.exp(-3.912 * 9 / 40), abs=0.02)


def test_threshold_and_softness_shape_the_mask_view(renderer):
    def levels(**changes):
        changes = {f"occlusion.{k}": v for k, v in changes.items()} | {"view.mode": "mask"}
        ramp = {"person": [np.linspace(0, 1, 100)]}
        return picture(renderer, state_of(planet(2), size=(100, 4), masks=ramp, changes=changes))[
            0, :, 0
        ]

    assert np.argmax(levels(threshold=0.3, softness=0) == 255) == 30
    assert np.count_nonzero(levels(softness=0.4) % 255) == pytest.approx(40, abs=2)


def test_ghost_shows_hidden_parts_faintly(renderer):
    def contrast(**more):
        image = picture(renderer, state_of(planet(2, surface="desert"), **more))
        return linear(BLUE)[2] - linear(image[180, 320])[2]

    ghost = contrast(masks={"person": [[1]]}, changes={"view.mode": "ghost"})
    assert 0.2 < ghost / contrast() < 0.4


def test_compare_uses_the_stale_mask_left_of_the_divider(renderer):
    stale = {"person": Mask(np.float32([[1]]))}
    changes = {"view.compare": True, "view.divider": 0.52, "view.tint": False}
    seen = drawn(renderer, state_of(planet(2), masks={"person": [[0]]}, raw=stale, changes=changes))
    assert not seen[:, :330].any()
    assert seen[180, 336:365].all()


def test_compare_tints_what_each_side_hides(renderer):
    stale = {"person": Mask(np.float32([[1], [0]]))}
    changes = {"view.compare": True}
    seen = drawn(
        renderer,
        state_of(planet(2, 9), masks={"person": [[0], [1]]}, raw=stale, changes=changes),
    )
    assert seen[[20, 340]][:, [20, 620]].tolist() == [[True, False], [False, True]]


def live_objects(renderer):
    return renderer.context.count_data(
        ("Texture", "Framebuffer", "Buffer", "VertexArray", "Program")
    )


def test_every_scene_view_and_size_draws_and_gl_objects_stay_flat(renderer):
    counts, scenes = [], {name: load_scene(name) for name in ("wind-farm", "orbit", "marker")}
    views = itertools.product(scenes, ("composite", "objects", "mask", "ghost"))
    for index, (name, mode) in zip(range(200), itertools.cycle(views)):
        size = (40 + index, 30 + index % 7)
        masks = {"sky": np.ones((3 + index % 5, 4)), "person": np.zeros((2, 2))}
        state = state_of(
            size=size, masks=masks, changes={"view.mode": mode, "view.compare": index % 2}
        )
        renderer.draw(compose(with_scene(state, scenes[name])))
        counts += [live_objects(renderer)] if index in (23, 199) else []
    assert counts[0] == counts[1] > 0
    renderer.release()
    assert live_objects(renderer) <= 1  # GL keeps the program that is in use


def test_a_misspelt_uniform_is_an_error(renderer):
    with pytest.raises(KeyError, match="mirored"):
        Program(renderer.context.gl, "screen.vert", "video.frag").set(mirored=True)
