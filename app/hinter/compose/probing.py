"""The rule of layers.glsl for a few points, on the CPU. A test holds the two together.

Tables and notices ask it of points that may lie under other objects, and with no GL context.
"""

from collections.abc import Collection
from functools import reduce

import cv2
import numpy as np

from hinter.analysis.nearness import distance_of
from hinter.compose.packet import RenderPacket
from hinter.core.images import as_shares, size_of
from hinter.core.layers import DEPTH, Hides
from hinter.core.noise import smoothstep
from hinter.windfarm.horizon import LOWEST, columns_of

ROW = 1024  # remap takes no more than 32,767 a side
BATCH = 2**18  # pixels at a time, which bounds the memory for a large photo
_Part = tuple[np.ndarray, np.ndarray]
NEARER_SPAN = 0.02  # of the layer's distance, to each side
TREES = 0.012  # of slope: how far above the bare skyline its own cover may reach
LEAST_CLEARANCE = 0.04  # of the eye's height


def probe(
    packet: RenderPacket,
    points_m: np.ndarray,
    hidden_by: Collection[str],
    support: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """For points in the unmirrored camera's axes: which lie in the frame, and which show there."""
    places = packet.camera.projection.places(points_m)
    inside = np.asarray(((places >= 0) & (places < 1)).all(axis=1))
    share = visible_share(packet, places, np.linalg.norm(points_m, axis=1), hidden_by, support)
    return inside, inside & (share > 0.5)


def visible_share(
    packet: RenderPacket,
    places: np.ndarray,
    distances_m: np.ndarray,
    hidden_by: Collection[str],
    support: np.ndarray | None = None,
) -> np.ndarray:
    """`support` is that of a standing item."""
    occlusion, share = packet.occlusion, np.ones(len(places))
    hidden_by = occlusion.table.expanded(hidden_by)
    names = occlusion.layers.keys() & hidden_by if occlusion.enabled else set()
    terrain = None
    if occlusion.enabled and any(occlusion.table.spec(name).is_backdrop for name in hidden_by):
        terrain = by_terrain(packet, places, distances_m)
    for name in names:
        spec = occlusion.table.spec(name)
        if not (spec.is_body or spec.is_backdrop):
            continue
        layer, inside = occlusion.layers[name], _decided(packet, name, places)
        factors = 1 if layer.distance_factors is None else _sampled(layer.distance_factors, places)
        hiding = inside if spec.is_body else 1 - inside
        layer_m = layer.distance_m * factors
        if spec.is_backdrop and terrain:
            layer_m = np.where(
                factors > 0, layer_m, np.where(terrain[1] > 0, terrain[1], layer.distance_m)
            )
        share *= 1 - hiding * _nearer(layer_m, distances_m)
    if terrain:
        share = np.minimum(share, terrain[0])
    if DEPTH in names:
        (body, body_m), (background, background_m) = _depth_parts(packet, places)
        before = _nearer(background_m, distances_m)
        if support is not None:
            uncertainty = _sampled(occlusion.depth_uncertainty, places)
            height = 1 - background_m * (packet.camera.projection.rays_at(places) @ support)
            ahead = (distances_m / np.maximum(background_m, 1e-3) - 1) / uncertainty
            clearance = LEAST_CLEARANCE + uncertainty
            before = smoothstep(clearance, 1.5 * clearance, height) * smoothstep(0.5, 1.5, ahead)
        hidden = body * _nearer(body_m, distances_m) + background * before
        share = np.minimum(share, 1 - hidden)
    return share


def by_terrain(packet: RenderPacket, places: np.ndarray, distances_m: np.ndarray) -> _Part | None:
    """As in terrain.glsl: how much the bare earth leaves in sight, and the land's distance."""
    if not (horizon := packet.occlusion.horizon):
        return None
    east, north, up = packet.camera.rotation @ packet.camera.projection.rays_at(places).T
    level, bearing_deg = np.hypot(east, north), np.degrees(np.arctan2(east, north))
    slope, skyline = up / np.maximum(level, 1e-9), horizon.skyline(bearing_deg)
    clearance = slope - horizon.slope_before(bearing_deg, distances_m * level)
    in_sight = np.clip(clearance * packet.projection.focal_px + 0.5, 0, 1)
    if packet.occlusion.paint is not None:
        in_sight = np.maximum(in_sight, np.abs(_said(packet.occlusion.paint, places)))
    ridge_m = horizon.skyline_m[columns_of(bearing_deg)] * (slope < skyline + TREES)
    return in_sight, np.where(slope < skyline, 1e30, ridge_m) * (skyline > LOWEST / 2)


def _said(paint: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.maximum((_sampled(paint, places) - 128.0) / 127, -1)


def distance_map_m(packet: RenderPacket) -> np.ndarray:
    """Depth's distance along each ray, at the packet's size. Sky is infinite, and unknown is 0."""
    width, height = packet.view.size
    distances_m = np.zeros((height, width), np.float32)
    rows = max(BATCH // width, 1)
    for top in range(0, height, rows):
        strip = distances_m[top : top + rows]
        down, across = np.indices(strip.shape, np.float32).reshape(2, -1) + 0.5
        places = np.column_stack([across / width, (top + down) / height])
        strip[:] = distances_at_m(packet, places).reshape(strip.shape)
    return distances_m


def distances_at_m(packet: RenderPacket, places: np.ndarray) -> np.ndarray:
    if DEPTH not in packet.occlusion.layers:
        return np.zeros(len(places))
    (body, body_m), (background, background_m) = _depth_parts(packet, places)
    is_sky = (1 - body - background > np.maximum(body, background)) & (background_m > 0)
    return np.where(is_sky, np.inf, np.where(body > background, body_m, background_m))


def _depth_parts(packet: RenderPacket, places: np.ndarray) -> tuple[_Part, _Part]:
    """For bodies, and for the background: its share of each place, and its distance there."""
    layers = packet.occlusion.layers
    depth, nothing = layers[DEPTH], np.zeros(len(places), np.float32)

    def covered(rule: Hides) -> np.ndarray:
        names = (name for name in layers if packet.occlusion.table.spec(name).hides is rule)
        return reduce(np.maximum, (_decided(packet, name, places) for name in names), nothing)

    body, body_m = nothing, nothing
    if depth.distance_factors is not None:
        body = covered(Hides.INSIDE)
        body_m = depth.distance_m * _sampled(depth.distance_factors, places)
    background_m = depth.distance_m * distance_of(_sampled(depth.mask.finest, places))
    return (body, body_m), ((1 - body) * (1 - covered(Hides.OUTSIDE)), background_m)


def _decided(packet: RenderPacket, layer: str, places: np.ndarray) -> np.ndarray:
    confidence = confidence_at(packet, layer, places)
    is_matte = packet.occlusion.layers[layer].mask.alpha is not None
    return confidence if is_matte else packet.occlusion.decided(confidence)


def _nearer(layer_m: np.ndarray | float, distances_m: np.ndarray) -> np.ndarray:
    return smoothstep(1 - NEARER_SPAN, 1 + NEARER_SPAN, distances_m / np.maximum(layer_m, 1e-3))


def confidence_at(packet: RenderPacket, layer: str, places: np.ndarray) -> np.ndarray:
    occlusion, hides = packet.occlusion, packet.occlusion.table.spec(layer).hides
    mask = occlusion.layers[layer].mask
    if mask.alpha is not None:
        level = as_shares(_sampled(mask.alpha, places))
    elif mask.coefficients is None:
        level = _sampled(mask.confidence, places)
    else:
        colour = _sampled(packet.image if occlusion.guide is None else occlusion.guide, places)
        fit = _sampled(mask.coefficients, places)
        level = np.clip((fit[:, :3] * colour / 255).sum(axis=1) + fit[:, 3], 0, 1)
    if occlusion.paint is None:
        return level
    said = _said(occlusion.paint, places)
    if hides is Hides.OUTSIDE:
        return level + ((said > 0) - level) * np.abs(said)
    return level * (1 - np.maximum(said, 0))


def _sampled(array: np.ndarray, places: np.ndarray) -> np.ndarray:
    pixels = (places.clip(0, 1) * size_of(array) - 0.5).astype(np.float32)
    grid = np.resize(pixels, (len(pixels) // ROW + 1, min(len(pixels) or 1, ROW), 2))
    values = cv2.remap(array, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return values.reshape(-1, *array.shape[2:])[: len(pixels)]
