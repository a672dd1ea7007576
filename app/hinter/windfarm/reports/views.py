"""The views that sheets show: flat or cylindrical, level, and true from a stated distance."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.camera import OUTSIDE_PX, Camera
from hinter.core.images import resized, size_of

FLAT_DEG, CYLINDRICAL_DEG = 53.5, 90.0
LEAST_DISTANCE_MM = 350.0  # nearer than this, a page is hard to hold and to focus on
MAX_VIEWS = 8
BORDER_DEG = 2.0  # between a view's edge and a turbine that it is to show
PRINT_DOTS_PER_MM = 300 / 25.4
MAP_STEP = 8  # dots between those whose place in the photo is worked out exactly


class SheetView(NamedTuple):
    """Points on it are in millimetres, right and down from its top left corner."""

    heading_deg: float  # of its middle
    cylindrical: bool
    distance_mm: float  # from the eye
    width_mm: float
    height_mm: float
    level_mm: float  # how far down the eye's level lies

    @property
    def fov_deg(self) -> float:
        half = self.width_mm / 2 / self.distance_mm
        return 2 * math.degrees(half if self.cylindrical else math.atan(half))

    def points(self, world: np.ndarray) -> np.ndarray:
        """Of N × 3 points in the world. What a flat view has behind it lands far outside."""
        east, north, up = world.T
        aside = np.radians(aside_deg(np.degrees(np.arctan2(east, north)), self.heading_deg))
        slope = up / np.maximum(np.hypot(east, north), 1e-9)
        if not self.cylindrical:
            forward = np.maximum(np.cos(aside), 1e-9)
            aside, slope = np.sin(aside) / forward, slope / forward
        found = np.column_stack([aside, -slope]) * self.distance_mm
        return (found + np.array([self.width_mm / 2, self.level_mm])).clip(OUTSIDE_PX, -OUTSIDE_PX)

    def rays(self, points_mm: np.ndarray) -> np.ndarray:
        across, down = ((points_mm - (self.width_mm / 2, self.level_mm)) / self.distance_mm).T
        aside = across if self.cylindrical else np.arctan(across)
        slope = -down if self.cylindrical else -down * np.cos(aside)
        bearing = aside + math.radians(self.heading_deg)
        return np.column_stack([np.sin(bearing), np.cos(bearing), slope])


def aside_deg(bearing_deg: np.ndarray, heading_deg: float) -> np.ndarray:
    return (bearing_deg - heading_deg + 180) % 360 - 180


def views_of(
    subjects_m: np.ndarray,
    heading_deg: float,
    camera: Camera | None,
    cylindrical: bool,
    room_mm: tuple[float, float],
) -> list[SheetView]:
    """As many views as it takes to show those points, as far as the camera's photo reaches.

    A cylinder of 90° that would have to be held too near is shown in halves.
    """
    distance_mm = room_mm[0] / 2 / math.tan(math.radians(FLAT_DEG / 2))
    fov_deg, parts = FLAT_DEG, 1
    if cylindrical:
        parts = math.ceil(LEAST_DISTANCE_MM * math.radians(CYLINDRICAL_DEG) / room_mm[0])
        distance_mm = parts * room_mm[0] / math.radians(CYLINDRICAL_DEG)
        fov_deg = CYLINDRICAL_DEG
    first_deg, last_deg = _reach_deg(camera, heading_deg)
    fov_deg = min(fov_deg, last_deg - first_deg)
    if fov_deg * distance_mm * math.pi / 180 <= room_mm[0]:
        parts = 1
    half = math.radians(fov_deg / parts / 2)
    width_mm = 2 * distance_mm * (half if cylindrical else math.tan(half))
    subjects_deg = aside_deg(np.degrees(np.arctan2(*subjects_m.T[:2])), heading_deg)
    in_reach = (subjects_deg >= first_deg) & (subjects_deg <= last_deg)
    middles_deg = _middles_deg(subjects_deg[in_reach], fov_deg)
    middles_deg = np.unique(middles_deg.clip(first_deg + fov_deg / 2, last_deg - fov_deg / 2))
    of_parts_deg = (np.arange(parts) - (parts - 1) / 2) * fov_deg / parts
    views = (
        SheetView((heading_deg + aside) % 360, cylindrical, distance_mm, width_mm, room_mm[1], 0.0)
        for aside in np.add.outer(middles_deg, of_parts_deg).ravel().tolist()
    )
    return [_framed(view, subjects_m[in_reach], camera) for view in views]


def whole_photo(camera: Camera, heading_deg: float, room_mm: tuple[float, float]) -> SheetView:
    """The photo's full width, as large as the page allows."""
    first_deg, last_deg = _reach_deg(camera, heading_deg)
    half = math.radians(last_deg - first_deg) / 2
    cylindrical = camera.projection.spherical
    width_px, height_px = camera.projection.size
    width_mm = min(room_mm[0], room_mm[1] * width_px / height_px)
    distance_mm = width_mm / 2 / (half if cylindrical else math.tan(half))
    middle_deg = (heading_deg + (first_deg + last_deg) / 2) % 360
    view = SheetView(middle_deg, cylindrical, distance_mm, width_mm, room_mm[1], 0.0)
    return _framed(view, camera.rotation[None, :, 1], camera)


def photo_fov_deg(camera: Camera, heading_deg: float) -> float:
    return float(np.ptp(_reach_deg(camera, heading_deg)))


def resampled(photo: np.ndarray, camera: Camera, view: SheetView) -> np.ndarray:
    """The part of a photo that a view shows, no finer than the photo or a printer is."""
    photo_dots_per_mm = camera.projection.focal_px / view.distance_mm
    if photo_dots_per_mm > PRINT_DOTS_PER_MM:
        smaller = np.multiply(size_of(photo), PRINT_DOTS_PER_MM / photo_dots_per_mm)
        photo = resized(photo, (round(smaller[0]), round(smaller[1])))
    size_mm = np.array([view.width_mm, view.height_mm])
    steps = np.ceil(size_mm * min(2 * photo_dots_per_mm, PRINT_DOTS_PER_MM) / MAP_STEP).astype(int)
    # One more step on each side, so that enlarging the map never has to extrapolate.
    grid = (np.dstack(np.meshgrid(*(np.arange(-1, count + 1) for count in steps))) + 0.5) / steps
    rays = view.rays(grid.reshape(-1, 2) * size_mm) @ camera.rotation
    pixels = camera.projection.places(rays) * size_of(photo) - 0.5
    coarse = pixels.reshape(grid.shape).astype(np.float32)
    fine = cv2.resize(coarse, None, fx=MAP_STEP, fy=MAP_STEP)[
        MAP_STEP:-MAP_STEP, MAP_STEP:-MAP_STEP
    ]
    white = (255, 255, 255)
    return cv2.remap(photo, fine[..., 0], fine[..., 1], cv2.INTER_CUBIC, borderValue=white)


def _edges(camera: Camera) -> dict[str, np.ndarray]:
    """Rays in the world along each edge of the photo."""
    along = np.linspace(0.001, 0.999, 65)
    near, far = np.full((2, len(along)), [[0.001], [0.999]])
    sides = {
        "left": (near, along),
        "right": (far, along),
        "top": (along, near),
        "foot": (along, far),
    }
    return {
        side: camera.projection.rays_at(np.column_stack(places)) @ camera.rotation.T
        for side, places in sides.items()
    }


def _reach_deg(camera: Camera | None, heading_deg: float) -> tuple[float, float]:
    """How far the photo reaches to each side of the heading, over its whole height."""
    if not camera:
        return -180.0, 180.0
    edges = _edges(camera)
    left_deg, right_deg = (
        aside_deg(np.degrees(np.arctan2(*edges[side].T[:2])), heading_deg)
        for side in ("left", "right")
    )
    first_deg, last_deg = float(left_deg.max()), float(right_deg.min())
    if camera.projection.spherical or first_deg >= last_deg:  # at its middle row, then
        half_deg = math.degrees(camera.projection.size[0] / 2 / camera.projection.focal_px)
        half_deg = half_deg if camera.projection.spherical else camera.projection.half_fov_deg[0]
        return -float(half_deg) + 0.1, float(half_deg) - 0.1
    return first_deg, last_deg


def _middles_deg(subjects_deg: np.ndarray, fov_deg: float) -> np.ndarray:
    left_deg = np.sort(subjects_deg)
    middles_deg: list[float] = []
    while len(left_deg) and len(middles_deg) < MAX_VIEWS:
        held = left_deg <= left_deg[0] + max(fov_deg - 2 * BORDER_DEG, fov_deg / 2)
        middles_deg.append((left_deg[0] + left_deg[held][-1]) / 2)
        left_deg = left_deg[~held]
    return np.array(middles_deg or [0.0])


def _framed(view: SheetView, subjects_m: np.ndarray, camera: Camera | None) -> SheetView:
    """Slides a view up or down to its subjects, and cuts it to the photo."""

    def heights_mm(world: np.ndarray) -> np.ndarray:
        across, down = view.points(world).T
        return down[(across >= 0) & (across <= view.width_mm)]

    top_mm, foot_mm = -math.inf, math.inf
    if camera:
        edges = _edges(camera)
        top_mm = heights_mm(edges["top"]).max(initial=top_mm)
        foot_mm = heights_mm(edges["foot"]).min(initial=foot_mm)
    height_mm = min(view.height_mm, max(foot_mm - top_mm, 1))
    subjects_mm = heights_mm(subjects_m)
    middle_mm = (subjects_mm.min() + subjects_mm.max()) / 2 if len(subjects_mm) else 0.0
    start_mm = min(max(middle_mm - height_mm / 2, top_mm), foot_mm - height_mm)
    return view._replace(height_mm=height_mm, level_mm=-start_mm)
