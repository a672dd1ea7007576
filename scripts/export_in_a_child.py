"""Exports SOURCE to OUT as the window does, in a child process. It checks an install."""

import sys
import time
from contextlib import closing
from pathlib import Path

from hinter.runtime.live.child_job import ChildJob
from hinter.runtime.offline.export import Job, run
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import Settings


def export(source: str, out: str) -> str | None:
    """Returns the error, if there is one."""
    settings = Settings().changed({"source.name": source})
    job = Job(settings=settings, out=Path(out), scene=load_scene("room"))
    with closing(ChildJob(run, job, "The export")) as child:
        while child.poll():
            time.sleep(0.1)
        return child.error


if __name__ == "__main__":
    sys.exit(export(*sys.argv[1:]))
