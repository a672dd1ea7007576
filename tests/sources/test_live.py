import itertools
import shutil
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.runtime.live.meter import DropCounter
from hinter.scene.settings import SourceSettings
from hinter.sources import camera
from hinter.sources.opening import open_source
from hinter.sources.player import Player
from hinter.sources.stream import without_password
from tests.footage import write_video
from tests.standins import FakeCapture, mjpeg_stream

RED = np.full((48, 64, 3), (200, 30, 30), np.uint8)


@pytest.fixture
def capture(monkeypatch, tmp_path):
    monkeypatch.setattr(cv2, "VideoCapture", fake := FakeCapture(RED))
    monkeypatch.setattr(camera, "DEVICES", tmp_path)
    monkeypatch.setattr(camera, "camera_names", dict)
    return fake


def play(name, seen=None):
    players = []

    def note():
        if seen is not None and players:
            seen.append(players[0].error or players[0].frame)

    players.append(Player(lambda: open_source(SourceSettings(name=str(name))), note))
    return closing(players[0])


def test_a_camera_is_asked_for_mjpeg_720p30_and_says_what_it_granted(capture):
    with open_source(SourceSettings(name="0")) as source:
        assert tuple(next(source.frames()).image[9, 9]) == (200, 30, 30)
    assert capture.asked == {
        cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),
        cv2.CAP_PROP_FRAME_WIDTH: 1280,
        cv2.CAP_PROP_FRAME_HEIGHT: 720,
        cv2.CAP_PROP_FPS: 30,
        cv2.CAP_PROP_BUFFERSIZE: 2,
    }
    assert source.detail == "15 fps YUYV"


@pytest.mark.parametrize(
    ("api", "order"),
    [
        (cv2.CAP_DSHOW, ["FPS", "FRAME_WIDTH", "FRAME_HEIGHT", "FOURCC"]),
        (cv2.CAP_V4L2, ["FOURCC", "FRAME_WIDTH", "FRAME_HEIGHT", "FPS"]),
    ],
)
def test_each_system_is_asked_for_the_mode_in_its_own_order(capture, monkeypatch, api, order):
    monkeypatch.setattr(camera, "API", api)
    open_source(SourceSettings(name="0")).close()
    assert list(capture.asked)[:4] == [getattr(cv2, f"CAP_PROP_{name}") for name in order]


@pytest.fixture
def macos_answers(capture, monkeypatch):
    """What macOS says of the permission, each time that it is asked. The last answer stays."""
    answers = []

    def status(_):
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        capture.present = answer == "allowed"
        return answer

    framework = SimpleNamespace(
        AVAuthorizationStatusNotDetermined="asking",
        AVCaptureDevice=SimpleNamespace(authorizationStatusForMediaType_=status),
        AVMediaTypeVideo="vide",
    )
    monkeypatch.setitem(sys.modules, "AVFoundation", framework)
    monkeypatch.setattr(camera, "API", cv2.CAP_AVFOUNDATION)
    monkeypatch.setattr(camera, "camera_names", lambda: {0: "FaceTime"})
    capture.present = False
    return answers


def test_on_macos_the_camera_opens_once_the_user_allows_it(macos_answers):
    macos_answers += ["asking", "asking", "allowed"]
    with open_source(SourceSettings(name="0")) as source:
        assert tuple(next(source.frames()).image[9, 9]) == (200, 30, 30)


@pytest.mark.parametrize(("answer", "limit_s"), [("denied", 9999), ("asking", 0.3)])
def test_on_macos_a_refusal_or_no_answer_ends_the_wait(macos_answers, monkeypatch, answer, limit_s):
    macos_answers.append(answer)
    monkeypatch.setattr(camera, "PERMISSION_S", limit_s)
    with pytest.raises(HinterError, match="privacy settings"):
        open_source(SourceSettings(name="0"))


def test_absent_busy_and_forbidden_cameras_are_told_apart(capture, tmp_path, monkeypatch):
    capture.present = False
    with pytest.raises(HinterError, match="camera 3: no such camera"):
        open_source(SourceSettings(name="3"))
    (tmp_path / "video3").touch()
    with pytest.raises(HinterError, match="camera 3: it is busy"):
        open_source(SourceSettings(name="3"))
    monkeypatch.setattr(camera.os, "access", lambda *_: False)
    with pytest.raises(HinterError, match="video3 is not permitted"):
        open_source(SourceSettings(name="3"))


@pytest.fixture
def own_certificate(tmp_path):
    """Yields the address of a video on loopback, and the certificate that its server has made."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own"
    names = "-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate
    (settings := tmp_path / "openssl.cnf").touch()  # The system's own may be missing.
    subprocess.run([*command.split(), "-config", settings, *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with mjpeg_stream(RED, tls=context) as url:
        yield url.replace("http://127.0.0.1", "https://localhost"), certificate


def test_a_server_that_is_not_trusted_is_named_and_can_be_allowed(own_certificate, monkeypatch):
    url, certificate = own_certificate
    with pytest.raises(HinterError, match=r"certificate is not trusted \(self.signed"):
        open_source(SourceSettings(name=url))
    open_source(SourceSettings(name=url, verify_certificate=False)).close()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with open_source(SourceSettings(name=url)) as source:
        assert next(source.frames()).size == (64, 48)


def test_a_few_bad_frames_are_not_taken_for_unplugging(capture, monkeypatch):
    reads = iter([True, False, True, *[False] * 4, True, *[False] * 5, True])
    monkeypatch.setattr(capture, "read", lambda: (True, RED) if next(reads) else (False, None))
    with open_source(SourceSettings(name="0")) as source:
        frames = source.frames()
        assert len({frame.epoch for frame in itertools.islice(frames, 3)}) == 1
        with pytest.raises(HinterError, match="unplugged"):
            next(frames)


def test_a_camera_that_vanishes_is_reported_and_taken_up_again(capture, until):
    with play(0) as player:
        epoch = until(lambda: player.frame).epoch
        capture.present = False
        assert "camera 0" in str(until(lambda: player.error))
        capture.present = True
        until(lambda: player.frame.epoch != epoch)
        assert not player.error


def test_a_camera_that_repeats_one_frame_counts_as_stalled(capture, until):
    with play(0) as player:
        until(lambda: player.frame)
        capture.frozen = True
        until(lambda: player.stalled)
        capture.frozen = False
        until(lambda: not player.stalled)


def test_an_mjpeg_stream_plays_and_reconnects_when_cut(until):
    seen = []
    with mjpeg_stream(RED, frames=20) as url, play(url, seen) as player:
        first = until(lambda: player.frame)
        assert player.source.live
        assert np.abs(first.image - RED.astype(int)).max() <= 3
        until(lambda: player.frame.epoch != first.epoch)
    assert any("stream ended" in str(news) for news in seen)


def test_a_password_stays_out_of_messages():
    assert without_password("rtsp://me:s3cret@cam.invalid/1") == "rtsp://me:…@cam.invalid/1"


def test_a_video_loops_pauses_and_seeks_each_time_in_a_new_epoch(tmp_path, until):
    path = write_video(
        tmp_path / "a.mp4", [np.full((32, 32, 3), 20 * i, np.uint8) for i in range(10)]
    )
    with play(path) as player:
        first = until(lambda: player.frame)
        until(lambda: player.frame.epoch != first.epoch)
        player.loop = False
        until(lambda: player.paused)
        last = player.frame
        assert last.time_s == pytest.approx(9 / 30)
        player.seek(0.15)
        until(lambda: player.frame.epoch != last.epoch)
        assert player.paused
        assert player.frame.image.mean() == pytest.approx(80, abs=3)
        player.pause(False)
        until(lambda: player.frame.time_s == last.time_s)


def test_frame_numbers_run_on_through_a_loop_so_that_drops_there_count(tmp_path, until):
    path, players, given = write_video(tmp_path / "a.mp4", [RED] * 4), [], []

    def opener():
        until(lambda: players)
        return open_source(SourceSettings(name=str(path)))

    def note():
        given.append((players[0].frame, players[0].number_of(players[0].frame)))

    players.append(player := Player(opener, note))
    with closing(player):
        until(lambda: len(given) >= 10)
    frames, numbers = zip(*given[:10], strict=True)
    assert [frame.index for frame in frames] == [0, 1, 2, 3, 0, 1, 2, 3, 0, 1]
    assert list(numbers) == [(player.serial, before) for before in range(10)]
    assert player.number_of(frames[0]) is None  # two loops ago
    counter = DropCounter()
    for shown in (0, 2, 5, 9):
        counter.saw(numbers[shown])
    assert counter.dropped == 6


@pytest.mark.parametrize("kind", ["camera", "stream"])
def test_live_times_do_not_come_from_a_clock_as_coarse_as_windows(capture, monkeypatch, kind):
    tick_s, monotonic = 1 / 64, time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() // tick_s * tick_s)
    with (
        mjpeg_stream(RED) as url,
        open_source(SourceSettings(name="0" if kind == "camera" else url)) as source,
    ):
        times_s = np.array([frame.time_s for frame in itertools.islice(source.frames(), 6)])
    ticks = np.diff(times_s) / tick_s
    assert ticks.min() > 0
    assert np.abs(ticks - ticks.round()).max() > 1e-3


def test_a_reader_that_is_held_up_gets_each_of_a_playing_files_last_frames(tmp_path, until):
    path, given = write_video(tmp_path / "a.mp4", [RED] * 9), []
    may_go_on = threading.Event()

    def note():
        given.append(None)
        if len(given) == 6:
            may_go_on.wait()

    with closing(Player(lambda: open_source(SourceSettings(name=str(path))), note)) as player:
        until(lambda: len(given) == 6)
        taken = [Frame(RED)]
        while frame := player.next_after(taken[-1]):
            taken.append(frame)
        player.pause(True)
        newest = player.next_after(taken[0])
        may_go_on.set()
    assert [frame.index for frame in taken[1:]] == [3, 4, 5]
    assert newest.index == 5
