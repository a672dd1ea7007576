"""Writes a shot's camera as USD text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hinter.core import space
from hinter.core.camera import NEAR_M, Projection
from hinter.core.writing import writing_text
from hinter.output.gltf_writer import GLTF_AXES
from hinter.output.handoff.shot import FIRST_FRAME, RecordedShot

SENSOR_MM = 36.0  # across. Only its ratio to the focal length matters
FAR_M = 100_000


def film_shift(lens: Projection) -> np.ndarray:
    """Returns how far the picture's middle lies right of the axis and above it, in its widths."""
    right_px, down_px = np.divide(lens.size, 2) - 0.5 - lens.pixel_from_ray[:2, 1]
    return np.array([right_px, -down_px]).round(6) / lens.size[0] + 0.0


def write_usda(path: Path, shot: RecordedShot) -> None:
    """USD's camera looks along -z with y up, as glTF's does. Its matrices act on rows."""
    width, height = shot.lenses[0].size
    poses = np.array(shot.poses) @ space.pose(GLTF_AXES)
    matrices = [str(tuple(map(tuple, (pose.T.round(9) + 0.0).tolist()))) for pose in poses]
    focals_mm = [f"{SENSOR_MM * lens.focal_px / width:.6f}" for lens in shot.lenses]
    shifts_mm = np.array([film_shift(lens) for lens in shot.lenses]).T * SENSOR_MM
    across, up = ([f"{value:.6f}" for value in values] for values in shifts_mm)
    with writing_text(path) as file:
        file.write(f"""#usda 1.0
(
    defaultPrim = "Camera"
    startTimeCode = {FIRST_FRAME}
    endTimeCode = {FIRST_FRAME + len(poses) - 1}
    framesPerSecond = {shot.rate_hz:.9g}
    timeCodesPerSecond = {shot.rate_hz:.9g}
    metersPerUnit = 1
    upAxis = "Z"
)

def Camera "Camera"
{{
    token projection = "perspective"
    float2 clippingRange = ({NEAR_M}, {FAR_M})
    float horizontalAperture = {SENSOR_MM}
    float verticalAperture = {SENSOR_MM * height / width:.6f}
{_attribute("float focalLength", focals_mm)}
{_attribute("float horizontalApertureOffset", across)}
{_attribute("float verticalApertureOffset", up)}
    custom float hinter:radialDistortion = {shot.lenses[0].distortion:.6f}
{_attribute("matrix4d xformOp:transform", matrices)}
    uniform token[] xformOpOrder = ["xformOp:transform"]
}}
""")


def _attribute(declared: str, values: Sequence[str]) -> str:
    """With a sample for each frame, if it changes."""
    if len({*values}) == 1:
        return f"    {declared} = {values[0]}"
    samples = "".join(f"        {n}: {value},\n" for n, value in enumerate(values, FIRST_FRAME))
    return f"    {declared}.timeSamples = {{\n{samples}    }}"
