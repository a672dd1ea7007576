"""Hands a shot's masks to the occlusion shader: the textures and constants of layers.glsl."""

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
SLOTS = (
    *(f"{name}_{part}" for name in LAYERS[:2] for part in ("values", "labels")),
    *("depth_values", "person_factors", "land_factors", "corrections"),
)


class Layers:
    def __init__(self, gl: moderngl.Context, first_unit: int) -> None:
        self._slots = {name: Slot(gl, unit) for unit, name in enumerate(SLOTS, first_unit)}

    def bind(self, shot: Shot, masks: Mapping[str, Mask], used: Collection[str]) -> dict[str, Any]:
        """The variant and the uniforms, for the layers that are `used`."""
        arrays: dict[str, np.ndarray | None] = {}
        states = dict.fromkeys(LAYERS, ABSENT)
        for name in LAYERS:
            mask = masks.get(name)
            if not mask or name not in used or (name == "person" and _hides_nothing(mask, shot)):
                continue
            if mask.labels is not None:
                states[name], values = LABELLED, _chosen(mask.classes)
            elif mask.coefficients is not None:
                states[name], values = REFINED, mask.coefficients
            else:
                states[name], values = PLAIN, mask.confidence
            arrays |= {f"{name}_values": values, f"{name}_labels": mask.labels}
        extras = {
            "person_factors": shot.person_factors if states["person"] else None,
            "land_factors": shot.land_factors if states["sky"] else None,
            "corrections": shot.corrections if masks is not shot.stale_masks else None,
        }
        for name, array in (arrays | extras).items():
            if array is not None:
                self._slots[name].hold(array)
        constants = states | {
            f"has_{name}": int(array is not None) for name, array in extras.items()
        }
        return {name: slot.unit for name, slot in self._slots.items()} | {
            "variant": tuple((name.upper(), value) for name, value in constants.items()),
            "layer_distance_m": tuple(shot.distances_m.get(name, 1.0) for name in LAYERS),
            "threshold": shot.settings.occlusion.threshold,
            "softness": shot.settings.occlusion.softness,
            "mirrored": shot.mirrored,
            "part": shot.part,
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
