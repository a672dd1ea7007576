import shutil
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import Mock

import av
import numpy as np
import pytest

from hinter.core.errors import HinterError
from hinter.core.writing import writing_in_place
from hinter.output.export import Export
from hinter.output.video.encoder import VideoWriter
from hinter.output.video.recorder import Recorder
from hinter.sources.video import VideoFile

COLOURS = np.uint8([[(191, 0, 0), (0, 191, 0), (0, 0, 191), (250, 250, 250)]])
BARS = np.kron(COLOURS, np.ones((48, 32, 1), np.uint8))


def read(path):
    with VideoFile(path) as video:
        return list(video.frames()), video.duration_s


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_colours_tags_and_uneven_times_survive(odd_folder, suffix):
    path, times_s = odd_folder / f"out{suffix}", [0, 0.03, 0.5, 0.52, 1.4]
    Export(path).write([(BARS, time_s) for time_s in times_s], 30)
    frames, duration_s = read(path)
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=0.002)
    assert duration_s == pytest.approx(1.4 + 1 / 30, abs=0.01)
    assert np.abs(frames[2].image[24, 16::32] - COLOURS[0].astype(int)).max() <= 3
    with av.open(str(path)) as container:
        tags = container.streams.video[0].codec_context
        assert (tags.colorspace, tags.color_primaries, tags.color_trc) == (1, 1, 1)


@pytest.mark.parametrize(("name", "size"), [("odd.mkv", (127, 47)), ("odd.mp4", (128, 48))])
def test_an_odd_size_is_kept_except_in_an_mp4_which_phones_must_play(tmp_path, name, size):
    Export(tmp_path / name).write([(BARS[:47, :127], 0)], 30)
    assert read(tmp_path / name)[0][0].size == size


def test_a_mov_keeps_alpha(tmp_path):
    Export(tmp_path / "a.mov").write([(np.dstack([BARS, BARS[..., 0]]), 0)], 30)
    with av.open(str(tmp_path / "a.mov")) as container:
        alpha = next(container.decode()).to_ndarray(format="rgba")[24, 16::32, 3]
    assert np.abs(alpha - COLOURS[0, :, 0].astype(int)).max() <= 2


def test_prores_names_its_primaries_and_transfer_in_each_frame(tmp_path):
    Export(tmp_path / "a.mov").write([(np.dstack([BARS, BARS[..., 0]]), 0)], 30)
    data = (tmp_path / "a.mov").read_bytes()
    header = data[data.index(b"icpf") + 4 :]
    assert list(header[14:17]) == [1, 1, 1]


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    def failing():
        yield from ((BARS, index / 30) for index in range(5))
        raise HinterError("the source broke")

    (tmp_path / "out.mp4").write_text("earlier")
    with pytest.raises(HinterError, match="source broke"):
        Export(tmp_path / "out.mp4").write(failing(), 30)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_export_onto_a_file_that_is_open_is_kept_under_another_name(tmp_path, monkeypatch):
    (path := tmp_path / "out.mp4").write_text("earlier")
    if sys.platform != "win32":  # where the open file is enough
        monkeypatch.setattr(Path, "replace", Mock(side_effect=PermissionError))
    with path.open() as playing:
        with pytest.raises(HinterError, match=r"another program.*saved as out-2\.mp4"):
            Export(path).write([(BARS, index / 30) for index in range(5)], 30)
        assert playing.read() == "earlier"
    assert len(read(tmp_path / "out-2.mp4")[0]) == 5
    assert len(list(tmp_path.iterdir())) == 2


def test_a_recording_has_one_even_size_whatever_comes(tmp_path):
    recorder = Recorder(tmp_path / "take.mp4", 30)
    for index, size in enumerate([(481, 641), (720, 1280), (481, 641)]):
        recorder.add(np.full((*size, 4), 200, np.uint8), index / 30)
    recorder.stop(0.1)
    assert [frame.size for frame in read(recorder.path)[0]] == [(642, 482)] * 3


def test_a_slow_encoder_drops_frames_but_keeps_the_length(tmp_path, monkeypatch):
    turns, write = threading.Semaphore(0), VideoWriter.write
    monkeypatch.setattr(VideoWriter, "write", lambda *given: (turns.acquire(), write(*given)))
    recorder = Recorder(tmp_path / "take.mp4", 30)
    for index in range(150):
        recorder.add(BARS, 100 + index / 30)
        if index % 4 == 0:
            turns.release()
    turns.release(150)
    recorder.stop(105)
    frames, duration_s = read(recorder.path)
    assert duration_s == pytest.approx(5, abs=1 / 30)
    assert recorder.dropped == 150 - len(frames) > 100


@contextmanager
def live_writer(path):
    with writing_in_place(path) as file, closing(VideoWriter(file, path, 30, live=True)) as writer:
        yield writer


def test_a_recording_that_is_cut_off_plays_up_to_its_last_second(tmp_path):
    with live_writer(tmp_path / "take.mp4") as writer:
        for index in range(100):
            writer.write(BARS, index / 30)
        shutil.copy(tmp_path / "take.mp4", tmp_path / "killed.mp4")
    assert len(read(tmp_path / "killed.mp4")[0]) >= 60


def test_a_finished_recording_is_a_plain_mp4_with_every_frame_in_its_index(tmp_path):
    with live_writer(tmp_path / "take.mp4") as writer:
        for index in range(100):
            writer.write(BARS, index / 30)
    data, boxes = (tmp_path / "take.mp4").read_bytes(), []
    while data:
        boxes.append(data[4:8])
        data = data[int.from_bytes(data[:4]) :]
    assert b"moof" not in boxes
    with VideoFile(tmp_path / "take.mp4") as video:
        assert video.count == 100


def test_a_recording_never_replaces_a_file(tmp_path):
    (tmp_path / "take.mp4").write_text("earlier")
    with pytest.raises(HinterError, match=r"take\.mp4: File exists"):
        Recorder(tmp_path / "take.mp4", 30)
