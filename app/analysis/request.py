"""All that the analyzer is told of what its results are for."""

from dataclasses import dataclass, replace

from app.core.frame import Frame


@dataclass(frozen=True)
class MaskSteps:
    """The steps between a model's result and the shader. Each is a setting under `occlusion`."""

    carry: bool = True
    panorama: bool = True
    extend: bool = True
    steady: bool = True
    refine: bool = True


@dataclass(frozen=True)
class AnalysisRequest:
    layers: frozenset[str] = frozenset()
    steps: MaskSteps = MaskSteps()
    fov_deg: float | None = None  # in place of the frame's own
    follows_camera: bool = True  # else it stays at the track's origin
    keeps_origin: bool = False  # a seek goes on from the pose that was tracked at that time
    marker_size_m: float | None = None  # with None, no marker is looked for
    eye_height_m: float | None = None  # to scale depth by; with None, the model's unit is kept
    light: bool = False
    grain: bool = False

    def with_lens(self, frame: Frame) -> Frame:
        if self.fov_deg in (None, frame.intrinsics.fov_deg):
            return frame
        return replace(frame, intrinsics=replace(frame.intrinsics, fov_deg=self.fov_deg))
