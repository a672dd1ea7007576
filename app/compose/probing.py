"""The rule of layers.glsl for a few points, on the CPU. A test holds the two together.

Tables and notices ask it of points that may lie under other objects, and with no GL context.
"""

from collections.abc import Collection

import cv2
import numpy as np

from app.compose.packet import RenderPacket
from app.core.images import size_of
from app.core.layers import LAYERS, Hides
from app.core.noise import smoothstep

ROW = 1024  # remap takes no more than 32,767 a side
NEARER_SPAN = 0.02  # of the layer's distance, to each side


def probe(
    packet: RenderPacket, points_m: np.ndarray, hidden_by: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """For points in the unmirrored camera's axes: which lie in the frame, and which show there."""
    places = packet.camera.projection.places(points_m)
    inside = np.asarray(((places >= 0) & (places < 1)).all(axis=1))
    share = visible_share(packet, places, np.linalg.norm(points_m, axis=1), hidden_by)
    return inside, inside & (share > 0.5)


def visible_share(
    packet: RenderPacket, places: np.ndarray, distances_m: np.ndarray, hidden_by: Collection[str]
) -> np.ndarray:
    occlusion, share = packet.occlusion, np.ones(len(places))
    reach = max(min(occlusion.softness / 2, occlusion.threshold, 1 - occlusion.threshold), 1e-4)
    for name in occlusion.layers.keys() & hidden_by if occlusion.enabled else ():
        layer, hides = occlusion.layers[name], LAYERS[name].hides
        level, layer_m = confidence_at(packet, name, places), np.float64(layer.distance_m)
        if layer.distance_factors is not None:
            layer_m = layer_m * _sampled(layer.distance_factors, places)
        if hides is Hides.BY_DEPTH:
            hiding, layer_m = np.ones_like(level), layer_m * (1 / np.maximum(level, 1e-6) - 1)
        else:
            inside = np.clip((level - occlusion.threshold) / (2 * reach) + 0.5, 0, 1)
            hiding = inside if hides is Hides.INSIDE else 1 - inside
        ratio = distances_m / np.maximum(layer_m, 1e-3)
        share *= 1 - hiding * smoothstep(1 - NEARER_SPAN, 1 + NEARER_SPAN, ratio)
    return share


def confidence_at(packet: RenderPacket, layer: str, places: np.ndarray) -> np.ndarray:
    occlusion, hides = packet.occlusion, LAYERS[layer].hides
    mask = occlusion.layers[layer].mask
    if mask.coefficients is None:
        level = _sampled(mask.confidence, places)
    else:
        colour = _sampled(packet.image if occlusion.guide is None else occlusion.guide, places)
        fit = _sampled(mask.coefficients, places)
        level = np.clip((fit[:, :3] * colour / 255).sum(axis=1) + fit[:, 3], 0, 1)
    if occlusion.paint is None or hides is Hides.BY_DEPTH:
        return level
    said = np.maximum((_sampled(occlusion.paint, places) - 128.0) / 127, -1)
    if hides is Hides.OUTSIDE:
        return level + ((said > 0) - level) * np.abs(said)
    return level * (1 - np.maximum(said, 0))


def _sampled(array: np.ndarray, places: np.ndarray) -> np.ndarray:
    pixels = (places.clip(0, 1) * size_of(array) - 0.5).astype(np.float32)
    grid = np.resize(pixels, (len(pixels) // ROW + 1, ROW, 2))
    values = cv2.remap(array, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return values.reshape(-1, *array.shape[2:])[: len(pixels)]
