"""Reads an equirectangular panorama as light: its sun, and the rest as a map and a few lights."""

import io
import re
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from hinter.core.colour import LUMINANCE, linear_from_srgb
from hinter.core.environment import (
    DistantLight,
    Environment,
    Illumination,
    directions,
    ground_weights,
    solid_angles,
)
from hinter.core.errors import HinterError
from hinter.core.files import read_bytes
from hinter.core.images import size_of
from hinter.loaders.asset import LoadJob
from hinter.loaders.pictures import read_picture
from hinter.scene.settings import Settings

PANORAMA = "\0panorama"  # its name among the assets
MAX_BYTES = 500_000_000
MAX_WIDTH_PX = 8192  # of an .exr or .hdr, which takes 12 bytes a pixel
SIZE, CLUSTERED_SIZE = (256, 128), (64, 32)
BRIGHTEST = 1e10  # The sun is about 1e9 even in candelas a square metre.
SHAPE_TOLERANCE = 0.05  # of two to one
EXR_MAGIC, HDR_MAGIC = b"\x76\x2f\x31\x01", b"#?"
SUN_REACH_RAD = np.radians(10)
SUN_OVER_MEAN = 8.0  # Only the radiance beyond so many times the mean belongs to a sun.
LEAST_SUN = 0.25  # of the sky's irradiance on the ground
TRUE_SUN_RAD = np.radians(0.27)
CLUSTERS, CLUSTER_ROUNDS = 12, 20


def panorama_job(settings: Settings) -> LoadJob | None:
    file = settings.light.environment
    return LoadJob((PANORAMA, file), partial(read_panorama, Path(file))) if file else None


def read_panorama(path: Path) -> Illumination:
    what = f"Cannot read the panorama {path}"
    data = read_bytes(path, MAX_BYTES, what)
    if data.startswith(EXR_MAGIC):
        radiance = _exr(data, what)
    elif data.startswith(HDR_MAGIC):
        radiance = _hdr(data, what)
    else:
        picture = read_picture(path, 1024, "panorama")
        radiance = linear_from_srgb(picture[..., :3] / np.float32(255))
        _check_size(size_of(radiance), what)
    if not np.isfinite(radiance).all():
        raise HinterError(f"{what}: it holds values that are not finite")
    if radiance.max() > BRIGHTEST:
        raise HinterError(f"{what}: it holds values brighter than {BRIGHTEST:g}, so it is damaged")
    # Lossy compression leaves values a little below 0.
    np.maximum(radiance, 0, out=radiance)
    if not radiance.any():
        raise HinterError(f"{what}: it is wholly black")
    return illumination_of(cv2.resize(radiance, SIZE, interpolation=cv2.INTER_AREA))


def illumination_of(radiance: np.ndarray) -> Illumination:
    rest, sun = _without_sun(radiance)
    return Illumination(Environment(rest.astype(np.float32), _clustered(rest)), sun=sun)


def _check_size(size: tuple[int, int], what: str) -> None:
    width, height = size
    if width > MAX_WIDTH_PX:
        raise HinterError(f"{what}: it is {width} pixels wide, over the limit of {MAX_WIDTH_PX}")
    if abs(width - 2 * height) > SHAPE_TOLERANCE * width:
        raise HinterError(
            f"{what}: it is {width}×{height}, but one that shows all directions "
            "is twice as wide as high"
        )


def _exr(data: bytes, what: str) -> np.ndarray:
    import OpenEXR  # which only these files need

    try:
        parts = OpenEXR.File(io.BytesIO(data), header_only=True).parts
        low, high = parts[0].header["dataWindow"]
        _check_size(tuple((high.astype(int) - low + 1).tolist()), what)
        if len(parts) > 1 or len(parts[0].header["channels"]) > 4:
            raise HinterError(f"{what}: it holds several pictures or layers")
        channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    except (RuntimeError, ValueError, IndexError, KeyError):
        raise HinterError(f"{what}: it is cut short or damaged") from None
    # A renderer may name its one layer, as in ViewLayer.Combined.R.
    channels = {name.rpartition(".")[2]: channel for name, channel in channels.items()}
    names = "YYY" if channels.keys() <= {"Y", "A"} else "RGB"
    if not channels.keys() >= set(names):
        raise HinterError(f"{what}: it has no channels R, G and B")
    return np.stack([channels[name].pixels for name in names], axis=2, dtype=np.float32)


def _hdr(data: bytes, what: str) -> np.ndarray:
    if not (size := re.search(rb"\n-Y (\d{1,9}) \+X (\d{1,9})\s", data[:65_536])):
        raise HinterError(f"{what}: it is damaged, or its rows do not run from the top left")
    _check_size((int(size[2]), int(size[1])), what)
    radiance = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if radiance is None:
        raise HinterError(f"{what}: it is cut short or damaged")
    return cv2.cvtColor(radiance, cv2.COLOR_BGR2RGB, radiance)


def _without_sun(radiance: np.ndarray) -> tuple[np.ndarray, DistantLight | None]:
    """The sun is the excess around the brightest spot above the horizon, if that matters."""
    size = size_of(radiance)
    unit, angles = directions(size), solid_angles(size)
    luminance = np.maximum(radiance @ LUMINANCE, 1e-9)
    brightest = (cv2.blur(luminance, (3, 3)) * (unit[..., 2] > 0)).argmax()
    is_near = unit @ unit.reshape(-1, 3)[brightest] > np.cos(SUN_REACH_RAD)
    ceiling = SUN_OVER_MEAN * np.average(luminance[~is_near], weights=angles[~is_near])
    excess = radiance * (is_near * np.maximum(1 - ceiling / luminance, 0))[..., None]
    rest = radiance - excess
    power = excess @ LUMINANCE * angles / np.pi
    if power.sum() <= LEAST_SUN * (rest @ LUMINANCE * ground_weights(size)).sum():
        return radiance, None
    direction, radius_rad = _mean_and_radius(unit.reshape(-1, 3), power.ravel())
    irradiance = np.einsum("ij,ijk->k", angles, excess) / np.pi
    return rest, DistantLight(direction, irradiance, max(radius_rad, TRUE_SUN_RAD))


def _clustered(radiance: np.ndarray) -> tuple[DistantLight, ...]:
    """k-means of the upper half's directions, weighted by the light that each gives the ground."""
    small = cv2.resize(radiance, CLUSTERED_SIZE, interpolation=cv2.INTER_AREA)
    is_above = ground_weights(CLUSTERED_SIZE) > 0
    received = (small * ground_weights(CLUSTERED_SIZE)[..., None])[is_above]
    unit, weights = directions(CLUSTERED_SIZE)[is_above], received @ LUMINANCE + 1e-12
    centres = unit[[weights.argmax()]]
    while len(centres) < CLUSTERS:  # Each starts where most light is still far from a centre.
        apart = 1 - (unit @ centres.T).max(axis=1)
        centres = np.vstack([centres, unit[(weights * apart).argmax()]])
    for _ in range(CLUSTER_ROUNDS):
        nearest = (unit @ centres.T).argmax(axis=1)
        members = [nearest == index for index in np.unique(nearest)]
        spots = [_mean_and_radius(unit[own], weights[own]) for own in members]
        centres = np.array([direction for direction, _ in spots])
    return tuple(
        DistantLight(direction, received[own].sum(axis=0) / direction[2], radius_rad)
        for own, (direction, radius_rad) in zip(members, spots, strict=True)
    )


def _mean_and_radius(unit: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Of the even disc of directions that has the same mean."""
    mean = weights @ unit / weights.sum()
    length = float(np.linalg.norm(mean))
    return mean / length, float(np.arccos(np.clip(2 * length - 1, 0, 1)))
