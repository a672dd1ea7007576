"""The second stage: a pure function from a frame's state to what the renderer reads."""

from collections.abc import Mapping
from dataclasses import replace

from app.analysis.layers.mask import Mask
from app.compose.draw_items import draw_items
from app.compose.land import land_factors
from app.compose.lighting import lighting_of
from app.compose.packet import (
    UNSURE,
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
    """As the model gave them. Depth is then in the model's own unit."""
    layers = replace(state.analysis.layers, masks=state.analysis.layers.raw)
    return replace(state, analysis=replace(state.analysis, layers=layers, depth=None))


def raw_layer(state: FrameState, layer: str) -> RenderPacket:
    """One layer as the model gave it, with no other to shape it."""
    packet = compose(with_raw_masks(state))
    layers = {name: one for name, one in packet.occlusion.layers.items() if name == layer}
    return replace(packet, occlusion=replace(packet.occlusion, layers=layers))


def _occlusion(state: FrameState) -> Occlusion:
    found, wanted = state.analysis.layers, state.settings.occlusion
    factors = {"sky": land_factors(state), "person": state.analysis.people.distance_factors}
    layers = {
        name: OccludingLayer(mask, state.layer_distance_m(name), factors.get(name))
        for name, mask in found.masks.items()
    }
    if depth := state.analysis.depth:
        unit_m = depth.unit_m * state.layer_distance_m("depth")
        layers["depth"] = OccludingLayer(depth.background, unit_m, depth.body_distances)
    return Occlusion(
        layers,
        found.guide,
        state.alignment.paint,
        wanted.enabled,
        wanted.threshold,
        wanted.softness,
        wanted.unmix,
        UNSURE if not depth or depth.uncertainty is None else depth.uncertainty,
        survey.horizon if (survey := state.survey) else None,
    )


def _unaided(occlusion: Occlusion, raw: Mapping[str, Mask]) -> Occlusion:
    layers = {
        name: layer._replace(mask=raw[name])
        for name, layer in occlusion.layers.items()
        if name in raw
    }
    if "depth" in layers:  # its bodies are Hinter's work too
        layers["depth"] = layers["depth"]._replace(distance_factors=None)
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
