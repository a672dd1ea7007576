"""The camera: where it is, and how it turns rays into pixels. Nothing else on the CPU does that.

Its axes are x right, y forward and z up. *Pixels* have whole numbers at their centres. *Places*
are fractions of the picture, from its top left corner.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hinter.core import space

NEAR_M = 0.01
OUTSIDE_PX = -1e6  # where what is behind the camera lands
# Radial distortion grows until it has moved a point by this share of its radius, and then holds.
# So what lies far outside the picture never folds back into it. lens.glsl does the same.
MOST_DISTORTION = 0.25
NEWTON_STEPS = 4
Window = tuple[float, float, float, float]  # left, top, width and height, in pixels


@dataclass(frozen=True, eq=False)
class Projection:
    """A lens, for a picture of one size: a pinhole, or the even steps of angle of a panorama.

    A pinhole may have radial distortion. A panorama's space, or a distorted one, is `straightened`
    first, so that the same matrix serves it.
    """

    pixel_from_ray: np.ndarray
    size: tuple[int, int]  # a crop's may have fractions
    spherical: bool = False
    distortion: float = 0.0  # k of COLMAP's SIMPLE_RADIAL: a slope r shows at r (1 + k r²)

    def straightened(self, points: np.ndarray) -> np.ndarray:
        """N × 3 points, such that a pinhole sees them where this lens does."""
        if self.distortion:
            slopes = points[:, ::2] / np.maximum(points[:, 1:2], 1e-9)
            factors = self._magnification(np.einsum("ij,ij->i", slopes, slopes))
            return points * np.column_stack([factors, np.ones(len(points)), factors])
        if not self.spherical:
            return points
        right, forward, up = points.T
        angles = np.arctan2(right, forward), np.arctan2(up, np.hypot(right, forward))
        ahead = np.column_stack([angles[0], np.ones(len(points)), angles[1]])
        return ahead * np.linalg.norm(points, axis=1, keepdims=True)

    def distorted(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Moves pixels from where the matrix alone puts them to where this lens does."""
        if not self.distortion:
            return x, y
        (across, middle_x, _), (_, middle_y, down) = self.pixel_from_ray[:2].tolist()
        x, y = x - middle_x, y - middle_y
        factors = self._magnification((x / across) ** 2 + (y / down) ** 2)
        return x * factors + middle_x, y * factors + middle_y

    def _magnification(self, squared_slopes: np.ndarray) -> np.ndarray:
        return 1 + np.clip(self.distortion * squared_slopes, -MOST_DISTORTION, MOST_DISTORTION)

    def _undistorted(self, through: np.ndarray) -> np.ndarray:
        """Solves s + k r² s³ = 1 for the factor s of each ray's slopes, by Newton's method."""
        low, high = (most * (1 + most) ** 2 for most in (-MOST_DISTORTION, MOST_DISTORTION))
        bend = np.clip(self.distortion * (through[:, 0] ** 2 + through[:, 2] ** 2), low, high)
        factors = np.ones(len(through))
        for _ in range(NEWTON_STEPS):
            cubic = bend * factors * factors
            factors = (1 + 2 * cubic * factors) / (1 + 3 * cubic)
        return through * np.column_stack([factors, np.ones(len(through)), factors])

    @property
    def ideal(self) -> "Projection":
        """The same lens with no distortion."""
        return replace(self, distortion=0.0) if self.distortion else self

    @property
    def focal_px(self) -> float:
        return float(self.pixel_from_ray[0, 0])

    @property
    def half_fov_deg(self) -> np.ndarray:
        """From the axis to the first column, and to the first row."""
        return np.degrees(np.arctan(self.pixel_from_ray[:2, 1] / self.focal_px))

    @cached_property
    def ray_from_pixel(self) -> np.ndarray:
        return np.linalg.inv(self.pixel_from_ray)

    @cached_property
    def clip_from_camera(self) -> np.ndarray:
        """For lens.glsl. The picture's first row is at -1, and there is no far plane."""
        across, down, forward = self.pixel_from_ray
        clip = np.zeros((4, 4))
        clip[0, :3] = (2 * across + forward) / self.size[0] - forward
        clip[1, :3] = (2 * down + forward) / self.size[1] - forward
        clip[2:, :3], clip[2, 3] = forward, -2 * NEAR_M
        return clip

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Of N × 3 points."""
        scaled = self.straightened(points) @ self.pixel_from_ray.T
        ahead = scaled[:, 2:] > 1e-9
        return np.where(ahead, scaled[:, :2] / np.maximum(scaled[:, 2:], 1e-9), OUTSIDE_PX)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Unit rays through N × 2 pixels."""
        through = pixels @ self.ray_from_pixel[:, :2].T + self.ray_from_pixel[:, 2]
        if self.spherical:
            across, _, up = through.T
            return np.column_stack(
                [np.sin(across) * np.cos(up), np.cos(across) * np.cos(up), np.sin(up)]
            )
        if self.distortion:
            through = self._undistorted(through)
        return through / np.sqrt(np.einsum("ij,ij->i", through, through))[:, None]

    def places(self, points: np.ndarray) -> np.ndarray:
        return (self.pixels(points) + 0.5) / self.size

    def rays_at(self, places: np.ndarray) -> np.ndarray:
        return self.rays(places * self.size - 0.5)

    def homography(self, to_rotation: np.ndarray, from_rotation: np.ndarray) -> np.ndarray:
        """From pixels seen at one rotation of the camera to those at another, bar distortion."""
        return self.pixel_from_ray @ to_rotation.T @ from_rotation @ self.ray_from_pixel

    def resized(self, size: tuple[int, int]) -> "Projection":
        matrix = scaling(*np.divide(size, self.size)) @ self.pixel_from_ray
        return Projection(matrix, size, self.spherical, self.distortion)

    def with_focal(self, focal_px: float) -> "Projection":
        factor = focal_px / self.focal_px
        return replace(self, pixel_from_ray=self.pixel_from_ray * (factor, 1, factor))

    def cropped(self, window: Window) -> "Projection":
        shift = np.array([[1, 0, -window[0]], [0, 1, -window[1]], [0, 0, 1]])
        return Projection(shift @ self.pixel_from_ray, window[2:], self.spherical, self.distortion)  # type: ignore[arg-type]

    def mirrored(self) -> "Projection":
        """For the flipped picture, and points whose x is flipped too."""
        flipped = self.pixel_from_ray.copy()
        flipped[0, 1] = self.size[0] - 1 - flipped[0, 1]
        return replace(self, pixel_from_ray=flipped)


@dataclass(frozen=True, eq=False)
class Camera:
    projection: Projection
    world_from_camera: np.ndarray = field(default_factory=lambda: np.eye(4))  # 4 × 4, in metres

    @property
    def rotation(self) -> np.ndarray:
        return self.world_from_camera[:3, :3]

    @cached_property
    def camera_from_world(self) -> np.ndarray:
        return space.inverse(self.world_from_camera)

    @property
    def position(self) -> np.ndarray:
        return self.world_from_camera[:3, 3]

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Of N × 3 points in the world."""
        return self.projection.pixels(space.moved(points, self.camera_from_world))

    def places(self, points: np.ndarray) -> np.ndarray:
        return (self.pixels(points) + 0.5) / self.projection.size

    def distances(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(points - self.position, axis=1)

    def points_at(self, pixels: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """In the world, so far along each pixel's ray."""
        return space.moved(
            self.projection.rays(pixels) * distances[:, None], self.world_from_camera
        )


class Anchor(NamedTuple):
    """Something that objects move with. It fades while it is out of sight."""

    camera_from_anchor: np.ndarray
    opacity: float = 1.0


def scaling(across: float, down: float) -> np.ndarray:
    """From a picture's homogeneous pixels to those of a resized copy."""
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
