"""Everything needed to draw one frame. Nobody changes it, so any thread may hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from app.frame import Frame
from app.instance import Instance
from app.scene.scene import Scene
from app.scene.settings import Settings


@dataclass(frozen=True, eq=False)
class Mask:
    """One layer, lined up with the frame. Its arrays are small, and each covers the whole frame."""

    confidence: np.ndarray
    # Four channels (a, b) that make the confidence of a guide pixel: a · colour + b.
    coefficients: np.ndarray | None = None
    # A label map as the model gave it. The GPU then picks the classes itself.
    labels: np.ndarray | None = None
    classes: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Anchor:
    camera_from_anchor: np.ndarray = field(default_factory=lambda: np.eye(4))
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Shot:
    frame: Frame
    scene: Scene = field(default_factory=Scene)
    settings: Settings = field(default_factory=Settings)
    masks: Mapping[str, Mask] = field(default_factory=dict)
    stale_masks: Mapping[str, Mask] = field(default_factory=dict)  # for the compare view
    distances_m: Mapping[str, float] = field(default_factory=dict)
    anchors: Mapping[str, Anchor] = field(default_factory=dict)
    guide: np.ndarray | None = None  # the picture that refining reads, if not the frame's own
    sky_colour: np.ndarray | None = None  # small RGB: the sky, continued behind the land
    mirrored: bool = False
    mask_age_s: float | None = None  # how much older than the frame its oldest mask is
    person_factors: np.ndarray | None = None  # small: each person's distance over the layer's
    instances: tuple[Instance, ...] = ()
    labels: np.ndarray | None = None  # for the classes view
