"""The camera: where it is, and how it turns rays into pixels. Nothing else on the CPU does that.

Its axes are x right, y forward and z up. *Pixels* have whole numbers at their centres. *Places*
are fractions of the picture, from its top left corner.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hinter.core import space

NEAR_M = 0.01
OUTSIDE_PX = -1e6  # where what is behind the camera lands
Window = tuple[float, float, float, float]  # left, top, width and height, in pixels


@dataclass(frozen=True, eq=False)
class Projection:
    """A lens, for a picture of one size: a pinhole, or the even steps of angle of a panorama.

    A panorama's space is `straightened` first, so that the same matrix serves it.
    """

    pixel_from_ray: np.ndarray
    size: tuple[int, int]  # a crop's may have fractions
    spherical: bool = False

    def straightened(self, points: np.ndarray) -> np.ndarray:
        """N × 3 points, such that a pinhole sees them where this lens does."""
        if not self.spherical:
            return points
        right, forward, up = points.T
        angles = np.arctan2(right, forward), np.arctan2(up, np.hypot(right, forward))
        ahead = np.column_stack([angles[0], np.ones(len(points)), angles[1]])
        return ahead * np.linalg.norm(points, axis=1, keepdims=True)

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
        return through / np.sqrt(np.einsum("ij,ij->i", through, through))[:, None]

    def places(self, points: np.ndarray) -> np.ndarray:
        return (self.pixels(points) + 0.5) / self.size

    def rays_at(self, places: np.ndarray) -> np.ndarray:
        return self.rays(places * self.size - 0.5)

    def homography(self, to_rotation: np.ndarray, from_rotation: np.ndarray) -> np.ndarray:
        """From pixels seen at one rotation of the camera to those seen at another."""
        return self.pixel_from_ray @ to_rotation.T @ from_rotation @ self.ray_from_pixel

    def resized(self, size: tuple[int, int]) -> "Projection":
        return Projection(
            scaling(*np.divide(size, self.size)) @ self.pixel_from_ray, size, self.spherical
        )

    def with_focal(self, focal_px: float) -> "Projection":
        factor = focal_px / self.focal_px
        return Projection(self.pixel_from_ray * (factor, 1, factor), self.size)

    def cropped(self, window: Window) -> "Projection":
        shift = np.array([[1, 0, -window[0]], [0, 1, -window[1]], [0, 0, 1]])
        return Projection(shift @ self.pixel_from_ray, window[2:], self.spherical)  # type: ignore[arg-type]

    def mirrored(self) -> "Projection":
        """For the flipped picture, and points whose x is flipped too."""
        flipped = self.pixel_from_ray.copy()
        flipped[0, 1] = self.size[0] - 1 - flipped[0, 1]
        return Projection(flipped, self.size, self.spherical)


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
