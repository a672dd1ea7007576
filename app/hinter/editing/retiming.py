"""Edits to when an object shows, and to its keys."""

from collections.abc import Callable
from functools import partial

from hinter.scene.scene_object import Placed
from hinter.scene.timing import SAME_TIME_S, Key

SHORTEST_S = 0.05


def grip_at(
    obj: Placed, time_s: float, reach_s: float, duration_s: float
) -> Callable[[float], Placed] | None:
    """What dragging from that time to another makes of it: a key, an end or the whole moves."""
    end_s = min(obj.end_s or duration_s, duration_s)
    if key := _key_near(obj, time_s, reach_s):
        return partial(_key_moved, obj, key)
    if abs(time_s - obj.start_s) < reach_s:
        return lambda to_s: starting(obj, min(to_s, end_s - SHORTEST_S))
    if abs(time_s - end_s) < reach_s:
        return lambda to_s: ending(obj, None if to_s >= duration_s else max(to_s, SHORTEST_S))
    if obj.start_s < time_s < end_s:
        return lambda to_s: _shifted(obj, min(to_s - time_s, duration_s - SHORTEST_S - obj.start_s))
    return None


def starting(obj: Placed, start_s: float) -> Placed:
    """An end that would come first is given up."""
    end_s = obj.end_s if obj.end_s and obj.end_s > start_s else None
    return obj.edited(start_s=round(max(start_s, 0), 3), end_s=end_s)


def ending(obj: Placed, end_s: float | None) -> Placed:
    return obj.edited(end_s=round(max(end_s, obj.start_s + SHORTEST_S), 3) if end_s else None)


def key_switched(obj: Placed, time_s: float, reach_s: float = SAME_TIME_S) -> Placed:
    """Takes the key there away, or else adds one that changes nothing."""
    if key := _key_near(obj, time_s, reach_s):
        return obj.at(time_s).edited(keys=[other for other in obj.keys if other is not key])
    return obj.at(time_s).keyed(time_s)


def has_key_at(obj: Placed, time_s: float) -> bool:
    return bool(_key_near(obj, time_s, SAME_TIME_S))


def _key_near(obj: Placed, time_s: float, reach_s: float) -> Key | None:
    nearest = min(obj.keys, key=lambda key: abs(key.time_s - time_s), default=None)
    return nearest if nearest and abs(nearest.time_s - time_s) <= reach_s else None


def _key_moved(obj: Placed, key: Key, to_s: float) -> Placed:
    return obj.edited(keys=[one.edited(time_s=to_s) if one is key else one for one in obj.keys])


def _shifted(obj: Placed, by_s: float) -> Placed:
    def later(time_s: float) -> float:
        return round(max(time_s + max(by_s, -obj.start_s), 0), 3)

    keys = [key.edited(time_s=later(key.time_s)) for key in obj.keys]
    return obj.edited(start_s=later(obj.start_s), end_s=obj.end_s and later(obj.end_s), keys=keys)
