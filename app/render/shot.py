"""Everything needed to draw one frame. Nobody changes it, so any thread may hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from app.frame import Frame
from app.instance import WHOLE, Box, Instance
from app.props.faces import Face
from app.props.reading import Posed
from app.scene.scene import Scene
from app.scene.settings import Settings
from app.windfarm.standpoint import Standpoint
from app.windfarm.survey import Survey

Prop = Posed | Face | Survey
USUAL_SUN_DEG = (235.0, 30.0)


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
class Light:
    """What the picture says of the light that objects stand in."""

    exposure: tuple[float, ...] = (1.0, 1.0, 1.0)  # for red, green and blue
    surroundings: np.ndarray | None = None  # tiny, linear and about 1: what comes from each side
    grain: float = 0.0  # the deviation of sRGB levels from 0 to 1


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
    props: Mapping[str, Prop] = field(default_factory=dict)  # by id, for objects that have loaded
    pending: frozenset[str] = frozenset()  # the ids of those that are still loading
    light: Light = field(default_factory=Light)
    standpoint: Standpoint | None = None  # with a real farm
    land_factors: np.ndarray | None = None  # small: the land's distance over the skyline's
    corrections: np.ndarray | None = None  # 255 where the user says sky, 0 where not, else 128
    sights: Mapping[str, np.ndarray] = field(default_factory=dict)  # each layer's newest result
    tinted: bool = False  # show what the layers hide, as the compare view does
    hasty: bool = False  # the machine is behind, so meshes get one sample a pixel
    part: Box = WHOLE  # for a tile: where its frame lies in the masks

    @property
    def survey(self) -> Survey | None:
        return next((prop for prop in self.props.values() if isinstance(prop, Survey)), None)

    @property
    def sun_deg(self) -> tuple[float, float]:
        """Bearing and height."""
        light, known = self.settings.light, self.standpoint and self.standpoint.sun_deg
        azimuth_deg, elevation_deg = known or USUAL_SUN_DEG
        return (
            azimuth_deg if light.sun_azimuth_deg is None else light.sun_azimuth_deg,
            elevation_deg if light.sun_elevation_deg is None else light.sun_elevation_deg,
        )

    @property
    def sunlight(self) -> tuple[float, ...]:
        """It reddens as the sun sinks, and ends just after it sets."""
        heights_deg = (-1.5, 2, 8, 20)
        colours = ((0, 0.8, 1, 1), (0, 0.4, 0.78, 0.96), (0, 0.15, 0.52, 0.88))
        return tuple(float(np.interp(self.sun_deg[1], heights_deg, levels)) for levels in colours)

    @property
    def aviation_lights(self) -> bool:
        wanted = self.settings.farm.lights
        return self.sun_deg[1] < 0 if wanted is None else wanted
