"""Hands each run of like objects to the painter of their kind."""

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from app.render.card import Cards
from app.render.context import Context
from app.render.lens import Lens
from app.render.mesh import Meshes
from app.render.placing import Piece
from app.render.planet import Planets
from app.render.resident import Resident
from app.render.ring import Rings
from app.render.shadow import Shadows, casts_shadow
from app.render.shot import Shot
from app.render.turbine import Beacons, Turbines

PAINTER_OF = {
    "turbine": "turbines", "farm": "turbines", "planet": "planets", "ring": "rings",
    "model": "meshes", "balloon": "meshes", "picture": "cards", "video": "cards", "text": "cards",
}  # fmt: skip


class Painters:
    def __init__(self, context: Context) -> None:
        gl = context.gl
        self.resident = Resident(gl, context.set_wrap)
        self._painters: dict[str, Turbines | Planets | Rings | Meshes | Cards | Shadows] = {
            "turbines": Turbines(gl),
            "beacons": Beacons(gl),
            "planets": Planets(gl, self.resident),
            "rings": Rings(gl),
            "meshes": Meshes(context, self.resident),
            "cards": Cards(gl, self.resident),
            "shadows": Shadows(gl),
        }

    def paint(
        self,
        pieces: Sequence[Piece],
        shot: Shot,
        lens: Lens,
        occlusion: Callable[[Collection[str]], dict[str, Any]],
    ) -> None:
        """`occlusion` gives the variant and uniforms for the layers that hide an object."""
        light = shot.settings.light
        jobs = [("shadows", piece) for piece in pieces if light.shadows and casts_shadow(piece)]
        for piece in pieces:
            jobs.append((PAINTER_OF[piece.thing.kind], piece))
            if piece.thing.kind == "farm" and shot.aviation_lights:
                jobs.append(("beacons", piece))
        shared: dict[str, Any] = lens.uniforms | {
            "brightness": light.brightness,
            "visibility_m": light.visibility_km * 1000,
            "exposure": shot.light.exposure,
            "sunlight": shot.sunlight,
            "grain": (shot.light.grain, round(shot.frame.time_s * 1000) % 65_536),
        }
        for (name, _, hidden_by), alike in itertools.groupby(jobs, _batch):
            batch, uniforms = [piece for _, piece in alike], shared | occlusion(hidden_by)
            uniforms["variant"] += (
                ("HAS_GRAIN", int(shot.light.grain > 0)),
                ("HAS_SKY_COLOUR", int(shot.sky_colour is not None)),
            )
            uniforms |= {"to_sun": batch[0].to_sun, "opacity": batch[0].opacity}
            self._painters[name].paint(batch, shot, lens, uniforms)

    def release(self) -> None:
        for owned in (self.resident, *self._painters.values()):
            owned.release()


def _batch(job: tuple[str, Piece]) -> tuple[str, str, tuple[str, ...]]:
    return job[0], job[1].thing.anchor, job[1].thing.hidden_by
