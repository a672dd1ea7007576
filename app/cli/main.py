"""The `hinter` command."""

import io
import logging
import sys
from collections.abc import Sequence

import cv2
import typer

from app.cli.bench import bench
from app.cli.console import ToStderr
from app.cli.doctor import doctor
from app.cli.evaluate import evaluate
from app.cli.marker import marker
from app.cli.mask import mask
from app.cli.models import models
from app.cli.options import with_shared_options
from app.cli.profile import profile
from app.cli.render import render
from app.cli.track import track
from app.cli.window import window
from app.errors import HinterError

commands = typer.Typer(
    help="Hinter puts virtual things behind real ones. With no command, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (window, render, mask, track, marker, evaluate, bench, profile):
    commands.command()(with_shared_options(command))
commands.command()(doctor)
commands.add_typer(models, name="models")
NAMES = {info.callback.__name__ for info in commands.registered_commands if info.callback}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or arguments[0] not in (*NAMES, "models", "-h", "--help"):
        arguments.insert(0, "window")
    # Hinter's own threads share out the cores. On miniatures, OpenCV's pool only costs time.
    cv2.setNumThreads(1)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not fail in a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    log, handler = logging.getLogger("app"), ToStderr()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        commands(arguments, prog_name="hinter")
    except HinterError as error:
        log.error("%s", error)
        sys.exit(1)
    finally:
        log.removeHandler(handler)
