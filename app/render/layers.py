"""Hands a shot's masks to the occlusion shader: the textures and uniforms of layers.glsl."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import moderngl
import numpy as np

from app.instance import NO_CLASS
from app.render.shot import Mask, Shot
from app.render.texture import Slot

LAYERS = ("sky", "person", "depth")
ABSENT, PLAIN, REFINED, LABELLED = range(4)
PARTS = ("confidence", "coefficients", "labels", "chosen")
SLOTS = (
    *(f"{n}_{part}" for n in LAYERS[:2] for part in PARTS),
    "depth_confidence",
    "person_factors",
)
ALL_ALIKE = np.ones((1, 1), np.float32)
NO_LABELS = np.full((1, 1), NO_CLASS, np.uint16)


def hiding(shot: Shot, names: Collection[str]) -> tuple[bool, ...]:
    return tuple(shot.settings.occlusion.enabled and name in names for name in LAYERS)


class Layers:
    def __init__(self, gl: moderngl.Context, first_unit: int) -> None:
        self._slots = {name: Slot(gl, unit) for unit, name in enumerate(SLOTS, first_unit)}

    def bind(self, shot: Shot, masks: Mapping[str, Mask], size: tuple[int, int]) -> dict[str, Any]:
        arrays: dict[str, np.ndarray | None] = {f"{name}_labels": NO_LABELS for name in LAYERS}
        states = []
        for name in LAYERS:
            mask = masks.get(name)
            if not mask or (name == "person" and _hides_nothing(mask, shot)):
                states.append(ABSENT)
            elif mask.labels is not None:
                states.append(LABELLED)
                arrays |= {f"{name}_labels": mask.labels, f"{name}_chosen": _chosen(mask.classes)}
            elif mask.coefficients is not None:
                states.append(REFINED)
                arrays[f"{name}_coefficients"] = mask.coefficients
            else:
                states.append(PLAIN)
                arrays[f"{name}_confidence"] = mask.confidence
        arrays["person_factors"] = ALL_ALIKE if shot.person_factors is None else shot.person_factors
        for name, slot in self._slots.items():
            slot.hold(arrays.get(name))
        return {name: slot.unit for name, slot in self._slots.items()} | {
            "layer_state": tuple(states),
            "layer_distance_m": tuple(shot.distances_m.get(name, 1.0) for name in LAYERS),
            "threshold": shot.settings.occlusion.threshold,
            "softness": shot.settings.occlusion.softness,
            "mirrored": shot.mirrored,
            "canvas_px": size,
        }

    def release(self) -> None:
        for slot in self._slots.values():
            slot.release()


def _hides_nothing(person: Mask, shot: Shot) -> bool:
    """Outdoors there is seldom anyone, and then no fragment need look."""
    wanted = shot.settings.occlusion
    plain = person.coefficients is None and person.labels is None
    return plain and person.confidence.max() < wanted.threshold - wanted.softness / 2


@lru_cache(maxsize=8)
def _chosen(classes: tuple[int, ...]) -> np.ndarray:
    chosen = np.zeros(NO_CLASS + 1, np.uint8)
    chosen[list(classes)] = 255
    return chosen.reshape(256, 256)
