"""Reads from the shading of upright things which way the unseen light leans."""

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE

THINGS_ALBEDO = 0.36  # Walls, clothes and furniture are paler than the ground.
USUAL_FRONT_LIGHT = 0.45  # on an upright surface, over the light on level ground
UNLEANED_FRONT_LIGHT = 0.38  # the same under `Surroundings`, with no lean
# The lean for each logarithm of light from the front, and of shading from side to side.
BY_FRONT_LIGHT, BY_SIDE_SHADING = 2.8, 4.0
LEANS_FROM_BEHIND, MOST_LEAN_ASIDE = (-1.0, 5.0), 2.0
LEAST_PIXELS = 20
WIDEST_RUN = 0.4  # of the picture: anything wider is several things
FEW_RUNS = 5.0  # They count as unshaded.


def lean_by_shading(
    radiance: np.ndarray, is_upright: np.ndarray, level: float, camera: Camera
) -> np.ndarray | None:
    """Returns a level vector toward the light, as `Surroundings` takes it. None with no things.

    Bright things have much light from behind the camera, unless they are just pale. So that
    counts by half. Things that are brighter at one side have their light from there.
    """
    if np.count_nonzero(is_upright) < LEAST_PIXELS:
        return None
    luminance = cv2.transform(radiance, LUMINANCE[None]) + 0.003
    front_light = np.sqrt(USUAL_FRONT_LIGHT * luminance[is_upright].mean() / THINGS_ALBEDO / level)
    behind = np.clip(
        BY_FRONT_LIGHT * np.log(front_light / UNLEANED_FRONT_LIGHT), *LEANS_FROM_BEHIND
    )
    aside = BY_SIDE_SHADING * _slope_across(np.log(luminance), is_upright)
    aside = float(np.clip(aside, -MOST_LEAN_ASIDE, MOST_LEAN_ASIDE))
    return np.asarray(camera.rotation[:2, :2] @ (aside, -behind))


def _slope_across(values: np.ndarray, mask: np.ndarray) -> float:
    """Returns the mean rise from the middle of a row's run of the mask to its right end."""
    is_inside = cv2.erode(mask.view(np.uint8), np.ones((1, 3), np.uint8)) > 0
    width = mask.shape[1]
    x = np.arange(width)
    lefts = np.maximum.accumulate(np.where(is_inside, -1, x), axis=1)
    rights = np.minimum.accumulate(np.where(is_inside, width, x)[:, ::-1], axis=1)[:, ::-1]
    lengths = rights - lefts
    counts = is_inside & (lefts >= 0) & (rights < width) & (lengths < WIDEST_RUN * width)
    lengths = lengths[counts]
    across = (2 * x - lefts - rights)[counts] / lengths
    return float(across / lengths @ values[counts] / (across / lengths @ across + FEW_RUNS))
