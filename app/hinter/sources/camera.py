"""A camera, by its number."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from hinter.core.errors import HinterError
from hinter.sources.source import Source, TimedImage

API = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
DEVICES = Path("/dev")
FIRST_PICTURE_S = 3.0
PERMISSION_S = 60.0
BAD_READS = 5  # in a row, before it counts as unplugged. An MJPG camera gives one now and then
BUFFERS = 2  # V4L2 loses the frame that starts while its only buffer is being decoded

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # failures are reported here


def camera_names() -> dict[int, str]:
    return {found.index: found.name for found in enumerate_cameras(API)}


class CameraSource(Source):
    live = camera = True

    def __init__(self, number: int, size: str, fps: int) -> None:
        self.name = f"camera {number}"
        self._capture = capture = _open(number)
        if not capture.isOpened():
            raise HinterError(f"Cannot open {self.name}: {_why_not(number)}")
        for key, value in _mode(size, fps):
            capture.set(key, value)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)
        granted_hz = capture.get(cv2.CAP_PROP_FPS)
        self.rate_hz = granted_hz if granted_hz > 0 else fps
        code = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        self.detail = f"{self.rate_hz:.0f} fps {code.decode() if code.isalnum() else ''}".strip()

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        opened_s = time.monotonic()
        while not (first := self._capture.read())[0]:  # some cameras fail their first reads
            if time.monotonic() > opened_s + FIRST_PICTURE_S:
                raise HinterError(f"Cannot read {self.name}: it is busy in another program")
            time.sleep(0.1)
        first_s = time.perf_counter()
        delivered, image = first
        bad_reads = 0
        while bad_reads < BAD_READS:
            if delivered:
                time_s = start_s + time.perf_counter() - first_s
                yield TimedImage(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), time_s)
            delivered, image = self._capture.read()
            bad_reads = 0 if delivered else bad_reads + 1
        raise HinterError(f"Cannot read {self.name}: it stopped, or was unplugged")

    def close(self) -> None:
        self._capture.release()


def _open(number: int) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(number, API)
    if API == cv2.CAP_AVFOUNDATION and not capture.isOpened():
        _wait_for_permission()
        capture = cv2.VideoCapture(number, API)
    return capture


def _wait_for_permission() -> None:
    """On macOS the first open makes the system ask the user, and fails without the answer."""
    from AVFoundation import AVAuthorizationStatusNotDetermined, AVCaptureDevice, AVMediaTypeVideo

    deadline_s = time.monotonic() + PERMISSION_S
    while time.monotonic() < deadline_s:
        status = AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo)
        if status != AVAuthorizationStatusNotDetermined:
            return
        time.sleep(0.1)


def _mode(size: str, fps: int) -> list[tuple[int, int]]:
    """The properties to set, in order."""
    width, height = map(int, size.split("x"))
    sides = [(cv2.CAP_PROP_FRAME_WIDTH, width), (cv2.CAP_PROP_FRAME_HEIGHT, height)]
    rate = (cv2.CAP_PROP_FPS, fps)
    # Uncompressed 720p at 30 fps is more than USB 2 carries.
    compression = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if API == cv2.CAP_DSHOW:  # which forgets the compression at each new rate or size
        return [rate, *sides, compression]
    return [compression, *sides, rate]  # the others offer only the rates of the present mode


def _why_not(number: int) -> str:
    device = DEVICES / f"video{number}"
    if device.exists() and not os.access(device, os.R_OK | os.W_OK):
        return f"access to {device} is not permitted; join the group video, and log in again"
    if device.exists() or number in camera_names():
        return "it is busy in another program, or the system's privacy settings do not permit it"
    return "no such camera is connected"
