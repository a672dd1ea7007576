"""What really reaches an X screen. Each test has its own, where no other window can cover it."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mss
import numpy as np
import pytest
from PIL import Image

from hinter.measure.footage import SIZE
from hinter.measure.numbered_stream import NumberedStream
from hinter.measure.window_rate import watch_window
from tests.footage import textured
from tests.networks import LAND

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Xvfb")


@pytest.fixture
def own_display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1700x900x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            yield
        finally:
            server.terminate()


def test_the_picture_and_a_notice_show_and_a_click_reaches_its_button(
    own_display, key_model, tmp_path, until
):
    colour = np.array(LAND)
    Image.new("RGB", (960, 540), tuple(colour.tolist())).save(tmp_path / "wall.png")
    command = [sys.executable, Path(__file__).parents[2] / "main.py", tmp_path / "wall.png"]
    command += ["--scene", "wind-farm", "--model", key_model, "--set", "window.theme=light"]

    def picture():
        """With its corner on the screen, or None until it shows."""
        pixels = np.asarray(screen.grab(screen.monitors[0]))[..., 2::-1].astype(int)
        is_wall = np.abs(pixels - colour).max(axis=2) < 3
        rows, columns = (np.flatnonzero(is_wall.sum(axis=axis) > 200) for axis in (1, 0))
        if not (len(rows) and len(columns)):
            return None
        return pixels[rows[0] : rows[-1], columns[0] : columns[-1]], (columns[0], rows[0])

    def button():
        """The middle of the only large, light patch on the picture."""
        pixels, corner = picture() or (np.zeros((1, 1, 3)), None)
        light = np.argwhere(pixels.min(axis=2) > 225)[:, ::-1]
        return (np.median(light, axis=0) + corner).astype(int).tolist() if len(light) > 1000 else []

    def ghosts():
        """How many pixels below the notice are not the wall."""
        pixels = until(picture)[0]
        return (np.abs(pixels[len(pixels) // 4 :] - colour).max(axis=2) > 15).sum()

    with mss.MSS(display=os.environ["DISPLAY"]) as screen, subprocess.Popen(command) as window:
        try:
            x, y = until(button)
            assert ghosts() == 0
            subprocess.run(["xdotool", "mousemove", str(x), str(y), "click", "1"], check=True)
            until(lambda: ghosts() > 100 and not button())
        finally:
            window.terminate()
    assert window.returncode == 0


def test_the_benchmark_reads_frame_numbers_from_the_real_window(own_display):
    with closing(NumberedStream([textured(SIZE, LAND)] * 2)) as stream:
        watched = watch_window(stream, {"scene.name": "empty", "model.names": []}, seconds=2)
    assert watched.rate_hz >= 1  # two frames, whose numbers the stream has sent
    assert "Traceback" not in watched.printed
