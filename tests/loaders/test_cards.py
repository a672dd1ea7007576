from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hinter.loaders.cards import LoopingVideo
from hinter.loaders.titles import lettered
from tests.footage import write_video
from tests.staging import alone, before_us


def ink(text):
    return np.asarray(lettered(text, 48, (255, 255, 255)))[..., 3]


def test_a_picture_keeps_its_shape_and_its_hidden_colours_leave_no_fringe(renderer, odd_folder):
    rgba = np.zeros((500, 1000, 4), np.uint8)
    rgba[..., 1], rgba[:, :333] = 255, (255, 0, 0, 255)
    Image.fromarray(rgba).save(odd_folder / "logo.png")
    pixels = alone(renderer, before_us("picture", file=odd_folder / "logo.png", lit=False))
    assert pixels[..., 3].sum() / 255 == pytest.approx(66.6 * 100, rel=0.02)
    assert pixels[180, 230].tolist() == pytest.approx([255, 0, 0, 255], abs=2)
    assert np.abs(pixels[pixels[..., 3] > 60][:, :3] - (255, 0, 0)).max() < 12


@pytest.mark.parametrize("pair", ["Ab", "Жд", "風車", "한글", "عس", "אב", "कख", "กข"])
def test_each_script_has_letters_of_its_own_and_not_a_box(pair, caplog):
    first, second = map(ink, pair)
    assert first.any()
    assert not np.array_equal(first, second)
    assert not caplog.text


def test_scripts_mix_in_one_line_and_arabic_is_joined():
    assert int(ink("Ærø 風車 ع").sum()) == pytest.approx(
        sum(int(ink(w).sum()) for w in ("Ærø", "風車", "ع")), rel=0.1
    )
    assert ink("سسس").shape[1] < 0.9 * ink("س\u200cس\u200cس").shape[1]


@pytest.mark.parametrize("sign", ["🟥", "👩‍💻", "👍🏽", "🇳🇴"])
def test_an_emoji_sequence_is_one_colour_sign(sign):
    pixels = np.asarray(lettered(sign, 48, (255, 255, 255))).astype(int)
    assert pixels.shape[1] < 2 * 48
    assert (np.ptp(pixels[pixels[..., 3] > 250][:, :3], axis=1) > 60).mean() > 0.3


def test_each_line_takes_its_direction_from_its_first_letter():
    def ends_on_the_left(text):
        columns = ink(f"{text} ███").sum(axis=0)
        return columns[: len(columns) // 2].sum() > columns[len(columns) // 2 :].sum()

    assert ends_on_the_left("שלום abc עולם (1)")
    assert ends_on_the_left("שלום abc")
    assert not ends_on_the_left("abc שלום")


def test_a_character_that_no_font_has_is_named(caplog):
    ink("a\U0010fffd")
    assert "\U0010fffd" in caplog.text


def test_text_reads_the_same_in_a_mirrored_picture_and_markup_stays_text(renderer):
    title = before_us("text", text="<b>Fj</b>", size_m=0.4)
    plain, mirrored = (alone(renderer, title, source_mirror=on)[..., 3] for on in (False, True))
    assert np.abs(plain - mirrored.astype(int)).max() <= 1
    assert (
        plain.any(axis=0).sum()
        > 2 * alone(renderer, title | {"text": "Fj"})[..., 3].any(axis=0).sum()
    )


@pytest.fixture(scope="module")
def counting(tmp_path_factory):
    frames = [np.full((32, 48, 3), 2 * i, np.uint8) for i in range(120)]
    return write_video(tmp_path_factory.mktemp("film") / "a.mp4", frames)


@given(frames=st.lists(st.integers(0, 300), max_size=6))
def test_a_video_card_shows_the_frame_of_its_time_in_any_order(counting, frames):
    with closing(LoopingVideo(counting)) as film:
        for index in frames:
            assert film.at(index / 30 + 0.01).texture.pixels[9, 9, 1] == pytest.approx(
                2 * (index % 120), abs=1.5
            )
