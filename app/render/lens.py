"""The projection of a shot onto a canvas, whose first row is the top."""

from typing import Any

import numpy as np

from app.render.shot import Shot

NEAR_M = 0.01


class Lens:
    def __init__(self, shot: Shot, size: tuple[int, int]) -> None:
        intrinsics, (width, height) = shot.frame.intrinsics, shot.frame.size
        x, y = np.multiply(intrinsics.centre, 2) - 1
        focal = 2 * intrinsics.focal_px(width)
        self.size, self.focal_px = size, intrinsics.focal_px(size[0])
        self.clip_from_camera = np.array(
            [
                [focal / width, -x if shot.mirrored else x, 0, 0],
                [0, y, -focal / height, 0],
                [0, 1, 0, -2 * NEAR_M],
                [0, 1, 0, 0],
            ]
        )

    @property
    def uniforms(self) -> dict[str, Any]:
        return {"clip_from_camera": self.clip_from_camera, "focal_px": self.focal_px}

    def pixels(self, points_m: np.ndarray) -> np.ndarray:
        """From the canvas's top left corner. What is behind the camera lands far outside."""
        clip = points_m @ self.clip_from_camera[:2, :3].T / np.maximum(points_m[:, 1:2], 1e-6)
        return (clip + 1) / 2 * self.size

    def ray(self, pixel: tuple[float, float] | np.ndarray) -> np.ndarray:
        """The unit ray through a point of the canvas."""
        clip = [*(np.divide(pixel, self.size) * 2 - 1), 1]
        ray = np.linalg.solve(self.clip_from_camera[[0, 1, 3], :3], clip)
        return ray / np.linalg.norm(ray)
