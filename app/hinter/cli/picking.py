"""What `--pick` and `--pick-not` say."""

import re
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from hinter.core.errors import HinterError
from hinter.runtime.offline.typed_picks import NamedPrompt, TypedPrompt, looked_up
from hinter.scene.settings import AUTO, SourceSettings

Picks = Annotated[
    list[str] | None,
    Option(
        "--pick",
        metavar="[NAME=]X,Y[,X2,Y2][,FRAME]",
        help="The real thing at that pixel, or in that box, hides objects. May repeat.",
    ),
]
NotPicks = Annotated[
    list[str] | None,
    Option("--pick-not", metavar="NAME=X,Y[,FRAME]", help="That is no part of it. May repeat."),
]
NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")
FORMS = {
    True: "[NAME=]X,Y[,FRAME] or [NAME=]X1,Y1,X2,Y2[,FRAME], as in dog=320,280,45",
    False: "NAME=X,Y[,FRAME] or NAME=X1,Y1,X2,Y2[,FRAME], as in dog=320,280,45",
}


def prompts_of(
    picks: Sequence[str] | None, not_picks: Sequence[str] | None, source: SourceSettings
) -> tuple[NamedPrompt, ...]:
    typed = [_parsed(text, inside=True) for text in picks or ()]
    typed += [_parsed(text, inside=False) for text in not_picks or ()]
    if typed and source.name == AUTO:
        raise HinterError("--pick needs a source, as in: hinter dog.mp4 --pick 320,280")
    return looked_up(typed, source)


def _parsed(text: str, inside: bool) -> TypedPrompt:
    typed = f"{'--pick' if inside else '--pick-not'} {text}"
    name, _, rest = text.rpartition("=")
    parts = [part.strip() for part in rest.split(",")]
    frame = parts.pop() if len(parts) % 2 else "0"
    is_sound = len(parts) in (2, 4) and all(map(NUMBER.fullmatch, parts))
    if not (is_sound and re.fullmatch(r"\d{1,9}", frame) and (inside or name.strip())):
        raise HinterError(f"Bad {typed}: it must be {FORMS[inside]}")
    return TypedPrompt(
        text=typed,
        name=name.strip().lower(),
        pixels=tuple(map(float, parts)),
        frame=int(frame),
        inside=inside,
    )
