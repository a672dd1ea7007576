"""The `hinter` command."""

import importlib
import io
import logging
import sys
from collections.abc import Sequence

import typer

from hinter import __version__
from hinter.cli.console import ToStderr
from hinter.cli.options import SharedCommand, with_shared_options
from hinter.core import inputs, log, process
from hinter.core.errors import as_hinter_error
from hinter.runtime.offline.stopping import stopped_by_signals

# Each is a module here that holds a function, or a group, of its own name.
COMMANDS = (
    "window", "render", "handoff", "mask", "depth", "track", "farm", "align", "marker", "evaluate",
    "bench", "profile", "doctor", "models", "cache", "desktop",
)  # fmt: skip
PLAIN = ("doctor", "cache", "desktop")  # which take no shared options
HELP = ("-h", "--help")


def _commands(names: Sequence[str]) -> typer.Typer:
    """Only the command that is asked for is imported, which keeps starting quick."""
    commands = typer.Typer(
        help="Hinter puts virtual things behind real ones. With no command, it opens the window."
        " --version prints the version.",
        callback=lambda: None,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": list(HELP)},
    )
    for name in names:
        command = getattr(importlib.import_module(f"hinter.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            commands.add_typer(command, name=name)
        else:
            commands.command(cls=SharedCommand)(
                command if name in PLAIN else with_shared_options(command)
            )
    return commands


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["--version"]:
        print(f"hinter {__version__}")
        sys.exit(0)
    if not arguments or arguments[0] not in (*COMMANDS, *HELP):
        arguments.insert(0, "window")
    process.set_up()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not fail in a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with stopped_by_signals(), inputs.guarded(), log.kept(ToStderr(logging.INFO)):
        try:
            with process.importing():
                commands = _commands(COMMANDS if arguments[0] in HELP else arguments[:1])
            commands(arguments, prog_name="hinter")
        except Exception as error:
            logging.getLogger("hinter").error("%s", as_hinter_error(error))
            sys.exit(1)
