"""What a painter is, and which one paints which kind of object."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import Projection
from hinter.render.context import Context
from hinter.render.gpu_cache import GpuCache
from hinter.render.program import Program, Uniforms
from hinter.scene.scene_object import SceneObject

_PAINTERS: dict[type, type["Painter"]] = {}
P = TypeVar("P", bound=type["Painter"])


class Painter:
    """Its fragment shader includes occlusion.glsl, and gives its result through `occluded`."""

    shaders: tuple[str, str]  # vertex and fragment
    # Its triangles are the object's own, so it always needs the object buffer's depth and samples.
    rasterises = False

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        self.context = context
        self.gpu_cache = gpu_cache
        self.program = Program(context.gl, *self.shaders)

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        """From far to near. `uniforms` hold the lens, the light and the layers that hide them."""
        raise NotImplementedError

    def is_ready(self, item: DrawItem) -> bool:
        """False while what it is drawn from is still on its way to the GPU."""
        return True

    def outline_m(self, item: DrawItem, corners_m: np.ndarray, lens: Projection) -> np.ndarray:
        """Points that span it in the picture, given the corners of its box."""
        return corners_m

    def tone_maps(self, item: DrawItem) -> bool:
        """Whether it gives light with no upper limit, and not finished colours."""
        return False

    def release(self) -> None:
        self.program.release()


def paints(*kinds: type[SceneObject]) -> Callable[[P], P]:
    """Registers a painter for these kinds, and for their subclasses."""

    def register(painter: P) -> P:
        _PAINTERS.update(dict.fromkeys(kinds, painter))
        return painter

    return register


def painter_for(obj: SceneObject) -> type[Painter]:
    return next(_PAINTERS[kind] for kind in type(obj).__mro__ if kind in _PAINTERS)
