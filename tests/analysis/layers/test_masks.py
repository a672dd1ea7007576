"""Masks as `hinter mask` writes them, on footage whose truth is known."""

import cv2
import numpy as np
import pytest

from hinter.analysis.layers.steady import steadied
from hinter.compose.compose import compose, with_raw_masks
from hinter.core import space
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from tests.footage import as_frames, figure, noisy, shaky_pan, textured, town, view, with_person
from tests.networks import LAND, PERSON, SKY

SIZE = (640, 360)
TOWN, IS_SKY = town()
GROUND = textured(SIZE, LAND)


@pytest.fixture
def masks(renderer, keyed):
    def play(images, layer, lag=0, settings=keyed, **stages):
        """Raw and refined confidences, as two arrays of frames."""
        settings = settings.changed({f"occlusion.{name}": on for name, on in stages.items()})
        with offline_pipeline(settings, lag, [layer]) as pipeline:
            pairs = [
                [renderer.confidence(compose(s), layer) for s in (with_raw_masks(state), state)]
                for state in states(pipeline, as_frames(images))
            ]
        return [np.array(kind) for kind in zip(*pairs, strict=True)]

    return play


def wrong(found, truth):
    return ((found > 127) != truth).sum(axis=(-2, -1))


def panned(rotations):
    truth = [view(IS_SKY.view(np.uint8), r, smooth=False) > 0 for r in rotations]
    return [view(TOWN, r) for r in rotations], np.array(truth)


@pytest.mark.parametrize("lag", [1, 3, 10])
def test_lag_picks_exactly_the_contracts_frame(masks, lag):
    images = [with_person(GROUND, figure(SIZE, 100 + 14 * i, 100, 30)) for i in range(32)]
    prompt, _ = masks(images, "person")
    late, _ = masks(images, "person", lag)
    assert np.array_equal(late, prompt[[max(0, (i // lag - 1) * lag) for i in range(32)]])


@pytest.mark.parametrize("lag", [10, 20])
def test_a_late_sky_follows_a_pan(masks, lag):
    images, truth = panned(shaky_pan(60))
    best = wrong(masks(images, "sky")[0], truth)[lag:].sum()
    raw, carried = (wrong(found, truth)[lag:].sum() - best for found in masks(images, "sky", lag))
    assert carried < 0.15 * raw


def test_the_unknown_is_hidden_and_the_panorama_covers_ground_seen_before(masks):
    headings = [*np.linspace(-15, 15, 30), *[15] * 10, *np.linspace(15, -15, 10)]
    images, truth = panned([space.rotation(heading) for heading in headings])
    _, remembered = masks(images, "sky", 10, teach=False, extend=False)
    _, forgotten = masks(images, "sky", 10, teach=False, extend=False, panorama=False)
    assert not remembered[19, :, -200:].any()
    assert not forgotten[-1, :, :300].any()
    assert wrong(remembered[-1], truth[-1]) < 0.01 * truth[-1].size


def test_extending_stops_at_a_house_that_comes_into_view(masks):
    images, truth = panned([space.rotation(heading) for heading in np.linspace(-15, 5, 19)])
    _, found = masks(images, "sky", 10)
    new = np.s_[-1, :, -200:]
    assert (found[new][truth[new]] > 127).mean() > 0.97
    assert (found[new][~truth[new]] > 127).mean() < 0.01


@pytest.mark.parametrize(("lag", "allowed"), [(1, 0.5), (3, 0.5), (10, 0.6)])
def test_a_walking_person_is_carried_and_leaves_no_smear(masks, lag, allowed):
    truth = np.array([figure(SIZE, 120 + 9 * i, 110, 32) for i in range(40)])
    images = [with_person(GROUND, mask, (9 * i, 0)) for i, mask in enumerate(truth)]
    raw, carried = masks(images, "person", lag)
    assert wrong(carried, truth).sum() < allowed * wrong(raw, truth).sum()
    assert (carried > 127).sum() < 1.1 * truth.sum()


def test_a_creeping_occluder_is_kept_up_with(masks):
    truth = np.zeros((60, 360, 640), bool)
    for index, mask in enumerate(truth):
        mask[100:260, 200 + index : 230 + index] = True
    rng = np.random.default_rng(0)
    images = [noisy(np.where(mask[..., None], np.uint8(PERSON), GROUND), rng) for mask in truth]
    assert wrong(masks(images, "person")[1], truth).max() < 2 * 160


def test_a_step_passes_in_one_update_and_leaves_no_ghost(masks):
    person = figure(SIZE, 300, 100, 40)
    _, found = masks([GROUND] * 2 + [GROUND.copy(), with_person(GROUND, person), GROUND], "person")
    assert found[3][cv2.erode(person.view(np.uint8), np.ones((9, 9))) > 0].min() > 230
    assert found[4].max() < 25


def test_noise_about_a_half_is_damped_and_a_step_is_not():
    rng, still = np.random.default_rng(0), np.zeros((20, 20), np.float32)
    level = still + 0.5
    for _ in range(50):
        level = steadied(level, np.float32(rng.uniform(0.4, 0.6, (20, 20))), still, 1, 1)
    assert level.std() < 0.015
    assert steadied(still, still + 1, still, 1, 1).min() == 1


def test_a_still_noisy_scene_flips_an_eighth_as_much(masks):
    rng, picture = np.random.default_rng(0), cv2.resize(Demo().image(0), SIZE)
    bundled = Settings().changed({"scene.name": "empty"})
    found = masks([noisy(picture, rng) for _ in range(25)], "sky", settings=bundled)
    raw, steady = (np.diff(kind > 127, axis=0).sum() for kind in found)
    assert steady <= raw / 8


def test_a_cut_drops_the_late_mask_rather_than_carry_it(masks):
    other = np.ascontiguousarray(view(town(seed=4)[0], np.eye(3))[::-1])
    _, found = masks(
        [view(TOWN, np.eye(3)) for _ in range(7)] + [other.copy() for _ in range(9)], "sky", 5
    )
    assert found[6, :50].min() > 200
    assert not found[7:15].any()
    assert found[15, -50:].min() > 200


def test_refining_gives_roofs_their_own_edges_and_cuts_out_a_wire(masks):
    image, truth = town((1280, 720), seed=2)
    image[100, :] = image[101, :] = (35, 40, 55)
    raw, refined = masks([image], "sky")
    assert wrong(refined[0, 150:], truth[150:]) < 0.2 * wrong(raw[0, 150:], truth[150:])
    assert raw[0, 100].min() > 127 > refined[0, 100].max()
    assert refined[0, 90].min() > 220


@pytest.mark.parametrize("size", [(1280, 480), (320, 480), (641, 481), (16, 16), (2000, 2)])
def test_the_mask_covers_a_frame_of_any_size(masks, size):
    image = np.full((*size[::-1], 3), SKY, np.uint8)
    image[:, size[0] // 2 :] = LAND
    _, found = masks([image, image.copy(), image.copy()], "sky", 1)
    assert found.shape == (3, *size[::-1])
    assert found[:, :, : size[0] // 2 - 2].min() > 127 > found[:, :, size[0] // 2 + 2 :].max()
