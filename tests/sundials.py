"""Posts on a lawn under a known light, traced exactly, with their true depth."""

import cv2
import numpy as np
import OpenEXR
import trimesh

from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.mask import Mask
from hinter.core import space
from hinter.core.colour import srgb_from_linear
from hinter.core.frame import Frame
from tests.staging import state_of, with_analysis, with_masks

SIZE, EYE_M = (320, 180), 1.5
TURN = space.rotation(0, -22)
LENS = Frame(np.zeros((*SIZE[::-1], 3), np.uint8)).projection
POSTS = [(-1.3, 4.2), (0.1, 5.6), (1.4, 4.6)]
RADIUS_M, HEIGHT_M = 0.2, 0.9
LAWN, PAINT = np.array([0.12, 0.22, 0.08]), np.array([0.5, 0.4, 0.45])


def toward(bearing_deg, height_deg):
    return space.rotation(bearing_deg, height_deg)[:, 1]


def place_of(point_m):
    return tuple(LENS.places((np.subtract(point_m, (0, 0, EYE_M)) @ TURN)[None])[0].tolist())


def _hits(starts, rays):
    """The way to the nearest post's side, and that side's normal."""
    ways, normals = np.full(len(rays), np.inf), np.zeros_like(rays)
    for post in POSTS:
        offsets, flat = starts[:, :2] - post, rays[:, :2]
        a, b = (flat**2).sum(axis=1), (offsets * flat).sum(axis=1)
        square = b**2 - a * ((offsets**2).sum(axis=1) - RADIUS_M**2)
        way = (-b - np.sqrt(np.abs(square))) / a
        height_m = starts[:, 2] + way * rays[:, 2]
        hit = (square > 0) & (way > 0) & (way < ways) & (height_m > 0) & (height_m < HEIGHT_M)
        ways[hit] = way[hit]
        normals[hit, :2] = (offsets + way[:, None] * flat)[hit] / RADIUS_M
    return ways, normals


def lawn_with_posts(to_sun=None, sun=(2.4, 2.0, 1.5), stripes=0.0, shadows=True, **more):
    """Returns a state. `sun` is its irradiance over the sky's."""
    rays = LENS.rays(np.indices(SIZE[::-1])[::-1].reshape(2, -1).T) @ TURN.T
    eyes = np.tile((0, 0, EYE_M), (len(rays), 1))
    ways, normals = _hits(eyes, rays)
    is_post = np.isfinite(ways)
    ways = np.where(is_post, ways, EYE_M / np.maximum(-rays[:, 2], 0.02))
    points = eyes + ways[:, None] * rays
    normals[~is_post] = 0, 0, 1
    light = np.tile(0.7 + 0.3 * normals[:, 2:], 3)
    if to_sun is not None:
        is_lit = np.isinf(_hits(points, np.tile(to_sun, (len(rays), 1)))[0]) | is_post
        direct = np.maximum(normals @ to_sun, 0) * (is_lit | (not shadows))
        light = (light + direct[:, None] * sun) / (1 + to_sun[2] * sun[1])
    mown = 1 - stripes * (np.sin(5 * points[:, :1] + 3 * points[:, 1:2]) > 0)
    colours = np.where(is_post[:, None], PAINT, LAWN * mown) * light
    colours *= np.random.default_rng(0).lognormal(0, 0.08, (len(rays), 1))
    image = np.uint8(srgb_from_linear(colours.clip(0, 1)) * 255).reshape(*SIZE[::-1], 3)
    # A network's depth is soft.
    nearness = Mask(cv2.blur(np.float32(1 / (1 + ways)).reshape(SIZE[::-1]), (5, 5)))
    no_points = Sparse(np.empty((0, 2)), np.empty(0), np.empty(0))
    return with_analysis(
        with_masks(state_of(image=image, **more), depth=nearness),
        depth=Depth(nearness, ground=Ground(TURN[2], EYE_M)),
        pose_estimate=PoseEstimate(np.eye(4), TURN[2], no_points),
    )


def write_exr(path, radiance):
    OpenEXR.File({}, {"RGB": np.ascontiguousarray(radiance, np.float32)}).write(str(path))
    return path


def write_shape(path, shape=None, albedo=0.25, metallic=0.0, roughness=1.0):
    """By default a grey, matt ball."""
    shape = shape or trimesh.creation.icosphere(3)
    material = trimesh.visual.material.PBRMaterial(
        baseColorFactor=[albedo, albedo, albedo, 1.0],
        metallicFactor=metallic,
        roughnessFactor=roughness,
    )
    shape.visual = trimesh.visual.TextureVisuals(material=material)
    path.write_bytes(shape.export(file_type="glb", include_normals=len(shape.faces) > 100))
    return path
