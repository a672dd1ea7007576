"""A camera that is not there, and a real MJPEG stream on loopback."""

import http.server
import threading
import time
from contextlib import contextmanager, suppress

import cv2
import numpy as np


class FakeCapture:
    """Stands in for cv2.VideoCapture. It grants 640×480 at 15 fps, whatever it is asked."""

    def __init__(self, image=None):
        self.image = np.zeros((480, 640, 3), np.uint8) if image is None else image[..., ::-1]
        self.present, self.frozen = True, False
        self.may_open = threading.Event()
        self.may_open.set()
        self.asked, self.opens, self.reads = {}, 0, 0

    def __call__(self, number, api):
        self.may_open.wait()
        self.opens += 1
        return self

    def isOpened(self):
        return self.present

    def set(self, key, value):
        self.asked[key] = value

    def get(self, key):
        return {cv2.CAP_PROP_FPS: 15.0, cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV")}[key]

    def read(self):
        time.sleep(1 / 15)
        self.reads += not self.frozen
        image = self.image.copy()
        image[0, 0] = self.reads % 256
        return (True, image) if self.present else (False, None)

    def release(self):
        pass


@contextmanager
def mjpeg_stream(image, frames=10_000, spoilt_from=10_000, tls=None):
    """Yields the URL. Each connection gets `frames` pictures, and is then cut."""
    jpeg = cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()
    head = b"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=cut")
            self.end_headers()
            with suppress(OSError):
                for index in range(frames):
                    body = jpeg if index < spoilt_from else b"x" * len(jpeg)
                    self.wfile.write(head + body + b"\r\n")
                    time.sleep(1 / 30)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.handle_error = lambda *_: None  # a client that refuses it hangs up
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()
