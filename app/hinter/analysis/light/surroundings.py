"""Gathers all that the camera has seen into an environment, and fills in the rest."""

import cv2
import numpy as np

from hinter.analysis.light.scenery import scenery_of
from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE
from hinter.core.environment import COARSE, Environment, directions, ground_weights
from hinter.core.images import resized, size_of

HEIGHTS = directions(COARSE)[..., 2:]  # the sine of each texel's
# What is unseen is like the seen at its height up to the first, and open light from the second.
OPEN_FROM = (0.0, 0.35)
UNSEEN_SATURATION = 0.4  # Grass or a red wall ahead says little of the colours behind.
LEAST_OPEN_LIGHT, MOST_SEEN = 0.4, 4.0
GROUND_ALBEDO = 0.2
LEAST_CONTRAST = 0.02  # of a picture that is worth mirroring
MEMORY = 8  # views, over which a texel is averaged
OVERHEAD = 1 + 4 * np.maximum(HEIGHTS, 0) ** 3  # Skies and ceilings give most light from above.


class Surroundings:
    def __init__(self) -> None:
        self._mean = np.zeros((*COARSE[::-1], 3), np.float32)
        self._views = np.zeros((*COARSE[::-1], 1), np.float32)
        self._scenery: np.ndarray | None = None

    def add(self, radiance: np.ndarray, camera: Camera) -> None:
        """`radiance` is a small picture, over the light's level. The camera's world is level."""
        if self._scenery is None and radiance.std(axis=(0, 1)).max() > LEAST_CONTRAST:
            # It is made once, since a change would show in every mirror.
            self._scenery = scenery_of(np.minimum(radiance, MOST_SEEN), camera)
        texel_px = camera.projection.focal_px * 2 * np.pi / COARSE[0]
        width, height = (
            np.ceil(np.divide(camera.projection.size, texel_px) * 2).astype(int).tolist()
        )
        small = resized(radiance, (width, height))
        rays = directions(COARSE).reshape(-1, 3) @ camera.rotation
        uvs = camera.projection.places(rays).reshape(*COARSE[::-1], 2)
        is_seen = ((uvs > 0) & (uvs < 1)).all(axis=2, keepdims=True)
        pixels = (uvs.clip(0, 1) * size_of(small) - 0.5).astype(np.float32)
        across, down = cv2.split(pixels)
        seen = cv2.remap(small, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        self._views = np.minimum(self._views + is_seen, MEMORY)
        self._mean += (
            is_seen * (np.minimum(seen, MOST_SEEN) - self._mean) / np.maximum(self._views, 1)
        )

    def environment(self, tint: np.ndarray, lean: np.ndarray) -> Environment:
        """Level ground gets `tint` from it, whose luminance is 1.

        `lean` is a level vector. The unseen light is e to its dot product with a direction
        times as bright as it would be.
        """
        known = np.minimum(self._views / 2, 1)
        prior = 2.0  # texels of each row that count as plain grey
        rows = (known * self._mean).sum(axis=1, keepdims=True) + prior * GROUND_ALBEDO * tint
        rows /= known.sum(axis=1, keepdims=True) + prior
        grey = (rows @ LUMINANCE)[..., None] * tint
        alike = grey + UNSEEN_SATURATION * (rows - grey)
        is_open = np.interp(HEIGHTS, OPEN_FROM, (0, 1))
        leaning = np.exp(directions(COARSE)[..., :2] @ lean)[..., None]
        given = known * self._mean + (1 - known) * (1 - is_open) * alike
        # The unseen sky or ceiling gives whatever the ground still lacks.
        open_light = (1 - known) * is_open * OVERHEAD * leaning
        weights = ground_weights(COARSE)[..., None]
        lacking = np.maximum(tint - (weights * given).sum(axis=(0, 1)), LEAST_OPEN_LIGHT * tint)
        radiance = given + open_light * lacking / max((weights * open_light).sum(), 0.1)
        radiance /= (weights * radiance).sum(axis=(0, 1)) @ LUMINANCE
        return Environment(radiance.astype(np.float32), scenery=self._scenery)


EVEN_LIGHT = Surroundings().environment(np.ones(3), np.zeros(2))
