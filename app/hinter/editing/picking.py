"""Edits of a scene's picks. Each takes the source whose picks they are, and gives a new scene."""

import itertools
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from hinter.compose.anchors import anchor_of, followed_anchor
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.core.files import validated
from hinter.core.layers import BY_DEFAULT, LAYERS
from hinter.core.prompts import Prompt
from hinter.scene.picks import Pick
from hinter.scene.scene import Scene
from hinter.scene.scene_object import FollowedLayer, Placed, SceneObject
from hinter.scene.timing import Key


def unused_name(taken: Collection[str]) -> str:
    return next(name for n in itertools.count(1) if (name := f"pick-{n}") not in taken)


def with_prompts(scene: Scene, source: str, name: str, prompts: Iterable[Prompt]) -> Scene:
    """Adds to the prompts of that name. A new pick hides all of the scene's objects."""
    what = f"Cannot pick {name}"
    if known := scene.shot(source).pick(name):
        pick = validated(Pick, vars(known) | {"prompts": (*known.prompts, *prompts)}, what)
        return _replaced(scene, source, known, pick)
    pick = validated(Pick, {"name": name, "prompts": tuple(prompts)}, what)
    shot = scene.shot(source)
    shot = validated(type(shot), vars(shot) | {"picks": (*shot.picks, pick)}, what)
    scene = scene.with_shot(shot)
    if pick.is_correction:
        return scene
    return scene.holding(_hidden_by_too(obj, pick.name) for obj in scene.objects)


def with_changes(scene: Scene, source: str, pick: Pick, **changes: Any) -> Scene:
    return _replaced(scene, source, pick, pick.edited(**changes))


def renamed(scene: Scene, source: str, pick: Pick, name: str) -> Scene:
    changed = pick.edited(name=name)
    if changed.name == pick.name:
        return scene
    if changed.name in LAYERS or scene.shot(source).pick(changed.name):
        raise HinterError(f"There is already a layer named {changed.name}")
    return _references_changed(_replaced(scene, source, pick, changed), pick.name, changed.name)


def without(scene: Scene, source: str, pick: Pick) -> Scene:
    scene = _replaced(scene, source, pick, None)
    return scene if pick.is_correction else _references_changed(scene, pick.name, None)


def following(obj: Placed, name: str | None, state: FrameState) -> Placed:
    """Returns the object on the screen's anchor, where it shows now, but moving with a pick."""
    if not (anchor := anchor_of(obj, state)):
        return obj.edited(anchor="screen", follows=name)
    first = obj.keys[0] if obj.keys else obj
    shift_m = np.zeros(3)
    if name:
        ahead_m = float((anchor.camera_from_anchor @ (*first.position_m, 1))[1])
        if not (followed := followed_anchor(FollowedLayer(name, ahead_m), state)):
            raise HinterError(f"Go to a frame that shows {name}, so that {obj.id} can follow it")
        shift_m = followed.camera_from_anchor[:3, 3]

    def on_screen(posed: Placed | Key) -> dict[str, Any]:
        own = space.pose(space.rotation(*posed.rotation_deg), posed.position_m)
        pose = anchor.camera_from_anchor @ own
        return {
            "position_m": (pose[:3, 3] - shift_m).tolist(),
            "rotation_deg": space.angles_deg(pose[:3, :3]).tolist(),
        }

    keys = [key.edited(**on_screen(key)) for key in obj.keys]
    return obj.edited(anchor="screen", follows=name, keys=keys, provisional=(), **on_screen(obj))


def _replaced(scene: Scene, source: str, old: Pick, new: Pick | None) -> Scene:
    shot = scene.shot(source)
    picks = (new if pick.name == old.name else pick for pick in shot.picks)
    return scene.with_shot(shot.edited(picks=tuple(filter(None, picks))))


def _hidden_by_too(obj: SceneObject, name: str) -> SceneObject:
    if {name, BY_DEFAULT}.intersection(obj.hidden_by):
        return obj
    return obj.edited(hidden_by=(*obj.hidden_by, name))


def _references_changed(scene: Scene, old: str, new: str | None) -> Scene:
    """Objects keep the old name too, if another source has a pick by it."""
    is_still_used = any(shot.pick(old) for shot in scene.shots)
    names = tuple(filter(None, (old if is_still_used else None, new)))

    def changed(obj: SceneObject) -> SceneObject:
        if old in obj.hidden_by:
            obj = obj.edited(hidden_by=(*(one for one in obj.hidden_by if one != old), *names))
        if isinstance(obj, Placed) and obj.follows == old and (new or not is_still_used):
            obj = obj.edited(follows=new)
        return obj

    return scene.holding(map(changed, scene.objects))
