import itertools
import threading
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image

from hinter.compose.compose import compose
from hinter.core.errors import HinterError
from hinter.render.renderer import offscreen_renderer
from hinter.runtime.offline.export import Job, run
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.sources.video import VideoFile
from tests.footage import figure, shaky_pan, town, view, with_person, write_video

SIZE = (320, 180)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    wide = town((800, 450))[0]
    images = [
        with_person(view(wide, turn, SIZE), figure(SIZE, 60 + 5 * i, 80, 12), (5 * i, 0))
        for i, turn in enumerate(shaky_pan(16, span_deg=6))
    ]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", images)


def export(settings, out):
    run(Job(settings, out), lambda doing, total: nullcontext(lambda: None))


def test_an_overlapped_export_draws_what_one_thread_would(keyed, clip, tmp_path):
    settings = keyed.changed({"source.name": str(clip), "scene.name": "auto"})
    export(settings, tmp_path / "out")
    with (
        VideoFile(clip) as video,
        offline_pipeline(settings) as pipeline,
        offscreen_renderer() as renderer,
    ):
        pipeline.new_source(video)
        paths = sorted((tmp_path / "out").iterdir())
        for path, state in zip(paths, states(pipeline, video.frames()), strict=True):
            with Image.open(path) as image:
                assert np.array_equal(image, renderer.image(compose(state))), path.name
                assert not np.array_equal(image, state.frame.image)
    assert len(paths) == 16


@pytest.mark.parametrize("good_frames", [0, 12])
def test_a_source_that_fails_midway_is_reported_and_leaves_nothing_behind(
    keyed, clip, tmp_path, monkeypatch, good_frames
):
    pictures = VideoFile.pictures

    def failing(video, start_s):
        yield from itertools.islice(pictures(video, start_s), good_frames)
        raise HinterError("the disk was pulled out")

    monkeypatch.setattr(VideoFile, "pictures", failing)
    (out := tmp_path / "out.mp4").write_bytes(b"earlier")
    threads = set(threading.enumerate())
    with pytest.raises(HinterError, match="pulled out"):
        export(keyed.changed({"source.name": str(clip)}), out)
    assert [path.read_bytes() for path in tmp_path.glob("*out*")] == [b"earlier"]
    assert set(threading.enumerate()) <= threads
