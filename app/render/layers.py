"""Hands a shot's masks to the occlusion shader: the textures and uniforms of layers.glsl."""

from collections.abc import Collection, Mapping
from typing import Any

import moderngl
import numpy as np

from app.render.labels import LabelPass
from app.render.shot import Mask, Shot
from app.render.texture import Slot

LAYERS = ("sky", "person", "depth")
ABSENT, PLAIN, REFINED = range(3)
SLOTS = (
    "sky_confidence", "sky_coefficients", "person_confidence", "person_coefficients",
    "depth_confidence", "person_factors",
)  # fmt: skip
ALL_ALIKE = np.ones((1, 1), np.float32)


def hiding(shot: Shot, names: Collection[str]) -> tuple[bool, ...]:
    return tuple(shot.settings.occlusion.enabled and name in names for name in LAYERS)


class Layers:
    def __init__(self, gl: moderngl.Context, first_unit: int) -> None:
        self._slots = {name: Slot(gl, unit) for unit, name in enumerate(SLOTS, first_unit)}
        self.labels = LabelPass(gl, first_unit + len(SLOTS))

    def bind(
        self, shot: Shot, masks: Mapping[str, Mask], canvas: moderngl.Framebuffer
    ) -> dict[str, Any]:
        states = []
        for name in LAYERS:
            mask, slot = masks.get(name), self._slots[f"{name}_confidence"]
            states.append(ABSENT if not mask else PLAIN if mask.coefficients is None else REFINED)
            if mask and mask.labels is not None:
                self.labels.bind(mask.labels, mask.classes, slot.unit, canvas)
            else:
                slot.hold(mask.confidence if mask else None)
            if fitted := self._slots.get(f"{name}_coefficients"):
                fitted.hold(mask.coefficients if mask else None)
        factors = shot.person_factors
        self._slots["person_factors"].hold(ALL_ALIKE if factors is None else factors)
        return {name: slot.unit for name, slot in self._slots.items()} | {
            "layer_state": tuple(states),
            "layer_distance_m": tuple(shot.distances_m.get(name, 1.0) for name in LAYERS),
            "threshold": shot.settings.occlusion.threshold,
            "softness": shot.settings.occlusion.softness,
            "mirrored": shot.mirrored,
            "canvas_px": canvas.size,
        }

    def release(self) -> None:
        self.labels.release()
        for slot in self._slots.values():
            slot.release()
