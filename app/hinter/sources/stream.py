"""Video from a URL. With no known length it is live, and timed by its arrival."""

import time
from collections.abc import Iterator
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from hinter.core.errors import HinterError, blaming
from hinter.sources.certificates import certificate_fault, tls_options
from hinter.sources.container import ANY_TAGS
from hinter.sources.source import TimedImage
from hinter.sources.video import VideoFile

TIMEOUT_S, PATIENCE_S = 5.0, 10.0  # for any answer, and for a picture
LOW_DELAY = {"analyzeduration": "300000", "rtsp_transport": "tcp"}


class Stream(VideoFile):
    _patience_s = PATIENCE_S

    def __init__(self, url: str, verifies: bool = True) -> None:
        self.name = without_password(url)
        self._address = url
        self._verifies = verifies
        self._start()
        self.live = self.duration_s is None

    def _open(self) -> InputContainer:
        if self._verifies and (fault := certificate_fault(self._address, TIMEOUT_S)):
            raise HinterError(
                f"{self._what}: its certificate is not trusted ({fault}). For a camera of your "
                "own, name its certificate in SSL_CERT_FILE, or set source.verify_certificate=false"
            )
        options = LOW_DELAY | tls_options(self._verifies)
        try:
            return av.open(self._address, options=options, timeout=TIMEOUT_S, **ANY_TAGS)
        except av.ExitError as error:
            raise HinterError(f"{self._what}: no answer in {TIMEOUT_S:.0f} s") from error

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        if not self.live:
            yield from super().pictures(start_s)
            return
        first_s = None
        try:
            for image, _ in super().pictures(0):
                first_s = first_s or time.perf_counter()
                yield TimedImage(image, start_s + time.perf_counter() - first_s)
        except HinterError as error:
            # After the first picture, FFmpeg's own words for a broken connection say little.
            if not first_s or type(error.__cause__) is TimeoutError:
                raise
        raise HinterError(f"{self._what}: the stream ended, or the connection was lost")


def without_password(url: str) -> str:
    with blaming("Cannot read the stream's address", ValueError):
        password = urlsplit(url).password
    return url.replace(f":{password}@", ":…@") if password else url
