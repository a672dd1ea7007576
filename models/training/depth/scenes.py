"""Pictures whose outlines are exact: generated rooms and gardens, and photos with things added."""

from dataclasses import replace

import cv2
import numpy as np

from models.training import drawn
from models.training.depth import collection as ids
from models.training.depth import furniture
from models.training.depth.canvas import Camera, Canvas
from models.training.depth.furniture import Faces, Maker
from models.training.depth.materials import TEXTURE_PX, CutOut, Materials, noise
from models.training.depth.sample import Sample
from models.training.photos import Photo

OVERSAMPLING = 1.5
GROUND_M = 60.0  # half its side
FARTHEST_THING_M = 9.0
Rng = np.random.Generator


def generated(materials: Materials, rng: Rng, size: tuple[int, int]) -> Sample:
    indoors = rng.random() < 0.55
    width, height = large = _oversampled(size)
    down_deg = rng.uniform(25, 55) if rng.random() < 0.35 else rng.uniform(0, 28)
    roll_deg = rng.normal(0, 18 if rng.random() < 0.25 else 3)
    focal_px = max(large) * rng.uniform(0.7, 1.15)
    camera = Camera(large, focal_px, rng.uniform(1.1, 1.7), *np.radians([down_deg, roll_deg]))
    full = np.full((height, width), 255, np.uint8)
    rgb: np.ndarray = np.zeros((height, width, 3), np.uint8)
    if not indoors:
        small = rgb[::4, ::4]
        rgb = cv2.resize(drawn.with_other_sky(Photo(small, small + 255, small), rng).rgb, large)
    scene = _Scene(materials, rng, camera, Sample(rgb, full * np.float32(0), full, full))
    if indoors:
        scene.room()
    else:
        scene.garden()
    scene.furnish(indoors, int(rng.integers(4, 10)))
    return scene.finished(size)


def furnished(photo: Sample, indoors: bool, materials: Materials, rng: Rng) -> Sample | None:
    """With things standing on its ground, if it shows any."""
    size = photo.rgb.shape[1], photo.rgb.shape[0]
    large = photo.resized(_oversampled(size))
    camera = _camera_over_ground(large, rng)
    if camera is None:
        return None
    scene = _Scene(materials, rng, camera, large)
    scene.furnish(indoors, int(rng.integers(2, 5)))
    return scene.finished(size)


def with_cut_out(photo: Sample, materials: Materials, rng: Rng) -> Sample:
    """A figure or a portrait rises from the lower edge, before all that it covers."""
    height, width = photo.trust.shape
    rgba = materials.portrait(rng) if rng.random() < 0.35 else materials.figure(rng).rgba
    scale = min(rng.uniform(0.45, 1.0) * height / len(rgba), 0.7 * width / rgba.shape[1])
    left = rng.uniform(0, width) - scale * rgba.shape[1] / 2
    top = height - scale * len(rgba) * rng.uniform(0.7, 0.97)
    rgba = cv2.warpAffine(rgba, np.array([[scale, 0, left], [0, scale, top]]), (width, height))
    alpha = np.clip(rgba[..., 3].astype(np.float32) / 128 - 0.6, 0, 1)
    covered = alpha > 0.5
    hidden = photo.log_depth[covered & (photo.trust > 0) & (photo.sky < 128)]
    if not hidden.size:
        return photo
    log_depth = np.float32(np.percentile(hidden, 3) - rng.uniform(0.1, 0.35))
    return Sample(
        cv2.blendLinear(rgba[..., :3].copy(), photo.rgb, alpha, 1 - alpha),
        np.where(covered, log_depth, photo.log_depth),
        np.where(covered, np.uint8(255), photo.trust),
        photo.sky * ~covered,
    )


def _oversampled(size: tuple[int, int]) -> tuple[int, int]:
    return round(OVERSAMPLING * size[0]), round(OVERSAMPLING * size[1])


def _camera_over_ground(photo: Sample, rng: Rng) -> Camera | None:
    """Fits a level plane to the picture's lower part. The height is in the photo's unit."""
    height, width = photo.trust.shape
    rows, columns = rng.integers((height * 0.6, 0), (height, width), (400, 2)).T
    inverse, known = np.exp(-photo.log_depth[rows, columns]), photo.trust[rows, columns] > 0
    # Lines through pairs of points, of which the one that most others lie on is kept.
    slopes = (inverse[:60] - inverse[60:120]) / (rows[:60] - rows[60:120] + 0.01)
    middles = inverse[:60] + slopes * (height / 2 - rows[:60])
    fitted = middles[:, None] + slopes[:, None] * (rows - height / 2)
    recedes = slopes * height > 0.7 * np.abs(middles)
    support = ((np.abs(fitted - inverse) < 0.06 * inverse) & known).mean(1) * recedes
    best, focal_px = support.argmax(), 0.9 * max(width, height)
    if support[best] < 0.4:
        return None
    down_rad = np.arctan2(middles[best], slopes[best] * focal_px)
    camera_height = 1 / np.hypot(middles[best], slopes[best] * focal_px)
    return Camera((width, height), focal_px, camera_height, down_rad, 0)


class _Scene:
    def __init__(self, materials: Materials, rng: Rng, camera: Camera, backdrop: Sample) -> None:
        self._materials, self._rng = materials, rng
        if not backdrop.sky.all():  # a photo, whose unit becomes the metre
            metres = rng.uniform(1.2, 1.8) / camera.height_m
            camera = replace(camera, height_m=camera.height_m * metres)
            backdrop = replace(backdrop, log_depth=backdrop.log_depth + np.float32(np.log(metres)))
        sun = np.array([*rng.normal(0, 0.6, 2), 1])
        self._canvas = Canvas(camera, backdrop, sun / np.linalg.norm(sun))
        self._ambient, self._darkness = rng.uniform(0.35, 0.8), rng.uniform(0.05, 0.6)
        self._softness_px = int(rng.choice([3, 7, 15, 25]))

    def room(self) -> None:
        rng, finish = self._rng, self._materials.finish
        floor = finish(rng, rng.uniform(0.1, 0.6))
        self._ground(self._materials.surface(ids.GROUND, rng) if rng.random() < 0.3 else floor)
        turn_rad, paint = rng.uniform(-0.8, 0.8), finish(rng, 0.12)
        for side in (-1, 0, 1):
            away_m = rng.uniform(1, 3.5) if side else rng.uniform(2.5, 7)
            wall = furniture.box(0, away_m + 0.5, 0, 30, 1, 12)
            self._solid(_placed(wall, turn_rad + side * np.pi / 2), paint, 4)
            for x in rng.uniform(-3, 3, 4):
                # Pictures, doors and cupboards: not every edge in a picture is a step in depth.
                depth_m, base_m = rng.choice([0.02, 0.02, 0.9]), rng.choice([0, 0, 1.1])
                fitting = furniture.box(x, away_m, base_m, rng.uniform(0.5, 1.5), depth_m, 0.9)
                placed = _placed(fitting, turn_rad + side * np.pi / 2)
                self._solid(placed, finish(rng, rng.random()), rng.uniform(0.6, 1.5))

    def garden(self) -> None:
        rng = self._rng
        self._ground(self._materials.surface(ids.GROUND, rng))
        away_m = rng.uniform(5, 22)
        for x in rng.uniform(-0.7, 0.7, rng.integers(1, 4)) * away_m:
            kind = ids.BUILDING if rng.random() < 0.5 else ids.VEGETATION
            block = furniture.box(0, 2, 0, rng.uniform(4, 16), 4, rng.uniform(2, 8))
            place = np.array([x, away_m * rng.uniform(1, 1.4), 0])
            texture = self._materials.surface(kind, rng)
            self._solid(_placed(block, rng.normal(0, 0.4), place), texture, rng.uniform(3, 7))
        for x, y in rng.uniform((-0.7, 0.55), (0.7, 1), (rng.integers(2, 10), 2)) * away_m:
            self._canvas.stand(self._materials.bush(rng), np.array([x, y, 0]))

    def furnish(self, indoors: bool, count: int) -> None:
        rng, camera = self._rng, self._canvas.camera
        free = np.argwhere(self._canvas.shows_ground() & (camera.ground > 1 / FARTHEST_THING_M))
        makers = furniture.INDOORS if indoors else furniture.OUTDOORS
        places: list[np.ndarray] = []
        if indoors and camera.down_rad > 0.3 and rng.random() < 0.6:  # the camera is at a table
            places.append(np.array([rng.normal(0, 0.3), rng.uniform(0.9, 1.6), 0]))
            self._piece(furniture.table, places[0])
        for row, column in rng.choice(free, count) if len(free) else ():
            place, kind = camera.on_ground(column, row), rng.random()
            if any(np.linalg.norm(place - other) < 0.7 for other in [np.zeros(3), *places]):
                continue
            places.append(place)
            if kind < (0.75 if indoors else 0.5):
                self._piece(makers[rng.integers(len(makers))], place)
            elif kind < 0.9:
                self._cut_out(self._materials.figure(rng), place)
            else:
                self._cut_out(replace(self._materials.bush(rng), height_m=0.8), place)

    def finished(self, size: tuple[int, int]) -> Sample:
        """Uneven light and a soft lens hide how clean the drawing is."""
        sample, rng = self._canvas.sample(), self._rng
        uneven = cv2.resize(noise(rng, 5, 32), self._canvas.camera.size) * rng.uniform(0, 14)
        light = cv2.merge([cv2.convertScaleAbs(uneven + 128)] * 3)
        rgb = cv2.multiply(sample.rgb, light, scale=1 / 128)
        rgb = cv2.GaussianBlur(rgb, (3, 3), rng.uniform(0.3, 0.9))
        return replace(sample, rgb=rgb).resized(size)

    def _ground(self, texture: np.ndarray) -> None:
        rng, camera = self._rng, self._canvas.camera
        slab = furniture.box(0, 0, -1, 2 * GROUND_M, 2 * GROUND_M, 1)[4:5]
        # Patches of a second scale break up the tiling, and stand for worn ground and stains.
        layers, empty, turn_rad = [], self._canvas.inverse, rng.uniform(0, np.pi)
        for tile_m in rng.uniform((0.4, 1.5), (1.6, 4)):
            self._canvas.inverse = empty.copy()
            self._solid(_placed(slab, turn_rad), texture, tile_m)
            layers.append(self._canvas.rgb.copy())
        patches = cv2.resize(noise(rng, 6, TEXTURE_PX), camera.size)
        near = np.clip(np.clip(3 * camera.ground, 0, 1) * (0.8 + 0.5 * patches), 0, 1)
        self._canvas.rgb = cv2.blendLinear(layers[0], layers[1], near, 1 - near)

    def _piece(self, make: Maker, place: np.ndarray) -> None:
        rng, finish = self._rng, self._materials.finish
        own, turn_rad = make(rng), rng.normal(0, 0.6) + np.pi * (rng.random() < 0.25)
        faces = _placed(own, turn_rad, place)
        self._canvas.shadow(faces, self._darkness, self._softness_px)
        self._solid(faces, finish(rng, rng.uniform(0.05, 0.6)), rng.uniform(0.3, 1.2))
        if make is furniture.table:
            lid = faces[-2]
            for shares in rng.dirichlet(np.full(len(lid), 0.7), rng.integers(7)):
                thing = _placed(furniture.clutter(rng), rng.normal(0, 0.7), shares @ lid)
                if rng.random() < 0.25:
                    small = replace(self._materials.figure(rng), height_m=rng.uniform(0.12, 0.3))
                    self._canvas.stand(small, shares @ lid)
                else:
                    self._solid(thing, finish(rng, rng.random()), 0.4)

    def _cut_out(self, cut_out: CutOut, place: np.ndarray) -> None:
        radius_m = 0.3 * cut_out.height_m * cut_out.rgba.shape[1] / len(cut_out.rgba)
        body = _placed(furniture.drum(0, radius_m, radius_m, 0.3 * cut_out.height_m, 8), 0, place)
        self._canvas.shadow(body, 0.7 * self._darkness, 15)
        self._canvas.stand(cut_out, place)

    def _solid(self, faces: Faces, texture: np.ndarray, tile_m: float) -> None:
        self._canvas.solid(faces, texture, tile_m, self._ambient)


def _placed(faces: Faces, turn_rad: float, place: np.ndarray | float = 0) -> Faces:
    turn = cv2.Rodrigues(np.array([0.0, 0.0, turn_rad]))[0]
    return [face @ turn.T + place for face in faces]
