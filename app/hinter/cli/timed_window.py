"""The real window as `hinter bench` starts it: with a picture of a set size, counting its masks.

Its one argument is JSON: the changes to the settings, the picture's size, a model's file to stand
on the ground (null for none, and empty for a balloon), and whether to record.
"""

import json
import sys
import time
from pathlib import Path

from hinter.core import process
from hinter.editing.arrival import Arrival
from hinter.loaders.file_kinds import object_for
from hinter.scene.objects.model import Balloon
from hinter.ui.timed import run_timed_window

STANDS_AT_PX = (640, 560)

if __name__ == "__main__":
    process.set_up()
    changes, size, model, records = json.loads(sys.argv[1])
    obj = object_for(Path(model)) if model else Balloon(id="balloon", kind="balloon")
    standing = [] if model is None else [Arrival(obj, STANDS_AT_PX)]
    run_timed_window(
        changes,
        size,
        standing,
        records,
        lambda masks: print("masks", time.time(), masks, flush=True),
    )
