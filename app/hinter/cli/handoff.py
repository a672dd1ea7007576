"""`hinter handoff`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from hinter.cli.additions import Additions
from hinter.cli.console import progress
from hinter.cli.jobs import From, Size, To, job_for
from hinter.cli.options import Changes, Final, Frames, SourceName, output
from hinter.cli.picking import NotPicks, Picks
from hinter.core.errors import HinterError
from hinter.output.video.encoder import CONTAINERS, WITH_ALPHA
from hinter.runtime.offline.export import Job
from hinter.runtime.offline.handoff import FOOTAGE, run_handoff


def handoff(
    changes: Changes,
    additions: Additions,
    source: SourceName,
    out: Annotated[Path, output("A folder.")],
    frames: Frames = None,
    from_s: From = None,
    to_s: To = None,
    size: Size = None,
    picks: Picks = None,
    not_picks: NotPicks = None,
    final: Final = False,
    cutouts: Annotated[
        list[str] | None,
        Option(
            "--cutout",
            metavar="LAYER[.mov|.webm]",
            help="Also write a person or a pick alone, with alpha. With no suffix, as PNGs.",
        ),
    ] = None,
) -> None:
    """Write a shot for Blender or a compositor: EXRs, a 3D scene and its camera."""
    job = job_for(changes, additions, source, out, (from_s, to_s), size, picks, not_picks)
    job = replace(job, frames=frames, final=final)
    run_handoff(job, progress, [_cutout(job, name) for name in cutouts or ()])


def _cutout(job: Job, typed: str) -> Job:
    name = Path(typed.strip().lower())
    if name.name != typed.strip().lower() or name.name in ("", "..", FOOTAGE):
        raise HinterError(f"Bad --cutout {typed}: that cannot be the name of a file in {job.out}")
    if name.suffix in CONTAINERS.keys() - WITH_ALPHA:
        raise HinterError(f"Bad --cutout {typed}: only .mov, .webm and PNGs (no suffix) hold alpha")
    layer = name.stem if name.suffix in WITH_ALPHA else name.name
    return replace(job, out=job.out / name, cutout=layer)
