"""What is known of the light at one frame."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hinter.analysis.light.optics import Optics
from hinter.analysis.light.sun import FoundSun
from hinter.analysis.light.surroundings import EVEN_LIGHT, GROUND_ALBEDO
from hinter.core.environment import Environment


class CameraStep(NamedTuple):
    """How the camera has moved since the last frame."""

    now_from_before: np.ndarray
    duration_s: float


@dataclass(frozen=True, eq=False)
class LightEstimate:
    """Colours are linear, and 1 is the picture's white. The defaults are an even, white light."""

    level: float = 1.0  # the luminance of a white, level surface
    tint: np.ndarray = field(default_factory=lambda: np.ones(3))
    environment: Environment = EVEN_LIGHT  # at a level of 1, in the track's level axes
    sun: FoundSun | None = None
    ground: np.ndarray = field(default_factory=lambda: np.full(3, GROUND_ALBEDO))  # its mean
    lit_ground: float = 0.0  # the luminance of ground that no shadow falls on
    clear_sky: float = 0.0  # the share of the sky in view that is blue
    radiance: np.ndarray | None = None  # the frame, very small
    optics: Optics = field(default_factory=Optics)
    step: CameraStep | None = None
