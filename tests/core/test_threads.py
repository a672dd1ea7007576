import subprocess
import sys

from hinter.core import process

QUITS_WHILE_BUSY = """
import threading
import cv2, numpy as np
from hinter.core.threads import let_end

began, closed = threading.Event(), threading.Event()

def work():
    began.set()
    closed.wait()
    for _ in range(300):
        cv2.GaussianBlur(np.zeros((200, 200), np.float32), (0, 0), 9)
    print("finished")

thread = threading.Thread(target=work, daemon=True)
thread.start()
began.wait()
closed.set()
let_end(thread, 0)
"""


def test_python_ends_only_once_a_closing_thread_has_left_opencv():
    command = [sys.executable, "-c", QUITS_WHILE_BUSY]
    ended = subprocess.run(command, env=process.environment(), capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "finished\n")
