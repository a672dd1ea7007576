"""Whether points show in a shot. It is the rule of layers.glsl, for a few points on the CPU."""

from collections.abc import Collection

import cv2
import numpy as np

from app import space
from app.frame import size_of
from app.render.shot import Shot

ROW = 1024  # remap takes no more than 32,767 a side


def places_of(shot: Shot, points_m: np.ndarray) -> np.ndarray:
    """In fractions of the frame, for points in the unmirrored camera's axes."""
    lens = shot.frame.intrinsics.pixel_from_ray(shot.frame.size)
    return (space.project(points_m, lens) + 0.5) / shot.frame.size


def probe(
    shot: Shot, points_m: np.ndarray, hidden_by: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """For each point: whether it lies in the frame, and whether it shows there."""
    places, distances_m = places_of(shot, points_m), np.linalg.norm(points_m, axis=1)
    inside = np.asarray(((places >= 0) & (places < 1)).all(axis=1))
    showing, wanted = inside.copy(), shot.settings.occlusion
    for layer in shot.masks.keys() & hidden_by if wanted.enabled else ():
        level, layer_m = confidence_at(shot, layer, places), shot.distances_m[layer]
        if layer == "depth":
            showing &= level * (distances_m + layer_m) < layer_m
            continue
        factors = shot.land_factors if layer == "sky" else shot.person_factors
        nearer = distances_m < layer_m * (1 if factors is None else _sampled(factors, places))
        showing &= nearer | ((level > wanted.threshold) == (layer == "sky"))
    return inside, showing


def confidence_at(shot: Shot, layer: str, places: np.ndarray) -> np.ndarray:
    mask = shot.masks[layer]
    if mask.coefficients is None:
        level = _sampled(mask.confidence, places)
    else:
        colour = _sampled(shot.frame.image if shot.guide is None else shot.guide, places) / 255
        fit = _sampled(mask.coefficients, places)
        level = np.clip((fit[:, :3] * colour).sum(axis=1) + fit[:, 3], 0, 1)
    if shot.corrections is None or layer == "depth":
        return level
    said = np.maximum((_sampled(shot.corrections, places) - 128.0) / 127, -1)
    if layer == "sky":
        return level + ((said > 0) - level) * np.abs(said)
    return level * (1 - np.maximum(said, 0))


def _sampled(array: np.ndarray, places: np.ndarray) -> np.ndarray:
    pixels = (places.clip(0, 1) * size_of(array) - 0.5).astype(np.float32)
    grid = np.resize(pixels, (len(pixels) // ROW + 1, ROW, 2))
    values = cv2.remap(array, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return values.reshape(-1, *array.shape[2:])[: len(pixels)]
