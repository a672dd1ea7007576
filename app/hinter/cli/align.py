"""`hinter align`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from hinter.cli.console import print_json
from hinter.cli.options import AsJson, Changes
from hinter.core.errors import HinterError
from hinter.core.layers import SKY
from hinter.editing.terrain_alignment import fit_to_terrain, verdict
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source
from hinter.windfarm.lookout import lookout_of


def align(
    changes: Changes,
    photo: Annotated[Path, Argument(help="A photo with a skyline.")],
    as_json: AsJson = False,
) -> None:
    """Find where a photo looks, by matching its skyline to --terrain."""
    settings = Settings().changed(changes | {"source.name": str(photo), "scene.name": "empty"})
    if not settings.farm.terrain:
        raise HinterError("hinter align needs --terrain FILE")
    with open_source(settings.source) as source:
        lookout = lookout_of(settings, source.tags)
        if not lookout.horizon:
            raise HinterError(f"Cannot align to the terrain: {lookout.problems[0]}")
        with offline_pipeline(settings, layers=[SKY]) as pipeline:
            state = next(states(pipeline, source.frames()))
    fitted = fit_to_terrain(state, source.tags)
    match = fitted.match
    ground_m = fitted.changes.get("camera.ground_m")
    keys = ("heading_deg", "pitch_deg", "roll_deg", "fov_deg", "residual_deg")
    found = {key: round(getattr(match, key), 3) for key in keys}
    found["heading_deg"] %= 360
    if as_json:
        print_json(found | {"sure": match.sure, "ground_m": round(ground_m or lookout.ground_m, 1)})
        return
    print(verdict(fitted))
    flags = "--heading {:.2f} --pitch {:.2f} --set camera.roll_deg={:.2f} --fov {:.2f}"
    if ground_m is not None:
        flags += f" --set camera.ground_m={ground_m:g}"
    print(flags.format(*found.values()))
