"""Gives a new object a place in view, a size, and the layers that should hide it there."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np

from app import space
from app.render.shot import Shot
from app.scene.card import Flat, Text
from app.scene.model import Balloon, Solid
from app.scene.motions import Orbit, Spin
from app.scene.placed import AnchorName
from app.scene.planet import Planet
from app.scene.scene import Movable, Scene
from app.tracking.marker import MarkerTracker

MIN_PERSON, MIN_SKY = 0.02, 0.12  # of the frame
PLAIN_DISTANCE_M = 2.5
BY_THE_HEAD_M, ORBIT_M, ORBIT_S = 0.17, 0.3, 10.0


def share_of(sights: Mapping[str, np.ndarray], layer: str) -> float:
    return float(np.mean(sights[layer] > 0.5)) if layer in sights else 0.0


def is_of_a_person(sights: Mapping[str, np.ndarray]) -> bool:
    return share_of(sights, "person") > max(MIN_PERSON, share_of(sights, "sky") / 2)


def _shows_marker(shot: Shot) -> bool:
    tracker = MarkerTracker()
    tracker.update(shot.frame, shot.settings.scene.marker_size_m, 0)
    return tracker.camera_from_marker is not None


def suited_anchor(thing: Movable, shot: Shot) -> AnchorName:
    if "marker" in shot.anchors or _shows_marker(shot):
        return "marker"
    if is_of_a_person(shot.sights):
        return "screen" if isinstance(thing, Flat) else "head"
    return (
        "world" if share_of(shot.sights, "sky") > MIN_SKY and "world" in shot.anchors else "screen"
    )


def arrived(
    thing: Movable, shot: Shot, anchor: AnchorName | None = None, others: Scene | None = None
) -> Movable:
    """It keeps clear of the `others`: by default, those of the shot's scene."""
    anchor = anchor or suited_anchor(thing, shot)
    added = [t for t in (others or shot.scene).objects if isinstance(t, Solid | Flat)]
    earlier = sum(other.anchor == anchor and other != thing for other in added)
    at_rest: dict[str, Any] = dict.fromkeys(("orbit", "bob", "fly_by")) | {
        "rotation_deg": (0, 0, 0),
        "scale": 1,
    }
    size_m, changes = PLACES[anchor](thing, shot, earlier)
    changes = at_rest | {"anchor": anchor, "hidden_by": ("person",)} | changes
    if isinstance(thing, Solid):
        changes |= {"size_m": size_m, "standing": anchor == "marker"}
        if not isinstance(thing, Balloon):  # a corner shows a shape best
            changes["rotation_deg"] = _rounded(np.add(changes["rotation_deg"], (25, 0, 0)))
    elif isinstance(thing, Text):
        changes["size_m"] = min(0.8 * size_m, 2 * size_m / _ems(thing.text))
    elif isinstance(thing, Flat):
        changes["size_m"] = size_m
    elif isinstance(thing, Planet):
        changes["radius_m"] = size_m / 3
    else:
        across_m = (
            2 * thing.outer_radius_m if thing.kind == "ring" else 1.3 * thing.rotor_diameter_m
        )
        changes["scale"] = size_m / across_m
    return thing.edited(
        **{k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in changes.items()}
    )


def _ems(text: str) -> float:
    return max(
        1.0, *(sum(1 if c > "\u2e7f" else 0.62 for c in line) for line in [*text.splitlines(), ""])
    )


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(np.round(values, 3).tolist())


def _view_m(shot: Shot, distance_m: float) -> np.ndarray:
    """The frame's width and height at a distance."""
    return np.multiply(
        shot.frame.size, distance_m / shot.frame.intrinsics.focal_px(shot.frame.size[0])
    )


def _at(shot: Shot, place: tuple[float, float], distance_m: float, earlier: int) -> np.ndarray:
    """Later ones stand to each side in turn."""
    aside = 0.2 * ((earlier % 5 + 1) // 2) * (-1) ** earlier
    across = (place[0] + aside - 0.1) % 0.8 + 0.1 if aside else place[0]
    width_m, height_m = _view_m(shot, distance_m)
    return np.array([(across - 0.5) * width_m, distance_m, (0.5 - place[1]) * height_m])


def _on_the_screen(thing: Movable, shot: Shot, earlier: int) -> tuple[float, dict[str, Any]]:
    person = shot.sights.get("person", np.zeros((1, 1))) > 0.5
    place, distance_m = (0.5, 0.5), PLAIN_DISTANCE_M
    if person.mean() > MIN_PERSON:
        distance_m = max(2 * shot.distances_m["person"], PLAIN_DISTANCE_M)
        rows, columns = np.nonzero(person)
        beside = 0.78 if columns.mean() < person.shape[1] / 2 else 0.22
        top = min(max(rows.min() / len(person) + 0.08, 0.2), 0.5)
        place = (0.5, top) if isinstance(thing, Text) else (beside, 0.36)
    view_m = _view_m(shot, distance_m)
    size_m = 0.42 * (view_m[0] if isinstance(thing, Text) else view_m.min())
    return float(size_m), {"position_m": _rounded(_at(shot, place, distance_m, earlier))}


def _in_the_world(thing: Movable, shot: Shot, earlier: int) -> tuple[float, dict[str, Any]]:
    """In the most open sky, beyond the skyline."""
    sky = shot.sights.get("sky", np.zeros((1, 1))) > 0.5
    place, distance_m, share, layers = (0.5, 0.5), PLAIN_DISTANCE_M, 0.42, ("person",)
    if sky.mean() > MIN_SKY / 4:
        room = cv2.distanceTransform(np.pad(sky, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        central = 1 - 0.6 * np.abs(np.linspace(-1, 1, sky.shape[1]))
        row, column = np.unravel_index((room * central).argmax(), room.shape)
        share = float(np.clip(1.7 * room[row, column] / min(sky.shape), 0.2, 0.36))
        across = 0.5 if isinstance(thing, Text) else (column + 0.5) / sky.shape[1]
        place = (
            float(np.clip(across, 0.2, 0.8)),
            float(np.clip((row + 0.5) / len(sky), 0.6 * share, 0.8)),
        )
        distance_m, layers = 1.5 * shot.settings.occlusion.skyline_distance_m, ("sky", "person")  # type: ignore[assignment]
    world = shot.anchors.get("world")
    turn = world.camera_from_anchor[:3, :3].T if world else np.eye(3)
    view_m = _view_m(shot, distance_m)
    return float(share * (view_m[0] if isinstance(thing, Text) else view_m.min())), {
        "position_m": _rounded(turn @ _at(shot, place, distance_m, earlier)),
        "rotation_deg": _rounded(space.angles_deg(turn) * (1, isinstance(thing, Flat), 0)),
        "hidden_by": layers,
    }


def _around_the_head(thing: Movable, shot: Shot, earlier: int) -> tuple[float, dict[str, Any]]:
    """It starts beside the head, on its way behind it."""
    phase_deg = (295 + 137 * earlier - 360 * shot.frame.time_s / ORBIT_S) % 360
    radius_m = float(np.clip(0.3 * _view_m(shot, shot.distances_m["person"])[0], 0.16, ORBIT_M))
    orbit = Orbit(
        radius_m=round(radius_m, 2),
        period_s=ORBIT_S,
        phase_deg=round(phase_deg),
        plane_deg=(0, 10, 0),
    )
    spin = thing.spin or (Spin() if isinstance(thing, Solid) else None)
    return BY_THE_HEAD_M * radius_m / ORBIT_M, {
        "position_m": (0, 0, -0.04),
        "orbit": orbit,
        "spin": spin,
    }


def _over_a_hand(thing: Movable, shot: Shot, earlier: int) -> tuple[float, dict[str, Any]]:
    return 0.14, {"position_m": (0, 0, 0.1 + 0.15 * earlier)}


def _on_the_marker(thing: Movable, shot: Shot, earlier: int) -> tuple[float, dict[str, Any]]:
    size_m, angle = shot.settings.scene.marker_size_m, 2.4 * earlier
    aside_m = size_m * bool(earlier)
    up_m = size_m / 2 if isinstance(thing, Flat | Planet) else 0
    return size_m, {
        "position_m": _rounded(
            np.array([aside_m * math.cos(angle), aside_m * math.sin(angle), up_m])
        )
    }


PLACES: dict[str, Callable[[Movable, Shot, int], tuple[float, dict[str, Any]]]] = {
    "screen": _on_the_screen,
    "world": _in_the_world,
    "head": _around_the_head,
    "left_hand": _over_a_hand,
    "right_hand": _over_a_hand,
    "marker": _on_the_marker,
}
