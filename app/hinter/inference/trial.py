"""Tries a model and backend in a child process first, since drivers and readers can crash."""

import hashlib
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from hinter.core import process, resources
from hinter.inference import backends, catalogue
from hinter.inference.manifest import Manifest

TIME_LIMIT_S = 90.0
MEMORY_LIMIT_BYTES = 4e9
CHILD = "hinter.inference.trial_child"
# Its exit statuses. An ordinary error recurs in the parent. On Windows, an abort exits with 3.
PASSED, REFUSED = 0, 65


def check(model: Manifest | Path, backend: str, device: str) -> None:
    """Raises if the child crashes, hangs or takes too much memory. A pass is remembered."""
    file = model if isinstance(model, Path) else model.file
    if catalogue.is_bundled(file) and device == "cpu":
        return
    feed = None if isinstance(model, Path) else (model.input.size, model.input.pixels)
    key = (catalogue.digest(file), backend, backends.runtime(backend).version(), device, feed)
    token = resources.passed_trials() / hashlib.sha256(repr(key).encode()).hexdigest()
    if token.exists():
        return
    status, cause = _run(
        [backend, device, str(file), "" if isinstance(model, Path) else model.model_dump_json()]
    )
    if status not in (PASSED, REFUSED):
        on = backend if device == "cpu" else f"{backend} with {device}"
        raise backends.BackendError(f"Cannot use the model {file} on {on}: in a trial, it {cause}")
    if status == PASSED:
        with suppress(OSError):  # then it is only tried again
            token.parent.mkdir(parents=True, exist_ok=True)
            token.touch()


def _run(arguments: list[str]) -> tuple[int | None, str]:
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    child = psutil.Popen(process.command(CHILD, *arguments), env=process.environment(), **nowhere)
    deadline_s = time.monotonic() + TIME_LIMIT_S
    try:
        while (status := child.poll()) is None:
            if time.monotonic() > deadline_s:
                return None, f"gave no result in {TIME_LIMIT_S:.0f} s"
            with suppress(psutil.Error):
                if sum(one.memory_info().rss for one in _family(child)) > MEMORY_LIMIT_BYTES:
                    return None, f"took over {MEMORY_LIMIT_BYTES / 1e9:g} GB of memory"
            if not threading.main_thread().is_alive():
                return None, "was stopped, because Hinter is quitting"
            time.sleep(0.05)
    finally:
        for one in _family(child):
            with suppress(psutil.Error):
                one.kill()
        child.wait()
    return status, f"crashed ({signal.strsignal(-status) if status < 0 else f'status {status}'})"


def _family(child: psutil.Process) -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe only launches the real one."""
    try:
        return [*child.children(recursive=True), child]
    except psutil.Error:  # it has just ended
        return [child]
