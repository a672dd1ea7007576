"""The second stage: a pure function from a frame's state to what the renderer reads."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.compose.draw_items import draw_items
from hinter.compose.edges import with_edges
from hinter.compose.filming import optics_of
from hinter.compose.land import land_factors
from hinter.compose.lighting import lighting_of
from hinter.compose.packet import (
    UNSURE,
    Background,
    Comparison,
    OccludingLayer,
    Occlusion,
    OutputView,
    RenderPacket,
    Style,
)
from hinter.compose.state import FrameState
from hinter.core.camera import Window
from hinter.core.layers import DEPTH, Distance
from hinter.loaders.background import BACKGROUND
from hinter.scene.background import BLUR, fill_of
from hinter.scene.edges import edges_of

NEARBY = 0.012  # of the frame: how far around a person's edge the real background is read


def compose(
    state: FrameState, crop: Window | None = None, size: tuple[int, int] | None = None
) -> RenderPacket:
    """By default the whole frame, at its own size."""
    frame, occlusion = state.frame, _occlusion(state)
    window = crop or (0, 0, *frame.size)
    lighting = lighting_of(state)
    optics = optics_of(state)
    return RenderPacket(
        image=frame.image,
        time_s=frame.time_s,
        camera=state.camera,
        view=OutputView(window, size or frame.size, state.mirrored),
        items=draw_items(state, window, lighting, optics.shutter_s),
        occlusion=occlusion,
        lighting=lighting,
        style=_style(state, occlusion),
        background=_background(state),
        crop=crop,
        optics=optics,
    )


def with_raw_masks(state: FrameState) -> FrameState:
    """As the model gave them. Depth is then in the model's own unit."""
    layers = replace(state.analysis.layers, masks=state.analysis.layers.raw)
    return replace(state, analysis=replace(state.analysis, layers=layers, depth=None))


def raw_layer(state: FrameState, layer: str) -> RenderPacket:
    """One layer as the model gave it, with no other to shape it."""
    unadjusted = replace(state, settings=state.settings.changed({"occlusion.edges": ""}))
    packet = compose(with_raw_masks(unadjusted))
    layers = {name: one for name, one in packet.occlusion.layers.items() if name == layer}
    return replace(packet, occlusion=replace(packet.occlusion, layers=layers))


def _occlusion(state: FrameState) -> Occlusion:
    found, wanted = state.analysis.layers, state.settings.occlusion
    layers = {name: _occluding(state, name, mask) for name, mask in found.masks.items()}
    if depth := state.analysis.depth:
        unit_m = depth.unit_m * state.depth_scale
        layers[DEPTH] = OccludingLayer(depth.background, unit_m, depth.body_distances)
    if fill_of(state.settings.scene.background) not in (None, BLUR):  # the rest is gone
        layers = {name: one for name, one in layers.items() if found.table.spec(name).foreground}
    occlusion = Occlusion(
        layers=layers,
        guide=found.guide,
        paint=state.alignment.paint,
        enabled=wanted.enabled,
        threshold=wanted.threshold,
        softness=wanted.softness,
        unmix=wanted.unmix,
        depth_uncertainty=UNSURE if not depth or depth.uncertainty is None else depth.uncertainty,
        horizon=survey.horizon if (survey := state.survey) else None,
        table=found.table,
        foreground=found.foreground if wanted.unmix else None,
    )
    if not wanted.edges:
        return occlusion
    return with_edges(occlusion, edges_of(wanted.edges), state.frame.image)


def _occluding(state: FrameState, name: str, mask: Mask) -> OccludingLayer:
    source = state.analysis.layers.table.spec(name).distance
    depth = state.analysis.depth
    if source is Distance.EACH_BODY and depth and depth.body_distances is not None:
        return OccludingLayer(mask, depth.unit_m * state.depth_scale, depth.body_distances)
    factors = None
    if source is Distance.SKYLINE:
        factors = land_factors(state)
    elif source is Distance.HEADS:
        factors = state.analysis.people.distance_factors
    return OccludingLayer(mask, state.layer_distance_m(name), factors)


def _background(state: FrameState) -> Background | None:
    """A file that is not loaded yet leaves it blurred, so the room never shows by accident."""
    fill, blur = fill_of(state.settings.scene.background), state.settings.scene.blur / 100
    if isinstance(fill, tuple):
        return Background(_swatch(fill), NEARBY)
    if fill and (loaded := state.assets.ready.get(BACKGROUND)):
        return Background(loaded.texture.pixels, NEARBY)
    return Background(None, blur) if fill else None


@lru_cache(maxsize=1)
def _swatch(colour: tuple[int, ...]) -> np.ndarray:
    return np.array([[(*colour, 255)]], np.uint8)


def _unaided(occlusion: Occlusion, raw: Mapping[str, Mask]) -> Occlusion:
    layers = {
        name: layer._replace(mask=raw[name])
        for name, layer in occlusion.layers.items()
        if name in raw
    }
    if DEPTH in layers:  # its bodies are Hinter's work too
        layers[DEPTH] = layers[DEPTH]._replace(distance_factors=None)
    return replace(occlusion, layers=layers, guide=None, paint=None, unmix=False, foreground=None)


def _style(state: FrameState, occlusion: Occlusion) -> Style:
    view, layers = state.settings.view, state.analysis.layers
    return Style(
        view.mode,
        frozenset(state.scene.layers_in(layers.table)),
        tinted=view.compare and view.tint,
        comparison=(
            Comparison(_unaided(occlusion, layers.raw), view.divider) if view.compare else None
        ),
        labels=layers.labels,
        instances=state.analysis.people.instances if view.overlay else (),
        final=state.analysis.is_final,
    )
