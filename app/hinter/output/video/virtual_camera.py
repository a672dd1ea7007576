"""Offers the picture to other programs as a camera, through pyvirtualcam, from its own thread."""

import sys
import threading

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.images import letterboxed, size_of
from hinter.core.threads import let_end

DRIVERS = {
    "linux": "install v4l2loopback-dkms, and run: sudo modprobe v4l2loopback exclusive_caps=1",
    "darwin": "install OBS Studio, and start its virtual camera once",
    "win32": "install OBS Studio",
}


class VirtualCamera:
    """The newest picture wins, and is fitted into the first size."""

    def __init__(self, size: tuple[int, int], rate_hz: float) -> None:
        what = "Cannot start the virtual camera"
        try:
            import pyvirtualcam
        except ImportError:
            raise HinterError(
                f'{what}: in Hinter\'s folder, run pip install ".[virtual-camera]", '
                "or uv run --extra virtual-camera main.py"
            ) from None
        self._size = max(size[0] // 4 * 4, 4), max(size[1] // 2 * 2, 2)
        try:
            self._camera = pyvirtualcam.Camera(*self._size, rate_hz)
        except RuntimeError as error:
            cure = DRIVERS.get(sys.platform, "install a driver that pyvirtualcam knows")
            cause = str(error).strip().partition("\n")[0]
            raise HinterError(
                f"{what}: its driver is missing or busy. To get one, {cure} ({cause})"
            ) from None
        self.name: str = self._camera.device
        self.error: HinterError | None = None
        self._pixels: np.ndarray | None = None
        self._closed = False
        self._changed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="virtual camera", daemon=True)
        self._thread.start()

    def send(self, rgba: np.ndarray) -> None:
        self._pixels = rgba
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()
        let_end(self._thread, 2)

    def _work(self) -> None:
        with self._camera:
            while self._changed.wait() and not self._closed:
                self._changed.clear()
                assert self._pixels is not None
                rgb = cv2.cvtColor(self._pixels, cv2.COLOR_RGBA2RGB)
                try:
                    self._camera.send(
                        rgb if size_of(rgb) == self._size else letterboxed(rgb, self._size)[0]
                    )
                except RuntimeError as error:
                    self.error = HinterError(f"The virtual camera stopped: {error}")
                    return
