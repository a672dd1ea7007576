"""Each frame's depth as the shader takes it, with its unit in metres, and the ground."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hinter.analysis import scale
from hinter.analysis.depth import outlines
from hinter.analysis.depth.ground import Ground, Plane, fit_ground
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.scale import Scale, ScaledBy
from hinter.core.camera import Camera, Projection
from hinter.core.images import half_size, size_of
from hinter.core.layers import DEPTH, Distance

SETTLE_S = 1.0  # in which the unit and the ground follow a new estimate
MAX_HEAD_M = 5.0  # farther away, a head is too few pixels to measure
SPEAKER_SHARE = 0.06  # of the frame


@dataclass(frozen=True, eq=False)
class Depth:
    background: Mask  # the nearness of all but sky and people, continued behind those
    body_distances: np.ndarray | None = None  # small, and in the same unit
    unit_m: float = 1.0
    ground: Ground | None = None
    scaled_by: ScaledBy = "model"
    uncertainty: np.ndarray | None = None  # small: of each distance, as a share of it


class DepthTracker:
    """Follows one model's depth through one epoch."""

    def __init__(self) -> None:
        self._fitted_to: Mask | None = None
        self._level: Plane | None = None  # its normal is in the track's axes
        self._scale = Scale()
        self._since_fit_s = 0.0
        self._parted: tuple[list[object], Mask, np.ndarray | None] | None = None

    def at(
        self,
        layers: LayerSet,
        camera: Camera,
        head_m: np.ndarray | None,
        eye_height_m: float | None,
        elapsed_s: float,
    ) -> Depth | None:
        """With no `eye_height_m`, the model's own unit is taken for a metre."""
        if DEPTH not in layers.masks:
            return None
        nearness = layers.masks[DEPTH].confidence
        lens = camera.projection.resized(size_of(nearness))
        sky = layers.covered(lambda spec: spec.is_backdrop, lens.size)
        bodies = layers.covered(lambda spec: spec.is_body, lens.size)
        background, distances = self._parts(layers, sky, bodies)
        self._since_fit_s += max(elapsed_s, 0.0)
        result = layers.raw.get(DEPTH)
        if result is not self._fitted_to and nearness.min() < 1:  # all is 1 while it is unknown
            gain = 1 - math.exp(-self._since_fit_s / SETTLE_S)
            self._fitted_to, self._since_fit_s = result, 0.0
            plane = fit_ground(nearness, 1 - (sky | bodies), lens)
            self._follow_ground(plane, camera, gain)
            by_head = _unit_by_head_m(head_m, distances, lens)
            is_speaker = by_head is not None and _fills_the_view(layers, lens.size)
            distance = plane.distance if plane else None
            if eye_height_m and (
                aim := scale.of_frame(eye_height_m, distance, by_head, is_speaker)
            ):
                self._scale = self._scale.toward(aim, gain)
        unit_m, scaled_by = self._scale
        ground = None
        if self._level:
            ground = Ground(self._level.normal @ camera.rotation, self._level.distance * unit_m)
        return Depth(background, distances, unit_m, ground, scaled_by if eye_height_m else "model")

    def skip(self, elapsed_s: float) -> None:
        """Lets a frame's time pass, whose depth comes from elsewhere."""
        self._since_fit_s += elapsed_s

    def _parts(
        self, layers: LayerSet, sky: np.ndarray, bodies: np.ndarray
    ) -> tuple[Mask, np.ndarray | None]:
        given = [layers.table, *layers.masks.values()]
        if not self._parted or self._parted[0] != given:  # which a photo's never are
            nearness, distances = layers.masks[DEPTH].confidence, None
            if bodies.any():
                labels = _body_labels(layers, half_size(nearness))
                distances = outlines.body_distances(nearness, labels)
                nearness = outlines.behind_bodies(nearness, bodies, sky)
            if sky.any():
                nearness = outlines.up_to_the_sky(nearness, sky)
            self._parted = given, Mask(nearness), distances
        return self._parted[1:]

    def _follow_ground(self, plane: Plane | None, camera: Camera, gain: float) -> None:
        if not plane:
            return
        found, last = plane._replace(normal=camera.rotation @ plane.normal), self._level
        if last:
            normal = last.normal + gain * (found.normal - last.normal)
            distance = last.distance * (found.distance / last.distance) ** gain
            found = Plane(normal / np.linalg.norm(normal), distance)
        self._level = found


def behind_picks(depth: Depth, layers: LayerSet) -> Depth:
    """Stereo finds a picked thing that stands still, with a halo. Its mask has the true outline."""
    nearness = depth.background.confidence
    of_picks = (Distance.ONE_BODY, Distance.IN_FRONT)
    picks = layers.covered(lambda spec: spec.distance in of_picks, size_of(nearness))
    if not picks.any():
        return depth
    sky = layers.covered(lambda spec: spec.is_backdrop, size_of(nearness))
    return replace(depth, background=Mask(outlines.behind_bodies(nearness, picks, sky)))


def _body_labels(layers: LayerSet, size: tuple[int, int]) -> list[np.ndarray]:
    """For each layer of bodies, a map with a number for each body, and 0 elsewhere."""
    labels = []
    for name, mask in layers.masks.items():
        spec = layers.table.spec(name)
        if spec.is_body:
            inside = cv2.resize(mask.confidence, size, interpolation=cv2.INTER_NEAREST) > 0.5
            own = inside.view(np.uint8)
            is_one = spec.distance is Distance.ONE_BODY
            labels.append(own if is_one else cv2.connectedComponents(own)[1])
    return labels


def _fills_the_view(layers: LayerSet, size: tuple[int, int]) -> bool:
    """Whether people are as large in the picture as a speaker is."""
    return layers.covered(lambda spec: spec.distance is Distance.HEADS, size).mean() > SPEAKER_SHARE


def _unit_by_head_m(
    head_m: np.ndarray | None, body_distances: np.ndarray | None, lens: Projection
) -> float | None:
    if head_m is None or body_distances is None or np.linalg.norm(head_m) > MAX_HEAD_M:
        return None
    place = np.clip(lens.places(head_m[None])[0], 0, 0.999)
    x, y = (place * size_of(body_distances)).astype(int)
    return float(np.linalg.norm(head_m) / body_distances[y, x])
