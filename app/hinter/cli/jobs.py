"""What `hinter render` and `hinter handoff` share: a range, a size, and the job that they make."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from hinter.cli.additions import Additions
from hinter.cli.options import Changes
from hinter.cli.picking import prompts_of
from hinter.core.errors import HinterError
from hinter.core.images import check_size
from hinter.runtime.offline.export import Job
from hinter.scene.marked_range import marked_range_s
from hinter.scene.settings import Settings

From = Annotated[float | None, Option("--from", min=0, metavar="S", help="The first time.")]
To = Annotated[float | None, Option("--to", min=0, metavar="S", help="Stop before it.")]
Size = Annotated[
    str | None,
    Option(metavar="WxH", help="Another shape is a crop that follows a person, or a pick."),
]


def job_for(
    changes: Changes,
    additions: Additions,
    source: str,
    out: Path,
    range_s: tuple[float | None, float | None],
    size: str | None,
    picks: Sequence[str] | None,
    not_picks: Sequence[str] | None,
) -> Job:
    changes, scene = additions.staged(changes | {"source.name": source})
    settings = Settings().changed(changes)
    from_s, to_s = marked_range_s(settings) if range_s == (None, None) else range_s
    return Job(
        settings=settings,
        out=out,
        scene=scene,
        new_objects=additions.new_objects(),
        from_s=from_s or 0.0,
        to_s=to_s,
        size=None if size is None else _size_of(size),
        prompts=prompts_of(picks, not_picks, settings.source),
    )


def _size_of(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*0*([1-9]\d{0,8})\s*[x×]\s*0*([1-9]\d{0,8})\s*", text.lower())
    if not found:
        raise HinterError(f"Bad --size {text}: it must be WxH, as in 1080x1920")
    check_size(size := (int(found[1]), int(found[2])), "Bad --size")
    return size
