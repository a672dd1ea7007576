"""What `--pick` and `--pick-not` say."""

import re
from collections.abc import Sequence

from hinter.core.errors import HinterError
from hinter.runtime.offline.typed_picks import TypedPrompt

NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")
FORMS = {
    True: "[NAME=]X,Y[,FRAME] or [NAME=]X1,Y1,X2,Y2[,FRAME], as in dog=320,280,45",
    False: "NAME=X,Y[,FRAME], as in dog=320,280,45",
}


def typed_prompts(picks: Sequence[str], not_picks: Sequence[str]) -> tuple[TypedPrompt, ...]:
    """A prompt with no name has "" until the scene's own names are known."""
    return (*(_parsed(text, True) for text in picks), *(_parsed(text, False) for text in not_picks))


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
