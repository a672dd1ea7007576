"""The real window as `hinter bench` starts it: with a picture of a set size, counting its masks.

Its one argument is JSON: the changes to the settings, and the picture's size.
"""

import json
import sys
import time

from app.core import process
from app.ui.timed import run_timed_window

if __name__ == "__main__":
    process.set_up()
    changes, size = json.loads(sys.argv[1])
    run_timed_window(changes, size, lambda masks: print("masks", time.time(), masks, flush=True))
