"""Writes the script that builds a shot in Blender. It holds numbers, and no name of a user's."""

import math
import pprint
from pathlib import Path

from hinter.core import resources
from hinter.core.writing import writing_text
from hinter.output.handoff.shot import FIRST_FRAME, RecordedShot
from hinter.output.handoff.usd import film_shift

BLANK = "SHOT = {}"


def write_blender_script(path: Path, shot: RecordedShot) -> None:
    lenses = [(lens.focal_px / lens.size[0], *film_shift(lens).tolist()) for lens in shot.lenses]
    values = {
        "first_frame": FIRST_FRAME,
        "frames": len(shot.poses),
        "rate_hz": float(shot.rate_hz),
        "size": tuple(map(int, shot.lenses[0].size)),
        "lenses": lenses if len({*lenses}) > 1 else lenses[:1],
        "distortion": float(shot.lenses[0].distortion),
        "ambient": shot.ambient.tolist(),
        "sun": None,
    }
    if shot.sun:
        direction, irradiance, radius_rad = shot.sun
        # Hinter's irradiance is 1 under an even sky of radiance 1, where Blender's is pi.
        values["sun"] = direction.tolist(), (math.pi * irradiance).tolist(), float(radius_rad)
    template = resources.BLENDER_SCRIPT.read_text("utf-8")
    with writing_text(path) as file:
        file.write(template.replace(BLANK, f"SHOT = {pprint.pformat(values, sort_dicts=False)}"))
