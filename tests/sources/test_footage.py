"""What phones, screen recorders and editors put in a frame or a file, besides the picture."""

import itertools
import math
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.core.frame import Frame
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import Settings, SourceSettings
from hinter.sources.bars import picture_box
from hinter.sources.fades import end_of_fade
from hinter.sources.opening import open_source
from tests.footage import as_frames, noisy, textured, town, write_video
from tests.media import QUARTERS, ffmpeg, frames_of, video_of
from tests.standins import FakeCapture

SIZE = (320, 180)
VIEW = noisy(town(SIZE)[0], np.random.default_rng(0), 6)


def barred(box, fill=0, picture=VIEW):
    left, top, width, height = box
    whole = np.full_like(VIEW, fill)
    whole[top : top + height, left : left + width] = picture[:height, :width]
    return whole


def first_frame(path, start_s=0.0, **settings):
    with open_source(SourceSettings(name=str(path), **settings)) as source:
        return next(source.frames(start_s))


@given(
    st.sampled_from([0, *range(6, 100)]), st.sampled_from([0, *range(6, 60)]), st.integers(0, 16)
)
def test_black_bars_of_any_size_are_found_to_the_pixel(across, down, black):
    box = across, down, SIZE[0] - 2 * across, SIZE[1] - 2 * down
    assert picture_box([barred(box, black)]) == (box if across or down else None)


def subtitled(image):
    return cv2.putText(image, "So it goes, he said", (60, 174), 0, 0.6, (255, 255, 255), 2)


def on_a_blurred_fill(box):
    fill = cv2.GaussianBlur(cv2.resize(VIEW[60:120, :100], SIZE), (0, 0), 9) * 0.7
    return barred(box, fill.astype(np.uint8))


@pytest.mark.parametrize(
    ("make", "box"),
    [
        (barred, (0, 24, 320, 132)),
        (barred, (0, 0, 240, 180)),
        (lambda box: subtitled(barred(box)), (0, 24, 320, 132)),
        (lambda box: barred(box, 255), (70, 0, 180, 180)),
        (on_a_blurred_fill, (110, 0, 102, 180)),
    ],
    ids=["letterbox", "off centre", "subtitles", "white", "blurred"],
)
def test_a_file_that_fades_in_has_the_same_bars_wherever_it_starts(tmp_path, make, box):
    images = [np.uint8(make(box) * min(number / 5, 1)) for number in range(12)]
    path = write_video(tmp_path / "in.mp4", images)
    for start_s in (0, 0.3):
        frame = first_frame(path, start_s)
        assert (frame.bars.picture, frame.size, frame.file_size) == (box, box[2:], SIZE)
    assert first_frame(path, crop_bars=False).size == SIZE


def night():
    image = VIEW.copy()
    image[:70] = 0
    return image


def spotlight():
    down, across = np.indices(VIEW.shape[:2])
    light = np.clip(1.6 - np.hypot(across - 160, down - 90) / 45, 0, 1)
    return np.uint8(VIEW * light[..., None])


@pytest.mark.parametrize(
    "image", [night(), spotlight(), barred((40, 0, 150, 180)), VIEW // 16, VIEW * 0]
)
def test_a_dark_scene_is_not_taken_for_bars(image):
    assert picture_box([image]) is None


def test_a_title_card_is_not_taken_for_bars_and_bars_in_one_shot_are_named(tmp_path, caplog):
    images = [barred((80, 50, 160, 80))] * 3 + [VIEW] * 20 + [barred((110, 0, 100, 180))] * 52
    frames = frames_of(write_video(tmp_path / "in.mp4", images))
    assert {frame.size for frame in frames} == {SIZE}
    assert caplog.text.count("its bars change at about 2 s") == 1


def test_a_cameras_bars_come_and_go(monkeypatch):
    capture = FakeCapture()
    upright = barred((110, 0, 100, 180))
    images = itertools.chain([upright] * 20, [VIEW * 0] * 50, itertools.repeat(VIEW))
    capture.read = lambda: (True, next(images))
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    with open_source(SourceSettings(name="0")) as source:
        sizes = [frame.size for frame in itertools.islice(source.frames(), 120)]
    assert (set(sizes[:70]), sizes[-1]) == ({(100, 180)}, SIZE)


def test_the_assumed_lens_is_the_same_held_either_way(tmp_path):
    upright = np.ascontiguousarray(np.rot90(VIEW))
    path = write_video(tmp_path / "in.mp4", [upright])
    focal_px = 160 / math.tan(math.radians(65 / 2))
    for frame in (Frame(VIEW), Frame(upright), first_frame(path)):
        assert frame.projection.focal_px == pytest.approx(focal_px)


@pytest.mark.parametrize(("version", "fov_deg"), [(3, 65), (4, 39.4)])
def test_an_earlier_scene_keeps_the_lens_that_it_was_made_with(tmp_path, version, fov_deg):
    path = write_video(tmp_path / "in.mp4", [np.ascontiguousarray(np.rot90(VIEW))])
    table = "[outlook]" if version == 3 else "[[shots]]"
    (tmp_path / "a.toml").write_text(f'format = {version}\n{table}\nsource = "in.mp4"')
    changes = load_scene(tmp_path / "a.toml").shot(str(path)).settings | {"source.name": str(path)}
    with open_source(Settings().changed(changes).source) as source:
        assert next(source.frames()).intrinsics.fov_deg == pytest.approx(fov_deg, abs=0.1)


@pytest.mark.parametrize("codec", ["png", "mjpeg", "libx264"])
def test_a_cover_with_no_flag_is_not_the_film(tmp_path, codec, caplog):
    film = video_of(tmp_path / "film.mp4")
    inputs = "-f", "lavfi", "-i", "testsrc=s=400x400:r=1:d=1", "-i", film, "-map", 0, "-map", 1
    frames = frames_of(ffmpeg(*inputs, "-c:v:0", codec, "-c:v:1", "copy", tmp_path / "a.mkv"))
    assert [frame.size for frame in frames] == [(128, 72)] * 3
    assert not caplog.text


def test_a_containers_crop_is_applied(tmp_path):
    path = video_of(tmp_path / "a.mov", "-c:v", "rawvideo", "-pix_fmt", "uyvy422", "-tag:v", "2vuy")
    data = bytearray(path.read_bytes())
    aperture = 100, 1, 40, 1, 10, 1, -6, 1  # width, height and two offsets, as fractions
    struct.pack_into(">8i", data, data.rindex(b"clap") + 4, *aperture)
    path.write_bytes(data)
    image = frames_of(path)[0].image
    assert image.shape == (40, 100, 3)
    assert np.abs(image - QUARTERS[10:50, 24:124].astype(int)).mean() < 3


def test_an_edit_list_cuts_where_it_says(tmp_path):
    images = [textured((64, 48), (8 * number,) * 3, strength=0) for number in range(20)]
    whole = write_video(tmp_path / "whole.mp4", images)
    frames = frames_of(ffmpeg("-ss", 0.2, "-i", whole, "-c", "copy", tmp_path / "cut.mp4"))
    assert [round(frame.image.mean() / 8) for frame in frames] == list(range(6, 20))
    assert frames[0].time_s == 0


@pytest.mark.parametrize("blank", [0, 255])
def test_a_fade_ends_where_the_picture_shows_in_full(blank):
    shares = np.clip(np.arange(-5, 30) / 10, 0, 1)
    images = [np.uint8(VIEW * share + blank * (1 - share)) for share in shares]
    assert end_of_fade(as_frames(images)).index == 15
    assert end_of_fade(as_frames(images[15:])) is None
