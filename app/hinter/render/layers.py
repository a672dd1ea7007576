"""Hands a packet's masks to the occlusion shader: the textures and constants of layers.glsl."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import moderngl
import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.packet import OccludingLayer, Occlusion
from hinter.core.instance import NO_CLASS
from hinter.core.layers import Hides
from hinter.render.program import Uniforms, with_constants
from hinter.render.texture import DEPTH_UNIT, FIRST_LAYER_UNIT, HORIZON_UNIT, PAINT_UNIT, Slot

SHADER_SLOTS = 4  # so that many masks can hide one object
PLAIN, REFINED, LABELLED = 1, 2, 3
RULES = {Hides.OUTSIDE: 1, Hides.INSIDE: 2}
BEYOND_ALL_M = 1e30
PARTS = ("values", "labels", "factors")


class _Use(NamedTuple):
    name: str
    hides: Hides
    layer: OccludingLayer


class Layers:
    def __init__(self, gl: moderngl.Context) -> None:
        self._textures: dict[tuple[str, str], Slot] = defaultdict(lambda: Slot(gl, 0))
        self._paint = Slot(gl, PAINT_UNIT)
        self._horizon = Slot(gl, HORIZON_UNIT)
        self._nearness, self._bodies = Slot(gl, DEPTH_UNIT), Slot(gl, DEPTH_UNIT + 1)

    def bind(self, occlusion: Occlusion, names: Collection[str]) -> Uniforms:
        """The variant and the uniforms with which those layers hide."""
        depth = occlusion.layers.get("depth") if "depth" in names else None
        uses = []
        for name in occlusion.layers:
            if occlusion.table.spec(name).hides not in RULES:
                continue
            layer = occlusion.layers[name]
            if name in names:
                uses.append(_Use(name, occlusion.table.spec(name).hides, layer))
            elif depth:  # it only gives depth its outline
                uses.append(
                    _Use(
                        name,
                        occlusion.table.spec(name).hides,
                        OccludingLayer(layer.mask, BEYOND_ALL_M),
                    )
                )
        uses = [use for use in uses if not _hides_nothing(use, occlusion)]
        bound = self._bound(occlusion, uses, occlusion.paint, depth)
        if "sky" not in names or not (horizon := occlusion.horizon):
            return bound
        self._horizon.hold(horizon.texture)
        steps = horizon.nearest_m, horizon.steps_per_log
        terrain = {"horizon": HORIZON_UNIT, "horizon_steps": steps}
        return with_constants(bound | terrain, HAS_TERRAIN=True)

    def bind_alone(self, occlusion: Occlusion, name: str) -> Uniforms:
        """Puts one layer in the first slot, to read its confidence. Only a backdrop is painted."""
        layer = occlusion.layers.get(name)
        paint = occlusion.paint if occlusion.table.spec(name).hides is Hides.OUTSIDE else None
        return self._bound(occlusion, [_Use(name, Hides.OUTSIDE, layer)] if layer else [], paint)

    def release(self) -> None:
        own = self._paint, self._horizon, self._nearness, self._bodies
        for slot in (*own, *self._textures.values()):
            slot.release()

    def _bound(
        self,
        occlusion: Occlusion,
        uses: Sequence[_Use],
        paint: np.ndarray | None,
        depth: OccludingLayer | None = None,
    ) -> Uniforms:
        kinds = ("HIDES", "STATE", "FACTORS")
        constants = {f"{kind}_{slot}": 0 for kind in kinds for slot in range(SHADER_SLOTS)}
        uniforms: Uniforms = {"threshold": occlusion.threshold, "softness": occlusion.softness}
        distances_m = [1.0] * SHADER_SLOTS
        for slot, (name, hides, (mask, distance_m, factors)) in enumerate(uses[:SHADER_SLOTS]):
            state, values = _state_and_values(mask)
            distances_m[slot] = distance_m
            for kind, number in zip(kinds, (RULES[hides], state, factors is not None), strict=True):
                constants[f"{kind}_{slot}"] = int(number)
            for index, array in enumerate((values, mask.labels, factors)):
                if array is not None:
                    texture = self._textures[name, PARTS[index]]
                    texture.unit = FIRST_LAYER_UNIT + slot * len(PARTS) + index
                    texture.hold(array)
                    uniforms[f"{PARTS[index]}_{slot}"] = texture.unit
        nearness, bodies = (
            (depth.mask.confidence, depth.distance_factors) if depth else (None, None)
        )
        extras = {
            "HAS_PAINT": (self._paint, paint),
            "HAS_DEPTH": (self._nearness, nearness),
            "HAS_BODIES": (self._bodies, bodies),
        }
        for constant, (texture, array) in extras.items():
            constants[constant] = int(array is not None)
            if array is not None:
                texture.hold(array)
        return uniforms | {
            "variant": tuple(constants.items()),
            "depth_nearness": self._nearness.unit,
            "depth_bodies": self._bodies.unit,
            "depth_unit_m": depth.distance_m if depth else 1.0,
            "layer_distance_m": tuple(distances_m),
            "paint": PAINT_UNIT,
        }


def _state_and_values(mask: Mask) -> tuple[int, np.ndarray]:
    if mask.labels is not None:
        return LABELLED, _chosen(mask.classes)
    if mask.coefficients is not None:
        return REFINED, mask.coefficients
    return PLAIN, mask.confidence


def _hides_nothing(use: _Use, occlusion: Occlusion) -> bool:
    """Outdoors there is seldom anyone, and indoors no sky. Then no fragment need look."""
    mask = use.layer.mask
    only_outlines = use.layer.distance_m == BEYOND_ALL_M and occlusion.paint is None
    if not (use.hides is Hides.INSIDE or only_outlines) or _state_and_values(mask)[0] != PLAIN:
        return False
    return mask.confidence.max() < occlusion.threshold - occlusion.softness / 2


@lru_cache(maxsize=8)
def _chosen(classes: tuple[int, ...]) -> np.ndarray:
    chosen = np.zeros(NO_CLASS + 1, np.uint8)
    chosen[list(classes)] = 255
    return chosen.reshape(256, 256)
