"""What the timeline lists: a track for each pick and object, and what has been analysed."""

from collections.abc import Sequence
from typing import NamedTuple

from hinter.clip.picks.pick_pass import PickPass
from hinter.runtime.live.status import PassStatus
from hinter.scene.picks import Pick
from hinter.scene.scene import Scene
from hinter.scene.scene_object import SceneObject
from hinter.ui import words

Spans = tuple[tuple[float, float], ...]


class Track(NamedTuple):
    title: str
    icon: str
    obj: SceneObject | None = None
    pick: Pick | None = None
    done_s: Spans = ()  # where a pick has been followed


def tracks_of(scene: Scene, picks: Sequence[Pick], passes: Sequence[PassStatus]) -> list[Track]:
    """Picks come first, since they are in front."""
    followed = {one.of.layer: one.done_s for one in passes if isinstance(one.of, PickPass)}
    tracks = []
    for pick in picks:
        title = f"Corrections of {pick.name}" if pick.is_correction else pick.name
        done_s = followed.get(list(pick.layers)[-1], ())
        tracks.append(Track(title, "pick", pick=pick, done_s=done_s))
    return tracks + [Track(words.name_of(obj), words.icon_of(obj), obj) for obj in scene.objects]


def analysed(passes: Sequence[PassStatus]) -> dict[str, Spans]:
    """Returns the finished spans of each pass that has no track of its own, by its title."""
    return {one.of.title: one.done_s for one in passes if not isinstance(one.of, PickPass)}
