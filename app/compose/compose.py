"""The second stage: a pure function from a frame's state to what the renderer reads."""

from collections.abc import Mapping
from dataclasses import replace

from app.analysis.layers.mask import Mask
from app.compose.draw_items import draw_items
from app.compose.land import land_factors
from app.compose.lighting import lighting_of
from app.compose.packet import (
    Comparison,
    OccludingLayer,
    Occlusion,
    OutputView,
    RenderPacket,
    Style,
)
from app.compose.state import FrameState


def compose(state: FrameState) -> RenderPacket:
    """The whole frame, at its own size."""
    frame, occlusion = state.frame, _occlusion(state)
    return RenderPacket(
        frame.image,
        frame.time_s,
        state.camera,
        OutputView((0, 0, *frame.size), frame.size, state.mirrored),
        draw_items(state),
        occlusion,
        lighting_of(state),
        _style(state, occlusion),
    )


def with_raw_masks(state: FrameState) -> FrameState:
    """As the model gave them."""
    layers = state.analysis.layers
    return replace(
        state, analysis=replace(state.analysis, layers=replace(layers, masks=layers.raw))
    )


def _occlusion(state: FrameState) -> Occlusion:
    found, wanted = state.analysis.layers, state.settings.occlusion
    factors = {"sky": land_factors(state), "person": state.analysis.people.distance_factors}
    layers = {
        name: OccludingLayer(mask, state.layer_distance_m(name), factors.get(name))
        for name, mask in found.masks.items()
    }
    return Occlusion(
        layers,
        found.guide,
        state.alignment.paint,
        wanted.enabled,
        wanted.threshold,
        wanted.softness,
        wanted.unmix,
    )


def _unaided(occlusion: Occlusion, raw: Mapping[str, Mask]) -> Occlusion:
    layers = {
        name: layer._replace(mask=raw[name])
        for name, layer in occlusion.layers.items()
        if name in raw
    }
    return replace(occlusion, layers=layers, guide=None, paint=None, unmix=False)


def _style(state: FrameState, occlusion: Occlusion) -> Style:
    view, layers = state.settings.view, state.analysis.layers
    return Style(
        view.mode,
        frozenset(state.scene.layers),
        tinted=view.compare and view.tint,
        comparison=(
            Comparison(_unaided(occlusion, layers.raw), view.divider) if view.compare else None
        ),
        labels=layers.labels,
        instances=state.analysis.people.instances if view.overlay else (),
    )
