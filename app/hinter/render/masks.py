"""Hands a packet's layers to masks.glsl and layers.glsl, as textures, uniforms and constants."""

from collections.abc import Collection, Mapping
from enum import IntEnum
from functools import lru_cache

import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.packet import OccludingLayer, Occlusion
from hinter.core.images import as_bytes
from hinter.core.instance import NO_CLASS
from hinter.render.atlas import Atlas
from hinter.render.context import Context, release_all
from hinter.render.program import Uniforms, with_constants
from hinter.render.texture import FIRST_LAYER_UNIT, TextureBinding

MAX_BODIES = 32  # in view at once. Beyond that, the farthest hide nothing
BEYOND_ALL_M = 1e30
# Each sampler has a unit of its own. A variant has a sampler if the constant beside it is 1.
SAMPLERS = {
    "backdrop_values": None,
    "backdrop_labels": None,
    "backdrop_factors": "HAS_BACKDROP_FACTORS",
    "paint": "HAS_PAINT",
    "horizon": "HAS_TERRAIN",
    "depth_nearness": "HAS_DEPTH",
    "depth_bodies": "HAS_DEPTH_BODIES",
    "depth_uncertainty": "HAS_SUPPORT",
}
FIRST_ATLAS_UNIT = FIRST_LAYER_UNIT + len(SAMPLERS)


class MaskForm(IntEnum):
    """masks.glsl numbers them the same."""

    ABSENT = 0
    PLAIN = 1
    REFINED = 2
    LABELLED = 3
    MATTE = 4


class MaskTextures:
    def __init__(self, context: Context) -> None:
        self._bindings = {
            name: TextureBinding(context.gl, unit)
            for unit, name in enumerate(SAMPLERS, FIRST_LAYER_UNIT)
        }
        self._levels = Atlas(context, FIRST_ATLAS_UNIT, as_bytes)
        self._coefficients = Atlas(context, FIRST_ATLAS_UNIT + 1, np.asarray)
        self._factors = Atlas(context, FIRST_ATLAS_UNIT + 2, np.asarray)

    def bind(
        self, occlusion: Occlusion, names: Collection[str], support: np.ndarray | None = None
    ) -> Uniforms:
        """The variant and uniforms with which those layers hide an object on that `support`."""
        table = occlusion.table
        names = table.expanded(names)
        depth = next((occlusion.layers.get(n) for n in names if not table.spec(n).is_mask), None)
        backdrop, bodies = None, []
        for name, layer in occlusion.layers.items():
            spec = table.spec(name)
            if name not in names:
                if not depth:
                    continue
                layer = OccludingLayer(layer.mask, BEYOND_ALL_M)  # It only gives depth an outline.
            if spec.is_body and not _is_empty(layer.mask, occlusion):
                bodies.append(layer)
            elif spec.is_backdrop and (
                name in names or occlusion.paint is not None or not _is_empty(layer.mask, occlusion)
            ):
                backdrop = layer
        arrays = {"paint": occlusion.paint}
        uniforms: Uniforms = {}
        is_fine = False
        if depth:
            is_fine = depth.mask.alpha is not None
            arrays["depth_nearness"] = depth.mask.alpha if is_fine else depth.mask.confidence
            arrays["depth_bodies"] = depth.distance_factors
            uniforms["depth_unit_m"] = depth.distance_m
        if depth and support is not None:
            arrays["depth_uncertainty"] = occlusion.depth_uncertainty
            uniforms["support"] = support
        if (horizon := occlusion.horizon) and any(table.spec(name).is_backdrop for name in names):
            arrays["horizon"] = horizon.texture
            uniforms["horizon_steps"] = horizon.nearest_m, horizon.steps_per_log
        return self._with_bodies(
            uniforms | self._bound(occlusion, backdrop, arrays, is_fine), occlusion, bodies
        )

    def bind_alone(self, occlusion: Occlusion, name: str) -> Uniforms:
        """Puts one layer in the backdrop's place, to read its confidence. Only that is painted."""
        paint = occlusion.paint if occlusion.table.spec(name).is_backdrop else None
        uniforms = self._bound(occlusion, occlusion.layers.get(name), {"paint": paint})
        return self._with_bodies(uniforms, occlusion, [])

    def release(self) -> None:
        release_all(*self._bindings.values(), self._levels, self._coefficients, self._factors)

    def _bound(
        self,
        occlusion: Occlusion,
        backdrop: OccludingLayer | None,
        arrays: Mapping[str, np.ndarray | None],
        has_fine_depth: bool = False,
    ) -> Uniforms:
        """Binds the backdrop and those arrays, each to the sampler of its name."""
        uniforms: Uniforms = {"threshold": occlusion.threshold, "softness": occlusion.softness}
        form, arrays = MaskForm.ABSENT, dict(arrays)
        if backdrop:
            form, arrays["backdrop_values"] = _form_and_values(backdrop.mask)
            if form is MaskForm.PLAIN and backdrop.mask.labels is not None:
                form, arrays["backdrop_values"] = MaskForm.LABELLED, _chosen(backdrop.mask.classes)
                arrays["backdrop_labels"] = backdrop.mask.labels
            arrays["backdrop_factors"] = backdrop.distance_factors
            uniforms["backdrop_distance_m"] = backdrop.distance_m
        for name, array in arrays.items():
            if array is not None:
                self._bindings[name].hold(array)
                uniforms[name] = self._bindings[name].unit
        present = {constant: name in uniforms for name, constant in SAMPLERS.items() if constant}
        return with_constants(
            uniforms,
            BACKDROP=form,
            HAS_FINE_DEPTH=has_fine_depth,
            HAS_FOREGROUND=occlusion.foreground is not None,
            **present,
        )

    def _with_bodies(
        self, uniforms: Uniforms, occlusion: Occlusion, bodies: list[OccludingLayer]
    ) -> Uniforms:
        bodies = sorted(bodies, key=lambda body: body.distance_m)[:MAX_BODIES]
        if bodies:
            self._upload_bodies(occlusion)
        rows = MAX_BODIES if len(bodies) > 1 else len(bodies)
        tiles, factor_tiles = np.zeros((2, rows, 4), np.float32)
        facts = np.zeros((rows, 2), np.float32)
        forms = set()
        for row, body in enumerate(bodies):
            form, values = _form_and_values(body.mask)
            forms.add(form)
            tiles[row] = self._atlas_for(form).tile_of(values)
            facts[row] = form, body.distance_m
            if body.distance_factors is not None:
                factor_tiles[row] = self._factors.tile_of(body.distance_factors)
        uniforms = uniforms | {
            "body_count": len(bodies),
            "body_tiles": tiles.tobytes(),
            "body_factor_tiles": factor_tiles.tobytes(),
            "body_facts": facts.tobytes(),
            "body_levels": self._levels.unit,
            "body_coefficients": self._coefficients.unit,
            "body_factors": self._factors.unit,
        }
        return with_constants(
            uniforms,
            BODY_ROWS=rows,
            HAS_BODY_LEVELS=bool(forms - {MaskForm.REFINED}),
            HAS_BODY_COEFFICIENTS=MaskForm.REFINED in forms,
            HAS_BODY_FACTORS=bool(factor_tiles.any()),
        )

    def _upload_bodies(self, occlusion: Occlusion) -> None:
        """All of the frame's, so that objects which others hide need no second upload."""
        held: dict[Atlas, list[np.ndarray]] = {self._levels: [], self._coefficients: []}
        held[self._factors] = []
        for name, layer in occlusion.layers.items():
            if occlusion.table.spec(name).is_body and not _is_empty(layer.mask, occlusion):
                form, values = _form_and_values(layer.mask)
                held[self._atlas_for(form)].append(values)
                if layer.distance_factors is not None:
                    held[self._factors].append(layer.distance_factors)
        for atlas, arrays in held.items():
            atlas.hold(arrays)

    def _atlas_for(self, form: MaskForm) -> Atlas:
        return self._coefficients if form is MaskForm.REFINED else self._levels


def _form_and_values(mask: Mask) -> tuple[MaskForm, np.ndarray]:
    if mask.alpha is not None:
        return MaskForm.MATTE, mask.alpha
    if mask.coefficients is not None:
        return MaskForm.REFINED, mask.coefficients
    return MaskForm.PLAIN, mask.confidence


def _is_empty(mask: Mask, occlusion: Occlusion) -> bool:
    """Outdoors there is seldom anyone, and indoors no sky. Then no fragment need look."""
    if mask.labels is not None or _form_and_values(mask)[0] is not MaskForm.PLAIN:
        return False
    return mask.confidence.max() < occlusion.threshold - occlusion.softness / 2


@lru_cache(maxsize=8)
def _chosen(classes: tuple[int, ...]) -> np.ndarray:
    chosen = np.zeros(NO_CLASS + 1, np.uint8)
    chosen[list(classes)] = 255
    return chosen.reshape(256, 256)
