"""The masks that are scored: the model's own, and what the shader makes of it."""

import numpy as np

from hinter.compose.compose import compose, with_raw_masks
from hinter.compose.state import FrameState
from hinter.render.renderer import Renderer

KINDS = ("raw", "refined")


def masks_found(renderer: Renderer, state: FrameState, layer: str) -> dict[str, np.ndarray]:
    both = map(compose, (with_raw_masks(state), state))
    return {k: renderer.confidence(s, layer) > 127 for k, s in zip(KINDS, both, strict=True)}
