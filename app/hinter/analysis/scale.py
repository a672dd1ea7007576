"""The one owner of scale. One camera cannot measure metres, so this decides what stands in.

A speaker's head or the camera's height above the ground gives them, unless a depth model declares
its own. A map is always made for `EYE_HEIGHT_M`, and rescaled as it is read, so that another
height needs no new map.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

EYE_HEIGHT_M = 1.5
ScaledBy = Literal["model", "nothing", "head", "eye height"]  # "model": its unit is to be kept


class Scale(NamedTuple):
    metres_per_unit: float = 1.0
    scaled_by: ScaledBy = "nothing"

    def toward(self, aim: "Scale", share: float) -> "Scale":
        """Goes that share of the way, so that nothing jumps. A first estimate is taken whole."""
        if self.scaled_by == "nothing":
            return aim
        ratio = aim.metres_per_unit / self.metres_per_unit
        return Scale(self.metres_per_unit * ratio**share, aim.scaled_by)


def of_frame(
    eye_height_m: float, ground_distance: float | None, by_head_m: float | None, is_speaker: bool
) -> Scale | None:
    """For a network's depth. Before a speaker, the level plane may be a desk and not the ground."""
    if by_head_m and (is_speaker or not ground_distance):
        return Scale(by_head_m, "head")
    return Scale(eye_height_m / ground_distance, "eye height") if ground_distance else None


def of_map(priors: Sequence[Scale], ground_distances: Sequence[float]) -> Scale:
    """By what each keyframe's depth prior says, and by the keyframes' heights in the map."""
    by_priors = float(np.median([prior.metres_per_unit for prior in priors]))
    ways = [prior.scaled_by for prior in priors]
    if "model" in ways:
        return Scale(by_priors, "model")
    if ways.count("head") > len(ways) / 2:
        return Scale(by_priors, "head")
    if ground_distances:
        return Scale(EYE_HEIGHT_M / float(np.median(ground_distances)), "eye height")
    return Scale(by_priors, "eye height" if "eye height" in ways else "model")


def height_for_depth(eye_height_m: float | None, is_mapped: bool) -> float | None:
    """The height that a frame's depth is scaled by. None keeps the model's own unit."""
    return EYE_HEIGHT_M if eye_height_m and is_mapped else eye_height_m


def rescaling(by_eye_height: bool, eye_height_m: float | None) -> float:
    """From a map's metres to those of the user's eye height."""
    return eye_height_m / EYE_HEIGHT_M if by_eye_height and eye_height_m else 1.0
