"""What makes a clip a post: its range, its size, its background and its titles."""

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from tests.footage import figure, noisy, textured, with_person, write_video
from tests.media import frames_of, video_of
from tests.networks import LAND
from tests.output.audio.test_sound import clapper, flash_and_beep_s
from tests.staging import alone, before_us

SIZE = (320, 180)
ROOM = textured(SIZE, LAND)


def speaker(x):
    return with_person(ROOM, figure(SIZE, x, 70, 20))


@pytest.fixture
def render(hinter, key_model, tmp_path):
    def run(source, out, *more):
        scene = () if "--scene" in more else ("--scene", "empty")
        done = hinter("render", source, "--model", key_model, "-o", tmp_path / out, *scene, *more)
        assert done.status == 0, done.err
        return frames_of(tmp_path / out)

    return run


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "in.mp4", [speaker(min(60 + 6 * n, 240)) for n in range(60)])


def test_a_range_is_that_part_of_the_whole(render, clip):
    whole = render(clip, "whole", "--scene", "orbit", "--to", 0.7)
    part = render(clip, "part", "--scene", "orbit", "--from", 0.5, "--to", 0.7)
    assert [len(whole), len(part)] == [21, 6]
    assert all(np.array_equal(a.image, b.image) for a, b in zip(whole[15:], part, strict=True))


def test_a_range_takes_its_own_sound(render, tmp_path):
    render(clapper(tmp_path / "in.mp4"), "out.mp4", "--from", 0.6, "--to", 1.5)
    assert flash_and_beep_s(tmp_path / "out.mp4") == pytest.approx((0.4, 0.4), abs=0.013)


@pytest.mark.parametrize("bad", [("--from", 9), ("--from", 1, "--to", 1), ("--size", "0x9")])
def test_a_bad_range_or_size_is_refused(hinter, clip, tmp_path, bad):
    run = hinter("render", clip, "-o", tmp_path / "out.mp4", *bad)
    assert (run.status, bad[0] in run.err, (tmp_path / "out.mp4").exists()) == (1, True, False)


def test_a_vertical_size_follows_the_speaker_without_a_jolt(render, clip):
    frames = render(clip, "out", "--size", "270x480")
    heads = [np.nonzero(f.image[140:200, :, 0] > 170)[1].mean() for f in frames[::29]]
    assert {frame.size for frame in frames} == {(270, 480)}
    assert [heads[0], heads[-1]] == pytest.approx([135, 135], abs=25)


def test_a_title_is_drawn_at_the_outputs_resolution_and_fits_its_width(render, tmp_path):
    Image.new("RGB", (64, 36)).save(tmp_path / "small.png")
    title = before_us("text", id="a", text="HHHHH", fit_width=0.9)
    save_scene(Scene(objects=[title]), tmp_path / "a.toml")
    (frame,) = render(
        tmp_path / "small.png", "a.png", "--scene", tmp_path / "a.toml", "--size=540x960"
    )
    ink = frame.image[..., 0]
    assert np.ptp(np.nonzero(ink > 128)[1]) == pytest.approx(0.86 * 540, rel=0.05)
    assert (ink > 240).sum() > 0.8 * (ink > 15).sum()


@pytest.mark.parametrize("kind", ["blur", "colour", "picture", "video"])
def test_a_background_leaves_the_person_and_no_halo(render, tmp_path, kind):
    Image.fromarray(image := noisy(speaker(160), np.random.default_rng(0))).save(
        tmp_path / "in.png"
    )
    Image.new("RGB", (50, 90), (0, 0, 255)).save(tmp_path / "blue.png")
    fills = {"blur": "blur", "colour": "#0000FF", "picture": tmp_path / "blue.png"}
    fill = fills.get(kind) or video_of(tmp_path / "blue.mp4", image=np.full_like(ROOM, (0, 0, 255)))
    shown = render(tmp_path / "in.png", "out.png", "--background", fill)[0].image.astype(int)
    person = figure(SIZE, 160, 70, 20).view(np.uint8)
    near, far = (cv2.dilate(person, np.ones((n, n))) > 0 for n in (7, 15))
    assert np.abs(shown - image)[cv2.erode(person, np.ones((7, 7))) > 0].max() <= 6
    if kind == "blur":
        detail = [np.abs(np.diff(one[:30].astype(int), 2, axis=1)).mean() for one in (shown, image)]
        assert detail[0] < detail[1] / 4
        assert np.mean((shown[..., 0] - shown[..., 1])[far & ~near]) == pytest.approx(-40, abs=3)
    else:
        assert np.abs(shown[~near] - (0, 0, 255)).max() <= 4


def test_an_object_is_between_the_background_and_the_person(render, tmp_path):
    Image.fromarray(speaker(160)).save(tmp_path / "in.png")
    title = before_us("text", id="a", text="███", fit_width=0.9)
    save_scene(Scene(objects=[title]), tmp_path / "a.toml")
    more = "--scene", tmp_path / "a.toml", "--background", "#0000ff"
    image = render(tmp_path / "in.png", "out.png", *more)[0].image
    assert (image[[2, 90, 80], [2, 60, 160]] > 128).tolist() == [[0, 0, 1], [1, 1, 1], [1, 0, 0]]


def test_a_thousand_small_texts_take_little_memory(renderer):
    texts = [before_us("text", text=f"Label {n}", size_m=0.05) for n in range(1000)]
    before = psutil.Process().memory_info().rss
    assert alone(renderer, *texts).any()
    assert psutil.Process().memory_info().rss - before < 100e6
