"""Adds to a shot what depends on its source: light, a farm's standpoint, and corrections."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

from app.pipeline.land import land_factors
from app.pipeline.lighting import light_of
from app.pipeline.masks.corrections import Corrections
from app.pipeline.timeline import Moment
from app.render.shot import Light, Prop, Shot
from app.scene.outlook import Outlook
from app.scene.scene_file import is_for
from app.scene.settings import Settings
from app.sources.source import Source
from app.sources.tags import Tags
from app.windfarm import earth
from app.windfarm.standpoint import standpoint_of
from app.windfarm.survey import Survey

UNLIT = ("turbine", "farm")  # the sky behind them lights them


class Dressing:
    """Follows one source."""

    def __init__(self, source: Source | None = None) -> None:
        self.tags = source.tags if source else Tags()
        self._photo = source.name if source and source.still else None
        self._standpoint = lru_cache(maxsize=1)(partial(standpoint_of, tags=self.tags))
        self._corrections = Corrections()
        self._outlook: tuple[Outlook | None, bool] = (None, False)

    def heading_deg(self, settings: Settings, props: Mapping[str, Prop]) -> float:
        """A file's compass counts only for a real farm: made-up scenes lie to the north."""
        survey = next((prop for prop in props.values() if isinstance(prop, Survey)), None)
        if not survey:
            return settings.camera.heading_deg or 0.0
        known_deg = self._standpoint(settings).heading_deg
        return survey.middle_deg if known_deg is None else known_deg

    def dressed(self, shot: Shot, moment: Moment) -> Shot:
        scene, settings, survey = shot.scene, shot.settings, shot.survey
        lit = settings.light.grain or any(thing.kind not in UNLIT for thing in scene.objects)
        factors = corrections = None
        if "sky" in shot.masks and "world" in shot.anchors:
            water = shot.masks["water"].confidence if survey and "water" in shot.masks else None
            horizon_m = earth.horizon_m(survey.eye_above_sea_m) if survey else 0.0
            turn = shot.anchors["world"].camera_from_anchor[:3, :3].T
            factors = land_factors(moment.seen, turn, settings.occlusion, water, horizon_m)
        if scene.outlook is not self._outlook[0]:
            self._outlook = scene.outlook, bool(self._photo and is_for(scene.outlook, self._photo))
        if self._outlook[1]:
            corrections = self._corrections.over(moment.frame.image, scene.outlook.corrections)
        return replace(
            shot,
            light=light_of(moment, settings.light) if lit else Light(),
            standpoint=self._standpoint(settings) if scene.farm else None,
            land_factors=factors,
            corrections=corrections,
        )
