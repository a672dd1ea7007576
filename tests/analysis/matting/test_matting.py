import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from hinter.analysis.matting import tiles
from hinter.analysis.matting.clean_plates import CleanPlate, unlike_the_plates
from hinter.analysis.matting.close_ups import GRID, close_ups_over, with_close_ups
from hinter.analysis.matting.depth_steps import with_true_steps
from hinter.analysis.matting.foreground import foreground_colour
from hinter.analysis.matting.matte import MOST_FIRST_PIXELS, matte_of, matting_sizes, without_specks
from hinter.analysis.matting.neighbours import MattedFrame, carried, steadied
from hinter.analysis.matting.sky_gaps import with_gaps
from hinter.core.frame import Frame
from hinter.inference.matting import load_matting
from hinter.measure.depths import outline_error
from tests import hair
from tests.footage import figure, textured, with_person


@pytest.fixture(scope="module")
def network():
    return load_matting()


def coarse(values):
    small = cv2.resize(values, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.8)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70), fill=st.booleans()))
def test_tiles_cover_every_cell_in_full_and_stay_small(cells):
    weight = np.zeros(np.multiply(cells.shape, tiles.CELL_PX))
    for tile in tiles.tiles_over(cells):
        weight[tile.pixels] += tiles.fading(tile, *cells.shape)
        longest = max(tile.bottom - tile.top, tile.right - tile.left)
        assert longest <= tiles.MOST_CELLS + 2 * tiles.MARGIN_CELLS
    assert not (tiles.cells_of(weight < 1) & cells).any()


def test_hair_gets_its_alpha_from_a_coarse_mask(network):
    truth = hair.alpha()
    mask = np.clip(3 * coarse(truth) - 1, 0, 1)
    before = np.abs(cv2.resize(mask, hair.SIZE) - truth).mean()
    assert np.abs(matte_of(network, hair.picture(truth), mask) - truth).mean() < 0.5 * before


def test_the_network_sees_only_tiles_along_the_wanted_outline(network):
    truth = hair.alpha()
    pixels = []

    def counted(rgb, confidence):
        pixels[-1] += confidence.size
        return network(rgb, confidence)

    for wanted in (None, np.uint8([[1, 0], [0, 0]]), np.uint8([[0]])):
        pixels.append(0)
        found = matte_of(counted, hair.picture(truth), coarse(truth), wanted)
        assert np.abs(found - truth).mean() < 0.03
    all_passes = sum(width * height for width, height in matting_sizes(hair.SIZE))
    assert 0.5 * all_passes > pixels[0] > 2 * pixels[1] > pixels[2] == 0


@given(st.tuples(st.integers(1, 8000), st.integers(1, 8000)))
def test_matting_starts_small_at_most_doubles_and_ends_at_full_size_or_more(size):
    sizes = np.array(matting_sizes(size))
    assert len(sizes) >= 2
    assert sizes[0].prod() <= MOST_FIRST_PIXELS
    assert (sizes[:-1] <= sizes[1:]).all()
    assert (sizes[1:] <= 2 * sizes[:-1]).all()
    assert (sizes[-1] >= size).all()
    assert sizes[-1].prod() <= max(np.prod(size), 1.01 * 1280 * 720)


@pytest.mark.parametrize("size", [(1, 1), (7, 33), (100, 17)])
def test_any_size_is_matted(network, size):
    found = matte_of(
        network, textured((100, 100), (9, 99, 9))[: size[1], : size[0]], np.eye(2, dtype="f4")
    )
    assert found.shape == size[::-1]
    assert 0 <= found.min() <= found.max() <= 1


def test_a_faint_patch_away_from_everyone_is_cleared_but_a_faint_arm_stays(network):
    body = np.zeros((90, 160), np.float32)
    body[20:80, 20:50] = 0.9
    body[30:36, 50:75] = 0.3
    speckled = body.copy()
    speckled[40:50, 120:130] = 0.45
    found = without_specks(speckled)
    assert np.array_equal(found[:, :100], body[:, :100])
    rgb = np.repeat(np.where(speckled > 0, np.uint8(230), np.uint8(20))[..., None], 3, axis=2)
    assert matte_of(network, rgb, speckled)[:, 110:].max() > 0.5
    assert matte_of(network, rgb, found)[:, 110:].max() < 0.02


def test_mixed_pixels_lose_the_backgrounds_colour():
    truth = hair.alpha()
    seen = hair.picture(truth)
    found = seen.copy()
    foreground_colour(seen, np.round(255 * truth).astype(np.uint8), out=found)
    before, after = (cv2.absdiff(one, hair.front())[hair.is_mixed(truth)] for one in (seen, found))
    assert after.mean() < 0.2 * before.mean()
    assert (found == seen)[(truth == 0) | (truth == 1)].all()


def matted(rgb, **mattes):
    return MattedFrame(Frame(rgb), rgb, mattes)


def test_neighbours_steady_a_moving_edge_but_not_across_a_cut():
    rng = np.random.default_rng(0)
    truths = [hair.alpha(shift_px) for shift_px in (-3, 0, 3)]
    noisy = [one + rng.normal(0, 0.1, one.shape).astype(np.float32) for one in truths]
    before, own, after = (
        matted(hair.picture(t), person=n) for t, n in zip(truths, noisy, strict=True)
    )
    errors = [
        np.abs(one - truths[1]).mean()
        for one in (noisy[1], steadied(own, [before, after])["person"])
    ]
    assert errors[1] < 0.7 * errors[0]
    other_shot = matted(255 - own.rgb, person=1 - truths[1])
    assert steadied(own, [other_shot])["person"] == pytest.approx(noisy[1], abs=0.01)


def test_steadied_depth_lies_on_one_surface_or_the_other():
    rgb = textured((96, 64), (90, 90, 90))
    before, own, after = (
        matted(rgb, depth=np.tile(np.float32(0.2 + 0.5 * (np.arange(96) < edge)), (64, 1)))
        for edge in (40, 46, 41)
    )
    found = steadied(own, [before, after], with_steps=["depth"])["depth"]
    assert found == pytest.approx(after.mattes["depth"], abs=0.01)


def test_a_step_in_depth_moves_onto_the_pictures_edge_and_a_slope_stays(network):
    near = figure(hair.SIZE, 240, 110, 42).astype(np.float32)
    slope = np.linspace(0.3, 0.5, hair.SIZE[1], dtype=np.float32)[:, None]
    truth = np.maximum(near, slope)
    fat = np.maximum(cv2.dilate(near, np.ones((5, 5))), slope)
    guess = cv2.GaussianBlur(cv2.resize(fat, None, fx=0.5, fy=0.5), (0, 0), 1)
    found = with_true_steps(network, hair.picture(near), guess)
    before = outline_error(1 / cv2.resize(guess, hair.SIZE), 1 / truth)
    assert outline_error(1 / found, 1 / truth) < 0.3 * before
    assert found[5:-5, :60] == pytest.approx(truth[5:-5, :60], rel=0.02)


def test_close_ups_bring_slats_and_keep_the_wholes_distances():
    def blurry(rgb):  # It sees 60 pixels across, and its scale depends on what it sees.
        found = cv2.resize(rgb[..., 0] / np.float32(255), (60, 36), interpolation=cv2.INTER_AREA)
        return found / found.max()

    rgb = np.full((180, 300, 3), 100, np.uint8)
    rgb[40:140, np.arange(300) % 12 < 6] = 200
    rgb[:, :90] //= 2
    truth = rgb[..., 0] / np.float32(200)
    found = with_close_ups(blurry, rgb, blurry(rgb))
    before, after = (np.abs(cv2.resize(one, (300, 180)) - truth) for one in (blurry(rgb), found))
    assert after[40:140].mean() < 0.75 * before[40:140].mean()
    assert after[:15].mean() < 0.05


@given(st.integers(0, 15), st.integers(0, 15), st.integers(1, 5))
def test_a_small_object_takes_one_close_up(left, top, cells):
    wanted = np.zeros((16, 16), np.uint8)
    wanted[top : top + cells, left : left + cells] = 1
    (close_up,) = close_ups_over(wanted)
    assert close_up.weights(GRID)[2 * top + 1, 2 * left + 1] > 0.5


@pytest.mark.parametrize(
    ("faint", "vegetation", "opens"), [(0.01, 1.0, True), (0.01, 0.0, False), (1e-5, 1.0, False)]
)
def test_a_gap_opens_only_in_a_crown_before_the_sky_and_only_with_the_skys_colour(
    faint, vegetation, opens
):
    rgb = textured((320, 600), (40, 70, 30), strength=10)
    sky = np.zeros((600, 320), np.float32)
    sky[:100] = 1
    rgb[:100] = rgb[254:259, 100:105] = (170, 200, 250)
    rgb[254:259, 200:205] = (250, 230, 60)  # a blossom
    confidence = np.maximum(sky, faint)[::4, ::4]
    found = with_gaps(rgb, sky, confidence, np.full_like(confidence, vegetation))
    expected = sky > 0.5
    expected[254:259, 100:105] = opens
    assert np.array_equal(found > 0.5, expected)


@pytest.mark.parametrize("has_camera_moved", [False, True])
def test_a_scrap_goes_if_a_still_camera_saw_it_while_nobody_was_near(has_camera_moved):
    room = textured((320, 180), (150, 140, 120), strength=40)
    earlier, now = (figure((320, 180), x, 60, 16) for x in (70, 220))
    then = np.roll(room, 9, axis=1) if has_camera_moved else room
    plates = [CleanPlate.of(with_person(then, earlier), earlier.astype(np.float32))]
    person = np.where(now, np.float32(0.9), np.float32(0))
    person[50:70, 244:260] = 0.9
    found = unlike_the_plates(with_person(room, now), person, plates) > 0.5
    assert found[now].all()
    assert found[50:70, 244:260].mean() == has_camera_moved


def test_a_map_is_carried_along_the_flow_but_not_across_a_cut():
    rgb = cv2.GaussianBlur(textured((160, 96), (120, 120, 120), strength=60), (0, 0), 1.5)
    ramp = np.tile(np.arange(80, dtype=np.float32), (48, 1))
    before, moved, other = (
        MattedFrame(Frame(one), one, {}) for one in (rgb, np.roll(rgb, 4, axis=1), 255 - rgb // 2)
    )
    assert np.median(ramp - carried(moved, before, ramp)) == pytest.approx(2, abs=0.1)
    assert carried(other, before, ramp) is None
