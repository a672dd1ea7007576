"""Draws faces and cut-outs into a picture, with their exact depth. The ground is at z = 0."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models.training.depth.furniture import Faces
from models.training.depth.materials import TEXTURE_PX, CutOut
from models.training.depth.sample import Sample

NEAR_M, SKY_M = 0.15, 1000.0
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]
    focal_px: float
    height_m: float
    down_rad: float
    roll_rad: float

    @cached_property
    def eye(self) -> np.ndarray:
        return np.array([0, 0, self.height_m])

    @cached_property
    def pixel_from_ray(self) -> np.ndarray:
        sine, cosine = np.sin(self.down_rad), np.cos(self.down_rad)
        level = np.array([[1, 0, 0], [0, -sine, -cosine], [0, cosine, -sine]])
        rolled = cv2.Rodrigues(np.array([0.0, 0.0, self.roll_rad]))[0]
        lens = np.diag([self.focal_px, self.focal_px, 1.0])
        lens[:2, 2] = np.subtract(self.size, 1) / 2
        return lens @ rolled @ level

    @cached_property
    def ray_from_pixel(self) -> np.ndarray:
        return np.linalg.inv(self.pixel_from_ray)

    @cached_property
    def ground(self) -> np.ndarray:
        """The ground's inverse depth at each pixel. Above the horizon it is negative."""
        across, down, constant = -self.ray_from_pixel[2] / self.height_m
        rows, columns = np.ogrid[: self.size[1], : self.size[0]]
        return (across * columns + down * rows + constant).astype(np.float32)

    def seen(self, points: np.ndarray) -> np.ndarray:
        """Homogeneous pixels, whose last part is depth."""
        return (points - self.eye) @ self.pixel_from_ray.T

    def on_ground(self, column: int, row: int) -> np.ndarray:
        return self.eye + self.ray_from_pixel @ (column, row, 1) / self.ground[row, column]


class Canvas:
    def __init__(self, camera: Camera, backdrop: Sample, sun: np.ndarray) -> None:
        """The backdrop's depth is in metres. `sun` is a unit vector toward the light."""
        self.camera, self._sun = camera, sun
        self.rgb, self.trust = backdrop.rgb.copy(), backdrop.trust.copy()
        self.inverse = np.where(backdrop.sky > 127, 1 / SKY_M, np.exp(-backdrop.log_depth))

    def sample(self) -> Sample:
        sky = (self.inverse < 1.01 / SKY_M) * np.uint8(255)
        return Sample(self.rgb, -np.log(self.inverse), self.trust, sky)

    def shows_ground(self) -> np.ndarray:
        return np.abs(self.inverse - self.camera.ground) < 0.1 * self.inverse

    def solid(self, faces: Faces, texture: np.ndarray, tile_m: float, ambient: float) -> None:
        corners = np.array([face[:3] for face in faces])
        along = _unit(corners[:, 1] - corners[:, 0])
        normals = _unit(np.cross(along, corners[:, 2] - corners[:, 1]))
        upward = np.cross(normals, along)
        offsets = ((corners[:, 0] - self.camera.eye) * normals).sum(1)
        lights = ambient + (1.25 - ambient) * (0.5 + 0.5 * normals @ self._sun) ** 2
        for i in np.flatnonzero(offsets < -1e-4):
            plane = normals[i] @ self.camera.ray_from_pixel / offsets[i]
            axes = np.array([along[i], -upward[i]]) * TEXTURE_PX / tile_m
            start = axes @ (self.camera.eye - corners[i, 0])
            texel_from_pixel = axes @ self.camera.ray_from_pixel + np.outer(start, plane)
            self._face(faces[i], np.vstack([texel_from_pixel, plane]), texture, lights[i])

    def shadow(self, faces: Faces, darkness: float, softness_px: int) -> None:
        shade = np.zeros(self.inverse.shape, np.uint8)
        for face in faces[::2]:
            seen = self.camera.seen(face - face[:, 2:] * self._sun / self._sun[2])
            if seen[:, 2].min() > NEAR_M:
                cv2.fillConvexPoly(shade, (seen[:, :2] / seen[:, 2:]).astype(np.int32), 255)
        shade = cv2.blur(shade, (softness_px, softness_px)) * self.shows_ground()
        light = cv2.merge([255 - cv2.convertScaleAbs(shade, alpha=darkness)] * 3)
        self.rgb = cv2.multiply(self.rgb, light, scale=1 / 255)

    def stand(self, cut_out: CutOut, foot: np.ndarray) -> None:
        """It leans toward the camera a little, as a body with some thickness seems to."""
        height, width = cut_out.rgba.shape[:2]
        lean = 0.5 * max(self.camera.down_rad, 0)
        up = np.array([0, np.sin(lean), np.cos(lean)]) * cut_out.height_m / height
        right = np.array([cut_out.height_m / height, 0, 0])
        top_left = foot + up * height - right * width / 2
        world_from_texel = np.stack([right, -up, top_left - self.camera.eye], 1)
        pixel_from_texel = self.camera.pixel_from_ray @ world_from_texel
        if min(pixel_from_texel[2] @ (0, row, 1) for row in (0, height)) < 3 * NEAR_M:
            return
        rgba = cv2.warpPerspective(cut_out.rgba, pixel_from_texel, self.camera.size)
        left, top, across, down = cv2.boundingRect(rgba[..., 3])
        if across:
            part = np.s_[top : top + down, left : left + across]
            inverse = _over(np.linalg.inv(pixel_from_texel)[2], part)
            self._paint(part, rgba[part][..., 3] > 160, inverse, rgba[part][..., :3].copy())

    def _face(
        self, face: np.ndarray, texel_from_pixel: np.ndarray, texture: np.ndarray, light: float
    ) -> None:
        seen = _clipped(self.camera.seen(face))
        if len(seen) < 3:
            return
        outline = seen[:, :2] / seen[:, 2:]
        left, top = first = np.maximum(outline.min(0), 0).astype(int)
        right, bottom = np.minimum(outline.max(0) + 2, self.camera.size).astype(int)
        if right <= left or bottom <= top:
            return
        part = np.s_[top:bottom, left:right]
        mask = np.zeros((bottom - top, right - left), np.uint8)
        fixed_point = ((outline - first) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillConvexPoly(mask, fixed_point, 1, shift=SUBPIXEL_BITS)
        # Seen edge on, a face's plane runs wild within a pixel.
        inverse = _over(texel_from_pixel[2], part).clip(1 / seen[:, 2].max(), 1 / seen[:, 2].min())
        rgb = cv2.warpPerspective(
            texture,
            texel_from_pixel @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]),
            mask.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        self._paint(part, mask > 0, inverse, cv2.convertScaleAbs(rgb, alpha=light))

    def _paint(
        self, part: tuple[slice, slice], mask: np.ndarray, inverse: np.ndarray, rgb: np.ndarray
    ) -> None:
        shown = mask & (inverse > self.inverse[part])
        np.copyto(self.inverse[part], inverse, where=shown)
        np.copyto(self.trust[part], 255, where=shown)
        self.rgb[part] = cv2.copyTo(rgb, shown.view(np.uint8), self.rgb[part].copy())


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _over(plane: np.ndarray, part: tuple[slice, slice]) -> np.ndarray:
    rows, columns = (np.arange(side.start, side.stop) for side in part)
    return np.add.outer(plane[1] * rows + plane[2], plane[0] * columns, dtype=np.float32)


def _clipped(seen: np.ndarray) -> np.ndarray:
    """The part of a polygon beyond the near plane."""
    if seen[:, 2].min() >= NEAR_M:
        return seen
    kept = []
    for start, end in zip(seen, np.roll(seen, -1, 0), strict=True):
        if start[2] >= NEAR_M:
            kept.append(start)
        if (start[2] >= NEAR_M) != (end[2] >= NEAR_M):
            kept.append(start + (end - start) * (NEAR_M - start[2]) / (end[2] - start[2]))
    return np.array(kept)
