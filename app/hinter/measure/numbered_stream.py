"""Serves numbered footage as MJPEG on loopback, as a network camera would, from its own thread."""

import http.server
import itertools
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from hinter.measure.footage import RATE_HZ, forth_and_back
from hinter.measure.frame_numbers import BITS, CELL_PX, numbered

QUALITY = 85


class NumberedStream:
    """`sent_s` holds when each number was last sent, on the `time.perf_counter` clock."""

    def __init__(self, images: Sequence[np.ndarray], cell_px: int = CELL_PX) -> None:
        loop = forth_and_back(images[: 2 ** (BITS - 1)])
        loop *= -(-4 * RATE_HZ // len(loop))  # no number comes again while it may be on its way
        parts = [_part(numbered(image, number, cell_px)) for number, image in enumerate(loop)]
        self.sent_s: dict[int, float] = {}
        sent_s = self.sent_s

        class Handler(http.server.BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                first_s = time.perf_counter()
                with suppress(OSError):  # the player has gone
                    for index in itertools.count():
                        time.sleep(max(first_s + index / RATE_HZ - time.perf_counter(), 0))
                        sent_s[index % len(parts)] = time.perf_counter()
                        self.wfile.write(parts[index % len(parts)])

            def log_message(self, *_: object) -> None:
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/video"
        threading.Thread(target=self._server.serve_forever, name="stream", daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _part(image: np.ndarray) -> bytes:
    jpeg = cv2.imencode(".jpg", image[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
    return head + jpeg + b"\r\n"
