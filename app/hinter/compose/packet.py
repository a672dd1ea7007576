"""All that the renderer reads. Nobody changes it, so any thread may hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hinter.analysis.depth.fusion import UNCERTAINTIES
from hinter.analysis.layers.mask import Mask
from hinter.analysis.light.optics import Optics
from hinter.analysis.light.surroundings import EVEN_LIGHT
from hinter.core import space
from hinter.core.camera import Camera, Projection, Window
from hinter.core.environment import Illumination
from hinter.core.instance import Box, Instance
from hinter.core.layers import LAYERS, LayerTable
from hinter.scene.objects.card import Card
from hinter.scene.scene_object import SceneObject
from hinter.windfarm.horizon import Horizon

SAMPLES = 4
# Depth errs. So what lies on a surface is hidden only by bodies, and by other surfaces, that are
# nearer than these shares of its distance.
BODIES_BEFORE, SURFACES_BEFORE = 0.94, 0.85
UNSURE = np.full((1, 1), UNCERTAINTIES[1], np.float32)


class OutputView(NamedTuple):
    """Which part of the source is drawn, and how."""

    window: Window  # in the unmirrored source
    size: tuple[int, int]
    mirrored: bool = False

    @property
    def scale(self) -> float:
        """The output's pixels for each of the source's."""
        return self.size[0] / self.window[2]


class LocalLight(NamedTuple):
    """The light where one object is."""

    camera_from_level: np.ndarray = np.eye(3)  # It mirrors if the picture does.
    ground: np.ndarray | None = None  # the linear colour of what it stands on
    sunlit: float = 1.0  # 0 in a real shadow
    gain: float = 1.0  # With no sun known, the place's light over the picture's mean.


@dataclass(frozen=True, eq=False)
class DrawItem:
    """An object, or one half of it, in metres from the camera, as the output shows it."""

    obj: SceneObject
    asset: Any
    camera_from_object: np.ndarray
    camera_from_anchor: np.ndarray
    to_sun: np.ndarray
    opacity: float
    distance_m: float
    half: int = 0  # +1 for the far half, -1 for the near one
    solid_rank: int | None = None  # among several solid items, whose pixels' distances are compared
    light: LocalLight = field(default_factory=LocalLight)
    # From its pose to those at the shutter's opening and closing, in the camera's axes.
    shutter: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def is_lit(self) -> bool:
        return self.obj.lit if isinstance(self.obj, Card) else self.obj.lit_by_picture

    @property
    def is_filmed(self) -> bool:
        """Whether it gets the camera's effects. Titles on the screen and turbines stay crisp."""
        return self.obj.lit_by_picture and not self.is_title

    @property
    def is_title(self) -> bool:
        """Whether it is laid over the picture, and so is not bent by the lens."""
        return isinstance(self.obj, Card) and self.obj.anchor == "screen"

    @property
    def support(self) -> np.ndarray | None:
        """The plane that it stands or lies on, whose points have a dot product of 1 with this."""
        up, foot_m = self.camera_from_anchor[:3, 2], self.camera_from_anchor[:3, 3]
        if self.obj.is_on_a_surface:
            up = self.camera_from_object[:3, 1]
            foot_m = self.camera_from_object[:3, 3] * SURFACES_BEFORE
        return up / (up @ foot_m) if self.obj.anchor == "ground" and up @ foot_m else None

    @property
    def depth_bias(self) -> float:
        """The share of its distance at which it is hidden. A face on a screen must not hide it."""
        return BODIES_BEFORE if self.obj.is_on_a_surface else 1.0

    @property
    def box_m(self) -> np.ndarray:
        return self.obj.box_m(self.asset)

    def corners_m(self, grown: float = 1.0) -> np.ndarray:
        return space.moved(self.obj.corners_m(self.asset, grown), self.camera_from_object)

    def adjusted(self, scale: float = 1.0, offset_m: ArrayLike = (0, 0, 0)) -> "DrawItem":
        """Scaled about its origin, and moved along the camera's axes."""
        pose = self.camera_from_object
        pose = space.pose(pose[:3, :3] * scale, pose[:3, 3] + offset_m)
        return replace(
            self, camera_from_object=pose, distance_m=self.obj.distance_m(pose, self.asset)
        )


class OccludingLayer(NamedTuple):
    """For depth, the distance is that of its unit, and the factors are for bodies alone."""

    mask: Mask
    distance_m: float = 1.0
    distance_factors: np.ndarray | None = None  # small: each place's distance over that one


@dataclass(frozen=True, eq=False)
class Occlusion:
    layers: Mapping[str, OccludingLayer] = field(default_factory=dict)
    guide: np.ndarray | None = None  # the picture that refining read, if not the frame's own
    paint: np.ndarray | None = None  # 255 where the user says sky, 0 where not, else 128
    enabled: bool = True
    threshold: float = 0.5
    softness: float = 0.5
    unmix: bool = True
    depth_uncertainty: np.ndarray = field(
        default_factory=lambda: UNSURE
    )  # small: a share of distance
    horizon: Horizon | None = None  # the bare earth, which hides along with the land
    table: LayerTable = LAYERS
    foreground: np.ndarray | None = None  # as in `LayerSet`

    def decided(self, confidence: np.ndarray) -> np.ndarray:
        """Returns the coverage that a mask's confidence stands for, as masks.glsl does."""
        reach = max(min(self.softness / 2, self.threshold, 1 - self.threshold), 1e-4)
        return np.clip((confidence - self.threshold) / (2 * reach) + 0.5, 0, 1)


@dataclass(frozen=True, eq=False)
class Lighting:
    illumination: Illumination = field(default_factory=lambda: Illumination(EVEN_LIGHT))
    # In level axes. Planets and turbines take it even if the illumination has no sun.
    to_sun: np.ndarray = field(default_factory=lambda: np.array([0.0, 0.0, 1.0]))
    exposure: np.ndarray = field(default_factory=lambda: np.ones(3))  # for kinds with own shading
    sunlit_levels: tuple[float, float] = (0.0, 1e-6)  # the luminances of ground in shade, and lit
    sky_colour: np.ndarray | None = None  # small RGBA: the sky, continued behind the land
    sunlight: tuple[float, ...] = (1.0, 1.0, 1.0)
    brightness: float = 1.0
    visibility_m: float = 40_000.0
    shadows: bool = True
    aviation_lights: bool = False
    worst_case: bool = False  # a farm's turbines are lit to stand out, with no haze


class Background(NamedTuple):
    fill: np.ndarray | None  # RGBA that covers the output. With None, the real one is blurred
    blur: float  # its deviation, as a share of the frame's mean side


class Comparison(NamedTuple):
    """Left of the divider, the masks are the model's own, as they came."""

    raw: Occlusion
    divider: float


@dataclass(frozen=True, eq=False)
class Style:
    mode: str = "composite"  # as the setting `view.mode`, or "shadows": those alone, on white
    shown_layers: frozenset[str] = frozenset()  # in the mask view, and by a tint
    tinted: bool = False
    comparison: Comparison | None = None
    labels: np.ndarray | None = None  # for the classes view
    instances: tuple[Instance, ...] = ()  # whose boxes are drawn
    samples: int = SAMPLES  # of meshes. On software GL, they more than double the cost
    cast_shadows: bool = True  # on real surfaces. Objects shade themselves either way
    final: bool = False  # Every kind gets all of the camera's effects, whatever that costs.
    is_quick: bool = False  # Blur stands in for samples, and for pixels.


@dataclass(frozen=True, eq=False)
class RenderPacket:
    image: np.ndarray
    time_s: float
    camera: Camera  # of the whole, unmirrored source
    view: OutputView
    items: tuple[DrawItem, ...] = ()  # from far to near
    occlusion: Occlusion = field(default_factory=Occlusion)
    lighting: Lighting = field(default_factory=Lighting)
    style: Style = field(default_factory=Style)
    background: Background | None = None
    crop: Window | None = None  # of the output, of which the view may be only a tile
    optics: Optics = field(default_factory=Optics)

    @property
    def softness_px(self) -> float:
        """Of the output."""
        return self.optics.softness_px * self.view.scale

    @property
    def output_window(self) -> Window:
        return self.crop or (0, 0, *self.camera.projection.size)

    @cached_property
    def projection(self) -> Projection:
        """From the items' space to the output's pixels."""
        shown = self.camera.projection.cropped(self.view.window).resized(self.view.size)
        return shown.mirrored() if self.view.mirrored else shown

    @property
    def part(self) -> Box:
        """The view's window, in fractions of the source."""
        (left, top, across, down), (width, height) = self.view.window, self.camera.projection.size
        return left / width, top / height, (left + across) / width, (top + down) / height

    def item_of(self, name: str | None) -> DrawItem | None:
        return next((item for item in self.items if item.obj.id == name), None)

    def at_size(self, size: tuple[int, int]) -> "RenderPacket":
        return replace(self, view=self.view._replace(size=size))

    def styled(self, **changes: Any) -> "RenderPacket":
        return replace(self, style=replace(self.style, **changes))
