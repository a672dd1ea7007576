import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from unittest.mock import Mock, call

import av
import numpy as np
import pytest
from PIL import Image

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.output.audio.devices import sound_system
from hinter.output.audio.microphone import Microphone
from hinter.output.audio.sound import FileSound
from hinter.output.audio.speaker import Speaker
from hinter.output.export import Export
from hinter.output.video.recorder import Recorder
from hinter.output.video.take import Take
from hinter.output.video.virtual_camera import VirtualCamera
from hinter.sources.video import VideoFile
from tests.output.video.test_encoder import BARS, COLOURS

FLASH_S = 1.0


def need(program):
    """scripts/test installs it on Linux, so there its absence is a failure."""
    if sys.platform != "linux" and not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def probed(path):
    need("ffprobe")
    command = ["ffprobe", "-v", "error", "-show_streams", "-show_format", "-of", "json", path]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not run.stderr
    found = json.loads(run.stdout)
    return {stream["codec_type"]: stream for stream in found["streams"]} | found["format"]


def clapper(path, *options):
    """Two seconds, with a flash and a beep that start together."""
    need("ffmpeg")
    picture = f"color=black:s=128x72:r=30:d=2,drawbox=c=white:t=fill:enable='gte(t,{FLASH_S})'"
    beep = f"aevalsrc='0.5*sin(2*PI*880*t)*gte(t,{FLASH_S})':s=44100:d=2"
    inputs = ["-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", beep]
    subprocess.run(
        ["ffmpeg", "-v", "error", *inputs, "-pix_fmt", "yuv420p", *options, path], check=True
    )
    return path


def flash_and_beep_s(path):
    with av.open(str(path)) as file:
        flash_s = next(
            f.time for f in file.decode(video=0) if f.to_ndarray(format="gray").mean() > 100
        )
    with av.open(str(path)) as file:
        for block in file.decode(audio=0):
            if (loud := np.abs(block.to_ndarray()[0]) > 0.15).any():
                return flash_s, block.time + loud.argmax() / block.sample_rate
    return flash_s, None


@pytest.mark.parametrize(
    ("source", "out", "codecs"),
    [
        ("in.mp4", "out.mp4", ("h264", "aac")),
        ("in.mp4", "out.webm", ("vp9", "opus")),
        ("in.ts", "out.mov", ("h264", "aac")),
    ],
)
def test_render_keeps_the_sound_in_step(hinter, key_model, odd_folder, source, out, codecs):
    clapper(odd_folder / source)
    assert (
        hinter(
            "render",
            odd_folder / source,
            "-o",
            odd_folder / out,
            "--model",
            key_model,
            "--scene",
            "empty",
        ).status
        == 0
    )
    found = probed(odd_folder / out)
    assert (found["video"]["codec_name"], found["audio"]["codec_name"]) == codecs
    assert (found["video"]["pix_fmt"], found["video"]["color_space"]) == ("yuv420p", "bt709")
    assert float(found["duration"]) == pytest.approx(2, abs=1 / 30)
    assert flash_and_beep_s(odd_folder / out) == pytest.approx((FLASH_S, FLASH_S), abs=0.01)


def test_frames_cut_the_sound_too_and_framing_crops(hinter, key_model, tmp_path):
    options = ("--model", key_model, "--frames", 15, "--set", "output.framing=vertical")
    hinter("render", clapper(tmp_path / "in.mp4"), "-o", tmp_path / "out.mp4", *options)
    found = probed(tmp_path / "out.mp4")
    assert float(found["audio"]["duration"]) == pytest.approx(0.5, abs=1 / 30)
    assert (found["video"]["width"], found["video"]["height"]) == (40, 72)
    assert b"moov" in (tmp_path / "out.mp4").read_bytes()[:64]


@pytest.mark.parametrize("every", [1, 4])
def test_a_take_stays_in_step_through_drops_a_pause_and_a_loop(tmp_path, until, every):
    with VideoFile(clapper(tmp_path / "in.mp4")) as video:
        frames = list(video.frames())
    played = [(f, 1) for f in frames[:20]] + [(f, 2) for f in frames]
    take, recorder = Take(30), Recorder(tmp_path / "take.mp4", 30, FileSound(tmp_path / "in.mp4"))
    jitter, sent = np.random.default_rng(0).uniform(0, 0.02, 99), 0
    for index, (frame, epoch) in enumerate(played):
        now_s = 50 + index / 30 + jitter[index]
        if index in (26, 38):
            take.pause(index == 26)
        shown = Frame(frame.image, index, frame.time_s, now_s, epoch=epoch)
        if index % every == 2 % every and (stamp := take.stamp(shown, now_s + 0.2)):
            recorder.add(frame.image, stamp.time_s, stamp.source_s)
            until(lambda count=(sent := sent + 1): recorder.written == count)
    recorder.stop(take.length_s(now_s + 0.2))
    flash_s, beep_s = flash_and_beep_s(recorder.path)
    assert beep_s == pytest.approx(flash_s, abs=0.013)
    dropped_at_ends = 2 * (every - 1)  # of the stretches before and after the pause
    assert float(probed(recorder.path)["duration"]) == pytest.approx(
        (80 - 12 - dropped_at_ends) / 30, abs=1 / 30
    )


def test_a_paused_source_is_silent_and_the_take_runs_on():
    take, frame = Take(30), Frame(BARS, captured_s=10.0, time_s=3.0)
    assert take.stamp(frame, 10.1) == (0, 10, 3)
    assert take.stamp(frame, 10.6, playing=False) == pytest.approx((0.5, 10.5, None))


def test_a_gif_keeps_its_colours_and_its_length(odd_folder):
    pictures = [(np.roll(BARS, 32 * (i // 10), axis=1), i / 30) for i in range(30)]
    Export(odd_folder / "a.gif").write(pictures, 30)
    assert float(probed(odd_folder / "a.gif")["duration"]) == pytest.approx(1, abs=0.02)
    with Image.open(odd_folder / "a.gif") as gif:
        gif.seek(gif.n_frames - 1)
        last = np.asarray(gif.convert("RGB"))[24, 16::32]
    assert np.abs(last - np.roll(COLOURS[0], 2, axis=0).astype(int)).max() <= 4
    assert [path.name for path in odd_folder.iterdir()] == ["a.gif"]


RECORDING = """
import os, pathlib, resource, sys, numpy as np
from hinter.core.writing import CheckedFile
from hinter.output.audio.sound import FileSound
from hinter.output.video.encoder import VideoWriter
path = pathlib.Path("take.mp4")
file = CheckedFile(path.open("x+b", 0))
writer = VideoWriter(file, path, 30, FileSound(pathlib.Path("in.mp4")), live=True)
for index in range(300):
    pixels = np.random.default_rng(index).integers(0, 255, (48, 64, 3), "u1")
    writer.write(pixels, index / 30, index / 30 % 2)
    if index == 125:
        {}
"""


@pytest.mark.parametrize(
    "fault",
    [
        "os.kill(os.getpid(), 9)",
        "resource.setrlimit(resource.RLIMIT_FSIZE, [os.stat('take.mp4').st_size + 9000] * 2)",
    ],
)
def test_a_kill_or_a_full_disk_leaves_a_recording_that_plays(tmp_path, fault):
    clapper(tmp_path / "in.mp4")
    run = subprocess.run(
        [sys.executable, "-c", RECORDING.format(fault)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == -9 or "Cannot write take.mp4: File too large" in run.stderr
    with VideoFile(tmp_path / "take.mp4") as video:
        assert list(video.frames())[-1].time_s > 3
    with closing(FileSound(tmp_path / "take.mp4")) as sound:
        assert sound.read(3.2, 4800).std() > 0.2


LISTENING = """
import pathlib, time, numpy as np
from hinter.output.audio.microphone import Microphone
from hinter.output.video.recorder import Recorder
recorder = Recorder(pathlib.Path("take.mp4"), 30, Microphone())
start_s = time.monotonic()
while (now_s := time.monotonic()) < start_s + 3:
    recorder.add(np.zeros((48, 64, 3), "u1"), now_s - start_s, now_s)
    time.sleep(1 / 30)
recorder.stop(3)
"""


@pytest.fixture
def pulse(tmp_path_factory, until):
    """The environment for our own PulseAudio server, whose null sink's monitor is the input."""
    need("pulseaudio")
    home = tmp_path_factory.mktemp("pulse")
    (home / ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
    own = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "PULSE_SERVER": f"unix:{home}/socket"}
    modules = [
        "module-null-sink norewinds=1",
        f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
    ]
    command = [
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        *(f"--load={m}" for m in modules),
    ]
    with subprocess.Popen(command, env=os.environ | own, stderr=subprocess.DEVNULL) as server:
        try:
            until((home / "socket").exists)
            yield os.environ | own
        finally:
            server.terminate()


def test_the_microphone_is_recorded_through_a_real_sound_server(pulse, tmp_path):
    tone = (np.sin(2 * np.pi * 880 * np.arange(48_000 * 60) / 48_000) * 16_000).astype("<i2")
    tone.tofile(tmp_path / "tone.raw")
    playing = ["pacat", "--rate=48000", "--channels=1", "--latency-msec=100", tmp_path / "tone.raw"]
    with subprocess.Popen(playing, env=pulse) as player:
        time.sleep(0.3)
        try:
            subprocess.run([sys.executable, "-c", LISTENING], cwd=tmp_path, env=pulse, check=True)
        finally:
            player.terminate()
    found = probed(tmp_path / "take.mp4")
    assert float(found["audio"]["duration"]) == pytest.approx(
        float(found["video"]["duration"]), abs=0.05
    )
    with closing(FileSound(tmp_path / "take.mp4")) as sound:
        heard = sound.read(1.5, 48_000)[0]
    assert np.abs(np.fft.rfft(heard)).argmax() == pytest.approx(880, abs=8)
    assert heard.std() == pytest.approx(0.345, rel=0.25)


def test_a_missing_microphone_is_named(tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.!default { type hw card 99 }")
    deaf = os.environ | {
        "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf"),
        "PULSE_SERVER": f"unix:{tmp_path}/none",
    }
    run = subprocess.run(
        [sys.executable, "-c", LISTENING], cwd=tmp_path, env=deaf, capture_output=True, text=True
    )
    assert "Cannot record from the microphone: none was found" in run.stderr


def test_a_sound_system_that_does_not_start_is_named_once(tmp_path, monkeypatch, until):
    (tmp_path / "sounddevice.py").write_text("raise Exception('Error initializing PortAudio')")
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(HinterError, match="microphone: the sound system did not start: Error"):
        Microphone()
    with closing(Speaker()) as speaker:
        speaker.follow(tmp_path / "in.mp4", 0)
        assert "did not start" in until(lambda: speaker.trouble)


def test_devices_are_listed_anew_but_never_under_an_open_stream(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", portaudio := Mock())
    with sound_system():
        portaudio.reset_mock()
        with sound_system():
            assert not portaudio.mock_calls
    with sound_system():
        assert portaudio.mock_calls == [call._terminate(), call._initialize()]


def test_a_virtual_camera_without_a_driver_says_what_to_install(monkeypatch):
    monkeypatch.setattr("pyvirtualcam.camera.BACKENDS", {})
    with pytest.raises(HinterError, match="v4l2loopback" if sys.platform == "linux" else "OBS"):
        VirtualCamera((640, 360), 30)
