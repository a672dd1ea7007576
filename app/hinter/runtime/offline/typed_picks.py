"""Turns prompts that were typed, in a file's pixels and frames, into a scene's picks."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.prompts import Prompt
from hinter.editing.picking import unused_name, with_prompts
from hinter.inference.sam2 import weights
from hinter.scene.scene import Scene
from hinter.scene.settings import SourceSettings
from hinter.sources.opening import is_live, open_source


class TypedPrompt(NamedTuple):
    text: str  # for errors
    name: str  # If it is empty, it is a pick of its own.
    pixels: tuple[float, ...]  # X and Y of a click, or of a box's two corners
    frame: int
    inside: bool


class NamedPrompt(NamedTuple):
    name: str
    prompt: Prompt


def looked_up(typed: Sequence[TypedPrompt], source: SourceSettings) -> tuple[NamedPrompt, ...]:
    """Reads the source as far as the last prompted frame. It raises for a bad place."""
    if not typed:
        return ()
    weights.check_fetched()
    wanted = {one.frame for one in typed}
    if is_live(source.name) and any(wanted):
        raise HinterError("With a camera or a stream, a pick has no FRAME: it is in the first")
    found: dict[TypedPrompt, Prompt] = {}
    count = 0
    with open_source(source) as opened:
        frames = itertools.islice(opened.frames(), 1 if opened.still else max(wanted) + 1)
        for count, frame in enumerate(frames, 1):
            found |= {one: _prompt(one, frame) for one in typed if one.frame == count - 1}
    if late := [one for one in typed if one not in found]:
        raise HinterError(
            f"Bad {late[0].text}: {opened.name} has no frame {late[0].frame}. "
            f"Its last is {count - 1}"
        )
    return tuple(NamedPrompt(one.name, found[one]) for one in typed)


def with_picks(scene: Scene, source: str, prompts: Sequence[NamedPrompt]) -> Scene:
    """A name's prompts on one frame go together, so that the file is followed once from there."""
    taken = {pick.name for pick in scene.shot(source).picks} | {one.name for one in prompts}
    rounds: dict[tuple[str, float], list[Prompt]] = {}
    for name, prompt in prompts:
        taken.add(name := name or unused_name(taken))
        rounds.setdefault((name, prompt.time_s), []).append(prompt)
    for (name, _), of_frame in rounds.items():
        scene = with_prompts(scene, source, name, of_frame)
    return scene


def _prompt(typed: TypedPrompt, frame: Frame) -> Prompt:
    corners = np.reshape(typed.pixels, (-1, 2))
    pixels = np.array([frame.from_file(x, y) for x, y in corners])
    width, height = frame.file_size
    outside = HinterError(f"Bad {typed.text}: it is outside the picture of {width}×{height}")
    if len(pixels) == 1:
        if (pixels < 0).any() or (pixels >= frame.size).any():
            raise outside
        point = ((pixels[0] + 0.5) / frame.size).clip(0, 1).round(5)
        return Prompt(point=point.tolist(), inside=typed.inside, time_s=frame.time_s)
    if not np.ptp(pixels, axis=0).all():
        raise HinterError(f"Bad {typed.text}: a box needs a width and a height")
    first, last = (np.sort(pixels, axis=0) / frame.size).clip(0, 1).round(5)
    if (first >= last).any():
        raise outside
    return Prompt(
        point=first.tolist(), corner=last.tolist(), inside=typed.inside, time_s=frame.time_s
    )
