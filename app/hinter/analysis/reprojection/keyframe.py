"""One frame's finished layers, and what they are in later frames for which they still hold."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.carry import FAINT
from hinter.analysis.layers.mask import Mask
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.nearness import inverse_of
from hinter.analysis.reprojection.agreement import agrees
from hinter.analysis.reprojection.warp import DepthSurface, Warp
from hinter.core import space
from hinter.core.frame import PixelBox
from hinter.core.layers import DEPTH

AROUND_BODIES = np.ones((21, 21), np.uint8)  # in pixels of the working image


class MapPose(NamedTuple):
    """A camera's pose in its map's own unit. Two are comparable only if their `map` is equal."""

    pose: np.ndarray
    map: object


class FinishedLayers(NamedTuple):
    """What the full work on one frame gave."""

    masks: Mapping[str, Mask]  # before any correction
    network_depth: Depth | None
    depth: Depth | None  # with the map's scale and distances, if there is a map
    metres_per_unit: float | None  # of that map


@dataclass(frozen=True, eq=False)
class Reprojected:
    """A keyframe's layers in one later frame."""

    masks: Mapping[str, Mask]
    holds: bool  # The picture bears the warp out, wherever an object can be hidden.
    _finished: FinishedLayers
    _warp: Warp
    _now_from_keyframe: np.ndarray

    @property
    def has_moved(self) -> bool:
        return not self._warp.is_still

    def network_depth(self) -> Depth | None:
        depth = self._finished.network_depth
        return depth and self._moved(depth)

    def depth(self, metres_per_unit: float | None) -> Depth | None:
        """The map's scale may have changed since the keyframe."""
        depth, then = self._finished.depth, self._finished.metres_per_unit
        if not depth:
            return None
        rescaling = metres_per_unit / then if metres_per_unit and then else 1.0
        ground = None
        if depth.ground:
            up = self._now_from_keyframe[:3, :3] @ depth.ground.up
            risen_m = -float(self._now_from_keyframe[:3, 3] @ up) * (then or 0.0)
            ground = Ground(up, (depth.ground.eye_height_m + risen_m) * rescaling)
        uncertainty = depth.uncertainty
        if uncertainty is not None and uncertainty.size > 1:
            uncertainty = self._warp.image(uncertainty)
        return replace(
            self._moved(depth),
            unit_m=depth.unit_m * rescaling,
            ground=ground,
            uncertainty=uncertainty,
        )

    def _moved(self, depth: Depth) -> Depth:
        return replace(depth, background=Mask(self._warp.nearness(depth.background.confidence)))


class LayerKeyframe:
    """It holds for as long as the pose alone explains the picture within `region`.

    Of `finished`, it stands in for the layers that are `names`. The region and all masks of bodies
    have the working image's size, and are 0 or 1.
    """

    def __init__(
        self,
        tracked: TrackedFrame,
        pose: MapPose,
        finished: FinishedLayers,
        names: Collection[str],
        region: np.ndarray,
        other_bodies: np.ndarray,
    ) -> None:
        self.names = frozenset(names)
        self._rgba = cv2.cvtColor(tracked.working.rgb, cv2.COLOR_RGB2RGBA)  # quicker to sample
        self._pose = pose
        self._finished = finished
        self._region = region
        self._other_bodies = other_bodies
        self._masks = {name: mask for name, mask in finished.masks.items() if name in names}
        self._empty = {
            name
            for name, mask in self._masks.items()
            if name != DEPTH and not mask.confidence.max() > FAINT
        }
        inverse = None
        if finished.depth and finished.metres_per_unit:
            units = np.float32(finished.metres_per_unit / finished.depth.unit_m)
            inverse = inverse_of(finished.depth.background.confidence) * units
        self._surface = DepthSurface(tracked.working.projection, inverse)

    def seen_in(
        self, tracked: TrackedFrame, pose: MapPose | None, other_bodies: np.ndarray
    ) -> Reprojected | None:
        """Gives None if no pose leads there. `other_bodies` have their own masks, and may move."""
        if not pose or pose.map != self._pose.map or tracked.motion.cut:
            return None
        now_from_keyframe = space.inverse(pose.pose) @ self._pose.pose
        warp = Warp(self._surface, now_from_keyframe)
        masks = {name: self._moved(name, warp) for name in self._masks}
        holds = self._holds(warp, tracked.working.rgb, other_bodies)
        return Reprojected(masks, holds, self._finished, warp, now_from_keyframe)

    def _holds(self, warp: Warp, rgb: np.ndarray, other_bodies: np.ndarray) -> bool:
        # An object may be fixed to the world or to the screen.
        region = self._region | warp.image(self._region)
        if (bodies := self._other_bodies | other_bodies).any():
            region &= 1 - cv2.dilate(bodies, AROUND_BODIES)
        part = PixelBox(*cv2.boundingRect(region))
        if not part.width:
            return True
        warped = cv2.cvtColor(warp.image(self._rgba, part), cv2.COLOR_RGBA2RGB)
        return agrees(warped, part.of(rgb), part.of(region))

    def _moved(self, name: str, warp: Warp) -> Mask:
        mask = self._masks[name]
        if warp.is_still or name in self._empty:
            return mask
        if name == DEPTH:
            return Mask(warp.nearness(mask.confidence))
        coefficients = None if mask.coefficients is None else warp.image(mask.coefficients)
        return Mask(warp.image(mask.confidence), coefficients)
