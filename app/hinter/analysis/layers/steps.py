"""Which of the mask steps are taken."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MaskSteps:
    """The steps between a model's result and the shader. Each is a setting under `occlusion`."""

    carry: bool = True
    panorama: bool = True
    extend: bool = True
    steady: bool = True
    refine: bool = True
