"""Distant light from all around, as an equirectangular map, and what shading needs of it.

Its axes are level: x right, y ahead and z up. The map's middle lies ahead, and its first row is
the zenith. Radiance is linear, and 1 is the picture's white. Irradiance is given over π, so that it
is the radiance of a white, matt surface.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import size_of

Size = tuple[int, int]
COARSE = (32, 16)  # enough for all that is matt or rough
# The levels of the reflection map. shaders/lighting.glsl counts them the same.
ROUGHNESSES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Ramamoorthi and Hanrahan (2001): for each term of `_basis`, its norm squared times the clamped
# cosine's coefficient over π.
HARMONIC_WEIGHTS = np.array([1, 2, 2, 2, 15 / 4, 15 / 4, 15 / 4, 15 / 16, 5 / 16]) / (4 * np.pi)
CELL_HEIGHT_RAD, CELL_RADIUS_RAD = np.radians(38), np.radians(27)
# An even sky casts its shadow as five broad lights: from the zenith, and from four sides. Those lie
# on the diagonals, so that none sees the edge alone of a picture that faces the camera.
SKY_CELLS = np.array(
    [(0.0, 0.0, 1.0)]
    + [
        (np.cos(CELL_HEIGHT_RAD) * x, np.cos(CELL_HEIGHT_RAD) * y, np.sin(CELL_HEIGHT_RAD))
        for x, y in np.sqrt(0.5) * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    ]
)


class DistantLight(NamedTuple):
    direction: np.ndarray  # a unit vector toward it
    irradiance: np.ndarray  # red, green and blue, on a surface that faces it
    radius_rad: float

    @property
    def on_the_ground(self) -> np.ndarray:
        return self.irradiance * max(self.direction[2], 0.0)


@dataclass(frozen=True, eq=False)
class Environment:
    radiance: np.ndarray  # float32 RGB, twice as wide as high
    # The upper half as a few lights, for shadows. With None, they are the `SKY_CELLS`.
    clustered: tuple[DistantLight, ...] | None = None
    # For a `radiance` too coarse to mirror: an RGBA panorama that smooth surfaces show before it.
    scenery: np.ndarray | None = None
    coarse: np.ndarray = field(init=False)
    on_the_ground: np.ndarray = field(init=False)  # its irradiance there

    def __post_init__(self) -> None:
        coarse = cv2.resize(self.radiance, COARSE, interpolation=cv2.INTER_AREA)
        on_the_ground = np.einsum("ij,ijk->k", ground_weights(COARSE), coarse)
        object.__setattr__(self, "coarse", coarse)
        object.__setattr__(self, "on_the_ground", on_the_ground)

    @cached_property
    def lights(self) -> tuple[DistantLight, ...]:
        if self.clustered is not None:
            return self.clustered
        nearest = (directions(COARSE) @ SKY_CELLS.T).argmax(axis=2)
        received = ground_weights(COARSE)[..., None] * self.coarse
        return tuple(
            DistantLight(cell, received[nearest == index].sum(axis=0) / cell[2], CELL_RADIUS_RAD)
            for index, cell in enumerate(SKY_CELLS)
        )

    @cached_property
    def harmonics(self) -> np.ndarray:
        """2 × 9 × 3: the irradiance from the upper and the lower half, as spherical harmonics."""
        projection = _basis(directions(COARSE)) * solid_angles(COARSE)[..., None] * HARMONIC_WEIGHTS
        halves = (np.reshape(one, (2, -1, one.shape[2])) for one in (projection, self.coarse))
        return np.einsum("hpb,hpc->hbc", *halves)

    @cached_property
    def reflections(self) -> np.ndarray:
        """RGBA: octahedral maps of the radiance, one beneath another, filtered by `ROUGHNESSES`."""
        sharp = self.radiance
        if self.scenery is not None:
            behind = cv2.resize(self.radiance, size_of(self.scenery))
            sharp = behind + self.scenery[..., 3:] * (self.scenery[..., :3] - behind)
        side = 2 * len(sharp)
        glossy = cv2.resize(sharp, (64, 32), interpolation=cv2.INTER_AREA)
        levels = [sharp, cv2.GaussianBlur(glossy, (3, 3), 0)]
        for roughness in ROUGHNESSES[2:]:
            filtered = _lobes(roughness) @ self.coarse.reshape(-1, 3)
            levels.append(filtered.reshape(self.coarse.shape))
        maps = [
            cv2.remap(
                level, *_octahedral(side, size_of(level)), cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
            )
            for level in levels
        ]
        return cv2.cvtColor(np.concatenate(maps), cv2.COLOR_RGB2RGBA)


class Illumination(NamedTuple):
    """All the light of a place. The sun is no part of the environment's map."""

    environment: Environment
    gain: np.ndarray = np.ones(3)  # on the environment's red, green and blue
    sun: DistantLight | None = None

    @property
    def on_the_ground(self) -> np.ndarray:
        from_the_sky = self.gain * self.environment.on_the_ground
        return from_the_sky + self.sun.on_the_ground if self.sun else from_the_sky

    @property
    def sun_share(self) -> np.ndarray:
        """Of the light on level ground, for each colour."""
        if not self.sun:
            return np.zeros(3)
        return self.sun.on_the_ground / np.maximum(self.on_the_ground, 1e-9)

    def scaled(self, factor: float | np.ndarray) -> "Illumination":
        sun = self.sun and self.sun._replace(irradiance=self.sun.irradiance * factor)
        return Illumination(self.environment, self.gain * factor, sun)

    def with_sun(
        self, direction: np.ndarray, strength: np.ndarray, radius_rad: float
    ) -> "Illumination":
        """`strength` is the sun's irradiance over the sky's. The ground's light stays the same."""
        sky = self.gain * self.environment.on_the_ground
        sunny = self._replace(sun=DistantLight(direction, strength * sky, radius_rad))
        return sunny.scaled(self.on_the_ground / np.maximum(sunny.on_the_ground, 1e-9))


@cache
def directions(size: Size) -> np.ndarray:
    """The unit vector through each texel."""
    across, down = ((np.arange(side) + 0.5) / side for side in size)
    bearing, height = np.meshgrid((across - 0.5) * 2 * np.pi, (0.5 - down) * np.pi)
    level = np.cos(height)
    return np.dstack([level * np.sin(bearing), level * np.cos(bearing), np.sin(height)])


@cache
def solid_angles(size: Size) -> np.ndarray:
    edges = np.sin(np.linspace(np.pi / 2, -np.pi / 2, size[1] + 1))
    return np.tile(-np.diff(edges)[:, None] * 2 * np.pi / size[0], (1, size[0]))


@cache
def ground_weights(size: Size) -> np.ndarray:
    """Each texel's share of the light on level ground, if all are equally bright."""
    weights = solid_angles(size) * np.maximum(directions(size)[..., 2], 0)
    return weights / weights.sum()


def _basis(unit: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(unit, -1, 0)
    return np.dstack([np.ones_like(x), x, y, z, x * y, y * z, x * z, x * x - y * y, 3 * z * z - 1])


@cache
def _lobes(roughness: float) -> np.ndarray:
    """GGX's weights between coarse texels, for a view along the normal (Karis, 2013)."""
    unit = directions(COARSE).reshape(-1, 3)
    cosines = unit @ unit.T
    half_cosines_squared = (1 + cosines) / 2
    distribution = 1 / (half_cosines_squared * (roughness**4 - 1) + 1) ** 2
    weights = distribution * np.maximum(cosines, 0) * solid_angles(COARSE).ravel()
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _octahedral(side: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """Where each texel of an octahedral map lies in an equirectangular one of that size."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    z = 1 - np.abs(x) - np.abs(y)
    folded = np.maximum(-z, 0)
    x, y = x - np.copysign(folded, x), y - np.copysign(folded, y)
    across = (np.arctan2(x, y) / (2 * np.pi) + 0.5) * size[0] - 0.5
    down = (0.5 - np.arctan2(z, np.hypot(x, y)) / np.pi) * size[1] - 0.5
    return across.astype(np.float32), down.clip(0, size[1] - 1).astype(np.float32)
