import io
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from hinter.core.errors import HinterError
from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source
from tests.footage import textured, write_video

BARS = np.kron(
    np.uint8(
        [[(191, 0, 0), (0, 191, 0), (0, 0, 191)], [(191, 191, 0), (16, 16, 16), (240, 240, 240)]]
    ),
    np.ones((32, 32, 1), np.uint8),
)
STEPS = [np.full((32, 32, 3), 8 * index, np.uint8) for index in range(30)]


def read(path, start_s=0.0):
    with open_source(SourceSettings(name=str(path))) as source:
        return list(source.frames(start_s))


def off_by(image):
    assert image.shape == BARS.shape
    return np.abs(image - BARS.astype(int))[16::32, 16::32].max()


@pytest.mark.parametrize("matrix", [1, 6])
@pytest.mark.parametrize("span", [1, 2])
def test_colour_bars_in_bt709_and_bt601_limited_and_full(odd_folder, matrix, span):
    def tag(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = matrix, span

    assert off_by(read(write_video(odd_folder / "a.mp4", [BARS], prepare=tag))[0].image) <= 3


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_rotated_clip_comes_upright(tmp_path, angle):
    stored = np.ascontiguousarray(np.rot90(BARS, -angle // 90))
    path = write_video(
        tmp_path / "a.mp4", [stored], prepare=lambda s: s.set_display_rotation(angle)
    )
    assert off_by(read(path)[0].image) <= 3


def test_non_square_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = write_video(tmp_path / "a.mp4", [BARS[:, ::2].copy()], prepare=widen)
    assert off_by(read(path)[0].image) <= 3


def test_timestamps_drive_playback_and_seeking(tmp_path):
    times_s = [0.01 * index**1.5 for index in range(30)]
    path = write_video(tmp_path / "a.mkv", STEPS, times_s)
    assert [frame.time_s for frame in read(path)] == pytest.approx(times_s, abs=0.001)
    assert read(path, times_s[17] + 0.02)[0].image.mean() == pytest.approx(8 * 17, abs=3)
    assert read(path, 99)[-1].image.mean() == pytest.approx(8 * 29, abs=3)


def test_raw_mjpeg_with_no_frame_count_plays_and_plays_again(tmp_path):
    stream = io.BytesIO()
    for image in STEPS:
        Image.fromarray(image).save(stream, "JPEG")
    (tmp_path / "a.mjpeg").write_bytes(stream.getvalue())
    with open_source(SourceSettings(name=str(tmp_path / "a.mjpeg"))) as source:
        assert [len(list(source.frames())) for _ in range(2)] == [30, 30]


def test_a_file_whose_tags_are_not_utf8_opens(tmp_path):
    def tag(stream):
        stream.container.metadata["model"] = stream.metadata["title"] = "Cafe"

    path = write_video(tmp_path / "a.mov", STEPS, prepare=tag)
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    with open_source(SourceSettings(name=str(path))) as source:
        assert source.tags.camera == "Caf\N{REPLACEMENT CHARACTER}"
        assert len(list(source.frames())) == 30


def test_a_file_cut_short_plays_what_is_there_and_says_so(tmp_path, caplog):
    images = [textured((64, 64), (128,) * 3, seed) for seed in range(90)]
    path = write_video(tmp_path / "a.mkv", images)
    assert len(read(path)) == 90
    assert not caplog.text
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 30 < len(read(path)) < 60
    assert "a.mkv is cut short" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "(No such file|not found|cannot find)"),
        ("empty.mp4", b"", "empty"),
        ("words.mp4", b"not a film\n" * 40, "not a video"),
        ("words.txt", b"not a film\n" * 400, "text"),
        ("words.jpg", b"not a photo", "not a picture"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HinterError, match=f"{name}.*{cause}"):
        read(tmp_path / name)


def test_real_phone_videos_and_photos_open(shared):
    paths = [p for kind in ("videos", "photos") for p in (shared / "files" / kind).iterdir()]
    for path in (path for path in paths if path.suffix != ".md"):
        with open_source(SourceSettings(name=str(path))) as source:
            assert next(source.frames()).image.std() > 5, path


def test_an_hdr10_sky_stays_blue(shared):
    with open_source(
        SourceSettings(name=str(shared / "files/videos/hdr10_rooftops.mp4"))
    ) as source:
        red, green, blue = next(source.frames()).image[20:80, 1100:1400].mean(axis=(0, 1))
    assert red < green < blue


def test_hlg_is_tone_mapped_and_the_output_has_no_hdr_tags(hinter, key_model, tmp_path):
    def as_hlg(stream):
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18

    dull_green = [np.full((64, 64, 3), (110, 150, 100), np.uint8)] * 2
    path = write_video(tmp_path / "in.mp4", dull_green, layout="yuv420p10le", prepare=as_hlg)
    hinter("render", path, "-o", tmp_path / "out.mp4", "--scene", "empty", "--model", key_model)
    with av.open(str(tmp_path / "out.mp4")) as written:
        frame = next(written.decode(video=0))
        assert (frame.format.name, frame.color_primaries, frame.color_trc) == ("yuv420p", 1, 1)
        red, green, blue = frame.to_ndarray(format="rgb24")[32, 32].astype(int)
    assert green > max(red + 55, blue)  # its wide primaries make it greener than its numbers
