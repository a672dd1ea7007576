"""What a video or a picture declares is honoured, or Hinter says what it left out."""

import itertools
import logging
import struct
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from hinter.core.colour import linear_from_srgb
from hinter.core.errors import HinterError
from hinter.loaders.pictures import read_picture
from hinter.output.audio.sound import RATE_HZ, FileSound
from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source
from hinter.sources.video import VideoFile
from tests.footage import write_video
from tests.fuzzing import damaged, fuzzed
from tests.media import COLOURS, QUARTERS, colours_in, ffmpeg, frames_of, video_of
from tests.output.audio.test_sound import clapper


def off_by(image, wanted=COLOURS):
    return np.abs(colours_in(image) - wanted).max()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_all_eight_display_matrices_show_as_in_ffmpeg(tmp_path, angle, mirrored):
    path = write_video(
        tmp_path / "a.mp4", [QUARTERS], prepare=lambda s: s.set_display_rotation(angle, mirrored)
    )
    shown = np.asarray(Image.open(ffmpeg("-i", path, tmp_path / "shown.png")))
    image = frames_of(path)[0].image
    assert image.shape == shown.shape
    assert off_by(image, colours_in(shown)) <= 3


@pytest.mark.parametrize(("size", "matrix"), [("1280:720", "bt709"), ("720:576", "bt601")])
def test_an_untagged_video_is_taken_as_players_take_it(tmp_path, size, matrix):
    untag = f"scale={size}:out_color_matrix={matrix},format=yuv420p,setparams=colorspace=unknown"
    assert off_by(frames_of(video_of(tmp_path / "a.mp4", "-vf", untag))[0].image) <= 4


@pytest.mark.parametrize("primaries", ["bt2020", "smpte432"])
def test_wide_primaries_without_hdr_are_converted(tmp_path, primaries):
    widen = "scale=out_color_matrix=bt709,format=yuv444p,"
    widen += f"colorspace=iall=bt709:all=bt709:primaries={primaries}"
    tags = "-color_primaries", primaries, "-color_trc", "bt709", "-colorspace", "bt709"
    assert off_by(frames_of(video_of(tmp_path / "a.mp4", "-vf", widen, *tags))[0].image) <= 6


def test_interlaced_video_has_no_combs_and_loses_no_frame(tmp_path):
    moving = "color=black:s=128x72:r=50:d=0.4[a];color=white:s=24x72:r=50[b];"
    moving += "[a][b]overlay=x=200*t:shortest=1,tinterlace=interleave_top"
    path = ffmpeg("-f", "lavfi", "-i", moving, "-flags", "+ildct+ilme", tmp_path / "a.mp4")
    frames = frames_of(path)
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(10) / 25)
    assert np.abs(np.diff(frames[5].image[8:-8].astype(int), axis=0)).max() < 60


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def test_a_pixel_shape_that_changes_midway_is_followed(tmp_path, caplog):
    wide = video_of(tmp_path / "a.ts", "-vf", "scale=96:72,setsar=4/3", "-c:v", "h264", seconds=1)
    square = video_of(tmp_path / "b.ts", "-vf", "setsar=1", "-c:v", "h264", seconds=1)
    frames = frames_of(joined(tmp_path / "c.ts", wide, square))
    assert [frame.size for frame in frames] == [(128, 72)] * 20
    assert not caplog.text


def test_pixels_too_wide_are_refused_by_the_size_limit(tmp_path):
    path = video_of(tmp_path / "a.mp4", "-vf", "scale=320:72,setsar=60")
    with pytest.raises(HinterError, match="19200×72 is over the limit"):
        VideoFile(path)


def heard(path):
    """When each flash and each beep begins, the length, and the loudest sample."""
    with VideoFile(path) as video, closing(FileSound(path)) as sound:
        lit = [(f.time_s, f.image.mean() > 100) for f in video.frames()]
        samples = np.abs(sound.read(0, round(video.end_s * RATE_HZ))[0])
    loud = samples[: len(samples) // 480 * 480].reshape(-1, 480).max(axis=1) > 0.1
    flashes = [now_s for (_, was), (now_s, on) in itertools.pairwise(lit) if on and not was]
    beeps = (np.flatnonzero(loud[1:] & ~loud[:-1]) + 1) / 100
    return flashes, beeps.tolist(), video.end_s, samples.max()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("b-frames.avi", ("-c:v", "libx264", "-c:a", "pcm_s16le")),
        ("late.mkv", ("-output_ts_offset", "5")),
        ("loud.mkv", ("-af", "volume=1.9,pan=5.1|" + "|".join(f"c{n}=c0" for n in range(6)))),
    ],
)
def test_flash_and_beep_come_together_unclipped_and_unremarked(tmp_path, caplog, name, options):
    flashes, beeps, length_s, peak = heard(clapper(tmp_path / name, *options))
    assert [*flashes, *beeps, length_s] == pytest.approx([1, 1, 2], abs=0.025)
    assert peak < 1
    assert not caplog.text


@pytest.mark.parametrize(
    "second", [(), ("-ac", "6"), ("-ar", "32000"), ("-output_ts_offset", "3600")], ids=str
)
def test_joined_recordings_keep_all_their_sound_in_step(tmp_path, caplog, second):
    codecs = "-c:v", "libx264", "-c:a", "ac3"
    parts = clapper(tmp_path / "a.ts", *codecs), clapper(tmp_path / "b.ts", *codecs, *second)
    flashes, beeps, length_s, _ = heard(path := joined(tmp_path / "c.ts", *parts))
    assert [*flashes, *beeps, length_s] == pytest.approx([1, 3, 1, 3, 4], abs=0.025)
    assert frames_of(path, 3.5)[0].time_s == pytest.approx(3.5)
    with closing(FileSound(path)) as sound:
        assert [sound.read(at_s, 480).max() > 0.1 for at_s in (3.5, 2.5)] == [True, False]
    assert not caplog.text


def test_a_raw_stream_plays_at_its_own_rate(tmp_path):
    frames = frames_of(video_of(tmp_path / "a.h264", seconds=2))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 10)


def test_other_sound_tracks_are_named(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    FileSound(clapper(tmp_path / "a.mkv", "-map", "0", "-map", "1", "-map", "1")).close()
    assert "2 sound tracks" in caplog.text


@pytest.mark.parametrize("out", ["out.mp4", "out.gif"])
@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.gif"])
def test_an_animation_keeps_its_frames_and_its_last_delay(hinter, key_model, tmp_path, name, out):
    first, *rest = (Image.new("RGB", (32, 32), (25 * n,) * 3) for n in range(10))
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[100] * 9 + [1000])
    assert frames_of(tmp_path / name, 0.55)[0].image.mean() == pytest.approx(125, abs=3)
    hinter("render", tmp_path / name, "--scene=empty", "--model", key_model, "-o", tmp_path / out)
    with VideoFile(tmp_path / out) as made:
        assert (len(list(made.frames())), made.end_s) == (10, pytest.approx(1.9))


def profile_with_swapped_primaries():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")


def linear_grey_profile():
    white = b"XYZ " + struct.pack(">4i", 0, 63190, 65536, 54061)
    curve = b"curv" + struct.pack(">2I2H", 0, 1, 256, 0)
    tags = struct.pack(">I4s2I4s2I", 2, b"wtpt", 156, 20, b"kTRC", 176, 16)
    head = struct.pack(">I4xI12s12x4s28x", 192, 0x2100000, b"mntrGRAYXYZ ", b"acsp") + white[8:]
    return head.ljust(128, b"\0") + tags + white + curve


@pytest.mark.parametrize("mode", ["RGB", "P", "RGBA"])
def test_a_profile_holds_in_every_mode(tmp_path, mode):
    stored = Image.fromarray(QUARTERS[..., ::-1]).quantize(4).convert(mode)
    stored.save(tmp_path / "a.png", icc_profile=profile_with_swapped_primaries())
    assert off_by(frames_of(tmp_path / "a.png")[0].image) <= 2
    assert off_by(read_picture(tmp_path / "a.png")[..., :3]) <= 2


@pytest.mark.parametrize("kind", ["profile", "gamma", "float"])
def test_linear_and_float_greys_come_out_right(tmp_path, kind):
    grey = QUARTERS[..., 1]
    linear = Image.fromarray(np.uint8((255 * linear_from_srgb(grey / 255)).round()))
    if kind == "float":
        Image.fromarray(grey / np.float32(255)).save(path := tmp_path / "a.tif")
    elif kind == "profile":
        linear.save(path := tmp_path / "a.png", icc_profile=linear_grey_profile())
    else:
        (chunks := PngImagePlugin.PngInfo()).add(b"gAMA", struct.pack(">I", 100_000))
        linear.save(path := tmp_path / "a.png", pnginfo=chunks)
    assert off_by(frames_of(path)[0].image, COLOURS[..., 1:2]) <= 3


def test_a_heif_with_wide_primaries_and_no_profile_is_converted(tmp_path):
    in_p3 = np.full((64, 64, 3), (94, 168, 89), np.uint8)  # sRGB's 60, 170, 80
    Image.fromarray(in_p3).save(
        tmp_path / "a.heic", color_primaries=12, transfer_characteristics=13
    )
    assert off_by(frames_of(tmp_path / "a.heic")[0].image, COLOURS[0, 1]) <= 5


@pytest.mark.parametrize(
    ("name", "options", "remark"),
    [
        ("a.png", {"icc_profile": b"no profile"}, "profile is damaged"),
        ("a.tif", {"save_all": True, "append_images": [Image.new("L", (4, 4))]}, "several pages"),
    ],
)
def test_what_is_left_out_of_a_photo_is_said(tmp_path, caplog, name, options, remark):
    Image.fromarray(QUARTERS).save(tmp_path / name, **options)
    assert off_by(frames_of(tmp_path / name)[0].image) == 0
    assert remark in caplog.text


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder, tiny = tmp_path_factory.mktemp("small"), ("-s", "16x16", "-r", "3", "-ar", "8000")
    part = clapper(folder / "a.ts", *tiny, "-c:v", "libx264", "-c:a", "aac", "-b:a", "4k")
    first, *rest = (Image.new("RGBA", (8, 8), (n,) * 4) for n in (0, 99, 255))
    for name in ("a.png", "a.webp"):
        first.save(folder / name, save_all=True, append_images=rest)
    files = joined(folder / "b.ts", part, part), folder / "a.png", folder / "a.webp"
    return [(path.name, path.read_bytes()) for path in (*files, clapper(folder / "a.avi", *tiny))]


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, of an animation that it passes over
@fuzzed(100)
@given(data=st.data())
def test_a_damaged_video_is_refused_or_has_rising_times(scratch, small_files, data):
    name, content = data.draw(st.sampled_from(small_files))
    (path := scratch / name).write_bytes(data.draw(damaged(content)))
    with suppress(HinterError):
        assert (np.diff([frame.time_s for frame in frames_of(path)]) > 0).all()
        with open_source(SourceSettings(name=str(path))) as source:
            if source.sound:
                with closing(FileSound(path)) as sound:
                    assert np.abs(sound.read(0, 5 * RATE_HZ)).max() <= 1
